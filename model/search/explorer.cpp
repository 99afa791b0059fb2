#include "explorer.hpp"

namespace weir::detail {
namespace {

bool is_work(const Move& move) { return move.leaf->fairness == Fairness::work && move.writes != 0; }

}  // namespace

const MemoNode* Explorer::first_read(const Walk& walk) {
  const Id own = walk.state[walk.source];
  const MemoNode* const node = child(*root(walk), own, walk);
  std::vector<const MemoNode*>& known = after_first_read_[walk.source];
  known.resize(std::max<std::size_t>(known.size(), own + 1));
  return known[own] = node;
}

void Explorer::learn(Walk walk) {
  std::vector<std::uint32_t> choices;
  for (const Choice* choice = walk.choices; choice != nullptr; choice = choice->earlier) {
    choices.insert(choices.begin(), choice->taken);
  }
  using Answer = std::function<bool(std::uint32_t)>;
  const Answer answer = [&](std::uint32_t timeout) { return is_idle(walk.state, timeout); };
  memo_->learn(walk.source, walk.state, choices, walk.skips_timeouts ? Answer() : answer);
}

bool Explorer::is_idle(const Id* state, std::uint32_t timeout) {
  if (!idleness_.known) {
    study_idleness(state);
  }
  return !idleness_.has_work && std::ranges::find(idleness_.resets, timeout) == idleness_.resets.end();
}

// Most states have work, and mostly where the last one had.
bool Explorer::has_work(const Id* state) {
  const Layout& layout = memo_->layout();
  const auto sources = static_cast<Cell>(layout.sources().size());
  bool any = false;
  auto visit = [&](const Move& move) { any = any || is_work(move); };
  for (Cell tried = 0; tried < sources && !any; ++tried) {
    if (layout.budget() != busy_source_) {
      const Walk walk{.state = state, .source = busy_source_, .skips_timeouts = true};
      descend(after_own_cell(walk), walk, visit);
    }
    busy_source_ = any ? busy_source_ : busy_source_ + 1 == sources ? 0 : busy_source_ + 1;
  }
  return any;
}

// Follows keep-alives as far as they go, to see whether they lead to work and which timeouts they reset.
void Explorer::study_idleness(const Id* state) {
  idleness_.known = true;
  idleness_.has_work = has_work(state);
  idleness_.resets.clear();
  if (idleness_.has_work) {
    return;
  }
  const Layout& layout = memo_->layout();
  std::set<State> seen;
  std::vector<const Id*> open;
  Walk walk{.state = state, .skips_timeouts = true};

  auto visit = [&](const Move& move) {
    idleness_.has_work = idleness_.has_work || is_work(move);
    if (move.leaf->fairness != Fairness::keep_alive || idleness_.has_work) {
      return;
    }
    idleness_.resets.insert(idleness_.resets.end(), move.leaf->resets.begin(), move.leaf->resets.end());
    if (seen.size() >= max_idle_states && !memo_->gave_up_on_idleness.exchange(true)) {
      ++novelties;
    }
    bool ends_here = move.leaf->completes || seen.size() >= max_idle_states;
    for_each_observation(*move.leaf, walk.state, [&](const Observations& observations) {
      ends_here = ends_here || observations.cut_off != CutOff::none;
    });
    State next(layout.size());
    apply(*move.leaf, walk.state, next.data());
    if (!ends_here) {
      if (const auto [kept, is_new] = seen.insert(std::move(next)); is_new) {
        open.push_back(kept->data());
      }
    }
  };
  for (open.push_back(state); !open.empty();) {
    walk.state = open.back();
    open.pop_back();
    for (const Cell source : layout.sources()) {
      walk.source = source;
      if (layout.name(source).kind != CellKind::budget) {
        descend(after_own_cell(walk), walk, visit);
      }
      if (idleness_.has_work) {
        return;
      }
    }
  }
}

}  // namespace weir::detail
