#pragma once

#include "slots.hpp"
#include "symmetry.hpp"

namespace weir::detail {

/// Turns a state into the one that stands for it and its mirror images. One for each thread.
class NormalForm {
 public:
  NormalForm(const Layout& layout, Interner& interner, Mirrors mirrors) {
    if (mirrors.of_slots) {
      slots_.emplace(layout, interner, mirrors);
    }
    if (mirrors.of_actors) {
      symmetry_.emplace(layout, interner);
    }
  }

  /// Gives the cells that it changes.
  CellMask restore(Id* state) {
    const CellMask moved = slots_ ? slots_->renumber(state) : 0;
    return moved | (symmetry_ ? symmetry_->canonicalise(state) : 0);
  }

 private:
  std::optional<Slots> slots_;
  std::optional<Symmetry> symmetry_;
};

}  // namespace weir::detail
