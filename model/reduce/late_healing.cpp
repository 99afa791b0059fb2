#include "late_healing.hpp"

namespace weir::detail {

std::string LateHealing::why_not(const Layout& layout) {
  for (std::uint32_t route = 0; route < layout.routes().size(); ++route) {
    // What a set is sent after healing must arrive, and what it was sent before need not.
    if (layout.routes()[route].link.is_set && layout.is_lossy(route)) {
      return "a set can lose what is sent before faults stop, and nothing after";
    }
  }
  return {};
}

// The faults that bend time only give the default for early timeouts, which have a budget of their own.
bool LateHealing::is_spent(const Id* state) {
  const Cell cell = layout_->budget().value_or(0);
  return is_spent_.get(cell, state[cell], [&] {
    std::vector<std::uint32_t> left = stages_.budget(state)->left;
    std::ranges::for_each(time_faults, [&](FaultKind kind) { left[index_of(kind)] = 0; });
    return std::ranges::all_of(left, [](std::uint32_t count) { return count == 0; });
  });
}

// What a fault could do may be all that keeps a state from being idle, and then timeouts are free only in the twin.
bool LateHealing::may_twin_be_idler(const Id* state, EnabledSteps& enabled) {
  const auto is_sure_work = [](const EnabledSteps::Item& item) {
    return item.leaf->fairness == Fairness::work && item.writes != 0 && !item.leaf->is_fault;
  };
  const auto bears_on_idleness = [](const Leaf& step) {
    return step.fairness == Fairness::work || step.fairness == Fairness::keep_alive;
  };
  return !is_spent(state) && !enabled.any_item(is_sure_work) && enabled.any_step(state, bears_on_idleness);
}

// A link that only a fault or a loss could move counts as waiting, and may hold back what the twin is free to do.
bool LateHealing::has_twin_fewer_late_links(const EnabledSteps& enabled) const {
  bool has_fewer = false;
  if (layout_->bounds().late_links != unlimited) {
    enabled.for_each_active([&](Cell source) {
      const bool is_connection = layout_->name(source).kind == CellKind::connection;
      const auto is_shared = [&](const EnabledSteps::Item& item) {
        return !item.leaf->is_fault && (is_connection || item.leaf->fairness != Fairness::optional);
      };
      has_fewer =
          has_fewer || (layout_->is_link(source) && std::ranges::none_of(enabled.by_source()[source].items, is_shared));
    });
  }
  return has_fewer;
}

}  // namespace weir::detail
