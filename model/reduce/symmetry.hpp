#pragma once

#include <weir/detail/layout.hpp>

#include "store/interner.hpp"

namespace weir::detail {

/// Why the system's interchangeable actors cannot be merged; empty if they can.
std::string why_not_symmetric(const Layout& layout);

/// Gives all interchangeable units the names of one.
std::vector<ActorId> all_alike(const System& system);

/// Every order of the interchangeable units but their own. Empty if there are over `max_renamings`.
std::vector<std::vector<ActorId>> renamings_of(const System& system);
constexpr std::size_t max_renamings = 5040;

/// Maps every state to one representative of all that differ from it by swaps of interchangeable units.
/// Units are sorted by a signature that no swap changes, and only real ties are tried in every order.
/// One for each thread.
class Symmetry {
 public:
  Symmetry(const Layout& layout, Interner& interner);

  /// Gives the cells that it changes.
  CellMask canonicalise(Id* row);

 private:
  /// The exchange of two units, with what it has made of each value so far.
  struct Swap {
    std::vector<ActorId> renaming;
    std::vector<Cell> cell_to;
    ValueNotes<Id> images;
  };
  struct Group {
    std::vector<std::vector<Swap>> swaps;          ///< swaps[j][i], for i < j.
    std::vector<std::vector<ActorId>> viewpoints;  ///< For each unit: it as the first, all others alike.
    ValueNotes<Words> signatures;                  ///< What a value adds for each unit.
    State summed;                                  ///< The last state, whose signatures are `sums`.
    Words sums;
  };
  struct Tie {
    Group* group;
    std::size_t first;
    std::size_t size;
  };

  void apply(Swap& swap, State& state);
  void sum_signatures(Group& group, const State& state);
  const Words& signature(Group& group, Cell cell, Id id);
  void sort_units(Group& group, State& state);
  void try_orders(std::size_t tie, std::size_t size, State& state);

  const Layout* layout_;
  Interner* interner_;
  std::vector<Group> groups_;
  std::vector<Tie> ties_;
  State state_;
  State scratch_;
  Words sums_;
  State best_;
  Fingerprint best_print_ = 0;
};

}  // namespace weir::detail
