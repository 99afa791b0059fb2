#include "shapes.hpp"

#include "symmetry.hpp"

namespace weir::detail {

Shapes::Shapes(const Layout& layout, const Interner& interner, Mirrors mirrors)
    : layout_(&layout),
      interner_(&interner),
      mirrors_(mirrors),
      names_(mirrors.of_actors ? all_alike(layout.system()) : std::vector<ActorId>{}),
      known_(layout.size()) {}

Shape Shapes::make(Cell cell, Id id) const {
  const std::function<std::uint16_t(ConnectionId)> first_slot = [](ConnectionId) { return std::uint16_t{0}; };
  const Renaming renaming{names_, mirrors_.of_slots ? &first_slot : nullptr};
  const CellName& name = layout_->name(cell);
  const std::uint32_t index = name.kind == CellKind::connection && mirrors_.of_slots ? 0 : name.index;
  Value ends = std::pair{name.first, name.second};
  Value value = interner_->value(cell, id);
  ends.rename(renaming);
  value.rename(renaming);
  return scramble(
      fold(fold(fold(ends.view().digest(), static_cast<std::uint64_t>(name.kind)), index), value.view().digest()));
}

Shape Shapes::of(std::span<const Id> state) {
  Shape sum = 0;
  for (Cell cell = 0; cell < state.size(); ++cell) {
    sum += of(cell, state[cell]);
  }
  return sum;
}

}  // namespace weir::detail
