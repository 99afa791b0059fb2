#pragma once

#include "shapes.hpp"

namespace weir::detail {

/// Gives the connections between two actors their slots anew, so that a state does not tell in which order they were
/// opened and closed. First come those that the opener holds, in the order of its fields; then those that it has
/// given up; last the free slots. One for each thread.
class Slots {
 public:
  /// The cells of the connections that a value names.
  struct Mentions {
    std::vector<Cell> in_order;
    CellMask all = 0;
  };

  Slots(const Layout& layout, Interner& interner, Mirrors mirrors);

  /// Gives the cells that it changes.
  CellMask renumber(Id* state);
  /// Lets two connections of one route change places. Gives the cells that this changes.
  CellMask interchange(Cell one, Cell other, Id* state);
  const Mentions& mentions(Cell cell, Id id);

 private:
  struct Route {
    Cell first;
    Cell opener;
  };
  using Rank = std::tuple<std::size_t, bool, Shape>;

  [[nodiscard]] std::optional<Cell> cell_of(ConnectionId connection) const;
  CellMask sort(const Route& route, Id* state);
  Id image(Cell cell, Id id, Cell one, Cell other);

  const Layout* layout_;
  Interner* interner_;
  Cell slots_;
  Shapes shapes_;
  std::vector<Route> routes_;
  ValueNotes<Mentions> mentions_;
  boost::unordered_flat_map<std::array<std::uint32_t, 4>, Id> images_;
  std::vector<Rank> ranks_;
};

}  // namespace weir::detail
