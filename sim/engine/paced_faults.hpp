#pragma once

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
  /// Whether the next fault comes on the heels of the last, where most wait until the system is at work again.
  bool follows_at_once();
  /// Whether this actor's connect or sync shows that the system is at work.
  [[nodiscard]] bool is_due_after(ActorId actor) const;
  void spare_programs();

 private:
  [[nodiscard]] std::vector<ActorId> victims_of(std::size_t rule) const;
  void begin_round();

  const System* system_;
  const FaultRules* rules_;
  Random random_;
  std::uint32_t longest_magnitude_;
  std::vector<std::size_t> round_;  ///< The rules that have not had their turn.
  bool has_begun_ = false;
  bool spares_programs_ = false;
};

}  // namespace weir::detail
