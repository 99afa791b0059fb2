#include "enabled_steps.hpp"

namespace weir::detail {

EnabledSteps::EnabledSteps(Memo& memo, SearchCounts& counts, bool keeps_leaves)
    : explorer_(memo),
      counts_(&counts),
      sources_(static_cast<Cell>(memo.layout().sources().size())),
      beginning_(memo.layout().beginning()),
      words_((beginning_ / mask_bits) + 1),
      keeps_leaves_(keeps_leaves),
      by_source_(beginning_ + 1),
      active_(words_),
      readers_(std::size_t{words_} * mask_bits) {
  counts.exercised.resize(memo.layout().system().monitors().size());
}

[[gnu::always_inline]] inline void EnabledSteps::withdraw(StepsOfSource& of_source) {
  for (const std::uint32_t number : of_source.observations) {
    tallies_[number].uses += states_ - of_source.since;
  }
  if (!of_source.dropped.empty()) [[unlikely]] {
    count_dropped(of_source);
  }
  of_source.items.clear();
  of_source.observations.clear();
}

[[gnu::always_inline]] inline void EnabledSteps::weigh(Item& item, StepsOfSource& of_source, const Id* state) {
  bool is_routine = item.writes != 0;
  of_source.since = states_;
  const std::size_t earlier = of_source.observations.size();
  explorer_.for_each_observation(
      *item.leaf, state, [&](const KeptObservations& observations) __attribute__((always_inline)) {
        is_routine = is_routine && observations.number < tallies_.size() && tallies_[observations.number].is_routine;
        of_source.observations.push_back(observations.number);
      });
  if (!is_routine) [[unlikely]] {
    weigh_closely(item, of_source, state);
    of_source.observations.resize(item.outcome == StepOutcome::cut_off ? earlier : of_source.observations.size());
  }
}

template <bool IsBeginning>
[[gnu::always_inline]] inline void EnabledSteps::refill(Cell source, const Id* state) {
  StepsOfSource& of_source = by_source_[source];
  const bool keeps_leaves = keeps_leaves_;
  const bool was_active = !of_source.items.empty();
  if (was_active) {
    withdraw(of_source);
  }
  if (keeps_leaves) {
    of_source.leaves.clear();
  }
  std::uint32_t steps = 0;
  const CellMask reads =
      explorer_.expand<IsBeginning>(state, source, [&](const Move& move) __attribute__((always_inline)) {
        if (move.writes != 0 || move.has_findings) {
          of_source.items.push_back(
              {move.delta, move.leaf, move.writes, static_cast<Ordinal>(steps), StepOutcome::followed, false});
          if (move.has_findings) {
            weigh(of_source.items.back(), of_source, state);
          }
        }
        if (keeps_leaves) {
          of_source.leaves.push_back(move.leaf);
        }
        if (++steps > max_steps_per_state) [[unlikely]] {
          throw_too_many_steps();
        }
      });
  steps_ += steps - std::exchange(of_source.steps, steps);

  active_[source / mask_bits] ^= was_active == of_source.items.empty() ? mask_of(source) : 0;
  if (reads != of_source.reads) {
    std::uint64_t* const readers = &readers_[source - (source % mask_bits)];
    for_each_bit(reads ^ std::exchange(of_source.reads, reads), [&](Cell bit) { readers[bit] ^= mask_of(source); });
  }
}

void EnabledSteps::update(const Id* state, CellMask changed) {
  explorer_.forget_state();
  for (Cell word = 0; word < words_; ++word) {
    const Cell first = word * mask_bits;
    std::uint64_t stale = 0;
    for_each_bit(changed, [&](Cell bit) { stale |= readers_[first + bit]; });
    for (Cell source = first; is_empty_ && source < std::min(sources_, first + mask_bits); ++source) {
      stale |= mask_of(source);
    }
    for_each_bit(stale, [&](Cell bit) __attribute__((always_inline)) { refill<false>(first + bit, state); });
  }
  is_empty_ = false;
  ++states_;
}

void EnabledSteps::begin(const Id* state) {
  refill<true>(beginning_, state);
  ++states_;
}

void EnabledSteps::weigh_closely(Item& item, StepsOfSource& of_source, const Id* state) {
  bool violates = false;
  CutOff cut_off = CutOff::none;
  explorer_.for_each_observation(*item.leaf, state, [&](const KeptObservations& observations) {
    const bool is_new =
        !std::ranges::all_of(observations.probes, [&](const Probe* probe) { return counts_->has_witness(*probe); });
    tallies_.resize(std::max<std::size_t>(tallies_.size(), observations.number + 1));
    tallies_[observations.number].observations = &observations;
    tallies_[observations.number].is_routine =
        !is_new && !observations.violation && observations.cut_off == CutOff::none;
    violates = violates || observations.violation;
    cut_off = std::max(cut_off, observations.cut_off);
    item.is_notable = item.is_notable || is_new;
  });
  if (violates || cut_off != CutOff::none) {
    item.outcome = violates ? StepOutcome::violates : StepOutcome::cut_off;
    item.is_notable = violates;
    of_source.dropped.push_back(violates ? CutOff::none : cut_off);
  } else if (item.writes == 0) {
    item.outcome = StepOutcome::stays;
  }
}

void EnabledSteps::count_dropped(StepsOfSource& of_source) {
  const std::uint64_t uses = states_ - of_source.since;
  for (const CutOff bound : of_source.dropped) {
    counts_->dropped += uses;
    counts_->cut_off.queue += bound == CutOff::queue ? uses : 0;
    counts_->cut_off.connections += bound == CutOff::connections ? uses : 0;
    counts_->cut_off.by_protocol += bound == CutOff::by_protocol ? uses : 0;
  }
  of_source.dropped.clear();
}

void EnabledSteps::settle() {
  for (StepsOfSource& of_source : by_source_) {
    withdraw(of_source);
    of_source.leaves.clear();
    of_source.reads = 0;
    of_source.steps = 0;
  }
  std::ranges::fill(active_, 0);
  std::ranges::fill(readers_, 0);
  steps_ = 0;
  is_empty_ = true;

  counts_->probes.resize(Probe::count());
  for (Tallied& tally : tallies_) {
    if (const std::uint64_t uses = std::exchange(tally.uses, 0); uses > 0) {
      for (const std::uint32_t monitor : tally.observations->exercised) {
        counts_->exercised[monitor] += uses;
      }
      for (const Probe* probe : tally.observations->probes) {
        counts_->probes[probe->index()] += uses;
      }
    }
  }
}

}  // namespace weir::detail
