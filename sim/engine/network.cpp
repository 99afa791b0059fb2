// What connections and datagrams share, and the fate of datagrams.
#include "network.hpp"

namespace weir::detail {
namespace {

constexpr std::uint32_t natural_loss_odds = 8;
constexpr std::uint32_t natural_repeat_odds = 4;
constexpr std::uint32_t straggle_latencies = 20;

}  // namespace

Network::Network(SimulationState& state)
    : state_(&state),
      routes_(*state.system),
      is_lossy_(lossy_routes(routes_, *state.rules)),
      datagrams_(routes_.size()),
      connections_(routes_.size()) {
  for (const FaultKind kind : {FaultKind::drop, FaultKind::duplicate, FaultKind::reorder}) {
    datagrams_can_be_unordered_ = datagrams_can_be_unordered_ || state.has_room_for(index_of(kind));
  }
  for (const System::Route& route : state.system->routes()) {
    datagrams_can_be_unordered_ = datagrams_can_be_unordered_ || route.link.lossy || route.link.repeating;
  }
  for (std::uint32_t route = 0; route < routes_.size(); ++route) {
    add_lane(routes_[route]);
  }
  const auto actors = state.system->actors();
  if (std::ranges::any_of(actors, [](const System::Actor& actor) { return actor.placement.bytes_per_second != 0; })) {
    nics_busy_until_.resize(actors.size());
  }
  note_calm();
}

void Network::add_lane(const System::Route& route) {
  const Link& link = route.link;
  if (route.is_connection || link.ordered || link.bytes_per_second != 0 || link.via ||
      &routes_[routes_.find(route.from, route.to, false)] != &route) {
    return;
  }
  if (lanes_.empty()) {
    lane_actors_ = state_->system->actors().size();
    lanes_.resize(lane_actors_ * lane_actors_);
    lane_latencies_.resize(1);
  }
  const auto lane = static_cast<std::size_t>(
      std::find(lane_latencies_.begin() + 1, lane_latencies_.end(), link.latency) - lane_latencies_.begin());
  if (lane <= std::numeric_limits<std::uint8_t>::max()) {
    lane_latencies_.resize(std::max(lane_latencies_.size(), lane + 1), link.latency);
    lanes_[(route.from.index * lane_actors_) + route.to.index] = static_cast<std::uint8_t>(lane);
  }
}

void Network::send_by_route(ActorId from, ActorId to, Value&& message, std::uint32_t bytes) {
  const std::uint32_t route = routes_.find(from, to, false);
  const System::Route& path = routes_[route];
  Event* const event = wrap(path.link.latency, from, path.to, std::move(message));
  if (path.link.ordered) {
    event->kind = Event::Kind::datagram;
    enqueue(datagrams_[route], event, path.link, bytes);
  } else {
    event->kind = Event::Kind::unordered;
    state_->schedule_arrival(event, event->time + departure_delay(datagrams_[route], from, path.link, bytes));
  }
}

Duration Network::pass_nic(ActorId from, std::uint32_t bytes) {
  using std::chrono::nanoseconds;
  const ActorId node = state_->system->node_of(from);
  const std::uint64_t rate = state_->system->actor(node).placement.bytes_per_second;
  nanoseconds& busy_until = nics_busy_until_[node.index];
  busy_until = std::max<nanoseconds>(busy_until, state_->now()) +
               nanoseconds(rate == 0 ? 0 : std::uint64_t{bytes} * std::nano::den / rate);
  return std::chrono::floor<Duration>(busy_until);
}

void Network::note_calm() { is_calm_ = !datagrams_can_be_unordered_ && cuts_.empty() && held_.empty(); }

void Network::set_cuts(std::vector<Cut> cuts) {
  cuts_ = std::move(cuts);
  note_calm();
}

Duration Network::latest_arrival(const Event& event) {
  const bool is_segment = event.kind == Event::Kind::segment;
  const std::uint32_t route = is_segment ? event.subject : routes_.find(event.from, event.to, false);
  const Pipe& pipe = is_segment ? connections_[route][event.slot].end(event.to_acceptor).inbound : datagrams_[route];
  return std::max(pipe.busy_until, state_->now()) + routes_[route].link.latency.most;
}

void Network::for_each_waiting(const std::function<void(Event&)>& visit) {
  const auto visit_all = [&](const Pipe& pipe) {
    for (Event* event = pipe.waiting.first; event != nullptr; event = event->next) {
      visit(*event);
    }
  };
  std::ranges::for_each(datagrams_, visit_all);
  for (const std::vector<Connection>& slots : connections_) {
    for (const Connection& connection : slots) {
      visit_all(connection.opener.inbound);
      visit_all(connection.acceptor.inbound);
    }
  }
}

void Network::encode_into(Encoder& encoder) const {
  const auto encode_pipe = [&](const Pipe& pipe) {
    for (const Event* event = pipe.waiting.first; event != nullptr; event = event->next) {
      event->input.encode_into(encoder);
    }
  };
  std::ranges::for_each(datagrams_, encode_pipe);
  for (const std::vector<Connection>& slots : connections_) {
    for (const Connection& connection : slots) {
      if (connection.opener.open || connection.acceptor.open) {
        encode(connection.id, encoder);
        encode(std::array{connection.opener.open, connection.acceptor.open, connection.accepted, connection.broken},
               encoder);
        encode_pipe(connection.opener.inbound);
        encode_pipe(connection.acceptor.inbound);
      }
    }
  }
}

void Network::hold(const Type& type) {
  held_.push_back(&type);
  note_calm();
}

void Network::release() {
  held_.clear();
  note_calm();
}

bool Network::holds(const Event& event) const {
  return !held_.empty() && std::ranges::find(held_, event.input.view().type) != held_.end();
}

bool Network::is_cut(const Event& event) const {
  const System& system = *state_->system;
  return std::ranges::any_of(
      cuts_, [&](const Cut& cut) { return cut.blocks(system.node_of(event.from), system.node_of(event.to)); });
}

void Network::enqueue(Pipe& pipe, Event* event, const Link& link, std::uint32_t bytes) {
  event->time += departure_delay(pipe, event->from, link, bytes);
  if (pipe.head != nullptr) {
    pipe.waiting.push(event);
    return;
  }
  pipe.head = event;
  state_->schedule_arrival(event, event->time);
}

void Network::advance(Pipe& pipe) {
  pipe.head = pipe.waiting.empty() ? nullptr : pipe.waiting.pop();
  if (pipe.head != nullptr) {
    state_->schedule_arrival(pipe.head, std::max(pipe.head->time, state_->now()));
  }
}

void Network::lose(Event* event) {
  if (event->input.get_if<Disconnected>() == nullptr) {
    state_->trace(TraceEvent::Kind::lost, event->from, event->to, event->input);
  }
  event->kind = Event::Kind::cancelled;
}

void Network::keep_only(Pipe& pipe, std::uint32_t count) {
  if (count == 0 && pipe.head != nullptr) {
    lose(std::exchange(pipe.head, nullptr));
  }
  EventList rest = std::exchange(pipe.waiting, {});
  for (std::uint32_t kept = 1; !rest.empty(); ++kept) {
    Event* const event = rest.pop();
    if (kept < count) {
      pipe.waiting.push(event);
    } else {
      lose(event);
      state_->queue.recycle(event);
    }
  }
}

void Network::send_unordered_copy(const Event& original, bool has_met_fault) {
  Event* const copy = state_->queue.make();
  *copy = original;
  copy->kind = Event::Kind::unordered;
  copy->has_met_fault = has_met_fault;
  const Latency usual = routes_[routes_.find(original.from, original.to, false)].link.latency;
  const Latency straggling{usual.least + Duration{1}, (usual.most + Duration{1}) * straggle_latencies};
  const Duration wait = state_->decisions.within(straggling, original.from, Purpose::latency, original.input);
  state_->queue.schedule(copy, state_->now() + wait);
}

bool Network::admit_datagram_slowly(Event* event) {
  if (holds(*event)) {
    state_->park(event);
    return false;
  }
  const std::uint32_t route = routes_.find(event->from, event->to, false);
  if (event->kind == Event::Kind::datagram) {
    advance(datagrams_[route]);
  }
  const Link& link = routes_[route].link;
  const auto strikes = [&](FaultKind kind) {
    return !event->has_met_fault && state_->strikes(index_of(kind), event->to, event->input.view());
  };
  const auto by_nature = [&](std::uint32_t odds) {
    return state_->decisions.one_in(odds, event->to, static_cast<std::size_t>(Purpose::nature), event->input.view());
  };

  if (is_cut(*event) || (is_lossy_[route] && !state_->is_healed() && by_nature(natural_loss_odds)) ||
      strikes(FaultKind::drop)) {
    lose(event);
  } else if (link.ordered && strikes(FaultKind::reorder)) {
    send_unordered_copy(*event, true);
  } else {
    if (link.repeating ? by_nature(natural_repeat_odds) : strikes(FaultKind::duplicate)) {
      send_unordered_copy(*event, !link.repeating);
    }
    return true;
  }
  state_->queue.recycle(event);
  return false;
}

}  // namespace weir::detail
