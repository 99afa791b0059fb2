#include <fmt/format.h>

#include <weir/detail/packing.hpp>
#include <weir/errors.hpp>

#include "chunks.hpp"
#include "explore/explore.hpp"

namespace weir {
namespace {

using detail::Chunk;
using detail::WorkerLoss;

constexpr std::chrono::milliseconds progress_interval{200};

/// Workers take chunks in order, and results are joined in order, so the report never depends on the workers.
class Campaign {
 public:
  Campaign(const Experiment& experiment, const CampaignOptions& options, const detail::Round& round)
      : experiment_(&experiment),
        options_(&options),
        round_(&round),
        chunks_(options),
        total_{.result = options.done, .is_whole = true} {}

  Chunk run() && {
    if (chunks_.count > 0) {
      supervise();
    }
    report_progress();
    // Time may have run out in one chunk when a later one had failed already. That is no pass.
    for (const auto& [index, chunk] : waiting_) {
      if ((chunk.result.failure || chunk.loss) && !is_decided()) {
        absorb(chunk);
      }
    }
    return std::move(total_);
  }

 private:
  void supervise() {
    const detail::Work work{
        [this](detail::Worker& worker) { detail::run_chunks(*experiment_, *options_, *round_, worker); }};
    const detail::WorkerEvents events{
        .on_message = [this](std::string_view message) { join(detail::unpack<Chunk>(message)); },
        .on_loss =
            [this](WorkerLoss loss) { join({.index = chunks_.holding(loss.position), .loss = std::move(loss)}); }};
    detail::Workers workers(std::min<std::uint64_t>(options_->jobs, chunks_.count), options_->limits, work);
    Deadline next_report = Deadline::after(progress_interval);
    while (workers.poll(events) && !is_decided()) {
      if (!total_.is_whole) {
        workers.stop();
      }
      if (next_report.has_passed()) {
        report_progress();
        next_report = Deadline::after(progress_interval);
      }
    }
  }

  /// No later seed can change the report. A worker that was only stopped leaves room for another's failure.
  [[nodiscard]] bool is_decided() const {
    const bool is_lost = total_.loss && total_.loss->cause != WorkerLoss::Cause::stopped &&
                         total_.loss->cause != WorkerLoss::Cause::memory;
    return is_lost || (total_.result.failure && !options_->keep_going);
  }

  void report_progress() const {
    if (options_->on_progress && !is_decided()) {
      options_->on_progress(total_.result);
    }
  }

  void absorb(const Chunk& chunk) {
    total_.result.append(chunk.result);
    // The earliest loss is reported, unless a later crash says more.
    if (!total_.loss || (chunk.loss && chunk.loss->cause == WorkerLoss::Cause::crash && !is_decided())) {
      total_.loss = chunk.loss;
    }
    total_.is_whole = total_.is_whole && chunk.is_whole;
  }

  void join(Chunk chunk) {
    for (Chunk::Run& run : std::exchange(chunk.runs, {})) {
      options_->on_run ? options_->on_run(run.seed, run.result) : void();
      round_->on_run ? round_->on_run(std::move(run)) : void();
    }
    // A worker that is lost between two chunks names one that it has sent already.
    if (chunk.index < joined_ || waiting_.contains(chunk.index)) {
      absorb(chunk);
      return;
    }
    waiting_.emplace(chunk.index, std::move(chunk));
    for (; total_.is_whole && waiting_.contains(joined_); ++joined_) {
      absorb(waiting_.extract(joined_).mapped());
    }
  }

  const Experiment* experiment_;
  const CampaignOptions* options_;
  const detail::Round* round_;
  detail::Chunks chunks_;
  std::map<std::uint64_t, Chunk> waiting_;
  std::uint64_t joined_ = 0;
  Chunk total_;
};

/// A lost worker takes the earlier runs of its chunk with it, so those are run again.
Chunk run_up_to_any_loss(const Experiment& experiment, CampaignOptions options, const detail::Round& round) {
  Chunk total = Campaign(experiment, options, round).run();
  if (total.loss && total.loss->cause == WorkerLoss::Cause::crash && total.result.tally.runs < total.loss->position) {
    options.done = total.result;
    options.seeds = total.loss->position;
    options.on_progress = {};
    Chunk before = Campaign(experiment, options, round).run();
    total.result = std::move(before.result);
    if (before.loss && before.loss->cause == WorkerLoss::Cause::crash) {
      total.loss = before.loss;
    }
  }
  return total;
}

std::string why_broken_off(const std::optional<WorkerLoss>& loss, std::uint64_t first_seed, bool is_explored) {
  if (!loss) {
    return "interrupted";
  }
  const std::uint64_t seed = first_seed + loss->position;
  if (loss->cause == WorkerLoss::Cause::memory) {
    return fmt::format("{} {}", loss->what, place_of_run(seed, is_explored));
  }
  return fmt::format("{} was stopped when {}", name_of_run(seed, is_explored), loss->what);
}

}  // namespace

void SeedRangeResult::append(const SeedRangeResult& later) {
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
  return options.explores ? detail::explore(experiment, options) : detail::run_seeds(experiment, options, {});
}

CampaignResult detail::run_seeds(const Experiment& experiment, const CampaignOptions& options, const Round& round) {
  Chunk total = run_up_to_any_loss(experiment, options, round);
  CampaignResult result{std::move(total.result)};
  if (total.loss) {
    total.loss->throw_if_bad_input();
    if (total.loss->cause == WorkerLoss::Cause::crash) {
      result.crash = SeedCrash{options.first_seed + total.loss->position, total.loss->what,
                               options.explores ? std::optional(round.at(total.loss->position).lineage) : std::nullopt};
    }
  }
  const bool has_stopped_itself = result.failure || (result.tally.programs && !result.tally.programs->doubt.empty());
  const bool is_cut_short =
      result.tally.runs < options.seeds && !result.crash && (options.keep_going || !has_stopped_itself);
  result.is_interrupted = is_cut_short && (total.loss || options.limits.deadline.is_interrupted());
  result.out_of_time = is_cut_short && !result.is_interrupted;
  if (result.failure) {
    result.verdict = Verdict::fail;
    return result;
  }
  if (result.crash) {
    result.why_inconclusive = result.crash->text();
  } else if (result.is_interrupted) {
    result.why_inconclusive = why_broken_off(total.loss, options.first_seed, options.explores);
  } else {
    result.why_inconclusive = Evidence::of_campaign(experiment, result.tally).why_vacuous();
  }
  result.verdict = result.why_inconclusive.empty() ? Verdict::pass : Verdict::inconclusive;
  return result;
}

}  // namespace weir
