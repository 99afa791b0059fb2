#include <fmt/format.h>

#include <condition_variable>
#include <list>
#include <mutex>
#include <weir/detail/campaign.hpp>
#include <weir/detail/guard.hpp>
#include <weir/detail/shrink.hpp>
#include <weir/errors.hpp>

namespace weir {
namespace {

using WallClock = std::chrono::steady_clock;

constexpr std::uint64_t largest_chunk = 64;
constexpr std::uint64_t chunks_per_job = 16;
constexpr std::uint64_t repeat_every = 512;
// Nothing keeps an opaque actor from reading a clock or an address, so its runs are repeated more often.
constexpr std::uint64_t repeat_opaque_every = 16;

constexpr std::chrono::milliseconds progress_interval{200};

/// Consecutive seeds, run by one thread.
struct Chunk : Stretch {
  std::exception_ptr error;
  std::string why_broken_off;  ///< Its last seed could not be run to the end, so the others are no pass.
  bool whole = false;
};

/// What a thread is doing is kept outside it, so that it survives the thread's fall.
struct Worker {
  std::uint64_t index = 0;
  std::uint64_t seed = 0;
  Chunk chunk;
  std::optional<detail::GuardedThread> thread;
};

/// Threads take chunks in order, and results are joined in order, so the report never depends on them.
class Campaign {
 public:
  Campaign(const Experiment& experiment, const CampaignOptions& options)
      : experiment_(&experiment),
        options_(&options),
        chunk_size_(std::clamp<std::uint64_t>(options.seeds / (options.jobs * chunks_per_job), 1, largest_chunk)),
        chunks_(options.done.tally.runs < options.seeds
                    ? ((options.seeds - options.done.tally.runs - 1) / chunk_size_) + 1
                    : 0),
        working_(static_cast<unsigned>(std::min<std::uint64_t>(options.jobs, chunks_))),
        total_{options.done, nullptr, {}, true} {}

  Chunk run() {
    std::unique_lock lock(mutex_);
    try {
      while (workers_.size() < working_) {
        Worker& worker = workers_.emplace_back();
        worker.thread.emplace([this, &worker] { work(worker); });
      }
    } catch (const std::system_error&) {
      // Fewer threads give the same report.
      workers_.pop_back();
      if (workers_.empty()) {
        throw;
      }
      working_ = static_cast<unsigned>(workers_.size());
    }
    supervise(lock);
    report_progress();
    lock.unlock();
    workers_.clear();

    // Time may have run out in one chunk when a later one had failed already. That is no pass.
    const auto went_wrong = [](const Chunk& chunk) { return chunk.failure || chunk.crash || chunk.error; };
    for (auto& [index, chunk] : waiting_) {
      if (went_wrong(chunk) && (options_->keep_going ? !total_.crash && !total_.error : !went_wrong(total_))) {
        absorb(chunk);
      }
      total_.why_broken_off = total_.why_broken_off.empty() ? chunk.why_broken_off : total_.why_broken_off;
    }
    return std::move(total_);
  }

 private:
  void supervise(std::unique_lock<std::mutex>& lock) {
    const WallClock::time_point start = WallClock::now();
    WallClock::time_point reported = start;
    while (!idle_.wait_for(lock, detail::guard_interval, [this] { return working_ == 0; })) {
      const WallClock::time_point now = WallClock::now();
      const bool is_over = (options_->time && now - start >= *options_->time) ||
                           (options_->interrupted != nullptr && *options_->interrupted);
      if (is_over) {
        stop_ = true;
      }
      for (Worker& worker : workers_) {
        look_after(worker, is_over ? std::min(options_->stall, detail::stall_when_stopped) : options_->stall);
      }
      if (now - reported >= progress_interval) {
        report_progress();
        reported = now;
      }
    }
  }

  void look_after(Worker& worker, std::chrono::milliseconds stall) {
    std::optional<std::string> fall = worker.thread ? worker.thread->check(stall) : std::nullopt;
    if (!fall || !worker.thread) {
      return;
    }
    if (stall < options_->stall && worker.thread->has_stalled()) {
      worker.chunk.why_broken_off = fmt::format("seed {} was stopped when {}", worker.seed, *fall);
    } else {
      worker.chunk.crash = {worker.seed, std::move(*fall)};
    }
    join(worker);
    --working_;
  }

  void report_progress() const {
    if (options_->on_progress && !total_.crash && !total_.error && (options_->keep_going || !total_.failure)) {
      options_->on_progress(total_);
    }
  }

  void work(Worker& worker) {
    for (worker.index = next_chunk_++; worker.index < chunks_ && !stop_; worker.index = next_chunk_++) {
      try {
        run_chunk(worker);
      } catch (const InputError&) {
        worker.chunk.error = std::current_exception();
      } catch (const std::bad_alloc&) {
        worker.chunk.why_broken_off = fmt::format("memory ran out at seed {}", worker.seed);
      } catch (const std::exception& error) {
        worker.chunk.crash = {worker.seed, error.what()};
      } catch (...) {
        worker.chunk.crash = {worker.seed, "an actor threw something that is not a std::exception"};
      }
      const std::scoped_lock lock(mutex_);
      join(worker);
    }
    const std::scoped_lock lock(mutex_);
    --working_;
    idle_.notify_all();
  }

