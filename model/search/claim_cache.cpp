#include "claim_cache.hpp"

#include "place.hpp"
#include "reduce/symmetry.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t claim_slots = std::size_t{1} << 16U;

}  // namespace

ClaimCache::ClaimCache(const Layout& layout, Interner& interner, std::atomic<bool>* lopsided)
    : layout_(&layout), interner_(&interner), lopsided_(lopsided), truths_(claim_slots) {
  for (Cell cell = 0; cell < layout.size(); ++cell) {
    if (const CellKind kind = layout.name(cell).kind; kind == CellKind::actor || kind == CellKind::disk) {
      seen_cells_.push_back(cell);
    }
  }
  rows_.assign(claim_slots * seen_cells_.size(), std::numeric_limits<Id>::max());
  if (lopsided != nullptr) {
    renamings_ = renamings_of(layout.system());
  }
}

const Truths& ClaimCache::truths_of(const Id* state) {
  std::uint64_t hash = 0;
  for (const Cell cell : seen_cells_) {
    hash = fold(hash, state[cell]);
  }
  const std::size_t slot = scramble(hash) % claim_slots;
  const auto row = std::span(rows_).subspan(slot * seen_cells_.size(), seen_cells_.size());
  const auto id_of = [state](Cell cell) { return state[cell]; };
  if (!std::ranges::equal(seen_cells_, row, {}, id_of)) {
    truths_[slot] = judge(state);
    std::ranges::transform(seen_cells_, row.begin(), id_of);
  }
  return truths_[slot];
}

Truths ClaimCache::judge(const Id* state) {
  publish_place(*interner_);
  const Truths truths =
      layout_->truths_in([&](Cell cell) -> const Value& { return interner_->value(cell, state[cell]); });
  if (std::ranges::any_of(renamings_, [&](const auto& renaming) { return judge_renamed(state, renaming) != truths; })) {
    *lopsided_ = true;
  }
  return truths;
}

Truths ClaimCache::judge_renamed(const Id* state, std::span<const ActorId> renaming) {
  std::map<Cell, Value> image;
  for (const Cell cell : seen_cells_) {
    const CellName& name = layout_->name(cell);
    const Cell to = layout_->find({name.kind, renaming[name.first.index]}).value_or(cell);
    (image[to] = interner_->value(cell, state[cell])).rename({renaming});
  }
  return layout_->truths_in([&](Cell cell) -> const Value& { return image.at(cell); });
}

CellMask ClaimCache::settle(Id* state) {
  const std::optional<Cell> cell = layout_->owed();
  if (!cell) {
    return 0;
  }
  const ClaimSet owed =
      Claims::owed_after(interner_->value(*cell, state[*cell]).as<OwedCell>().claims, truths_of(state));
  const auto known = owed_.find(owed);
  state[*cell] = known != owed_.end() ? known->second : owed_[owed] = interner_->intern(*cell, OwedCell{owed});
  return mask_of(*cell);
}

}  // namespace weir::detail
