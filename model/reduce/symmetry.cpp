#include "symmetry.hpp"

#include <fmt/format.h>

#include <numeric>

namespace weir::detail {
namespace {

using Unit = System::Unit;

std::vector<ActorId> identity(const System& system) { return {system.ids().begin(), system.ids().end()}; }

void map_unit(std::vector<ActorId>& renaming, const Unit& from, const Unit& to) {
  for (std::size_t index = 0; index < from.size(); ++index) {
    renaming[from[index].index] = to[index];
  }
}

std::vector<ActorId> exchange_of(const System& system, const Unit& one, const Unit& other) {
  std::vector<ActorId> renaming = identity(system);
  map_unit(renaming, one, other);
  map_unit(renaming, other, one);
  return renaming;
}

CellName renamed(CellName name, std::span<const ActorId> renaming) {
  rename(&name.first, schema_of<ActorId>, {renaming});
  rename(&name.second, schema_of<ActorId>, {renaming});
  return name;
}

Value renamed(Value value, std::span<const ActorId> renaming) {
  value.rename({renaming});
  return value;
}

// What the exchange would change that is fixed before the search starts.
std::string asymmetry(const Layout& layout, std::span<const ActorId> renaming) {
  const System& system = layout.system();
  for (Cell cell = 0; cell < layout.size(); ++cell) {
    const CellName& name = layout.name(cell);
    const std::optional<Cell> image = layout.find(renamed(name, renaming));
    if (!image || renamed(layout.blank()[cell], renaming) != layout.blank()[*image]) {
      return layout.text(cell) + " has no counterpart";
    }
    if (name.kind == CellKind::datagrams) {
      const auto nature = [&](const CellName& route) {
        const Link& link = layout.link(route);
        return std::tuple(link.ordered, link.lossy, link.repeating, link.is_set);
      };
      if (nature(name) != nature(layout.name(*image))) {
        return layout.text(cell) + " is a different kind of link";
      }
    }
  }
  for (const ActorId id : system.ids()) {
    const System::Actor& actor = system.actor(id);
    const System::Actor& image = system.actor(renaming[id.index]);
    if (renamed(actor.initial, renaming) != image.initial || renaming[actor.node.index] != image.node ||
        actor.placement.awaited != image.placement.awaited || actor.placement.reliable != image.placement.reliable) {
      return system.name(id) + " starts out telling them apart";
    }
    for (std::size_t rule = 0; rule < layout.rules().size(); ++rule) {
      if (layout.may_strike(rule, id) != layout.may_strike(rule, renaming[id.index])) {
        return fmt::format("{} is aimed at only some of them", layout.rules()[rule].fault->name);
      }
    }
  }
  return {};
}

}  // namespace

std::vector<ActorId> all_alike(const System& system) {
  std::vector<ActorId> renaming = identity(system);
  for (const std::vector<Unit>& units : system.symmetries()) {
    for (const Unit& unit : units) {
      map_unit(renaming, unit, units.back());
    }
  }
  return renaming;
}

std::vector<std::vector<ActorId>> renamings_of(const System& system) {
  std::vector<std::vector<ActorId>> all{identity(system)};
  for (const std::vector<Unit>& units : system.symmetries()) {
    const std::vector<std::vector<ActorId>> earlier = all;
    std::vector<std::size_t> order(units.size());
    std::iota(order.begin(), order.end(), 0);
    while (std::ranges::next_permutation(order).found) {
      for (std::vector<ActorId> renaming : earlier) {
        for (std::size_t place = 0; place < units.size(); ++place) {
          map_unit(renaming, units[place], units[order[place]]);
        }
        all.push_back(std::move(renaming));
      }
      if (all.size() > max_renamings) {
        return {};
      }
    }
  }
  all.erase(all.begin());
  return all;
}

std::string why_not_symmetric(const Layout& layout) {
  bool any = false;
  for (const std::vector<Unit>& units : layout.system().symmetries()) {
    for (std::size_t index = 1; index < units.size(); ++index) {
      any = true;
      if (units[index].size() != units[0].size()) {
        return "the interchangeable units differ in size";
      }
      if (std::string why = asymmetry(layout, exchange_of(layout.system(), units[0], units[index])); !why.empty()) {
        return "the actors are not interchangeable here: " + why;
      }
    }
  }
  if (any && layout.bounds().late_links != unlimited) {
    return "the bound on late links puts the actors' links in an order";
  }
  if (any && layout.has_predicates() && renamings_of(layout.system()).empty()) {
    return fmt::format("each predicate would have to be tried on over {} orders of the actors", max_renamings);
  }
  return any ? "" : "no two actors are interchangeable";
}

Symmetry::Symmetry(const Layout& layout, Interner& interner)
    : layout_(&layout), interner_(&interner), scratch_(layout.size()) {
  const System& system = layout.system();
  for (const std::vector<Unit>& units : system.symmetries()) {
    Group& group =
        groups_.emplace_back(Group{.signatures = ValueNotes<Words>(layout.size()), .sums = Words(units.size())});
    for (std::size_t later = 0; later < units.size(); ++later) {
      map_unit(group.viewpoints.emplace_back(all_alike(system)), units[later], units.front());
      group.swaps.emplace_back();
      for (std::size_t earlier = 0; earlier < later; ++earlier) {
        Swap& swap = group.swaps.back().emplace_back(
            Swap{exchange_of(system, units[earlier], units[later]), {}, ValueNotes<Id>(layout.size())});
        for (Cell cell = 0; cell < layout.size(); ++cell) {
          swap.cell_to.push_back(layout.find(renamed(layout.name(cell), swap.renaming)).value_or(cell));
        }
      }
    }
  }
}

void Symmetry::apply(Swap& swap, State& state) {
  for (Cell cell = 0; cell < state.size(); ++cell) {
    scratch_[swap.cell_to[cell]] = swap.images.get(cell, state[cell], [&] {
      return interner_->intern(swap.cell_to[cell], renamed(interner_->value(cell, state[cell]), swap.renaming));
    });
  }
  state.swap(scratch_);
}

const Words& Symmetry::signature(Group& group, Cell cell, Id id) {
  return group.signatures.get(cell, id, [&] {
    Words by_unit;
    by_unit.reserve(group.viewpoints.size());
    for (const std::vector<ActorId>& viewpoint : group.viewpoints) {
      const CellName name = renamed(layout_->name(cell), viewpoint);
      Digester digester{renamed(interner_->value(cell, id), viewpoint).view().digest()};
      encode(std::array<std::uint32_t, 4>{static_cast<std::uint32_t>(name.kind), name.first.index, name.second.index,
                                          name.index},
             digester);
      by_unit.push_back(scramble(digester.digest));
    }
    return by_unit;
  });
}

// One state is mostly like the last.
void Symmetry::sum_signatures(Group& group, const State& state) {
  for (Cell cell = 0; cell < state.size(); ++cell) {
    if (!group.summed.empty() && group.summed[cell] == state[cell]) {
      continue;
    }
    std::ranges::transform(group.sums, signature(group, cell, state[cell]), group.sums.begin(), std::plus{});
    if (!group.summed.empty()) {
      std::ranges::transform(group.sums, signature(group, cell, group.summed[cell]), group.sums.begin(), std::minus{});
    }
  }
  group.summed = state;
}

void Symmetry::sort_units(Group& group, State& state) {
  sum_signatures(group, state);
  Words& sums = sums_ = group.sums;
  for (std::size_t place = 0; place < sums.size(); ++place) {
    const auto rest = std::span(sums).subspan(place);
    if (const std::size_t least = place + static_cast<std::size_t>(std::ranges::min_element(rest) - rest.begin());
        least != place) {
      std::swap(sums[place], sums[least]);
      apply(group.swaps[least][place], state);
    }
  }
  for (std::size_t first = 0, end = 1; first < sums.size(); first = end++) {
    bool are_identical = true;
    for (; end < sums.size() && sums[end] == sums[first]; ++end) {
      best_ = state;
      apply(group.swaps[end][first], best_);
      are_identical = are_identical && best_ == state;
    }
    if (!are_identical) {
      ties_.push_back({&group, first, end - first});
    }
  }
}

// Every order of the tie's first `size` units, and for each of them every order of the later ties.
void Symmetry::try_orders(std::size_t tie, std::size_t size, State& state) {
  if (size <= 1) {
    if (tie + 1 < ties_.size()) {
      try_orders(tie + 1, ties_[tie + 1].size, state);
    } else if (const Fingerprint fingerprint = interner_->fingerprint(state.data()); fingerprint < best_print_) {
      best_ = state;
      best_print_ = fingerprint;
    }
    return;
  }
  const std::size_t last = ties_[tie].first + size - 1;
  try_orders(tie, size - 1, state);
  for (std::size_t other = ties_[tie].first; other < last; ++other) {
    Swap& swap = ties_[tie].group->swaps[last][other];
    apply(swap, state);
    try_orders(tie, size - 1, state);
    apply(swap, state);
  }
}

CellMask Symmetry::canonicalise(Id* row) {
  state_.assign(row, row + layout_->size());
  ties_.clear();
  for (Group& group : groups_) {
    sort_units(group, state_);
  }
  if (!ties_.empty()) {
    best_ = state_;
    best_print_ = interner_->fingerprint(state_.data());
    try_orders(0, ties_[0].size, state_);
  }
  return move_to({row, layout_->size()}, (ties_.empty() ? state_ : best_).data());
}

}  // namespace weir::detail
