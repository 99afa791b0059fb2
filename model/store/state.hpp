// A state as the search holds it: for each cell, the id of its value.
#pragma once

#include <bit>
#include <weir/detail/cells.hpp>

namespace weir::detail {

/// Stands for one value of one cell. Ids depend on the order of discovery, so nothing reported may.
using Id = std::uint32_t;
using State = std::vector<Id>;

/// A hash of what a value or a state holds, and so the same in every process. A state's is the exclusive or of its
/// values'.
using Fingerprint = std::uint64_t;

/// A set of cells, folded into one word. Two cells may share a bit, which only costs time.
using CellMask = std::uint64_t;
constexpr CellMask all_cells = ~CellMask{0};
constexpr Cell mask_bits = std::numeric_limits<CellMask>::digits;
constexpr CellMask mask_of(Cell cell) { return CellMask{1} << (cell % mask_bits); }

/// Calls `visit` with the index of each bit that is set, from the lowest.
template <class Visit>
[[gnu::always_inline]] inline void for_each_bit(std::uint64_t bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) {
    visit(static_cast<Cell>(std::countr_zero(bits)));
  }
}

/// Calls `visit` with each of the first `cells` cells that the mask may stand for.
template <class Visit>
[[gnu::always_inline]] inline void for_each_cell(CellMask mask, Cell cells, Visit visit) {
  for_each_bit(cells < mask_bits ? mask & (mask_of(cells) - 1) : mask, [&](Cell cell) __attribute__((always_inline)) {
    for (; cell < cells; cell += mask_bits) {
      visit(cell);
    }
  });
}

/// The blank value of each cell has id 0.
inline bool is_blank(std::span<const Id> state) {
  return std::ranges::all_of(state, [](Id id) { return id == 0; });
}

/// Rows are short, so a call of memcpy would cost more than the copy.
[[gnu::always_inline]] inline void copy_ids(const Id* from, std::size_t count, Id* to) {
  constexpr std::size_t stride = 8;
  if (count < stride) {
    std::copy_n(from, count, to);
    return;
  }
  for (std::size_t first = 0; first < count; first += stride) {
    const std::size_t start = std::min(first, count - stride);
    std::memcpy(to + start, from + start, stride * sizeof(Id));
  }
}

/// Brings `state` up to `next`, and gives the cells in which they differed.
inline CellMask move_to(std::span<Id> state, const Id* next) {
  CellMask changed = 0;
  for (Cell cell = 0; cell < state.size(); ++cell) {
    changed |= std::exchange(state[cell], next[cell]) != next[cell] ? mask_of(cell) : 0;
  }
  return changed;
}

}  // namespace weir::detail
