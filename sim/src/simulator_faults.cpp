// What each timed fault does to nodes, disks, clocks and the network.
#include "simulator.hpp"

namespace weir::detail {
namespace {

bool stops_nodes(FaultKind kind) { return std::ranges::find(stopping_faults, kind) != stopping_faults.end(); }

}  // namespace

bool Simulator::inject(const Fault& fault) {
  const std::size_t rule = index_of(fault.kind);
  if (!by_hand_ && !fault.from_timeline && !stage_.has_room_for(rule)) {
    return false;
  }
  if (!strike(fault)) {
    return false;
  }
  ++stage_.faults[rule];
  digest_ = fold(digest_, rule);
  if (recording_ != nullptr) {
    recording_->faults.push_back(fault);
  }
  if (fault.kind == FaultKind::disconnect) {
    observe_quietly(ValueView::of(FaultEnded{}));
    return true;
  }
  if (fault.lasts != Duration::max()) {
    Event* const event = stage_.queue.make();
    event->kind = Event::Kind::fault_end;
    event->subject = static_cast<std::uint32_t>(active_faults_.size());
    stage_.queue.schedule(event, stage_.now() + fault.lasts);
  }
  active_faults_.push_back({fault});
  apply_conditions();
  return true;
}

bool Simulator::strike(const Fault& fault) {
  const auto is_up = [&](ActorId node) { return nodes_[node.index].up; };
  const bool needs_process = fault.kind == FaultKind::restart || fault.kind == FaultKind::crash;
  if (fault.nodes.empty() || (needs_process && std::ranges::none_of(fault.nodes, is_up)) ||
      (fault.kind == FaultKind::disconnect && !network_.has_live_connection(fault.nodes.front()))) {
    return false;
  }
  if (stage_.tracer != nullptr) {
    stage_.trace(TraceEvent::Kind::fault, fault.nodes.front(), fault.text(system_->names()));
  }
  for (const ActorId node : fault.nodes) {
    if (fault.kind == FaultKind::disconnect) {
      network_.break_connection(node, fault.pick);
    } else if (fault.kind == FaultKind::clock) {
      set_clock(node, nodes_[node.index].clock.speed_percent, fault.shift);
    } else if (stops_nodes(fault.kind)) {
      stop_node(node, fault.kind);
      damage_disk(node, fault.kind);
    }
  }
  return true;
}

void Simulator::stop_node(ActorId node, FaultKind kind) {
  Node& machine = nodes_[node.index];
  if (!machine.up) {
    return;
  }
  const std::vector<ActorId> residents = system_->actors_on(node);
  if (kind == FaultKind::restart) {
    for (const ActorId actor : residents) {
      tell(actor, {}, Stop{});
    }
    network_.close_all_of(node);
  } else {
    network_.break_all_of(node, kind == FaultKind::crash ? Network::Notice::prompt : Network::Notice::late_or_never);
  }
  machine.up = false;
  ++machine.incarnation;
  for (const ActorId actor : residents) {
    Process& process = processes_[actor.index];
    process.state.reset();
    process.actor = nullptr;
    process.timers.clear();
    if (system_->actor(actor).placement.awaited && !std::exchange(process.unfinished, true)) {
      ++unfinished_;
    }
    enter(actor, {}, {});
    observe(ValueView::of(Died{actor}));
  }
}

void Simulator::damage_disk(ActorId node, FaultKind kind) {
  std::optional<Disk>& disk = nodes_[node.index].disk;
  if (!disk) {
    return;
  }
  enter(node, {}, {});
  nodes_[node.index].disk_busy_until = nodes_[node.index].disk_due = {};
  const auto lost = [&](std::uint32_t unsynced) {
    return by_hand_ ? unsynced : stage_.decisions.below(unsynced + 1, node, Purpose::lost_writes, ValueView{});
  };
  if (disk->suffer(kind, lost, *this)) {
    reach(crash_between_write_and_sync);
  }
}

void Simulator::start(ActorId node) {
  if (nodes_[node.index].up) {
    return;
  }
  stage_.trace(TraceEvent::Kind::note, node, "starts again");
  create_actors(node);
  for (const ActorId actor : system_->actors_on(node)) {
    send_start(actor);
  }
  drain_calls();
}

void Simulator::end_fault(ActiveFault& active) {
  if (std::exchange(active.over, true)) {
    return;
  }
  observe_quietly(ValueView::of(FaultEnded{}));
  if (stops_nodes(active.fault.kind)) {
    for (const ActorId node : active.fault.nodes) {
      start(node);
    }
    return;
  }
  if (stage_.tracer != nullptr) {
    stage_.trace(TraceEvent::Kind::note, active.fault.nodes.front(), std::string(name_of(active.fault.kind)) + " ends");
  }
  apply_conditions();
}

void Simulator::end_faults(FaultKind kind) {
  for (ActiveFault& active : active_faults_) {
    if (active.fault.kind == kind) {
      end_fault(active);
    }
  }
}

// What a fault has put off would otherwise stay put off after it, and be taken for the protocol's lack of progress.
void Simulator::end_aftereffects() {
  const Duration now = stage_.now();
  std::vector<bool> was_slowed(nodes_.size());
  for (const auto& [fault, over] : active_faults_) {
    for (const ActorId id : fault.nodes) {
      if (Node& node = nodes_[id.index]; fault.kind == FaultKind::delay) {
        was_slowed[id.index] = true;
        node.disk_busy_until = std::min(node.disk_busy_until, std::max(node.disk_due, now));
      } else if (fault.kind == FaultKind::clock) {
        node.clock = {};
        for (const ActorId actor : system_->actors_on(id)) {
          processes_[actor.index].timers.end_postponements(stage_.queue, actor);
        }
      }
    }
  }
  if (std::ranges::count(was_slowed, true) == 0) {
    return;
  }
  const auto is_slowed = [&](ActorId actor) -> bool { return was_slowed[system_->node_of(actor).index]; };
  const auto latest = [&](const Event& event) {
    if (event.kind == Event::Kind::sync && is_slowed(event.to)) {
      return std::max(processes_[event.to.index].node->disk_busy_until, now);
    }
    return event.is_message() && (is_slowed(event.from) || is_slowed(event.to)) ? network_.latest_arrival(event)
                                                                                : event.time;
  };
  stage_.queue.bring_forward(latest);
  network_.for_each_waiting([&](Event& event) { event.time = std::min(event.time, latest(event)); });
}

// Faults overlap, so the conditions are worked out afresh from those that are still going on.
void Simulator::apply_conditions() {
  std::vector<Cut> cuts;
  std::vector<Duration> spikes;
  std::vector<std::uint32_t> speeds(nodes_.size(), true_speed);
  any_paused_ = false;
  for (Node& node : nodes_) {
    node.paused = false;
  }
  for (const auto& [fault, over] : active_faults_) {
    if (over) {
      continue;
    }
    if (fault.kind == FaultKind::partition) {
      cuts.push_back({fault.nodes, fault.direction});
    }
    for (const ActorId node : fault.nodes) {
      if (fault.kind == FaultKind::delay) {
        spikes.resize(nodes_.size());
        spikes[node.index] += fault.shift;
      } else if (fault.kind == FaultKind::pause) {
        nodes_[node.index].paused = any_paused_ = true;
      } else if (fault.kind == FaultKind::clock) {
        speeds[node.index] = fault.speed_percent;
      }
    }
  }
  for (const ActorId node : system_->ids()) {
    if (speeds[node.index] != nodes_[node.index].clock.speed_percent) {
      set_clock(node, speeds[node.index], {});
    }
  }
  network_.set_cuts(std::move(cuts));
  network_.set_spikes(std::move(spikes));
  stage_.wake_parked();
}

void Simulator::set_clock(ActorId node, std::uint32_t speed_percent, Duration jump) {
  Clock& clock = nodes_[node.index].clock;
  for (const ActorId actor : system_->actors_on(node)) {
    processes_[actor.index].timers.reschedule(stage_.queue, actor, [&](Duration left) {
      return ((left * clock.speed_percent / true_speed) - jump) * true_speed / speed_percent;
    });
  }
  clock = {stage_.now(), clock.read(stage_.now()) + jump, speed_percent};
}

}  // namespace weir::detail
