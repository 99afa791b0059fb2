// A connection is first-in, first-out while it lives. A break loses a suffix, and each end learns of it
// in its own time, as a Disconnected that follows whatever still arrives.
#include <weir/detail/dispatch.hpp>

#include "network.hpp"

namespace weir::detail {
namespace {

// An end learns of a break after 2^n microseconds, or above the last magnitude (34 s) never.
constexpr std::uint32_t notice_outcomes = 32;
constexpr std::uint32_t last_notice_magnitude = 25;
// A real client's wait for its own timeout is real time in which nothing else is tested, so it is rarer there.
constexpr std::uint32_t slow_notice_magnitude = 20;
constexpr std::uint32_t served_slow_notice_odds = 8;

}  // namespace

[[gnu::always_inline]] inline Network::Connection& Network::find(ActorId end, ConnectionId id) {
  if (id && (end == id.opener || end == id.acceptor)) {
    if (std::vector<Connection>& slots = connections_[routes_.find(id)]; id.slot < slots.size()) {
      return slots[id.slot];
    }
  }
  throw_foreign_connection(*state_->system, end, id);
}

ConnectionId Network::connect(ActorId from, ActorId to, bool refused) {
  const std::uint32_t route = routes_.find(from, to, true);
  std::vector<Connection>& slots = connections_[route];
  const auto unused =
      std::ranges::find_if(slots, [](const Connection& old) { return !old.opener.open && !old.acceptor.open; });
  const auto slot = static_cast<std::uint16_t>(unused - slots.begin());
  Connection& connection = unused == slots.end() ? slots.emplace_back() : *unused;
  connection = {{from, routes_[route].to, slot}, route, {{}, true}, {{}, !refused}};
  if (refused) {
    connection.broken = true;
    signal_end(connection, false, Duration{});
  }
  return connection.id;
}

void Network::send(ActorId from, ConnectionId id, Value&& message, std::uint32_t bytes) {
  Connection& connection = find(from, id);
  if (connection.opener.open && connection.acceptor.open && !connection.broken) {
    push_segment(connection, from == id.opener, std::move(message), bytes);
    return;
  }
  state_->trace(TraceEvent::Kind::sent, from, id.peer_of(from), message);
  state_->trace(TraceEvent::Kind::lost, from, id.peer_of(from), message);
}

void Network::push_segment(Connection& connection, bool to_acceptor, Value&& message, std::uint32_t bytes,
                           Duration wait) {
  const System::Route& path = routes_[connection.route];
  Event* const event =
      wrap(path.link.latency, connection.actor(!to_acceptor), connection.actor(to_acceptor), std::move(message));
  event->kind = Event::Kind::segment;
  event->subject = connection.route;
  event->slot = connection.id.slot;
  event->to_acceptor = to_acceptor;
  event->time += wait;
  enqueue(connection.end(to_acceptor).inbound, event, path.link, bytes);
}

ConnectionId Network::admit_segment(Event* event) {
  if (!is_calm_ && (holds(*event) || is_cut(*event))) {
    state_->park(event);
    return {};
  }
  Connection& connection = connections_[event->subject][event->slot];
  End& end = connection.end(event->to_acceptor);
  advance(end.inbound);
  if (event->input.get_if<Disconnected>() != nullptr) {
    end.open = false;
  } else if (event->to_acceptor) {
    connection.accepted = true;
  }
  return connection.id;
}

void Network::close(ActorId end, ConnectionId id) {
  Connection& connection = find(end, id);
  const bool of_acceptor = end != id.opener;
  if (connection.end(of_acceptor).open) {
    close_end(connection, of_acceptor);
    if (!connection.broken) {
      signal_end(connection, !of_acceptor, Duration{});
    }
  }
}

void Network::close_end(Connection& connection, bool of_acceptor) {
  End& end = connection.end(of_acceptor);
  end.open = false;
  keep_only(end.inbound, 0);
}

void Network::signal_end(Connection& connection, bool to_acceptor, std::optional<Duration> wait) {
  End& end = connection.end(to_acceptor);
  if (to_acceptor && !connection.accepted && end.inbound.head == nullptr) {
    end.open = false;  // It never knew of the connection, so there is nothing to tell.
  }
  if (end.open && wait) {
    push_segment(connection, to_acceptor, Disconnected{}, 0, *wait);
  }
}

void Network::sever(Connection& connection, bool to_acceptor, Notice notice) {
  connection.broken = true;
  End& end = connection.end(to_acceptor);
  if (!end.open) {
    return;
  }
  std::uint32_t in_flight = 0;
  for (const Event* event = end.inbound.head; event != nullptr;
       event = event == end.inbound.head ? end.inbound.waiting.first : event->next) {
    in_flight += event->input.get_if<Disconnected>() == nullptr ? 1U : 0U;
  }
  const auto decide = [&](std::uint32_t bound, Purpose purpose) {
    return state_->decisions.below(bound, connection.actor(to_acceptor), purpose, ValueView::of(connection.id));
  };
  keep_only(end.inbound, breaks_are_total_ ? 0 : in_flight - decide(in_flight + 1, Purpose::lost_messages));

  std::uint32_t magnitude =
      notice == Notice::prompt || breaks_are_total_ ? 0 : decide(notice_outcomes, Purpose::notice);
  if (state_->system->is_served() && decide(served_slow_notice_odds, Purpose::notice) != 0) {
    magnitude %= slow_notice_magnitude;
  }
  signal_end(connection, to_acceptor,
             magnitude <= last_notice_magnitude ? std::optional{Duration{1U << magnitude}} : std::nullopt);
}

template <class Visit>
void Network::for_each_open_end(ActorId node, Visit visit) {
  for (std::vector<Connection>& slots : connections_) {
    for (Connection& connection : slots) {
      for (const bool of_acceptor : {false, true}) {
        if (connection.end(of_acceptor).open && state_->system->node_of(connection.actor(of_acceptor)) == node) {
          visit(connection, of_acceptor);
        }
      }
    }
  }
}

std::vector<Network::Connection*> Network::live_connections(ActorId node) {
  std::vector<Connection*> live;
  for_each_open_end(node, [&](Connection& connection, bool /*of_acceptor*/) {
    if (!connection.broken) {
      live.push_back(&connection);
    }
  });
  return live;
}

void Network::break_connection(ActorId node, std::uint32_t pick) {
  if (const std::vector<Connection*> live = live_connections(node); !live.empty()) {
    Connection& victim = *live[pick % live.size()];
    sever(victim, true, Notice::late_or_never);
    sever(victim, false, Notice::late_or_never);
  }
}

void Network::close_all_of(ActorId node) {
  for_each_open_end(
      node, [&](Connection& connection, bool of_acceptor) { close(connection.actor(of_acceptor), connection.id); });
}

void Network::break_all_of(ActorId node, Notice notice) {
  for_each_open_end(node, [&](Connection& connection, bool of_acceptor) {
    close_end(connection, of_acceptor);
    if (!connection.broken) {
      sever(connection, !of_acceptor, notice);
    }
  });
}

}  // namespace weir::detail
