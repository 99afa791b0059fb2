// One given run with its programs: a file's, or a seed's.
#include <fmt/format.h>

#include <weir/errors.hpp>
#include <weir/formats/recording.hpp>
#include <weir/serve/traced.hpp>
#include <weir/trace/explanation.hpp>
#include <weir/trace/failures.hpp>

#include "traced_run.hpp"

namespace weir::tools {
namespace {

/// Another machine or environment can give a program another order of threads, which may miss a bug that is still
/// there.
constexpr std::uint64_t orders_of_threads = 20;

const TimedRun& run_of(const ReplayTarget& target) { return std::get<TimedRun>(target.replayer.source()); }

std::unique_ptr<ReplayTarget> target_of(ReplayRequest request, const Entry& document) {
  host::require_tracing();
  request.scenario.hosting = Hosting::virtual_time;
  return ReplayTarget::of(request, document);
}

TracedPlan plan_of(const ReplayTarget& target) {
  return {{target.setup.values().begin(), target.setup.values().end()}, run_of(target).seed, run_of(target).script};
}

/// The one that the step is of, unless the user names another.
std::string program_to_debug(const ReplayRequest& request, const System& system, const TraceEntry& entry) {
  if (request.filter.actors.size() == 1) {
    return request.filter.actors.front().text;
  }
  const auto is_program = [&](ActorId actor) { return actor && system.actor(actor).placement.is_program; };
  const ActorId own = is_program(entry.actor) ? entry.actor : entry.peer;
  return system.name(is_program(own) ? own : *std::ranges::find_if(system.ids(), is_program));
}

}  // namespace

bool is_of_a_traced_run(const Entry& document) {
  const Scenario scenario = is_of_a_served_run(document) ? read_stored_scenario(document) : Scenario{};
  const auto setting = scenario.settings.find("virtual_time");
  return setting != scenario.settings.end() && setting->second.text == "true";
}

Rerun run_file_again(const ReplayRequest& request, const Entry& document) {
  const std::unique_ptr<ReplayTarget> target = target_of(request, document);
  const Experiment& experiment = target->experiment;
  const WorkerLimits limits = request.search.limits(request.search.deadline());
  TracedPlan plan = plan_of(*target);
  TracedRun run = run_traced(experiment, plan, limits);
  for (std::uint64_t tries = 1;
       tries < request.seeds.value_or(orders_of_threads) && run.result.programs && !run.result.violation; ++tries) {
    ++plan.seed;
    run = run_traced(experiment, plan, limits);
  }
  Rerun rerun{{Scope::of(experiment)}};
  if (run.result.violation) {
    StoredRun stored = run.stored(experiment);
    std::get<TimedRun>(stored.run).is_explored = run_of(*target).is_explored;
    std::get<TimedRun>(stored.run).found_at = run_of(*target).origin();
    const auto text_of = [&](const TimedRun& one) {
      return recording_text(*one.inputs, *experiment.protocol().wire, target->system.names());
    };
    rerun.is_as_recorded = text_of(std::get<TimedRun>(stored.run)) == text_of(run_of(*target));
    rerun.report.tally.add(run.seed, run.result);
    rerun.report.verdict = Verdict::fail;
    if (rerun.is_as_recorded) {
      Failure& failure =
          rerun.report.failures.emplace_back(Failure{*run.result.violation, 0, run.seed, request.scenario.target});
      failure.is_explored = run_of(*target).is_explored;
      failure.seed = target->replayer.seed();
      describe(failure, *target, {run.result}, read_cause(document).value_or(Cause{}));
    } else {
      rerun.report.failures = {store_served(experiment, target->setup, std::move(stored), request.search.with_grace())};
    }
  }
  return rerun;
}

void run_file_to_the_break(const ReplayRequest& request, const Entry& document,
                           const std::function<void(int)>& take_over) {
  const std::unique_ptr<ReplayTarget> target = target_of(request, document);
  Trace trace(target->system, target->experiment.protocol().wire, {});
  target->replayer.follow(target->replayer.try_out(), trace);
  const std::vector<TraceEntry>& entries = trace.entries();
  const auto entry = std::ranges::find_if(entries, [&](const TraceEntry& one) {
    return one.is_handler() && std::pair(one.step, one.call) == request.break_at;
  });
  if (entry == entries.end()) {
    throw InputError(fmt::format("--break-at: this run has no such handler; its last step is {}", trace.steps()));
  }
  run_traced_here(target->experiment, plan_of(*target), {.stall = request.search.stall},
                  {{entry->time.value_or(Duration{}), program_to_debug(request, target->system, *entry), take_over}});
  throw InputError("--break-at: the programs had ended before that step");
}

RecordedSeed record_seed(const ReplayRequest& request) {
  if (!request.seed) {
    throw InputError(
        fmt::format("{} is not a failure file, so say which run to show with --seed N", request.scenario.target));
  }
  const Experiment experiment = request.experiment(Driver::simulator);
  const Setup setup = experiment.setup(*request.seed);
  const TracedRun run = run_traced(
      experiment,
      {.values = {setup.values().begin(), setup.values().end()}, .seed = *request.seed, .keeps_a_pass = true},
      request.search.limits(request.search.deadline()));
  if (!run.result.programs) {
    throw InputError(request.search.deadline().reason() + " before the programs had ended");
  }
  const ProgramTally& programs = *run.result.programs;
  return {parse_document(served_text(experiment, setup, run.stored(experiment), request.search), "the recording"),
          run.result.violation     ? ""
          : programs.doubt.empty() ? programs.idleness
                                   : programs.doubt};
}

}  // namespace weir::tools
