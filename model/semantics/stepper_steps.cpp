// The steps that happen by themselves: timers, syncs, deliveries and the read-back.
#include <fmt/format.h>

#include "stepper.hpp"

namespace weir::detail {

void Stepper::step_from(Cell source) {
  if (source == layout_->beginning()) {
    begin();
  } else {
    switch (const CellName& name = layout_->name(source); name.kind) {
      case CellKind::actor:
        fire_timer(name.first);
        break;
      case CellKind::node:
        restart(source);
        break;
      case CellKind::disk:
        complete_sync(source);
        break;
      case CellKind::datagrams:
        move_datagram(source);
        break;
      case CellKind::connection:
        deliver_segment(source);
        break;
      case CellKind::budget:
        inject_or_heal(source);
        break;
      case CellKind::work:
        begin_read_back(source);
        break;
      case CellKind::cuts:
        repair(source);
        break;
      case CellKind::monitor:
      case CellKind::owed:
        break;
    }
  }
  drain_calls();
  complete_if_done();
}

void Stepper::create_actors(ActorId node) {
  for (const ActorId id : system_->actors_on(node)) {
    attempt_->write<ActorCell>(Layout::actor(id)).state = system_->actor(id).initial;
  }
}

void Stepper::begin() {
  take(Fairness::work, 0, {}, [] { return "start"; });
  const auto variant = static_cast<std::uint16_t>(choose_openly(system_->variants()));
  const std::optional<Cell> work = layout_->work();
  for (const ActorId id : system_->ids()) {
    create_actors(id);
    if (work && system_->actor(id).placement.awaited) {
      attempt_->write<WorkCell>(*work).unfinished.insert(id);
    }
  }
  for (const ActorId id : system_->ids()) {
    handle(id, {}, {}, Start{0, variant});
  }
}

bool Stepper::is_unreachable(ActorId watcher, const TimerRole& role) {
  enter(watcher, {}, {});
  if (const std::optional<Cell> cell = role.connection ? cell_of(role.connection) : std::nullopt) {
    if (attempt_->read<ConnectionCell>(*cell).broken != Break::none) {
      return true;
    }
  }
  return role.peer && (is_down(role.peer) || is_cut(watcher, role.peer) || is_cut(role.peer, watcher));
}

void Stepper::fire_timer(ActorId actor) {
  const auto& timers = attempt_->read<ActorCell>(Layout::actor(actor)).timers;
  if (timers.empty()) {
    return;
  }
  const auto armed = std::next(timers.begin(), attempt_->choose(timers.size()));
  const Value timer = armed->first;
  const TimerRole role = armed->second;
  const Task task = task_of(actor, timer.view());
  Fairness fairness = role.kind == TimerKind::delay ? Fairness::work : Fairness::keep_alive;
  if (role.kind == TimerKind::timeout || role.kind == TimerKind::backstop) {
    const bool is_free = is_unreachable(actor, role) || (role.kind == TimerKind::timeout && attempt_->is_idle(task));
    fairness = is_free ? Fairness::eventual : Fairness::optional;
  }
  if (fairness == Fairness::optional) {
    if (!can_spend(layout_->early_timeout_rule(), actor)) {
      return;
    }
    spend(layout_->early_timeout_rule());
    trace(TraceEvent::Kind::fault, actor, {}, timer.view(), "early timeout");
  }
  take(fairness, task, actor, [&] { return "timer " + text(timer); });
  attempt_->write<ActorCell>(Layout::actor(actor)).timers.erase(timer);
  handle(actor, {}, {}, timer);
}

void Stepper::complete_sync(Cell cell) {
  if (attempt_->read<Disk>(cell).syncs.empty()) {
    return;
  }
  Disk& device = attempt_->write<Disk>(cell);
  enter(device.syncs.front().actor, {}, {});
  take(Fairness::work, scramble(cell), self(), [&] { return "synced " + text(device.syncs.front().completion); });
  const PendingSync sync = device.complete_oldest_sync(*this);
  if (layout_->forgets_synced_entries(sync.actor)) {
    device.forget_synced_entries();
  }
  handle(sync.actor, {}, {}, sync.completion);
}

void Stepper::move_datagram(Cell cell) {
  const auto& datagrams = attempt_->read<DatagramCell>(cell);
  const CellName& name = layout_->name(cell);
  const Link& link = layout_->link(name);
  std::vector<InFlightMessage> parcels = datagrams.queue;
  const std::size_t queued = parcels.size();
  std::ranges::unique_copy(datagrams.unordered, std::back_inserter(parcels));
  if (parcels.empty()) {
    return;
  }
  const std::uint32_t index = attempt_->choose(parcels.size());
  const InFlightMessage& in_flight = parcels[index];
  if (link.is_set) {
    receive_from_set(cell, in_flight);
    return;
  }
  const bool is_queued = index < queued;
  const bool is_next = index == 0 || !is_queued;
  const auto affords = [&](FaultKind kind) {
    return is_next && !in_flight.has_met_fault && can_spend(index_of(kind), name.second);
  };

  enum class StepOutcome : std::uint8_t { arrives, lost_by_nature, dropped, duplicated, overtaken };
  std::vector<StepOutcome> fates;
  const bool blocked = is_next && is_cut(name.first, name.second);
  const bool can_arrive = is_next && !blocked && can_receive(name.second, name.first, in_flight.message);
  for (const auto& [outcome, possible] :
       {std::pair{StepOutcome::arrives, can_arrive},
        {StepOutcome::lost_by_nature, blocked || (link.lossy && !is_healed())},
        {StepOutcome::dropped, affords(FaultKind::drop)},
        {StepOutcome::duplicated, can_arrive && !link.repeating && affords(FaultKind::duplicate)},
        {StepOutcome::overtaken, is_queued && affords(FaultKind::reorder)}}) {
    if (possible) {
      fates.push_back(outcome);
    }
  }
  if (fates.empty()) {
    return;
  }
  const StepOutcome outcome = fates[attempt_->choose(fates.size())];
  auto& changed = attempt_->write<DatagramCell>(cell);
  if (is_queued) {
    changed.queue.erase(changed.queue.begin() + index);
  } else {
    changed.unordered.erase(changed.unordered.find(in_flight));
  }
  if (outcome == StepOutcome::arrives || outcome == StepOutcome::duplicated) {
    deliver_datagram(cell, in_flight, is_queued, outcome == StepOutcome::duplicated);
    return;
  }
  take_and_tell(Fairness::optional, 0, name.second, [&] {
    return fmt::format("{} {} from {}{}", outcome == StepOutcome::overtaken ? "reorder" : "drop",
                       text(in_flight.message), system_->name(name.first),
                       is_queued && index > 0 ? fmt::format(" (behind {})", index) : "");
  });
  if (outcome == StepOutcome::overtaken) {
    changed.unordered.insert({in_flight.message, in_flight.keep_alive, true});
  }
  if (outcome != StepOutcome::lost_by_nature) {
    spend(index_of(outcome == StepOutcome::overtaken ? FaultKind::reorder : FaultKind::drop));
  }
}

void Stepper::receive_from_set(Cell cell, InFlightMessage in_flight) {
  const CellName& name = layout_->name(cell);
  if (in_flight.echo) {
    // The set stays as it is, so whatever else it holds has no bearing.
    attempt_->narrow_to(in_flight.message);
  }
  const bool is_blocked = is_cut(name.first, name.second);
  if (is_blocked ? in_flight.echo : !can_receive(name.second, name.first, in_flight.message)) {
    return;
  }
  const Fairness fairness = in_flight.keep_alive ? Fairness::keep_alive : Fairness::work;
  const auto action = [&] {
    return fmt::format("{} {} from {}", is_blocked ? "drop" : "receive", text(in_flight.message),
                       system_->name(name.first));
  };
  if (!std::exchange(in_flight.echo, true)) {
    attempt_->post(cell, Transmit{in_flight});
    take(is_blocked ? Fairness::optional : fairness, scramble(scramble(cell) + in_flight.message.view().digest()),
         name.second, action);
  } else {
    take(Fairness::optional, 0, name.second, action);
  }
  if (!is_blocked) {
    handle(name.second, name.first, {}, in_flight.message);
  }
}

void Stepper::deliver_datagram(Cell cell, const InFlightMessage& in_flight, bool from_queue, bool duplicates) {
  const CellName& name = layout_->name(cell);
  const Task task = scramble(scramble(cell) + (from_queue ? 0 : in_flight.message.view().digest()));
  const Fairness fairness = in_flight.keep_alive ? Fairness::keep_alive : Fairness::work;
  take(in_flight.echo ? Fairness::optional : fairness, task, name.second, [&] {
    return fmt::format("receive {} from {}{}{}", text(in_flight.message), system_->name(name.first),
                       in_flight.has_met_fault || in_flight.echo ? ", late" : "",
                       duplicates ? ", and duplicate it" : "");
  });
  auto& unordered = attempt_->write<DatagramCell>(cell).unordered;
  if (duplicates) {
    spend(index_of(FaultKind::duplicate));
    trace(TraceEvent::Kind::fault, name.second, {}, in_flight.message.view(), name_of(FaultKind::duplicate));
    unordered.insert({in_flight.message, in_flight.keep_alive, true});
  } else if (layout_->link(name).repeating) {
    // Only fairness tells an echo from a first copy, and without liveness there is none to judge.
    if (const InFlightMessage again{in_flight.message, in_flight.keep_alive, false, layout_->can_heal()};
        !unordered.contains(again)) {
      unordered.insert(again);
    }
  }
  handle(name.second, name.first, {}, in_flight.message);
}

void Stepper::deliver_segment(Cell cell) {
  const auto& before = attempt_->read<ConnectionCell>(cell);
  const CellName& name = layout_->name(cell);
  struct Delivery {
    bool at_acceptor;
    bool is_end;
  };
  std::vector<Delivery> arrivals;
  for (const bool at_acceptor : {true, false}) {
    const ConnectionEnd& end = before.end(at_acceptor);
    if (!end.inbound.empty()) {
      arrivals.push_back({at_acceptor, false});
    }
    if (end.open && (before.broken != Break::none || (!before.end(!at_acceptor).open && end.inbound.empty()))) {
      arrivals.push_back({at_acceptor, true});
    }
  }
  if (arrivals.empty()) {
    return;
  }
  const Delivery arrival = arrivals[attempt_->choose(arrivals.size())];
  const ConnectionId id{name.first, name.second, static_cast<std::uint16_t>(name.index)};
  const ActorId to = arrival.at_acceptor ? id.acceptor : id.opener;
  if (is_cut(id.peer_of(to), to) ||
      (!arrival.is_end && !can_receive(to, id.peer_of(to), before.end(arrival.at_acceptor).inbound.front().message))) {
    return;
  }

  auto& connection = attempt_->write<ConnectionCell>(cell);
  ConnectionEnd& end = connection.end(arrival.at_acceptor);
  const InFlightMessage in_flight = arrival.is_end ? InFlightMessage{Disconnected{}} : end.inbound.front();
  const bool is_unaware = arrival.is_end && arrival.at_acceptor && !connection.accepted;
  const Fairness fairness = in_flight.keep_alive ? Fairness::keep_alive : Fairness::work;
  take(connection.broken == Break::silent ? Fairness::optional : fairness, scramble(scramble(cell) + to.index), to,
       [&] { return fmt::format("receive {} on {}", text(in_flight.message), id.text(system_->names())); });
  if (arrival.is_end) {
    for (const InFlightMessage& lost : end.inbound) {
      trace(TraceEvent::Kind::lost, id.peer_of(to), to, lost.message.view());
    }
    end = {};
  } else {
    end.inbound.erase(end.inbound.begin());
    connection.accepted = connection.accepted || arrival.at_acceptor;
  }
  connection.settle();
  if (!is_unaware) {
    handle(to, id.peer_of(to), id, in_flight.message);
  }
}

void Stepper::begin_read_back(Cell cell) {
  const auto& work = attempt_->read<WorkCell>(cell);
  if (work.reading_back || !work.unfinished.empty()) {
    return;
  }
  const std::optional<Cell> cuts = layout_->cuts();
  if (std::ranges::any_of(system_->fallible_nodes(), [&](ActorId node) { return is_down(node); }) ||
      (cuts && !attempt_->read<CutsCell>(*cuts).cuts.empty())) {
    return;
  }
  // If faults have yet to stop they may do so in this same step, which spares the state in between.
  const bool is_due = is_healed();
  if (!is_due) {
    heal();
  }
  take_and_tell(is_due ? Fairness::work : Fairness::optional, scramble(cell), {},
                [] { return "the work is done; reading back"; });
  auto& reading = attempt_->write<WorkCell>(cell);
  reading.reading_back = true;
  has_finished_ = true;
  for (const ActorId id : system_->ids()) {
    if (reads_back(system_->actor(id))) {
      reading.unfinished.insert(id);
      calls_.emplace_back(id, ActorId{}, FinalRead{});
    }
  }
}

void Stepper::complete_if_done() {
  if (const std::optional<Cell> work = layout_->work();
      work && has_finished_ && attempt_->read<WorkCell>(*work).is_done()) {
    attempt_->completes = true;
    observe(ValueView::of(RunFinished{}));
  }
}

}  // namespace weir::detail
