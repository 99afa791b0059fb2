#pragma once

#include <weir/detail/layout.hpp>

#include "store/interner.hpp"

namespace weir::detail {

/// What the predicates say of a state. They see only actors and disks, in which most states agree with a recent one.
/// One for each thread.
class ClaimCache {
 public:
  /// With `lopsided`, it also judges each state with its interchangeable actors swapped, and sets that flag if a
  /// predicate tells them apart.
  ClaimCache(const Layout& layout, Interner& interner, std::atomic<bool>* lopsided);

  const Truths& truths_of(const Id* state);
  /// Brings the claims of liveness that a state owes up to date, after a step. Gives the cells that it has changed.
  CellMask settle(Id* state);

 private:
  Truths judge(const Id* state);
  Truths judge_renamed(const Id* state, std::span<const ActorId> renaming);

  const Layout* layout_;
  Interner* interner_;
  std::atomic<bool>* lopsided_;
  std::vector<std::vector<ActorId>> renamings_;
  std::vector<Cell> seen_cells_;
  std::vector<Id> rows_;  ///< For each slot, the ids of those cells.
  std::vector<Truths> truths_;
  boost::unordered_flat_map<ClaimSet, Id> owed_;
};

}  // namespace weir::detail
