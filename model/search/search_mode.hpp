#pragma once

#include <weir/detail/check.hpp>

#include "reduce/shapes.hpp"

namespace weir::detail {

/// The reductions that a search makes.
struct SearchMode {
  Mirrors mirrors;
  bool heals_late = false;
  bool prunes = false;  ///< Of two steps that commute, it takes one order.
};

/// Adds a note for each reduction that was asked for and does not apply.
SearchMode choose_mode(const Layout& layout, const CheckOptions& options, Mirrors refuted,
                       std::vector<std::string>& notes);

}  // namespace weir::detail
