#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace weir::detail {

using Arc = std::pair<std::uint32_t, std::uint32_t>;

/// For each vertex, the number of its strongly connected component.
std::vector<std::uint32_t> strong_components(std::uint32_t vertices, std::span<const Arc> arcs);

}  // namespace weir::detail
