#include "slot_check.hpp"

namespace weir::detail {

SlotCheck::SlotCheck(Memo& memo, Mirrors mirrors)
    : layout_(&memo.layout()), slots_(*layout_, memo.interner(), mirrors), enabled_(memo, ignored_) {}

SlotCheck::Effects SlotCheck::effects_in(const State& state) {
  Effects effects;
  enabled_.update(state.data(), all_cells);
  enabled_.for_each_active([&](Cell source) {
    for (const EnabledSteps::Item& item : enabled_.by_source()[source].items) {
      State next(state.size());
      if (item.outcome == EnabledSteps::StepOutcome::followed) {
        enabled_.explorer().apply(*item.leaf, state.data(), next.data());
      }
      effects.emplace(item.leaf->fairness, item.outcome, std::move(next));
    }
  });
  return effects;
}

bool SlotCheck::match(const Effect& effect, const Effects& effects, Effects& unmatched, Cell route, int swaps) {
  if (effects.contains(effect)) {
    unmatched.erase(effect);
    return true;
  }
  for (Cell later = route + 1; swaps > 0 && later < route + layout_->bounds().connections; ++later) {
    for (Cell earlier = route; earlier < later; ++earlier) {
      Effect swapped = effect;
      slots_.interchange(earlier, later, std::get<State>(swapped).data());
      if (match(swapped, effects, unmatched, route, swaps - 1)) {
        return true;
      }
    }
  }
  return false;
}

// A new connection takes the first free slot, which in the mirror image may be another.
bool SlotCheck::agree(const Effects& effects, State state, Cell one, Cell other) {
  slots_.interchange(one, other, state.data());
  Effects unmatched = effects;
  for (Effect effect : effects_in(state)) {
    slots_.interchange(one, other, std::get<State>(effect).data());
    if (!match(effect, effects, unmatched, one - layout_->name(one).index, 2)) {
      return false;
    }
  }
  return unmatched.empty();
}

// An id that is held although its slot is free counts too, since the next connection might get that slot or another.
bool SlotCheck::holds_in(const Id* row) {
  const State state(row, row + layout_->size());
  const Effects effects = effects_in(state);
  std::vector<bool> is_stale(state.size());
  for (Cell cell = 0; cell < state.size(); ++cell) {
    for (const Cell named : slots_.mentions(cell, state[cell]).in_order) {
      is_stale[named] = state[named] == 0;
    }
  }
  const auto is_in_play = [&](Cell cell) {
    return state[cell] != 0 ||
           std::ranges::any_of(effects, [&](const Effect& effect) { return std::get<State>(effect)[cell] != 0; });
  };
  for (Cell later = 0; later < state.size(); ++later) {
    const CellName& name = layout_->name(later);
    for (Cell earlier = later - (name.kind == CellKind::connection ? name.index : 0); earlier < later; ++earlier) {
      const bool may_matter = is_stale[earlier] || is_stale[later] || (is_in_play(later) && is_in_play(earlier));
      if (may_matter && !agree(effects, state, earlier, later)) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace weir::detail
