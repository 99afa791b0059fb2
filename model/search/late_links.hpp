#pragma once

#include "enabled_steps.hpp"
#include "stages.hpp"

namespace weir::detail {

/// The steps of one state that the bound on late links holds back. With more than k links waiting, one of the first
/// k + 1 has to deliver. So any k can be late, for any time.
class LateLinks {
 public:
  [[gnu::always_inline]] LateLinks(const Layout& layout, const Stages& stages, const EnabledSteps& enabled,
                                   const Id* state)
      : layout_(&layout) {
    if (layout.bounds().late_links == unlimited) {
      return;
    }
    // The read-back can begin at any later time, so only its own interleavings go unsearched.
    const std::uint32_t late_links = stages.is_reading_back(state) ? 0 : layout.bounds().late_links;
    std::uint32_t waiting = 0;
    enabled.for_each_active([&](Cell source) {
      if (layout.is_link(source) && waiting++ == late_links) {
        // With all that join the same two actors, so that the bound does not depend on which has which slot.
        const CellName& name = layout.name(source);
        last_prompt_ = source + (name.kind == CellKind::connection ? layout.bounds().connections - 1 - name.index : 0);
      }
    });
  }

  [[nodiscard]] bool hold_back(Cell source) const {
    return last_prompt_ != none && (source > last_prompt_ || !layout_->is_link(source));
  }

 private:
  static constexpr Cell none = std::numeric_limits<Cell>::max();

  const Layout* layout_;
  Cell last_prompt_ = none;
};

}  // namespace weir::detail
