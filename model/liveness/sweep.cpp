#include "sweep.hpp"

#include "search/late_links.hpp"

namespace weir::detail {
namespace {

/// Small regions are judged together, up to about this many states.
constexpr Region::Index states_per_region = 4096;

}  // namespace

Sweep::Sweep(Memo& memo, const Recurrence& recurrence, const SearchMode& mode, Limits& limits)
    : memo_(&memo),
      layout_(&memo.layout()),
      recurrence_(&recurrence),
      limits_(&limits),
      stages_(*layout_, memo.interner()),
      claims_(layout_->claims().of_liveness() | (layout_->judges_progress() ? progress_claim : 0)),
      heals_late_(mode.heals_late),
      has_guards_(layout_->has_guards()),
      healed_budget_(memo.interner().intern(layout_->budget().value_or(0),
                                            stages_.budget(State(layout_->size()).data())->once_healed())),
      shapes_(*layout_, memo.interner(), mode.mirrors),
      components_(layout_->size()),
      enabled_(memo, ignored_, true),
      visited_last_(layout_->size()),
      next_(layout_->size()),
      states_(std::make_unique<TupleTable>(layout_->size())),
      keys_(*layout_, memo.interner(), false),
      keyed_last_(layout_->size()),
      keyed_next_(keyed_last_) {
  if (layout_->has_predicates()) {
    predicates_.emplace(*layout_, memo.interner(), nullptr);
  }
}

void Sweep::scan(const Frontier::Leg& leg, const Translation* translation) {
  BlockReader reader(leg.block, translation);
  State state(layout_->size());
  State healed;
  for (std::uint32_t index = 0; index < leg.block.size && leg.level > 0 && !limits_->reached(); ++index) {
    const bool is_end = reader.next_state(state);
    const bool is_healed = stages_.is_healed(state.data());
    const std::uint64_t length = leg.level - (is_healed ? 1 : 0);
    if (is_end || !(is_healed || heals_late_) || stages_.pending(state.data()) == 0 ||
        (found_.loop && found_.loop->length < length)) {
      continue;
    }
    healed = state;
    healed[layout_->budget().value_or(0)] = healed_budget_;
    if (!is_transient(healed.data())) {
      add_root(healed.data(), {length, memo_->interner().fingerprint(state.data()), {}, leg.first + index});
    }
  }
}

Recurrence::Component Sweep::component_of(Cell cell, Id id) {
  return components_.get(cell, id, [&] { return recurrence_->component_of(shapes_.of(cell, id)); });
}

bool Sweep::can_be_undone(const Leaf& step, const Id* state) {
  bool stays = true;
  enabled_.explorer().for_each_change(step, state, [&](const Change& change) {
    const Recurrence::Component before = stays ? component_of(change.cell, change.before) : Recurrence::none;
    stays = before != Recurrence::none && before == component_of(change.cell, change.after);
  });
  return stays;
}

bool Sweep::is_beyond_constraints(const Leaf& step, const Id* state) {
  if (!predicates_ || layout_->system().constraints().empty()) {
    return false;
  }
  enabled_.explorer().apply(step, state, next_.data());
  predicates_->settle(next_.data());
  return !predicates_->truths_of(next_.data()).is_within_constraints && !stages_.is_done(next_.data());
}

bool Sweep::is_transient(const Id* state) {
  visit(state);
  const LateLinks late_links(*layout_, stages_, enabled_, state);
  std::uint32_t one_way = 0;
  bool has_way_out = false;
  bool starves = false;
  enabled_.for_each_active([&](Cell source) {
    // No loop moves such a source, and nothing else can take its step away: no timer is reset, and no guard closes.
    const bool is_lasting = layout_->name(source).kind != CellKind::actor && !(has_guards_ && layout_->is_link(source));
    for (const EnabledSteps::Item& item : enabled_.by_source()[source].items) {
      starves =
          starves || (is_lasting && item.leaf->task != 0 && component_of(source, state[source]) == Recurrence::none);
      if (item.outcome == EnabledSteps::StepOutcome::followed && !can_be_undone(*item.leaf, state)) {
        ++one_way;
        has_way_out = has_way_out || (!late_links.hold_back(source) && !is_beyond_constraints(*item.leaf, state));
      }
    }
  });
  return has_way_out && (starves || one_way == enabled_.steps());
}

Key Sweep::key_of(const Id* state) {
  keyed_next_ = keyed_last_;
  const CellMask changed = move_to(std::span(keyed_next_).first(layout_->size()), state);
  last_key_ ^= keys_.delta(keyed_last_.data(), keyed_next_.data(), changed);
  keyed_last_.swap(keyed_next_);
  if (!keys_.has_run_out()) {
    return last_key_;
  }
  const std::function<Key(Key)> new_key = keys_.regroup();
  for (Visited::Keys* const set : {&cleared_, &looping_}) {
    for (const Key key : std::exchange(*set, {})) {
      set->insert(new_key(key));
    }
  }
  keyed_last_.assign(keys_.row_width(), 0);
  last_key_ = 0;
  return key_of(state);
}

void Sweep::add_root(const Id* state, Discovery way) {
  const Key key = key_of(state);
  if (looping_.contains(key)) {
    Discovery::keep(found_.loop, way);
  } else if (!cleared_.contains(key)) {
    add_vertex(state, {way});
    if (close(true) && region_.size() >= states_per_region) {
      judge_region();
    }
  }
}

Sweep::Index Sweep::add_vertex(const Id* state, const Way& way) {
  const Index index = states_->intern(state);
  if (index == ways_.size()) {
    ways_.push_back(way);
  } else if (way.from_root.length < ways_[index].from_root.length) {
    ways_[index] = way;
  }
  return index;
}

bool Sweep::close(bool heeds_limits) {
  for (Index index = region_.size(); index < states_->size(); ++index) {
    if (heeds_limits && index % states_per_region == 0 && limits_->poll()) {
      return false;
    }
    const Id* const state = (*states_)[index];
    region_.add_vertex(stages_.pending(state));
    visit(state);
    const LateLinks late_links(*layout_, stages_, enabled_, state);
    Ordinal ordinal = 0;
    for (Cell source = 0; source < layout_->sources().size(); ++source) {
      const EnabledSteps::StepsOfSource& steps = enabled_.by_source()[source];
      auto item = steps.items.begin();
      for (std::size_t place = 0; place < steps.leaves.size(); ++place, ++ordinal) {
        Region::Edge edge{steps.leaves[place], index, ordinal, Region::EdgeKind::inner};
        if (item != steps.items.end() && item->place == place) {
          if (item->outcome == EnabledSteps::StepOutcome::followed && !late_links.hold_back(source)) {
            edge = edge_of(index, *item, ordinal);
          } else if (item->outcome != EnabledSteps::StepOutcome::stays) {
            edge.kind = Region::EdgeKind::cut_off;
          }
          ++item;
        }
        region_.add_edge(edge);
      }
    }
  }
  return true;
}

Region::Edge Sweep::edge_of(Index source, const EnabledSteps::Item& item, Ordinal ordinal) {
  const Id* const state = (*states_)[source];
  if (is_beyond_constraints(*item.leaf, state)) {
    return {item.leaf, source, ordinal, Region::EdgeKind::cut_off};
  }
  const Region::Edge leaving{item.leaf, source, ordinal, Region::EdgeKind::leaves};
  if (!can_be_undone(*item.leaf, state)) {
    return leaving;
  }
  enabled_.explorer().apply(*item.leaf, state, next_.data());
  if (predicates_) {
    predicates_->settle(next_.data());
  }
  if (stages_.pending(next_.data()) == 0 || (!cleared_.empty() && cleared_.contains(key_of(next_.data())))) {
    return leaving;
  }
  Way way{ways_[source].from_root, source, ordinal};
  ++way.from_root.length;
  return {item.leaf, add_vertex(next_.data(), way), ordinal, Region::EdgeKind::inner};
}

void Sweep::judge_region() {
  for_each_bit(claims_, [&](Cell bit) {
    const Stagnation stagnation = stagnation_in(region_, ClaimSet{1} << bit);
    found_.undecided |= stagnation.has_dead_end ? ClaimSet{1} << bit : 0;
    for (const Index index : stagnation.on_fair_loops) {
      Discovery::keep(found_.loop, ways_[index].from_root);
      looping_.insert(key_of((*states_)[index]));
    }
  });
  if (limits_->is_tight()) {
    cleared_ = {};
  }
  for (Index index = 0; index < region_.size(); ++index) {
    cleared_.insert(key_of((*states_)[index]));
  }
  states_ = std::make_unique<TupleTable>(layout_->size());
  ways_.clear();
  region_ = {};
}

SweepFindings Sweep::finish() {
  if (!limits_->reached() && region_.size() > 0) {
    judge_region();
  }
  return found_;
}

Lasso Sweep::lasso_from(const Id* state) {
  add_vertex(state, {});
  close(false);
  std::optional<std::pair<Index, ClaimSet>> nearest;
  for_each_bit(claims_, [&](Cell bit) {
    for (const Index index : stagnation_in(region_, ClaimSet{1} << bit).on_fair_loops) {
      nearest = nearest && nearest->first < index ? nearest : std::pair{index, ClaimSet{1} << bit};
    }
  });
  if (!nearest) {
    throw ModelError("a loop that the search found is not there with other names; check without --symmetry");
  }
  Lasso lasso{{}, fair_loop(region_, nearest->second, nearest->first)};
  for (Index index = nearest->first; index != 0; index = ways_[index].parent) {
    lasso.way_in.insert(lasso.way_in.begin(), ways_[index].step);
  }
  return lasso;
}

}  // namespace weir::detail
