#pragma once

#include "search/enabled_steps.hpp"
#include "search/stages.hpp"

namespace weir::detail {

/// Healing is possible in every state, so every state has a healed twin. But as long as the twin can take no step
/// that the state cannot, healing commutes with all of them, and is put off. The state then stands for its twin, from
/// which loops are sought. One for each thread.
class LateHealing {
 public:
  /// Why it does not apply, or nothing.
  static std::string why_not(const Layout& layout);

  LateHealing(const Layout& layout, Interner& interner)
      : layout_(&layout), stages_(layout, interner), is_spent_(layout.size()) {}

  [[nodiscard]] bool is_put_off(const Id* state, EnabledSteps& enabled) {
    return !stages_.is_healed(state) && !may_twin_be_idler(state, enabled) && !has_twin_fewer_late_links(enabled);
  }

 private:
  bool is_spent(const Id* state);
  bool may_twin_be_idler(const Id* state, EnabledSteps& enabled);
  [[nodiscard]] bool has_twin_fewer_late_links(const EnabledSteps& enabled) const;

  const Layout* layout_;
  Stages stages_;
  ValueNotes<bool> is_spent_;
};

}  // namespace weir::detail
