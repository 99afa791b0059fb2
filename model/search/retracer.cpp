#include "retracer.hpp"

namespace weir::detail {
namespace {

PlainStep nth(std::vector<PlainStep> steps, Ordinal ordinal) {
  if (ordinal >= steps.size()) {
    throw ModelError("nondeterminism: a path that the search found could not be taken again");
  }
  return std::move(steps[ordinal]);
}

std::vector<PlainStep> steps_that_matter(const PlainWorld& world) {
  std::vector<PlainStep> steps = world.steps();
  std::erase_if(steps, [](const PlainStep& step) { return step.changes_nothing && step.observations.empty(); });
  return steps;
}

}  // namespace

Retracer::Retracer(Memo& memo, Mirrors mirrors, std::span<const Ordinal> ordinals)
    : interner_(&memo.interner()),
      shapes_(memo.layout(), memo.interner(), mirrors),
      world_(PlainWorld::blank(memo.layout())) {
  if (mirrors.any()) {
    follow(as_searched(ordinals, mirrors));
    return;
  }
  for (const Ordinal ordinal : ordinals) {
    take(nth(steps_that_matter(world_), ordinal));
  }
}

void Retracer::take(PlainStep step) {
  path.steps.push_back(std::move(step.name));
  violation = std::move(step.observations.violation);
  world_ = std::move(step.next);
}

void Retracer::take_any(Ordinal ordinal) { take(nth(world_.steps(), ordinal)); }

void Retracer::heal() {
  if (!world_.is_healed()) {
    std::vector<PlainStep> steps = world_.steps();
    std::erase_if(steps, [](const PlainStep& step) { return !step.only_heals; });
    take(nth(std::move(steps), 0));
  }
}

State Retracer::state_of(const PlainWorld& world) const {
  State state(world.cells.size());
  for (Cell cell = 0; cell < state.size(); ++cell) {
    state[cell] = interner_->intern(cell, world.cells[cell]);
  }
  return state;
}

Retracer::Likeness Retracer::likeness_of(const PlainStep& step) {
  Likeness likeness{shapes_.of(state_of(step.next)), step.observations.violation.value_or(Violation{}).property,
                    step.observations.probes};
  std::ranges::sort(likeness.probes, {}, &Probe::index);
  return likeness;
}

std::vector<Retracer::Likeness> Retracer::as_searched(std::span<const Ordinal> ordinals, Mirrors mirrors) {
  NormalForm normal_form(*world_.layout, *interner_, mirrors);
  std::vector<Likeness> steps;
  steps.reserve(ordinals.size());
  for (PlainWorld searched = world_; const Ordinal ordinal : ordinals) {
    PlainStep step = nth(steps_that_matter(searched), ordinal);
    steps.push_back(likeness_of(step));
    searched = std::move(step.next);
    State state = state_of(searched);
    normal_form.restore(state.data());
    for (Cell cell = 0; cell < state.size(); ++cell) {
      searched.cells[cell] = interner_->value(cell, state[cell]);
    }
  }
  return steps;
}

// The search renamed things after each step, so a run that keeps its names is sought among the steps that look alike.
// Two that look alike need not be mirror images, and then it may have to turn back.
void Retracer::follow(std::span<const Likeness> wanted) {
  std::vector<std::vector<PlainStep>> open;  // The last step of each is the one being tried.
  std::set<std::pair<std::size_t, Words>> tried;
  while (open.size() < wanted.size()) {
    std::vector<PlainStep> steps = steps_that_matter(open.empty() ? world_ : open.back().back().next);
    std::erase_if(steps, [&](const PlainStep& step) {
      return likeness_of(step) != wanted[open.size()] || !tried.emplace(open.size(), step.next.key()).second;
    });
    std::ranges::reverse(steps);
    for (open.push_back(std::move(steps)); open.back().empty(); open.back().pop_back()) {
      open.pop_back();
      if (open.empty()) {
        throw ModelError("the actors that were declared interchangeable do not behave alike; check without --symmetry");
      }
    }
  }
  for (std::vector<PlainStep>& steps : open) {
    take(std::move(steps.back()));
  }
}

}  // namespace weir::detail
