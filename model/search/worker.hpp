#pragma once

#include "claim_cache.hpp"
#include "place.hpp"
#include "reduce/late_healing.hpp"
#include "reduce/normal_form.hpp"
#include "reduce/slot_check.hpp"
#include "search.hpp"
#include "threads.hpp"

namespace weir::detail {

/// One thread of a search. It expands states in batches, so that the visited table is prefetched for a whole batch
/// before any of it is probed. While keys are flat, it builds a successor only once that has proved new.
class Search::Worker {
 public:
  explicit Worker(Search& search);

  /// Expands legs until the level has none left, or the round is to end.
  void drain_level();
  /// Offers the states of a block that is this rank's to judge.
  void receive(const Block& block, const Translation* translation);
  /// Takes the steps of these states, for nothing but what the memo learns.
  void rehearse(const Block& lessons, const Translation* translation);
  /// Takes back the states of an earlier process, all of which are distinct.
  void recall(const Block& block, const Translation& translation);
  /// Admits the states that were held, unless the disk has them.
  void release_held(const Visited::Keys& stale);
  /// Leaves nothing half written.
  void seal();
  /// After a regrouping.
  void forget_keys();

  SearchCounts counts;
  Blocks lessons;
  std::vector<Blocks> mail;  ///< By rank. Its own gets the states for which keys have run out.

 private:
  static constexpr std::uint32_t batch_states = 64;
  static constexpr std::size_t recent_keys = 1U << 13U;

  /// The state that has been read last.
  struct Cursor {
    State row;
    State before;
    Key key = 0;
    std::vector<Key> shares;  ///< Of a flat key, by cell.
    CellMask changed = 0;     ///< Since the last that was expanded.
  };
  struct Parent {
    StateNumber number = 0;
    CellMask changed = 0;  ///< From the parent before it.
  };
  struct Candidate {
    Key key;
    const Leaf* leaf;
    CellMask writes;
    Cell source;
    std::uint16_t parent;
    Ordinal ordinal;
  };

  Id* row_of(std::size_t parent) { return &parent_rows_[parent * width_]; }
  void rewind();
  /// True for a state that is not expanded.
  [[gnu::always_inline]] inline bool advance(BlockReader& reader);
  void expand(const Frontier::Leg& leg);
  /// Counts a dead end, and reports a deadlock. True if healing is put off.
  [[gnu::always_inline]] inline bool inspect(std::uint16_t parent);
  /// Makes a candidate of each step of this state that is to be followed.
  template <bool Builds>
  void collect(std::uint16_t parent, const Arrival& arrival);
  /// Gives the cells in which `next` differs.
  CellMask build(const EnabledSteps::Item& item, const Id* state, Id* next);
  /// Builds the successor and finds its key. False if it is known already, or has been mailed.
  bool prepare(Candidate& candidate, const EnabledSteps::Item& item, Id* next);
  /// For a state whose steps had something new.
  void check_slots(const Id* state);
  void note(const EnabledSteps::Item& item, std::uint16_t parent, Ordinal ordinal);
  void flush(std::uint16_t parents);
  void pass_parents(std::uint16_t end);
  void hold(const Id* state, Origin origin, Key key);
  /// For a state that is new. It may differ from the last that was admitted only in `may_differ`.
  [[gnu::always_inline]] inline void admit(const Id* state, Origin origin, CellMask may_differ = all_cells,
                                           const Arrival* arrival = nullptr);
  /// Shows a state to the predicates and to whoever else asked. False if the search is not to count it.
  bool examine(const Id* state, Origin origin);
  void show_state(const Id* state);
  void seal_queue();

  Search* search_;
  const Layout* layout_;
  Interner* interner_;
  StateKeys* keys_;
  Stages stages_;
  Cell cells_;
  std::size_t width_ = 0;
  bool examines_states_;
  bool builds_ = false;
  EnabledSteps enabled_;
  NormalForm normal_form_;
  std::optional<SlotCheck> slot_check_;
  std::optional<LateHealing> late_healing_;
  std::optional<ClaimCache> claims_;

  Cursor cursor_;
  ValueNotes<Key> shares_;
  Fingerprint parent_fingerprint_ = 0;  ///< Only if there are several ranks.
  std::array<Parent, batch_states> parents_;
  State parent_rows_;
  /// Neighbours share many successors, and asking the large table again would miss the cache.
  std::vector<Key> recent_;
  std::vector<Candidate> candidates_;  ///< Room for them; the first `candidate_count_` are in use.
  State candidate_rows_;
  std::size_t candidate_count_ = 0;
  /// The cells in which the last state queued may differ from the parent at `parents_passed_`.
  CellMask drift_ = all_cells;
  std::uint16_t parents_passed_ = 0;
  BlockWriter queue_;
  std::uint64_t states_told_ = 0;
  Blocks held_;
  std::deque<Key> held_keys_;
};

bool Search::Worker::advance(BlockReader& reader) {
  Id* const row = cursor_.row.data();
  CellMask changed = 0;
  bool is_end = false;
  if (keys_->is_flat()) {
    Key key = cursor_.key;
    is_end = reader.next_state([&, shares = cursor_.shares.data()](Cell cell, Id id) __attribute__((always_inline)) {
      const Key share = shares_.get(cell, id, [&] { return keys_->delta(cell, 0, id); });
      key ^= std::exchange(shares[cell], share) ^ share;
      row[cell] = id;
      changed |= mask_of(cell);
    });
    cursor_.key = key;
  } else {
    is_end = reader.next_state([&](Cell cell, Id id) {
      row[cell] = id;
      changed |= mask_of(cell);
    });
    cursor_.key ^= keys_->delta(cursor_.before.data(), row, changed);
    copy_ids(row, width_, cursor_.before.data());
  }
  cursor_.changed |= changed;
  return is_end;
}

// An end is queued too, so that a process that goes on from a checkpoint knows of it.
void Search::Worker::admit(const Id* state, Origin origin, CellMask may_differ, const Arrival* arrival) {
  const bool is_counted = !examines_states_ || examine(state, origin);
  const bool is_done = is_counted && stages_.is_done(state);
  counts.states += is_counted ? 1U : 0U;
  counts.completions += is_done ? 1U : 0U;
  queue_.push(state, origin, may_differ, is_done || !is_counted);
  if (arrival != nullptr) {
    queue_.push(*arrival);
  }
  if (queue_.is_full()) {
    seal_queue();
  }
}

template <class Work>
void Search::share_out(std::uint64_t states, Work work) {
  const std::size_t jobs = std::min<std::size_t>(workers_.size(), 1 + (states / options_->states_worth_a_thread));
  if (!on_threads(jobs, *limits_, [&](std::size_t job) {
        work(worker(job));
        worker(job).seal();
      })) {
    is_torn_ = true;
  }
}

}  // namespace weir::detail
