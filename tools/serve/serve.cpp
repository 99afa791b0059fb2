#include <weir/formats/text.hpp>

#include <weir/trace/failures.hpp>

#include "served_experiment.hpp"
#include "served_session.hpp"

namespace weir::tools {
namespace {

/// `longest` is of the runs so far.
void serve_seed(const ServeRequest& request, const Experiment& experiment, std::uint64_t seed, Site& site, Ports& ports,
                Duration& longest, Report& report) {
  const TemporaryFolder folder;
  ServedSession session(request, experiment, seed, site, ports, folder);
  if (report.tally.runs == 0) {
    request.announce(ports.announcement());
  }
  const Clock::time_point began = Clock::now();
  const RunResult run = session.run();
  request.on_run_ended();
  // It had less time than another seed needed, so it is as good as not begun. One that had more may have hung.
  if (!run.violation && session.cut_off_after().value_or(longest) < longest) {
    return;
  }
  longest = std::max(longest, std::chrono::floor<Duration>(Clock::now() - began));
  report.tally.add(seed, run);
  report.why_inconclusive = run.programs.value_or(ProgramTally{}).doubt;
  if (run.violation) {
    // The time limit and a signal are how a server is told to stop, so they must not cost its failure.
    SearchOptions options = request.search;
    options.time.reset();
    options.interrupted = nullptr;
    report.failures = {store_served(experiment, experiment.setup(seed), session.take_stored(run.violation), options)};
  }
}

std::string why_no_pass(const ServeResult& result, const Experiment& experiment, const Deadline& deadline) {
  const Tally& tally = result.report.tally;
  if (result.is_cut_short && deadline.is_interrupted()) {
    return "interrupted after " + counted(tally.runs, "run");
  }
  const std::string why_vacuous = Evidence::of_campaign(experiment, tally).why_vacuous();
  const bool has_missed_faults = !experiment.scenario().programs.empty() &&
                                 std::ranges::any_of(experiment.rules(), &FaultRule::allowed) &&
                                 std::ranges::all_of(tally.faults, [](std::uint64_t strikes) { return strikes == 0; });
  return why_vacuous.empty() && has_missed_faults
             ? "the programs ended before any fault struck; give them more records or more --seeds"
             : why_vacuous;
}

}  // namespace

ServeResult serve(ServeRequest request) {
  const Experiment experiment = served_experiment(request);
  Site site(experiment, [&](std::string_view text) { request.search.notices.warn("warning: " + std::string(text)); });
  Ports ports(request, site);
  ServeResult result{.report = {Scope::of(experiment)}, .first_seed = request.seed.value_or(1)};
  Report& report = result.report;
  Duration longest{};
  do {
    serve_seed(request, experiment, result.first_seed + report.tally.runs, site, ports, longest, report);
  } while (report.tally.runs < request.seeds.value_or(1) && report.failures.empty() &&
           report.why_inconclusive.empty() && !request.search.deadline().has_passed());
  result.elapsed = Clock::now() - request.search.began;
  if (!report.failures.empty()) {
    report.verdict = Verdict::fail;
    return result;
  }
  result.is_cut_short = report.tally.runs < request.seeds.value_or(1);
  if (report.why_inconclusive.empty()) {
    report.why_inconclusive = why_no_pass(result, experiment, request.search.deadline());
  }
  report.verdict = report.why_inconclusive.empty() ? Verdict::pass : Verdict::inconclusive;
  return result;
}

}  // namespace weir::tools
