#pragma once

#include <weir/detail/simulate.hpp>

namespace weir::detail {

class Simulator;

/// A served run while it happens. Its host moves time on, and gives it inputs. Its script and its recording repeat it.
class LiveRun {
 public:
  /// With a script, its faults strike in place of the seed's.
  LiveRun(const System& system, const FaultRules& rules, RunOptions options);
  LiveRun(const LiveRun&) = delete;
  LiveRun& operator=(const LiveRun&) = delete;
  ~LiveRun();

  [[nodiscard]] Duration now() const;
  /// Nothing happens before this time unless an input comes.
  [[nodiscard]] Duration next_due() const;
  [[nodiscard]] Duration next_fault() const;
  /// Nothing will happen before `next_due`, however far off that is.
  [[nodiscard]] bool is_idle() const;
  void advance_to(Duration time);
  void tell(ActorId to, ActorId from, Value input);
  /// What actors have emitted since the last call.
  std::vector<Value> take_outputs();

  /// From now on no drawn fault ends a program.
  void spare_programs();
  /// No more are drawn. Gives the time at which the last of those so far is over.
  Duration let_faults_run_out();
  void stop_faults();
  [[nodiscard]] bool has_met_a_fault() const;

  [[nodiscard]] bool is_up(ActorId node) const;
  [[nodiscard]] bool is_paused(ActorId node) const;
  [[nodiscard]] std::uint16_t incarnation(ActorId node) const;

  struct Clock {
    Duration reading{};
    std::uint32_t speed_percent = 0;
  };
  [[nodiscard]] Clock clock_of(ActorId node) const;

  /// By a violation, or since an actor has cut it off.
  [[nodiscard]] bool has_ended() const;
  /// Runs the rest, which needs no host, without waiting for the wall clock.
  RunResult finish();

  [[nodiscard]] const Script& script() const { return script_; }
  [[nodiscard]] Recording& recording() { return recording_; }

 private:
  Script script_;
  Recording recording_;
  std::vector<Value> outputs_;
  std::unique_ptr<Simulator> simulator_;
};

}  // namespace weir::detail
