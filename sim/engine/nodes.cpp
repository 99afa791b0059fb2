#include "nodes.hpp"

namespace weir::detail {

Nodes::Nodes(SimulationState& state)
    : state_(&state), actors_(state.system->actors().size()), nodes_(state.system->actors().size()) {
  for (const ActorId id : state.system->ids()) {
    const System::Actor& planned = state.system->actor(id);
    actor(id).node = &node(planned.node);
    actor(id).handlers = planned.handlers->rows();
    if (planned.placement.disk) {
      node(id).disk = Disk{.node = id};
    }
  }
}

void Nodes::boot(ActorId node) {
  nodes_[node.index].up = true;
  for (const ActorId id : state_->system->ids().subspan(node.index)) {
    const System::Actor& planned = state_->system->actor(id);
    if (planned.node == node) {
      actor(id).state = planned.initial;
      actor(id).address = actor(id).state.data();
      if (planned.placement.awaited) {
        await(id);
      }
    }
  }
}

void Nodes::destroy(ActorId actor) {
  LiveActor& live = actors_[actor.index];
  live.state.reset();
  live.address = nullptr;
  live.timers.clear();
  if (state_->system->actor(actor).placement.awaited) {
    await(actor);
  }
}

void Nodes::set_clock(ActorId node, std::uint32_t speed_percent, Duration jump) {
  NodeClock& clock = nodes_[node.index].clock;
  for (const ActorId id : state_->system->actors_on(node)) {
    actor(id).timers.reschedule(state_->queue, id, [&](Duration left) {
      return ((left * clock.speed_percent / true_speed) - jump) * true_speed / speed_percent;
    });
  }
  clock = {.set_at = state_->now(), .reading = clock.read(state_->now()) + jump, .speed_percent = speed_percent};
}

void Nodes::set_paused(const std::vector<ActorId>& paused) {
  for (Node& each : nodes_) {
    each.paused = false;
  }
  for (const ActorId id : paused) {
    node(id).paused = true;
  }
  any_paused_ = !paused.empty();
}

void Nodes::await(ActorId actor) {
  LiveActor& live = actors_[actor.index];
  if (!live.is_unfinished) {
    live.is_unfinished = true;
    ++unfinished_;
  }
}

bool Nodes::finish(ActorId actor) {
  LiveActor& live = actors_[actor.index];
  if (!live.is_unfinished) {
    return false;
  }
  live.is_unfinished = false;
  --unfinished_;
  return unfinished_ == 0;
}

}  // namespace weir::detail
