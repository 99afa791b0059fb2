#pragma once

#include <map>
#include <weir/detail/random.hpp>
#include <weir/system.hpp>

namespace weir::detail {

/// A little more than the periods that systems usually keep things for.
inline Duration draw_days(Random& random) {
  constexpr auto hours = std::to_array<std::uint32_t>({1, 24, 72, 168, 168, 168, 720});
  constexpr std::uint32_t most_minutes_more = 180;
  const std::chrono::hours period(random.pick(hours));
  return period + std::chrono::minutes(random.below(most_minutes_more));
}

/// The faults of a run with real programs. In real time it is often the only run, so every allowed kind has its turn,
/// in rounds that the seed shuffles, and most faults are over within a second. In virtual time there are many, so each
/// seed leaves some kinds out and has a pace of its own, and a few faults outlast the clients' timeouts.
class PacedFaults {
 public:
  PacedFaults(const System& system, const FaultRules& rules, std::uint64_t seed);

  /// The next fault, a little after `now`. Nothing if no kind has anything to strike.
  std::optional<Fault> draw(Duration now);
  /// A program may be done in a moment. So in the first round each fault comes at the servers' next step, and the fault
  /// points wait for its first records.
  [[nodiscard]] bool is_in_a_hurry() const { return is_in_a_hurry_; }
  [[nodiscard]] bool has_begun() const { return has_begun_; }
  /// Whether the next fault comes on the heels of the last, where most wait until the system is at work again.
  bool follows_at_once(const Fault& last);
  /// Whether this actor's connect, sync or fact shows that the system is at work.
  [[nodiscard]] bool is_due_after(ActorId actor) const;
  /// Now and then, the fault that costs an exposed node most, at once.
  std::optional<Fault> ambush(ActorId node, Duration now);
  void spare_programs();
  /// The faults from now on come of another seed.
  void take_turn(std::uint64_t seed);

 private:
  [[nodiscard]] std::vector<ActorId> victims_of(std::size_t rule) const;

  void draw_swarm();
  void begin_round();
  void put_points_first();

  const System* system_;
  const FaultRules* rules_;
  Random random_;
  std::uint32_t longest_magnitude_;
  std::uint32_t longest_pause_;
  std::vector<bool> is_left_out_;   ///< By rule.
  std::vector<std::size_t> round_;  ///< The rules that have not had their turn.
  std::map<FaultKind, Duration> next_ambushes_;
  std::uint32_t kills_left_ = std::numeric_limits<std::uint32_t>::max();  ///< Of programs.
  bool is_in_a_hurry_;
  bool has_ambushes_ = true;
  bool has_begun_ = false;
  bool spares_programs_ = false;
};

}  // namespace weir::detail
