#pragma once

#include "timed_faults.hpp"

namespace weir::detail {

enum class Ending : std::uint8_t {
  none,
  finished,    ///< The work and the read-back are done, or the system has none.
  unfinished,  ///< Patience or a bound ran out first, or a property was broken.
  abandoned,   ///< At the deadline.
};

/// The course of a run: when faults stop, when the read-back begins, and when to give up on progress. The event loop
/// calls it at an alarm, which is a time, and at a checkpoint, which is a count of events.
class Phases {
 public:
  Phases(Simulator& simulator, SimulationState& state, Nodes& nodes, TimedFaults& faults, const RunOptions& options);

  [[nodiscard]] std::uint64_t checkpoint() const { return checkpoint_; }
  [[nodiscard]] Ending ending() const { return ending_; }
  [[nodiscard]] bool has_ended() const { return ending_ != Ending::none; }
  [[nodiscard]] bool has_work() const { return has_work_; }

  void on_alarm();
  void on_checkpoint();
  void on_work_finished();
  /// To be called when the nemesis has changed its plans.
  void set_alarm();
  void look_for_idleness();

  void heal();
  /// From now on the rest of the run has to fit the system's patience.
  void begin_patience();
  void end(Ending ending);
  /// Ends the run where it is, which finishes it only if no work and no claim is waited for.
  void cut_off();

 private:
  void take_branch(const Branch& branch);
  void move_on_without_work();
  void on_patience_spent();
  void advance();
  /// What claims are owed now get the whole patience, and what they come to owe later is not judged.
  void begin_last_wait();
  void give_up(std::string_view when);
  void record_healing_after_now();

  Simulator* simulator_;
  SimulationState* state_;
  Nodes* nodes_;
  TimedFaults* faults_;
  std::uint64_t checkpoint_ = 0;
  Deadline deadline_;
  std::optional<Branch> branch_;  ///< Until it is taken.
  std::uint64_t patience_events_;
  Duration patience_ends_ = Duration::max();
  Duration waited_until_{};
  std::uint64_t phase_began_ = 0;  ///< In events.
  /// In events. A system with no work, whose faults were brief, may end here if it owes nothing.
  std::uint64_t early_end_ = std::numeric_limits<std::uint64_t>::max();
  bool has_work_;
  bool is_work_done_ = false;
  bool is_last_wait_ = false;
  bool waits_for_outside_;  ///< Real programs take as long as they take.
  Ending ending_ = Ending::none;
};

}  // namespace weir::detail
