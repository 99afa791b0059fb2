#include <weir/detail/live_run.hpp>

#include "simulator.hpp"

namespace weir::detail {

LiveRun::LiveRun(const System& system, const FaultRules& rules, RunOptions options) {
  options.recording = &script_;
  options.recorded_as = Drawn::always;
  simulator_ = std::make_unique<Simulator>(system, rules, options);
  simulator_->send_outputs_to(outputs_);
  simulator_->start_all();
}

LiveRun::~LiveRun() = default;

Duration LiveRun::now() const { return simulator_->state().now(); }

Duration LiveRun::next_due() const { return std::min(simulator_->state().queue.next_time(), next_fault()); }

Duration LiveRun::next_fault() const { return simulator_->state().alarm; }

bool LiveRun::is_idle() const { return simulator_->idleness().is_asleep(); }

void LiveRun::advance_to(Duration time) { simulator_->run_until(time); }

void LiveRun::tell(ActorId to, ActorId from, Value input) {
  if (!has_ended()) {
    simulator_->tell(to, from, recording_.emplace_back(OutsideInput{now(), to, from, std::move(input)}).input);
  }
}

std::vector<Value> LiveRun::take_outputs() { return std::exchange(outputs_, {}); }

void LiveRun::spare_programs() { simulator_->state().nemesis.spare_programs(); }

Duration LiveRun::let_faults_run_out() {
  simulator_->state().nemesis.stop_drawing();
  simulator_->phases().set_alarm();
  Duration end{};
  for (const Fault& fault : script_.faults) {
    end = std::max(end, fault.lasts == Duration::max() ? fault.at : fault.at + fault.lasts);
  }
  return end;
}

// A script heals before the inputs of its instant, and some of this instant's may have come.
void LiveRun::stop_faults() {
  if (!simulator_->state().is_healed()) {
    simulator_->state().nemesis.heal_at(now() + Duration{1});
    simulator_->phases().set_alarm();
    advance_to(now() + Duration{1});
  }
}

bool LiveRun::has_met_a_fault() const {
  return std::ranges::any_of(simulator_->state().faults, [](std::uint32_t strikes) { return strikes > 0; });
}

bool LiveRun::is_up(ActorId node) const { return simulator_->nodes().actor(node).node->up; }

bool LiveRun::is_paused(ActorId node) const { return simulator_->nodes().is_paused(node); }

std::uint16_t LiveRun::incarnation(ActorId node) const { return simulator_->nodes().actor(node).node->incarnation; }

LiveRun::Clock LiveRun::clock_of(ActorId node) const {
  const NodeClock& clock = simulator_->nodes().actor(node).node->clock;
  return {clock.read(now()), clock.speed_percent};
}

bool LiveRun::has_ended() const { return simulator_->phases().has_ended(); }

RunResult LiveRun::finish() {
  simulator_->run_to_the_end_alone();
  return simulator_->result();
}

}  // namespace weir::detail
