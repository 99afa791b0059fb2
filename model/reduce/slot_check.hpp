#pragma once

#include "search/enabled_steps.hpp"
#include "slots.hpp"

namespace weir::detail {

/// Tests a protocol's word that slots do not matter. When two connections of a state change places, its steps must
/// lead to the same states, up to their slots. It cannot see a handler read the number of a connection that has no
/// other beside it. One for each thread.
class SlotCheck {
 public:
  SlotCheck(Memo& memo, Mirrors mirrors);

  [[nodiscard]] bool holds_in(const Id* row);

 private:
  /// What a step is bound to, how it ends, and where it leads if it is followed.
  using Effect = std::tuple<Fairness, EnabledSteps::StepOutcome, State>;
  using Effects = std::set<Effect>;

  Effects effects_in(const State& state);
  bool agree(const Effects& effects, State state, Cell one, Cell other);
  /// Takes the effect out of `unmatched` if it is among `effects`, or is after up to `swaps` swaps on this route.
  bool match(const Effect& effect, const Effects& effects, Effects& unmatched, Cell route, int swaps);

  const Layout* layout_;
  Slots slots_;
  SearchCounts ignored_;
  EnabledSteps enabled_;
};

}  // namespace weir::detail
