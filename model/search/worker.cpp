// From a state to the successors that may be new.
#include "worker.hpp"

#include "late_links.hpp"

namespace weir::detail {
namespace {

// Neither step reads what the other writes, so the two orders lead to one state, and the parent's parent takes the
// other order. That one may be pruned in its turn, but only in favour of a still lower source, so the chain ends.
[[gnu::always_inline]] inline bool commutes_with(const Arrival& arrival, Cell source, const EnabledSteps::Item& item) {
  return source < arrival.source && ((item.leaf->reads & arrival.writes) | (item.writes & arrival.reads)) == 0;
}

}  // namespace

Search::Worker::Worker(Search& search)
    : lessons(search.layout_->size()),
      mail(search.ranks_->count(), Blocks(search.layout_->size())),
      search_(&search),
      layout_(search.layout_),
      interner_(&search.memo_->interner()),
      keys_(&search.memo_->keys()),
      stages_(*layout_, *interner_),
      cells_(layout_->size()),
      examines_states_(layout_->has_predicates() || search.options_->on_state || !search.places_.empty()),
      enabled_(*search.memo_, counts),
      normal_form_(*layout_, *interner_, search.mode_.mirrors),
      shares_(cells_),
      queue_(cells_),
      held_(cells_) {
  if (search.mode_.mirrors.of_slots) {
    slot_check_.emplace(*search.memo_, search.mode_.mirrors);
  }
  if (search.mode_.heals_late) {
    late_healing_.emplace(*layout_, *interner_);
  }
  if (layout_->has_predicates()) {
    claims_.emplace(*layout_, *interner_, search.mode_.mirrors.of_actors ? &search.is_lopsided_ : nullptr);
    counts.examples.resize(layout_->claims().size());
  }
  forget_keys();
}

void Search::Worker::forget_keys() {
  width_ = keys_->row_width();
  builds_ = !keys_->is_flat() || search_->mode_.mirrors.any() || layout_->owed() || search_->ranks_->count() > 1;
  parent_rows_.resize(batch_states * width_);
  candidate_rows_.resize(std::max<std::size_t>(builds_ ? candidates_.size() : 0, 1) * width_);
  recent_.assign(recent_keys, 0);
}

void Search::Worker::drain_level() {
  while (const std::optional<Frontier::Leg> leg =
             search_->limits_->reached() ? std::nullopt : search_->frontier_.take()) {
    expand(*leg);
    if (search_->ends_round()) {
      return;
    }
  }
}

void Search::Worker::rewind() {
  cursor_.row.assign(width_, 0);
  cursor_.before.assign(width_, 0);
  cursor_.key = 0;
  cursor_.shares.assign(cells_, 0);
  cursor_.changed = all_cells;
}

void Search::Worker::expand(const Frontier::Leg& leg) {
  BlockReader reader(leg.block, search_->translation_of(leg.speaker));
  rewind();
  for (std::uint32_t done = 0; done < leg.block.size && search_->goes_on();) {
    std::uint16_t parent = 0;
    for (; parent < batch_states && done < leg.block.size; ++done) {
      const Arrival arrival = reader.next_arrival();
      if (advance(reader)) [[unlikely]] {
        continue;
      }
      parents_[parent] = {leg.first + done, std::exchange(cursor_.changed, 0)};
      copy_ids(cursor_.row.data(), width_, row_of(parent));
      state_in_hand = row_of(parent);
      const std::uint64_t known = novelties;
      if (leg.level == 0) [[unlikely]] {
        enabled_.begin(row_of(parent));
        counts.steps += enabled_.by_source().back().dropped.size();  // To start is no transition, nor one fewer.
      } else {
        enabled_.update(row_of(parent), parents_[parent].changed);
        counts.steps += enabled_.steps();
      }
      builds_ || keys_->has_run_out() ? collect<true>(parent, arrival) : collect<false>(parent, arrival);
      if (novelties != known) [[unlikely]] {
        check_slots(row_of(parent));
        search_->teaches() ? lessons.push(row_of(parent), {}) : void();
      }
      ++parent;
    }
    flush(parent);
  }
}

bool Search::Worker::inspect(std::uint16_t parent) {
  if (enabled_.steps() > max_steps_per_state) [[unlikely]] {
    throw_too_many_steps();
  }
  counts.dead_ends += enabled_.steps() == 0 ? 1U : 0U;
  if (!layout_->can_heal() || search_->level_ == 0) {
    return false;
  }
  const Id* const state = row_of(parent);
  const bool is_put_off = late_healing_ && late_healing_->is_put_off(state, enabled_);
  if (layout_->judges_liveness() && (is_put_off || stages_.is_healed(state))) {
    ++counts.healed;
    const auto is_fair = [](const Leaf& step) { return step.task != 0; };
    // The read-back is bound to begin only in the healed twin.
    const bool can_read_back = layout_->work() && enabled_.by_source()[*layout_->work()].steps > 0;
    if (!can_read_back && !enabled_.any_step(state, is_fair) && stages_.pending(state) != 0) {
      const std::uint64_t length = search_->level_ - (is_put_off ? 0 : 1);
      Discovery::keep(counts.violation, Discovery{length, interner_->fingerprint(state), {}, parents_[parent].number});
    }
  }
  return is_put_off;
}

template <bool Builds>
void Search::Worker::collect(std::uint16_t parent, const Arrival& arrival) {
  const bool puts_off_healing = inspect(parent);
  if (candidates_.size() < candidate_count_ + enabled_.steps()) [[unlikely]] {
    candidates_.resize(2 * (candidate_count_ + enabled_.steps()));
    candidate_rows_.resize((builds_ ? candidates_.size() : 1) * width_);
  }
  if (Builds && search_->ranks_->count() > 1) {
    parent_fingerprint_ = interner_->fingerprint(row_of(parent));
  }
  const KeySet::Prefetcher prefetch = search_->visited_.table().prefetcher();
  const LateLinks late_links(*layout_, stages_, enabled_, row_of(parent));
  const EnabledSteps::StepsOfSource* const by_source = enabled_.by_source().data();
  const Key parent_key = cursor_.key;
  Key* const recent = recent_.data();
  Candidate* candidate = candidates_.data() + candidate_count_;
  Ordinal ordinal = 0;

  enabled_.for_each_active([&](Cell source) __attribute__((always_inline)) {
    const bool is_held_back = late_links.hold_back(source);
    for (const EnabledSteps::Item& item : by_source[source].items) {
      if (item.is_notable) [[unlikely]] {
        note(item, parent, ordinal);
      }
      const Ordinal own = ordinal++;
      if (item.outcome != EnabledSteps::StepOutcome::followed) {
        continue;
      }
      if (commutes_with(arrival, source, item) || (puts_off_healing && item.leaf->only_heals)) {
        ++counts.pruned;
      } else if (is_held_back && !item.leaf->only_heals) [[unlikely]] {
        ++counts.cut_off.late_links;
        ++counts.dropped;
      } else if constexpr (Builds) {
        *candidate = {parent_key, item.leaf, item.writes, source, parent, own};
        const auto place = static_cast<std::size_t>(builds_ ? candidate - candidates_.data() : 0);
        candidate += prepare(*candidate, item, &candidate_rows_[place * width_]) ? 1 : 0;
      } else {
        const Key key = parent_key ^ item.delta;
        *candidate = {key, item.leaf, item.writes, source, parent, own};
        // Without a branch, which would be wrong half of the time.
        const bool is_repeat = std::exchange(recent[key % recent_keys], key) == key;
        prefetch(is_repeat ? 0 : key);
        candidate += is_repeat ? 0 : 1;
      }
    }
  });
  candidate_count_ = static_cast<std::size_t>(candidate - candidates_.data());
}

CellMask Search::Worker::build(const EnabledSteps::Item& item, const Id* state, Id* next) {
  enabled_.explorer().apply(*item.leaf, state, next);
  const CellMask changed = item.writes | (claims_ ? claims_->settle(next) : 0);
  return changed | normal_form_.restore(next);
}

bool Search::Worker::prepare(Candidate& candidate, const EnabledSteps::Item& item, Id* next) {
  const Id* const state = row_of(candidate.parent);
  candidate.writes = build(item, state, next);
  const Key key = candidate.key ^= keys_->delta(state, next, candidate.writes);
  const bool has_key = !keys_->has_run_out();
  if (has_key && std::exchange(recent_[key % recent_keys], key) == key) {
    return false;
  }
  unsigned owner = search_->ranks_->own();
  if (search_->ranks_->count() > 1) {
    Fingerprint fingerprint = parent_fingerprint_;
    for_each_cell(candidate.writes, cells_, [&](Cell cell) {
      fingerprint ^= interner_->fingerprint(cell, state[cell]) ^ interner_->fingerprint(cell, next[cell]);
    });
    owner = static_cast<unsigned>(scramble(fingerprint) % search_->ranks_->count());
  }
  if (!has_key || owner != search_->ranks_->own()) {
    mail[owner].push(next, {parents_[candidate.parent].number, candidate.ordinal});
    search_->mailed_.fetch_add(1, std::memory_order_relaxed);
    return false;
  }
  search_->visited_.table().prefetcher()(key);
  return true;
}

void Search::Worker::check_slots(const Id* state) {
  if (slot_check_ && !is_blank({state, cells_}) && !slot_check_->holds_in(state)) {
    search_->do_slots_matter_ = true;
  }
}

void Search::Worker::note(const EnabledSteps::Item& item, std::uint16_t parent, Ordinal ordinal) {
  const Discovery here{search_->level_, interner_->fingerprint(row_of(parent)), ordinal, parents_[parent].number};
  if (item.outcome == EnabledSteps::StepOutcome::violates) {
    Discovery::keep(counts.violation, here);
  }
  counts.witnesses.resize(Probe::count());
  enabled_.explorer().for_each_observation(*item.leaf, row_of(parent), [&](const Observations& observations) {
    for (const Probe* probe : observations.probes) {
      Discovery::keep(counts.witnesses[probe->index()], here);
    }
  });
}

void Search::Worker::flush(std::uint16_t parents) {
  const bool has_spilled = search_->visited_.has_spilled();
  KeySet::Batch batch(search_->visited_.table(), candidate_count_);
  for (std::size_t index = 0; index < candidate_count_; ++index) {
    const Candidate& candidate = candidates_[index];
    if (!batch.insert(candidate.key)) {
      continue;
    }
    Id* const next = &candidate_rows_[builds_ ? index * width_ : 0];
    if (!builds_) {
      enabled_.explorer().apply(*candidate.leaf, row_of(candidate.parent), next);
    }
    const Origin origin{parents_[candidate.parent].number, candidate.ordinal};
    if (has_spilled) [[unlikely]] {
      hold(next, origin, candidate.key);
      continue;
    }
    state_in_hand = row_of(candidate.parent);
    pass_parents(candidate.parent + 1);
    const Arrival arrival{search_->level_ > 0 ? candidate.source : 0, candidate.leaf->reads, candidate.writes};
    admit(next, origin, std::exchange(drift_, candidate.writes) | candidate.writes,
          search_->mode_.prunes ? &arrival : nullptr);
  }
  state_in_hand = nullptr;
  candidate_count_ = 0;
  pass_parents(parents);
  parents_passed_ = 0;
  search_->states_.fetch_add(counts.states - std::exchange(states_told_, counts.states), std::memory_order_relaxed);
}

void Search::Worker::pass_parents(std::uint16_t end) {
  for (; parents_passed_ < end; ++parents_passed_) {
    drift_ |= parents_[parents_passed_].changed;
  }
}

}  // namespace weir::detail
