#pragma once

#include <weir/detail/check.hpp>

#include "reduce/shapes.hpp"

namespace weir::detail {

/// What some reductions take for granted. A search that refutes one starts again without that reduction.
struct Guesses {
  bool symmetry = false;
  bool slots = false;
  bool unread_logs = false;

  [[nodiscard]] bool any() const { return symmetry || slots || unread_logs; }
  Guesses operator|(Guesses other) const {
    return {symmetry || other.symmetry, slots || other.slots, unread_logs || other.unread_logs};
  }
};

/// The reductions that a search makes.
struct SearchMode {
  Mirrors mirrors;
  bool heals_late = false;
  bool prunes = false;  ///< Of two steps that commute, it takes one order.
};

/// Adds a note for each reduction that was asked for and does not apply.
SearchMode choose_mode(const Layout& layout, const CheckOptions& options, Guesses refuted,
                       std::vector<std::string>& notes);

}  // namespace weir::detail