  void run_chunk(Worker& worker) {
    Chunk& chunk = worker.chunk;
    const std::uint64_t first = options_->done.tally.runs + (worker.index * chunk_size_);
    for (std::uint64_t offset = first; offset - first < chunk_size_ && offset < options_->seeds; ++offset) {
      const std::uint64_t seed = worker.seed = options_->first_seed + offset;
      const RunResult run = run_seed(seed, offset);
      if (run.abandoned) {
        return;
      }
      chunk.tally.add(seed, run);
      if (options_->on_run) {
        options_->on_run(seed, run);
      }
      if (run.violation) {
        const SeedFailure failure{seed, *run.violation, run.events};
        chunk.failure = chunk.failure.value_or(failure);
        if (!options_->keep_going) {
          return;
        }
        if (options_->groups_failures) {
          FailureGroup{failure, needed_faults(*experiment_, seed, &stop_)}.add_to(chunk.groups);
        }
      }
    }
    chunk.whole = true;
  }

  RunResult run_seed(std::uint64_t seed, std::uint64_t offset) {
    const System system = experiment_->build(experiment_->setup(seed));
    const RunOptions options{.seed = seed, .stop = &stop_};
    // The sample leaves out the first seed, so that one long run is not made three times as long.
    if (offset %
            (std::ranges::any_of(system.actors(), &System::Actor::is_opaque) ? repeat_opaque_every : repeat_every) ==
        1) {
      return simulate_twice(system, experiment_->rules(), options);
    }
    RunResult run = simulate(system, experiment_->rules(), options);
    if (run.violation) {
      // A failure that its seed does not bring back is the actor's nondeterminism, not the protocol's bug.
      const RunResult again = simulate_twice(system, experiment_->rules(), options);
      if (!again.abandoned && again.digest != run.digest) {
        throw ModelError("nondeterminism: the run failed, and went differently when repeated");
      }
    }
    return run;
  }

  void absorb(Chunk& chunk) {
    total_.append(chunk);
    total_.error = chunk.error;
    total_.why_broken_off = chunk.why_broken_off;
    total_.whole = chunk.whole;
  }

  /// The mutex is held.
  void join(Worker& worker) {
    waiting_.emplace(worker.index, std::exchange(worker.chunk, {}));
    for (auto next = waiting_.begin(); total_.whole && next != waiting_.end() && next->first == joined_; ++joined_) {
      absorb(next->second);
      next = waiting_.erase(next);
    }
    if (!total_.whole) {
      stop_ = true;
    }
  }

  const Experiment* experiment_;
  const CampaignOptions* options_;
  std::uint64_t chunk_size_;
  std::uint64_t chunks_;
  std::atomic<std::uint64_t> next_chunk_ = 0;
  std::atomic<bool> stop_ = false;

  std::mutex mutex_;
  std::condition_variable idle_;
  unsigned working_;
  std::map<std::uint64_t, Chunk> waiting_;
  std::uint64_t joined_ = 0;
  Chunk total_;
  std::list<Worker> workers_;
};

}  // namespace

void Stretch::append(const Stretch& later) {
  tally.add(later.tally);
  failure = failure ? failure : later.failure;
  for (const FailureGroup& group : later.groups) {
    group.add_to(groups);
  }
  crash = later.crash;
}

CampaignResult run_campaign(const Experiment& experiment, const CampaignOptions& options) {
  if (options.seeds == 0 || options.jobs == 0) {
    throw InputError("a campaign needs at least one seed and one job");
  }
  Chunk total = Campaign(experiment, options).run();
  if (total.error) {
    std::rethrow_exception(total.error);
  }
  const std::string why_broken_off = total.why_broken_off;
  CampaignResult result{std::move(total)};
  const bool is_cut_short =
      result.tally.runs < options.seeds && !result.crash && (options.keep_going || !result.failure);
  result.is_interrupted =
      is_cut_short && (!why_broken_off.empty() || (options.interrupted != nullptr && *options.interrupted));
  result.out_of_time = is_cut_short && !result.is_interrupted;
  if (result.failure) {
    result.verdict = Verdict::fail;
    return result;
  }
  result.why_inconclusive = result.crash            ? result.crash->text()
                            : result.is_interrupted ? (why_broken_off.empty() ? "interrupted" : why_broken_off)
                                                    : Evidence::of_campaign(experiment, result.tally).why_vacuous();
  result.verdict = result.why_inconclusive.empty() ? Verdict::pass : Verdict::inconclusive;
  return result;
}

}  // namespace weir
