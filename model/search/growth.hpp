#pragma once

#include <weir/detail/layout.hpp>

#include "store/interner.hpp"

namespace weir::detail {

/// For a search that did not end: a sentence for each field that was still reaching new heights.
std::vector<std::string> growing_fields(const Layout& layout, const Interner& interner);

/// The cells with the most distinct values, their fields with the most, and what to try.
std::vector<std::string> census_of(const Layout& layout, const Interner& interner);

}  // namespace weir::detail
