#pragma once

#include <weir/detail/plain_world.hpp>

#include "store/interner.hpp"

namespace weir::detail {

/// How far a run has got, as PlainWorld tells it, for a state of ids.
class Stages {
 public:
  Stages(const Layout& layout, const Interner& interner) : layout_(&layout), interner_(&interner) {}

  /// Null if the system has none.
  [[nodiscard]] const BudgetCell* budget(const Id* state) const { return read<BudgetCell>(layout_->budget(), state); }
  [[nodiscard]] const WorkCell* work(const Id* state) const { return read<WorkCell>(layout_->work(), state); }

  [[nodiscard]] bool is_healed(const Id* state) const { return layout_->can_heal() && budget(state)->healed; }
  [[nodiscard]] bool is_reading_back(const Id* state) const { return layout_->work() && work(state)->reading_back; }
  [[nodiscard]] bool is_done(const Id* state) const { return is_work_done(state) && owed(state) == 0; }
  /// What it has yet to come to, once it is healed.
  [[nodiscard]] ClaimSet pending(const Id* state) const {
    return owed(state) | (layout_->judges_progress() && !is_work_done(state) ? progress_claim : 0);
  }

 private:
  template <class T>
  [[nodiscard]] const T* read(std::optional<Cell> cell, const Id* state) const {
    return cell ? &interner_->value(*cell, state[*cell]).as<T>() : nullptr;
  }
  [[nodiscard]] bool is_work_done(const Id* state) const { return layout_->work() && work(state)->is_done(); }
  [[nodiscard]] ClaimSet owed(const Id* state) const {
    return layout_->owed() ? read<OwedCell>(layout_->owed(), state)->claims : 0;
  }

  const Layout* layout_;
  const Interner* interner_;
};

}  // namespace weir::detail
