#pragma once

#include "explorer.hpp"
#include "search_counts.hpp"

namespace weir::detail {

/// The steps of the state that a worker is at. The next state is mostly a sibling, so only the sources
/// that read a changed cell are walked again, and what steps find is counted when they leave the menu.
class EnabledSteps {
 public:
  enum class StepOutcome : std::uint8_t { followed, stays, cut_off, violates };

  struct Item {
    Key delta;
    const Leaf* leaf;
    CellMask writes;
    Ordinal place;  ///< Among all the steps of its source.
    StepOutcome outcome;
    bool is_notable;  ///< It violates, or may be the first to reach a probe.
  };
  struct StepsOfSource {
    std::vector<Item> items;                  ///< The steps that change or find something.
    std::vector<std::uint32_t> observations;  ///< Of the steps that no bound cuts off, by number.
    std::vector<const Leaf*> leaves;          ///< Of all steps, if they are kept.
    std::vector<CutOff> dropped;              ///< What ends each step that is not followed; none for a violation.
    CellMask reads = 0;
    std::uint64_t since = 0;
    std::uint32_t steps = 0;
  };

  /// With `keeps_leaves` it also lists the steps that change nothing.
  EnabledSteps(Memo& memo, SearchCounts& counts, bool keeps_leaves = false);

  /// Moves on to a state that differs from the last in the `changed` cells.
  void update(const Id* state, CellMask changed);
  /// The world before its start has only one source.
  void begin(const Id* state);
  /// Empties the menu, which brings the counts up to date.
  void settle();

  /// Visits the sources that have items, in order.
  template <class Visit>
  [[gnu::always_inline]] void for_each_active(Visit visit) const {
    for (Cell word = 0; word < words_; ++word) {
      for_each_bit(active_[word], [&](Cell bit) __attribute__((always_inline)) { visit((word * mask_bits) + bit); });
    }
  }
  [[nodiscard]] std::span<const StepsOfSource> by_source() const { return by_source_; }
  [[nodiscard]] std::uint32_t steps() const { return steps_; }
  /// Whether `test(leaf)` holds for any step. Those that change nothing are not kept, and are looked for last.
  template <class Test>
  [[nodiscard]] bool any_step(const Id* state, Test test) {
    bool any = any_item([&](const Item& item) { return test(*item.leaf); });
    for (Cell source = 0; source < sources_ && !any; ++source) {
      explorer_.expand<false>(state, source, [&](const Move& move) { any = any || test(*move.leaf); });
    }
    return any;
  }
  template <class Test>
  [[nodiscard]] bool any_item(Test test) const {
    bool any = false;
    for_each_active([&](Cell source) { any = any || std::ranges::any_of(by_source_[source].items, test); });
    return any;
  }
  [[nodiscard]] const Explorer& explorer() const { return explorer_; }

 private:
  struct Tallied {
    const Observations* observations = nullptr;
    std::uint64_t uses = 0;
    bool is_routine = false;  ///< It ends no step, and all its probes have a witness.
  };

  void withdraw(StepsOfSource& of_source);
  template <bool IsBeginning>
  void refill(Cell source, const Id* state);
  void weigh(Item& item, StepsOfSource& of_source, const Id* state);
  void weigh_closely(Item& item, StepsOfSource& of_source, const Id* state);
  void count_dropped(StepsOfSource& of_source);

  Explorer explorer_;
  SearchCounts* counts_;
  Cell sources_;
  Cell beginning_;
  Cell words_;  ///< In a set of sources.
  bool keeps_leaves_;
  std::vector<StepsOfSource> by_source_;  ///< By source.
  std::vector<std::uint64_t> active_;
  std::vector<std::uint64_t> readers_;  ///< For each word of sources and each bit of a CellMask.
  std::vector<Tallied> tallies_;        ///< By the observations' number.
  std::uint64_t states_ = 0;
  std::uint32_t steps_ = 0;
  bool is_empty_ = true;
};

}  // namespace weir::detail
