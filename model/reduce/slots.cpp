#include "slots.hpp"

namespace weir::detail {

Slots::Slots(const Layout& layout, Interner& interner, Mirrors mirrors)
    : layout_(&layout),
      interner_(&interner),
      slots_(layout.bounds().connections),
      shapes_(layout, interner, mirrors),
      mentions_(layout.size()),
      ranks_(slots_) {
  for (Cell cell = 0; cell < layout.size(); ++cell) {
    const CellName& name = layout.name(cell);
    if (name.kind == CellKind::connection && name.index == 0) {
      routes_.push_back({cell, Layout::actor(name.first)});
    }
  }
}

std::optional<Cell> Slots::cell_of(ConnectionId connection) const {
  return layout_->find({CellKind::connection, connection.opener, connection.acceptor, connection.slot});
}

const Slots::Mentions& Slots::mentions(Cell cell, Id id) {
  return mentions_.get(cell, id, [&] {
    Mentions found;
    const std::function<std::uint16_t(ConnectionId)> note = [&](ConnectionId connection) {
      if (const std::optional<Cell> named = cell_of(connection)) {
        found.in_order.push_back(*named);
        found.all |= mask_of(*named);
      }
      return connection.slot;
    };
    Value(interner_->value(cell, id)).rename({.slot_of = &note});
    return found;
  });
}

CellMask Slots::renumber(Id* state) {
  CellMask moved = 0;
  for (const Route& route : routes_) {
    moved |= is_blank({state + route.first + 1, slots_ - 1}) ? 0 : sort(route, state);
  }
  return moved;
}

// A free slot is blank, and so has id 0.
CellMask Slots::sort(const Route& route, Id* state) {
  const std::span<const Id> slots(state + route.first, slots_);
  const std::vector<Cell>& held = mentions(route.opener, state[route.opener]).in_order;
  for (Cell slot = 0; slot < slots_; ++slot) {
    const Cell cell = route.first + slot;
    ranks_[slot] = {std::ranges::find(held, cell) - held.begin(), slots[slot] == 0, shapes_.of(cell, slots[slot])};
  }
  CellMask moved = 0;
  for (Cell slot = 0; slot + 1 < slots_; ++slot) {
    const auto least = static_cast<Cell>(std::min_element(ranks_.begin() + slot, ranks_.end()) - ranks_.begin());
    if (least != slot) {
      std::swap(ranks_[slot], ranks_[least]);
      moved |= interchange(route.first + slot, route.first + least, state);
    }
  }
  return moved;
}

CellMask Slots::interchange(Cell one, Cell other, Id* state) {
  const CellMask both = mask_of(one) | mask_of(other);
  CellMask moved = both;
  const std::pair swapped{image(other, state[other], one, other), image(one, state[one], one, other)};
  for (Cell cell = 0; cell < layout_->size(); ++cell) {
    if (state[cell] != 0 && cell != one && cell != other && (mentions(cell, state[cell]).all & both) != 0) {
      state[cell] = image(cell, state[cell], one, other);
      moved |= mask_of(cell);
    }
  }
  std::tie(state[one], state[other]) = swapped;
  return moved;
}

Id Slots::image(Cell cell, Id id, Cell one, Cell other) {
  const auto known = images_.find({cell, id, one, other});
  if (known != images_.end()) {
    return known->second;
  }
  const auto swapped = [&](Cell place) { return place == one ? other : place == other ? one : place; };
  const std::function<std::uint16_t(ConnectionId)> slot_of = [&](ConnectionId connection) {
    const std::optional<Cell> named = cell_of(connection);
    return named ? static_cast<std::uint16_t>(layout_->name(swapped(*named)).index) : connection.slot;
  };
  Value value = interner_->value(cell, id);
  value.rename({.slot_of = &slot_of});
  const Id renamed = interner_->intern(swapped(cell), std::move(value));
  images_.emplace(std::array{cell, id, one, other}, renamed);
  return renamed;
}

}  // namespace weir::detail
