#pragma once

#include <map>
#include <weir/detail/random.hpp>
#include <weir/system.hpp>

namespace weir::detail {

/// The faults of a served run. It takes real time and is often the only one, so every allowed kind has its turn, in
/// rounds that the seed shuffles, and most faults are over within a second.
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

 private:
  [[nodiscard]] std::vector<ActorId> victims_of(std::size_t rule) const;

  void begin_round();
  void put_points_first();

  const System* system_;
  const FaultRules* rules_;
  Random random_;
  std::uint32_t longest_magnitude_;
  std::vector<std::size_t> round_;  ///< The rules that have not had their turn.
  std::map<FaultKind, Duration> next_ambushes_;
  bool is_in_a_hurry_;
  bool has_begun_ = false;
  bool spares_programs_ = false;
};

}  // namespace weir::detail
