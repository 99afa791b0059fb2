#pragma once

#include <weir/detail/ranks.hpp>

#include "liveness/sweep.hpp"
#include "share/primer.hpp"

namespace weir::detail {

/// Breadth first, a level at a time. A level is always finished, even after a violation, so the counts and the
/// counterexample's length are the same for any number of threads or ranks.
///
/// A level has one or more *rounds*. In a round the threads expand states. Between rounds one thread has the search to
/// itself: it trades with the other ranks, regroups keys, spills to disk and writes checkpoints.
///
/// Every rank has to call the public functions in the same order, and each gets the same results.
class Search {
 public:
  /// If there are `places`, it ends once it has found these states, before it expands the last.
  Search(Memo& memo, const CheckOptions& options, SearchMode mode, Ranks& ranks, Limits& limits,
         std::span<const Fingerprint> places = {});
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;
  ~Search();

  /// True if every state was expanded.
  bool run();
  /// After that, looks for loops. Nothing if a limit came first.
  std::optional<SweepFindings> sweep(const Recurrence& recurrence);

  [[nodiscard]] SearchCounts counts() const;
  /// Every run of up to this many steps has been covered.
  [[nodiscard]] std::uint64_t depth() const { return depth_; }
  /// The ordinals of the steps to a state, from the start of all actors.
  [[nodiscard]] std::vector<Ordinal> path_to(StateNumber state) const;
  /// The guesses of the reductions that have turned out wrong. If there are any, the search is worth nothing.
  [[nodiscard]] Guesses refuted() const { return {is_lopsided_, do_slots_matter_, layout_->has_missed_entry()}; }
  /// Says what it has taken, and removes its checkpoint unless there is more to do.
  void close(CheckResult& result, bool has_ended);

 private:
  class Worker;
  using Clock = std::chrono::steady_clock;
  /// What the ranks want of the time between two rounds.
  struct Wishes {
    bool has_more = false;  ///< Of this level.
    bool checkpoint = false;
    std::string stop;  ///< The reason.
  };
  enum class Outcome : std::uint8_t { goes_on, complete, cut_short };

  // Rounds and levels: search.cpp.
  void begin();
  Outcome run_round();
  /// Tells the others how far this rank has got, and begins the next level if this one is over.
  Outcome compare_notes(bool has_level_ended);
  [[nodiscard]] SearchCounts own_counts() const;
  [[nodiscard]] CheckProgress progress() const;
  template <class Work>
  void share_out(std::uint64_t states, Work work);
  Worker& worker(std::size_t job);
  // For the workers.
  [[nodiscard]] bool ends_round() const;
  /// False if a leg is to be left half done.
  bool goes_on();
  [[nodiscard]] bool teaches() const { return ranks_->count() > 1 || archive_.can_be_resumed(); }
  [[nodiscard]] const Translation* translation_of(Speaker speaker) const {
    return speaker == speaker_ ? nullptr : &dialects_.of(speaker);
  }

  // Other ranks, and earlier processes: search_sharing.cpp.
  Wishes trade();
  Primer take_primer();
  void learn_from(const Primer& primer);
  void receive(std::span<const std::pair<Block, Speaker>> mail);
  void save_checkpoint();
  /// False if the ranks have no checkpoint in common.
  bool resume();
  void recall_states();

  // Memory and disk: search_storage.cpp.
  bool may_grow(std::uint64_t bytes);
  [[nodiscard]] bool is_memory_full() const;
  /// Admits the states that were held back, and spills if the time has come.
  void make_room();
  void regroup();

  Memo* memo_;
  const Layout* layout_;
  const CheckOptions* options_;
  SearchMode mode_;
  Ranks* ranks_;
  Limits* limits_;
  std::span<const Fingerprint> places_;
  Archive archive_;
  Visited visited_;
  Frontier frontier_;
  Dialects dialects_;
  std::vector<std::unique_ptr<Worker>> workers_;

  std::uint64_t level_ = 0;  ///< The one being expanded: 0 is the world before its start.
  std::uint64_t depth_ = 0;
  std::uint64_t live_states_ = 0;  ///< Of all ranks, those that had been queued to be expanded when this level began.
  SearchCounts inherited_;         ///< From earlier processes.
  std::uint64_t resumed_states_ = 0;
  std::atomic<std::uint64_t> states_ = 0;  ///< Of all ranks, and a little behind.
  std::uint64_t queued_elsewhere_ = 0;

  std::uint64_t job_;  ///< Tells these ranks from any others that make the same search.
  Speaker speaker_;
  State named_;                    ///< By cell: how many of its values the primers have named.
  std::uint64_t checkpoints_ = 0;  ///< As many as the ranks have agreed on, whether or not they could be written.
  bool has_checkpoint_ = false;
  Clock::time_point next_checkpoint_ = Clock::time_point::max();
  std::size_t max_table_size_;
  std::atomic<std::uint64_t> mailed_ = 0;
  std::atomic<bool> was_refused_memory_ = false;
  std::atomic<bool> is_torn_ = false;      ///< States have been lost, so it can neither go on nor be saved.
  std::atomic<bool> is_lopsided_ = false;  ///< A predicate has told interchangeable actors apart.
  std::atomic<bool> do_slots_matter_ = false;
  std::mutex observer_mutex_;
};

}  // namespace weir::detail
