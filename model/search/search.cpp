#include <fmt/format.h>
#include <unistd.h>

#include "worker.hpp"

namespace weir::detail {
namespace {

/// About 10 MB, after which the ranks trade.
constexpr std::uint64_t most_states_mailed = 500'000;

}  // namespace

Search::Search(Memo& memo, const CheckOptions& options, SearchMode mode, Ranks& ranks, Limits& limits,
               std::span<const Fingerprint> places)
    : memo_(&memo),
      layout_(&memo.layout()),
      options_(&options),
      mode_(mode),
      ranks_(&ranks),
      limits_(&limits),
      places_(places),
      archive_(options.storage, options.identity),
      visited_([this](std::uint64_t bytes) { return may_grow(bytes); }),
      frontier_(archive_, ranks.own(), layout_->judges_liveness()),
      dialects_(memo.interner()),
      workers_(std::max(options.jobs, 1U)),
      job_(ranks
               .gather(fold(static_cast<std::uint64_t>(getpid()),
                            static_cast<std::uint64_t>(Clock::now().time_since_epoch().count())))
               .front()),
      speaker_(ranks.own()),
      named_(layout_->size()),
      max_table_size_(options.storage.value_or(CheckStorage{}).max_states_in_memory.value_or(SIZE_MAX)) {}

Search::~Search() = default;

// Made on its own thread, so that its memory shares no cache line with another's.
Search::Worker& Search::worker(std::size_t job) {
  if (!workers_[job]) {
    workers_[job] = std::make_unique<Worker>(*this);
  }
  return *workers_[job];
}

void Search::begin() {
  if (ranks_->own() == 0) {
    BlockWriter writer(layout_->size());
    writer.push(State(layout_->size()).data(), {});
    frontier_.add(writer.seal(), 0, speaker_);
  }
  frontier_.begin_next_level();
}

bool Search::run() {
  if (!resume()) {
    begin();
  }
  if (options_->storage) {
    next_checkpoint_ = Clock::now() + options_->storage->checkpoint_interval;
  }
  Outcome outcome = compare_notes(false);
  while (outcome == Outcome::goes_on) {
    outcome = run_round();
  }
  return outcome == Outcome::complete;
}

Search::Outcome Search::run_round() {
  share_out(frontier_.queued(), [](Worker& one) { one.drain_level(); });
  const Clock::time_point paused = Clock::now();
  const Wishes wishes = trade();
  if (!wishes.stop.empty()) {
    limits_->stop(wishes.stop);
  }
  share_out(0, [&](Worker& /*first*/) {
    while (memo_->keys().has_run_out() && !is_torn_) {
      regroup();
    }
    if (is_memory_full() || (visited_.has_spilled() && (!wishes.has_more || wishes.checkpoint))) {
      make_room();
    }
    memo_->keys().tidy();
  });
  const Outcome outcome = compare_notes(!wishes.has_more);
  if (options_->storage && wishes.checkpoint && !is_torn_ && outcome == Outcome::goes_on) {
    // A search that ends within its first interval leaves nothing behind.
    if (wishes.stop.empty() || checkpoints_ > 0) {
      save_checkpoint();
    }
    // With keys on disk each takes a pass over them, which should not be most of the work.
    constexpr int work_per_checkpoint = 20;
    const Clock::duration interval = options_->storage->checkpoint_interval;
    const Clock::duration cost =
        visited_.has_spilled() && interval.count() > 0 ? Clock::now() - paused : Clock::duration{};
    next_checkpoint_ = Clock::now() + std::max(interval, cost * work_per_checkpoint);
  }
  return outcome == Outcome::goes_on && !wishes.stop.empty() ? Outcome::cut_short : outcome;
}

Search::Outcome Search::compare_notes(bool has_level_ended) {
  struct Notes {
    std::uint64_t states = 0;
    std::uint64_t live_states = 0;
    std::uint64_t queued = 0;
    bool has_found = false;
    Guesses refuted;
    std::optional<std::string> torn_by;
  };
  const SearchCounts counts = own_counts();
  const Notes own{counts.states,      counts.states - counts.completions,
                  frontier_.queued(), counts.violation || (!places_.empty() && counts.places.size() == places_.size()),
                  refuted(),          is_torn_ ? std::optional(limits_->reason()) : std::nullopt};

  Notes all;
  for (const Notes& notes : ranks_->gather(own)) {
    all.states += notes.states;
    all.live_states += notes.live_states;
    all.queued += notes.queued;
    all.has_found = all.has_found || notes.has_found;
    all.torn_by = notes.torn_by ? notes.torn_by : all.torn_by;
    is_lopsided_ = is_lopsided_ || notes.refuted.symmetry;
    do_slots_matter_ = do_slots_matter_ || notes.refuted.slots;
    notes.refuted.unread_logs ? layout_->note_forgotten_entry() : void();
  }
  states_ = all.states;
  queued_elsewhere_ = all.queued - own.queued;
  if (all.torn_by) {
    is_torn_ = true;
    limits_->stop(*all.torn_by);
  }
  if (is_torn_ || refuted().any() || (has_level_ended && all.has_found)) {
    return Outcome::cut_short;
  }
  if (!has_level_ended) {
    return Outcome::goes_on;
  }
  if (std::exchange(live_states_, all.live_states) == all.live_states) {
    return Outcome::complete;
  }
  // The states of level n are n - 1 steps from the start, since starting is not counted.
  depth_ = level_++;
  frontier_.begin_next_level();
  if (options_->max_states && all.states > *options_->max_states) {
    limits_->stop(fmt::format("the limit of {} states was reached", *options_->max_states));
  }
  return Outcome::goes_on;
}

bool Search::ends_round() const {
  return memo_->keys().has_run_out() || is_memory_full() || Clock::now() >= next_checkpoint_ ||
         mailed_.load(std::memory_order_relaxed) >= std::min<std::uint64_t>(most_states_mailed, max_table_size_);
}

// A checkpoint needs whole legs.
bool Search::goes_on() {
  if (limits_->poll([this] { return progress(); }) && !archive_.is_on_disk()) {
    is_torn_ = true;
  }
  return !is_torn_;
}

CheckProgress Search::progress() const {
  return {.states = states_,
          .queued = frontier_.queued() + queued_elsewhere_,
          .depth = depth_,
          .disk_bytes = archive_.bytes_on_disk() + visited_.bytes_on_disk(),
          .resumed_states = resumed_states_};
}

std::optional<SweepFindings> Search::sweep(const Recurrence& recurrence) {
  visited_.table().drain([](std::span<const Key>) {});
  Tickets legs(frontier_.legs());
  const auto swept = [&] {
    CheckProgress figures = progress();
    figures.swept_percent = legs.percent_taken();
    return figures;
  };
  std::vector<SweepFindings> by_job(workers_.size());
  constexpr std::size_t legs_worth_a_thread = 100;
  on_threads(std::min(workers_.size(), 1 + (frontier_.legs() / legs_worth_a_thread)), *limits_, [&](std::size_t job) {
    Sweep sweep(*memo_, recurrence, mode_, *limits_);
    for (auto index = legs.take(); index && !limits_->poll(swept); index = legs.take()) {
      const Frontier::Leg leg = frontier_.leg(*index);
      sweep.scan(leg, translation_of(leg.speaker));
    }
    by_job[job] = sweep.finish();
  });
  struct Report {
    std::vector<SweepFindings> findings;
    std::string stop;
  };
  SweepFindings all;
  bool is_whole = true;
  for (const Report& report : ranks_->gather(Report{by_job, limits_->reason()})) {
    std::ranges::for_each(report.findings, [&](const SweepFindings& one) { all.add(one); });
    if (!report.stop.empty()) {
      is_whole = false;
      limits_->stop(report.stop);
    }
  }
  return is_whole || all.loop ? std::optional(all) : std::nullopt;
}

SearchCounts Search::own_counts() const {
  SearchCounts total = inherited_;
  for (const auto& one : workers_) {
    total.add(one ? one->counts : SearchCounts{});
  }
  return total;
}

SearchCounts Search::counts() const {
  SearchCounts total;
  std::ranges::for_each(ranks_->gather(own_counts()), [&](const SearchCounts& one) { total.add(one); });
  return total;
}

std::vector<Ordinal> Search::path_to(StateNumber state) const {
  std::vector<Ordinal> path;
  while (state != 0) {
    const std::size_t owner = state >> rank_shift;
    const Origin origin = ranks_->gather(owner == ranks_->own() ? frontier_.origin_of(state) : Origin{})[owner];
    path.push_back(origin.ordinal);
    state = origin.parent;
  }
  std::ranges::reverse(path);
  return path;
}

void Search::close(CheckResult& result, bool has_ended) {
  struct Costs {
    std::uint64_t memory;
    std::uint64_t disk;
    std::uint64_t traffic;
    bool has_spilled;
    bool has_file;
    std::uint64_t checkpoint;
    std::string trouble;
  };
  result.ranks = ranks_->count();
  result.resumed_states = resumed_states_;
  result.can_be_resumed = !has_ended && checkpoints_ > 0;
  for (const Costs& costs :
       ranks_->gather(Costs{Limits::peak_memory(), progress().disk_bytes, ranks_->bytes_sent(), visited_.has_spilled(),
                            has_checkpoint_, archive_.bytes_on_disk(), archive_.trouble()})) {
    result.peak_memory_bytes += costs.memory;
    result.disk_bytes += costs.disk;
    result.traffic_bytes += costs.traffic;
    result.has_spilled = result.has_spilled || costs.has_spilled;
    result.can_be_resumed = result.can_be_resumed && costs.has_file;
    result.checkpoint_bytes += costs.checkpoint;
    if (!costs.trouble.empty()) {
      result.notes.push_back("the disk was given up, since " + costs.trouble);
    }
  }
  if (std::ranges::count(ranks_->gather(archive_.has_inherited() && resumed_states_ == 0 ? 1 : 0), 1) > 0) {
    result.notes.emplace_back("it started afresh, since its file held no sound checkpoint of this search");
  }
  if (!has_ended && options_->storage && checkpoints_ == 0) {
    result.notes.emplace_back("it ended before its first checkpoint, so the same command starts afresh");
  }
  if (!result.can_be_resumed) {
    archive_.remove_file();
  }
}

}  // namespace weir::detail
