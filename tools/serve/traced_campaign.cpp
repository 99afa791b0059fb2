// The seeds of a campaign with programs, and its failures.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <sstream>
#include <weir/detail/packing.hpp>
#include <weir/errors.hpp>
#include <weir/formats/files.hpp>
#include <weir/search/job.hpp>
#include <weir/serve/traced.hpp>
#include <weir/trace/failures.hpp>
#include <weir/trace/inquiry.hpp>

#include "temporary_folder.hpp"
#include "traced_shrinker.hpp"

namespace weir::tools {
namespace {

/// By the seed and not by its place in the campaign, so that shards repeat the same ones.
constexpr std::uint64_t repeats_one_seed_in = 32;
constexpr std::uint64_t runs_for_a_second_of_shrinking = 40;
/// A slow program would take ten minutes for so many runs.
constexpr int longest_shrinking_in_its_budgets = 12;

TracedPlan plan_of(const Experiment& experiment, const Lineage& lineage, bool logs_calls, bool is_scouted = false) {
  const Setup setup = experiment.setup(lineage.seed, lineage.picks);
  return {.values = {setup.values().begin(), setup.values().end()},
          .seed = lineage.seed,
          .logs_calls = logs_calls,
          .turns = lineage.turns,
          .is_scouted = is_scouted};
}

/// Each run of such a failure takes the whole of `--stall`.
bool is_a_spin(const RunResult& result) {
  return result.violation && result.violation->sentence.ends_with("or reading the clock.");
}

std::string difference_of(std::string_view run, const TracedRun& one, const TracedRun& other) {
  const std::string lack =
      one.missing.empty() ? "" : fmt::format(". This machine does not allow {}", fmt::join(one.missing, ", or "));
  return fmt::format("{} went differently when it was repeated: {}{}. `weir serve` tests a program that cannot repeat",
                     run, host::first_difference(one.calls, other.calls), lack);
}

class TracedCampaign final : public ProgramRunner {
 public:
  explicit TracedCampaign(std::chrono::milliseconds stall) : stall_(stall) {}

  [[nodiscard]] detail::ScoutedRun run(const Experiment& experiment, const Lineage& lineage, bool is_explored,
                                       const Deadline& deadline) const override {
    const WorkerLimits limits{deadline, stall_};
    const std::string name = name_of_run(lineage.seed, is_explored);
    const bool is_sampled = lineage.last_seed() % repeats_one_seed_in == 1;
    TracedRun first = run_traced(experiment, plan_of(experiment, lineage, is_sampled, is_explored), limits);
    if (!first.result.programs) {
      return {first.result};
    }
    ProgramTally& programs = *first.result.programs;
    if (first.result.violation ? !is_a_spin(first.result) : is_sampled && programs.doubt.empty()) {
      const TracedRun second = run_traced(experiment, plan_of(experiment, lineage, true), limits);
      if (!second.result.abandoned && second.result.digest != first.result.digest) {
        programs.difference = difference_of(
            name, is_sampled ? first : run_traced(experiment, plan_of(experiment, lineage, true), limits), second);
      }
    }
    if (first.result.violation) {
      programs.doubt.clear();
      first.calls.clear();
      write_text(file_of(experiment, lineage), detail::pack(first));
    }
    for (auto& [count, broken] : programs.watched) {
      broken = broken ? std::optional(fmt::format("{} {}: {}", is_explored ? "In" : "At", name, *broken)) : broken;
    }
    programs.doubt =
        programs.doubt.empty() ? "" : fmt::format("{}, {}", place_of_run(lineage.seed, is_explored), programs.doubt);
    return {first.result, first.sightings};
  }

  [[nodiscard]] std::vector<std::string> needed_faults(const Experiment& experiment, const Lineage& lineage,
                                                       const Deadline& deadline) const override {
    const TracedRun failing = kept(experiment, lineage);
    TracedShrinker shrinker(experiment, failing, {deadline, stall_},
                            can_shrink(failing) ? experiment.rules().size() : 0);
    shrinker.remove_kinds();
    return shrinker.fault_names();
  }

