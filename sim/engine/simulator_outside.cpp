// What a run needs when a test or real programs drive it: time that is moved on from outside, and forced fault points.
#include "simulator.hpp"

namespace weir::detail {

void Simulator::run_until(Duration time) {
  while (!phases_.has_ended()) {
    if (step_before(std::min(state_.alarm, time)) || phases_.has_ended()) {
      phases_.look_for_idleness();
      continue;
    }
    if (state_.alarm > time) {
      state_.queue.advance_to(time);
      return;
    }
    phases_.on_alarm();
  }
}

void Simulator::follow(const Recording& inputs, const Deadline& deadline) {
  for (const auto& [at, to, from, input] : inputs) {
    pulse();
    if (deadline.has_passed()) {
      phases_.end(Ending::abandoned);
    }
    run_until(at);
    if (phases_.has_ended()) {
      break;
    }
    tell(to, from, input);
  }
  run_to_the_end_alone();
}

void Simulator::run_to_the_end_alone() {
  phases_.begin_patience();
  run();
}

void Simulator::pass_outside(Value&& output) {
  ++signs_of_work_;
  state_.trace(TraceEvent::Kind::output, self(), {}, output);
  if (outputs_ != nullptr) {
    outputs_->push_back(std::move(output));
  }
}

bool Simulator::force_once(const FaultPoint& point, std::uint32_t skips) {
  const bool is_new = std::ranges::count(forced_, &point, &Forced::point) == 0;
  if (is_new) {
    wake();
    forced_.push_back({&point, skips});
  }
  return is_new;
}

bool Simulator::strikes_if_forced(const FaultPoint& point) {
  const auto forced = std::ranges::find(forced_, &point, &Forced::point);
  if (forced == forced_.end()) {
    return false;
  }
  if (forced->skips > 0) {
    --forced->skips;
    return false;
  }
  forced_.erase(forced);
  if (state_.is_driven_by_hand) {
    return true;
  }
  const std::size_t rule = index_of(point, *state_.rules);
  const bool has_room = state_.has_room_for(rule);
  if (has_room) {
    state_.count_strike(rule, self(), input_);
  }
  return has_room;
}

}  // namespace weir::detail
