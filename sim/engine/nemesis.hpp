#pragma once

#include <weir/detail/random.hpp>
#include <weir/detail/simulate.hpp>
#include "input_aim.hpp"
#include "paced_faults.hpp"

namespace weir::detail {

/// Decides which faults strike, and when. Each seed first draws which kinds are on and how often they
/// come (swarm testing). Faults are spaced in steps, not in time, so they land where things happen
/// whatever the protocol's time scale; some are aimed at the node that has just reached a probe.
class Nemesis {
 public:
  Nemesis(const System& system, const FaultRules& rules, const RunOptions& options);

  /// The time of the next fault, of the next turn or of healing; never, once healed.
  [[nodiscard]] Duration next_alarm() const {
    return std::min(
        {heal_at_, planned_.empty() ? heal_at_ : planned_.back().at, turns_.empty() ? heal_at_ : turns_.front().at});
  }
  /// If the alarm was for a turn, takes it and gives its seed.
  std::optional<std::uint64_t> take_due_turn(Duration now);
  /// For how many steps the last turn let faults go on.
  [[nodiscard]] std::optional<std::uint32_t> span_of_turn() const { return span_of_turn_; }
  /// The fault that the alarm was for, or nothing if it is time to heal.
  std::optional<Fault> take_due();
  /// Whether a fault of a timeline or a script is yet to come.
  [[nodiscard]] bool awaits_a_given_fault() const {
    return std::ranges::any_of(planned_, [&](const Fault& fault) { return scripted_ || fault.from_timeline; });
  }
  /// Never, unless a script says so beforehand.
  [[nodiscard]] Duration known_healing() const { return scripted_ ? heal_at_ : Duration::max(); }
  void stop();
  // For the host of a served run.
  void heal_at(Duration time) { heal_at_ = time; }
  void spare_programs();
  void stop_drawing();

  /// True if the alarm has moved.
  bool on_step(ActorId actor, Duration now) { return --steps_to_fault_ == 0 && plan_after_steps(actor, now); }
  bool on_interesting_moment(ActorId actor, Duration now) {
    return aim_odds_ != 0 && !is_calm_ && aim(aim_odds_, actor, now);
  }
  bool on_new_probe(ActorId actor, Duration now) { return probe_aim_odds_ != 0 && aim(probe_aim_odds_, actor, now); }
  [[nodiscard]] bool aims_at_inputs() const { return input_aim_.is_on(); }
  bool on_input_due(const Type& type, ActorId actor, Duration due);
  bool on_exposed(ActorId node, Duration now);
  void on_work_finished(Duration now);

  /// One in how many chances a datagram fault or fault point strikes; 0 for never.
  [[nodiscard]] std::uint32_t odds(std::size_t rule) const { return odds_[rule]; }
  [[nodiscard]] std::uint32_t odds_at(std::size_t rule, Duration now) const {
    return rule < fault_kinds.size() && lull_from_ < now && now < lull_until_ ? 0 : odds_[rule];
  }
  [[nodiscard]] bool has_live_points() const { return live_points_ > 0; }
  void on_struck(std::size_t rule);

 private:
  /// Whether a fault strikes its target half of the time and else any node, or only its target.
  enum class Aim : std::uint8_t { often, only };

  static constexpr std::uint32_t most_phase_magnitude = 30;  // faults go on for up to 36 min

  [[nodiscard]] bool is_candidate(const FaultRule& rule) const;
  void draw_kinds(std::uint64_t seed);
  void draw_swarm(std::uint64_t seed);
  void draw_turn(const Turn& turn, Duration now);
  void draw_uniformly();
  void follow_timeline(std::uint64_t seed);
  bool aim(std::uint32_t odds, ActorId actor, Duration now) {
    return paced_ ? paced_->is_due_after(actor) && plan_paced(now)
                  : aim_.one_in(odds) && plan(actor, now + aim_.any_magnitude(0, soon_magnitude));
  }
  [[gnu::cold]] bool plan_paced(Duration now);
  bool plan_after_steps(ActorId actor, Duration now);
  [[nodiscard]] std::vector<ActorId> open_to(const FaultRule& rule) const;
  bool plan(ActorId suspect, Duration at, std::optional<Duration> lasts = std::nullopt);
  bool plan_any_kind(Duration at, std::optional<Duration> lasts, ActorId target, Aim aim);
  void single_out(ActorId victim, const FaultRule& rule);
  /// It has its kind, its times and one victim, of these nodes that are open to it.
  void complete_and_schedule(Fault fault, const std::vector<ActorId>& nodes);
  bool plan_operation(std::size_t rule, Duration at);
  /// Faults go on at least until then.
  void outlast(Duration end);
  void move_lull_for(const Fault& fault);
  std::vector<ActorId> some_of(const std::vector<ActorId>& nodes, ActorId first);
  void schedule(Fault fault);

  const System* system_;
  const FaultRules* rules_;
  bool is_focused_;
  bool scripted_;
  std::span<const Turn> turns_;  ///< Those that are yet to come.
  Random random_;
  Random aim_;
  InputAim input_aim_;
  std::unique_ptr<PacedFaults> paced_;
  std::vector<std::size_t> timed_rules_;  ///< Those that are on, repeated by weight.
  std::vector<std::uint32_t> odds_;
  std::vector<Fault> planned_;  ///< The latest first.
  Duration heal_at_{};
  Duration given_faults_end_{};             ///< Of the timeline, and of operations that last.
  std::vector<std::size_t> lasting_rules_;  ///< Those that have been drawn.
  Duration quiet_until_{};
  Duration lull_from_{};
  Duration lull_until_{};
  std::uint64_t steps_to_fault_ = std::numeric_limits<std::uint64_t>::max();
  std::optional<std::uint32_t> span_of_turn_;
  std::uint64_t steps_to_healing_ = std::numeric_limits<std::uint64_t>::max();
  std::uint32_t live_points_ = 0;
  std::uint32_t mean_gap_ = 0;
  std::uint32_t aim_odds_ = 0;
  std::uint32_t probe_aim_odds_ = 0;
  std::uint32_t faults_left_ = 0;
  std::uint32_t longest_magnitude_ = 0;
  ActorId the_one_;  ///< As in FaultRule::one_of.
  bool is_calm_ = false;
  bool is_work_over_ = false;
};

}  // namespace weir::detail