  [[nodiscard]] RunResult rerun(const Experiment& experiment, const Setup& setup, std::uint64_t seed,
                                const Script& script, const Deadline& deadline) const override {
    return run_traced(experiment, {{setup.values().begin(), setup.values().end()}, seed, script}, {deadline, stall_})
        .result;
  }

  [[nodiscard]] Failure store(const Experiment& experiment, const SeedFailure& failure, const SearchOptions& options,
                              std::optional<std::uint64_t> runs_to_find) const override {
    options.notices.progress(fmt::format("{} is broken {}; shrinking", failure.violation.property, failure.place()));
    const TracedRun failing = kept(experiment, failure.lineage());
    Deadline deadline = options.overtime();
    const Clock::time_point latest = Clock::now() + (longest_shrinking_in_its_budgets * options.shrink);
    deadline.at = std::min(deadline.at.value_or(latest), latest);
    const std::uint64_t runs =
        runs_for_a_second_of_shrinking * static_cast<std::uint64_t>(options.shrink.count()) / 1000;
    TracedShrinker shrinker(experiment, failing, options.limits(deadline), can_shrink(failing) ? runs : 0);
    const std::int64_t records = shrinker.records();
    shrinker.shrink();
    options.notices.progress("");

    // The failure is in hand, so neither the time limit nor a signal may cost its file.
    SearchOptions unhurried = options;
    unhurried.time.reset();
    unhurried.interrupted = nullptr;
    const TracedRun& best = shrinker.best();
    const Setup setup = experiment.setup_of(best.values);
    StoredRun recorded = best.stored(experiment);
    std::get<TimedRun>(recorded.run).is_explored = failure.explored.has_value();
    std::get<TimedRun>(recorded.run).found_at = failing.seed;
    if (can_shrink(failing) && runs_to_find) {
      const ReplayTarget target(experiment, setup, std::get<TimedRun>(recorded.run), {options.limits({})});
      recorded.cause = inquire(target, best.result, Discovery{&experiment, *runs_to_find}, options);
    }
    Failure stored = store_served(experiment, setup, std::move(recorded), unhurried);
    if (best.file != failing.file) {
      const auto size = [&](const TracedRun& run, std::int64_t count) {
        const bool is_fed = experiment.setup_of(run.values).read<detail::ProgramOptions>().token_streams() > 0;
        return counted(run.script.faults.size(), "fault") +
               (is_fed ? " and " + counted(static_cast<std::uint64_t>(count), "record") : "");
      };
      stored.remark = fmt::format("Shrunk from {} to {}.{}{}", size(failing, records), size(best, shrinker.records()),
                                  stored.remark.empty() ? "" : " ", stored.remark);
    }
    return stored;
  }

 private:
  static bool can_shrink(const TracedRun& run) {
    return !is_a_spin(run.result) && run.result.programs && run.result.programs->difference.empty();
  }

  // A program that does not repeat may never fail so again, so the worker that sees a failure keeps its recording.
  [[nodiscard]] std::filesystem::path file_of(const Experiment& experiment, const Lineage& lineage) const {
    return failures_.path() /
           name_of_plan(digest_text(detail::hash_text(detail::pack(lineage))), scenario_json(experiment.scenario()));
  }
  [[nodiscard]] TracedRun kept(const Experiment& experiment, const Lineage& lineage) const {
    std::ostringstream bytes;
    bytes << std::ifstream(file_of(experiment, lineage), std::ios::binary).rdbuf();
    return detail::unpack<TracedRun>(bytes.view());
  }

  std::chrono::milliseconds stall_;
  TemporaryFolder failures_;
};

}  // namespace

void admit_programs(SearchRequest& request) {
  const Protocols& protocols = request.search.protocols;
  request.scenario.hosting = Hosting::virtual_time;
  if (!scenario_without_config(protocols, request.scenario, read_target(protocols, request.scenario.target))
           .programs.empty()) {
    host::require_tracing();
    request.search.programs = std::make_shared<TracedCampaign>(request.search.stall);
  }
}

}  // namespace weir::tools
