#include <weir/formats/text.hpp>
#include <weir/properties.hpp>
#include <weir/trace/failures.hpp>

#include "served_experiment.hpp"
#include "session.hpp"

namespace weir::tools {
namespace {

Failure store_session(Session& session, const Experiment& experiment, const Setup& setup, std::uint64_t seed,
                      const Violation& violation, const Secrets& secrets, SearchOptions options) {
  const auto inputs = std::make_shared<Recording>(std::move(session.live().recording()));
  for (OutsideInput& one : *inputs) {
    if (const auto* const printed = one.input.get_if<detail::Printed>()) {
      one.input = detail::Printed{secrets.excerpt_of(printed->line)};
    }
  }
  StoredRun stored{experiment.pin(setup), violation,
                   TimedRun{.seed = seed, .script = session.live().script(), .inputs = inputs}};
  for (Program& program : stored.scenario.programs) {
    for (std::string& word : program.command) {
      word = secrets.hidden_in_command(word);
    }
  }
  stored.record = violation.records ? secrets.excerpt_of(session.identities().label_of(*violation.records)) : "";
  // The time limit and a signal are how a server is told to stop, so they must not cost its failure.
  options.time.reset();
  options.interrupted = nullptr;
  return store_served(experiment, setup, std::move(stored), options);
}

void add_watched(std::vector<WatchedProperty>& all, const std::vector<WatchedProperty>& of_run) {
  all.resize(of_run.size());
  for (std::size_t index = 0; index < all.size(); ++index) {
    const auto& [count, broken] = of_run[index];
    all[index] = {{count.name, all[index].count.exercised + count.exercised},
                  all[index].broken ? all[index].broken : broken};
  }
}

bool rests_on_identities(const Violation& violation) {
  constexpr std::array others{progress_property, assertion_property, monitors::CommitMonotonic::name,
                              monitors::DurableBeforeQueryable::name};
  return std::ranges::count(others, violation.property) == 0;
}

std::string why_run_is_no_pass(const RunResult& run) {
  for (const auto& [count, broken] : run.watched) {
    if (count.name == progress_property && broken) {
      return broken->substr(0, broken->size() - 1);
    }
  }
  const auto is_idle = [](const PropertyCount& one) {
    return one.name == monitors::AtLeastOnce::name && one.exercised == 0;
  };
  return run.finished && std::ranges::any_of(run.properties, is_idle)
             ? "at-least-once had nothing to judge: no acknowledged record was stored from the subscription's start on"
             : "";
}

/// `longest` is of the runs so far.
void serve_seed(const ServeRequest& request, const Experiment& experiment, std::uint64_t seed, Site& site,
                Duration& longest, ServeResult& result) {
  const Setup setup = experiment.setup(seed);
  Session session(request, experiment, setup, seed, site);
  if (result.report.tally.runs == 0) {
    request.announce(site.announcement());
  }
  const Clock::time_point began = Clock::now();
  const RunResult run = session.run();
  request.on_run_ended();
  // It had less time than another seed needed, so it is as good as not begun. One that had more may have hung.
  if (!run.violation && session.cut_off_after().value_or(longest) < longest) {
    return;
  }
  longest = std::max(longest, std::chrono::floor<Duration>(Clock::now() - began));
  Report& report = result.report;
  report.tally.add(seed, run);
  result.records += session.records_sent();
  add_watched(result.watched, run.watched);
  for (const Runner& runner : session.runners()) {
    ProgramRecord& record = result.programs[runner.plan().name];
    record = {record.lives + runner.lives(), record.failures + runner.failures(),
              record.given_up + runner.records_given_up(), record.effects + runner.effects()};
  }
  result.other_table = site.secrets().excerpt_of(session.identities().other_table());
  const std::string doubt = session.identities().doubt();
  if (run.violation && (doubt.empty() || !rests_on_identities(*run.violation))) {
    report.failures = {store_session(session, experiment, setup, seed, *run.violation, site.secrets(), request.search)};
  }
  // That no token reached the topic may be only the result of other trouble.
  const std::string& trouble = session.why_inconclusive();
  const bool is_doubt_first = !doubt.empty() && (trouble.empty() || !site.wire().has_consumers);
  report.why_inconclusive = is_doubt_first ? doubt : trouble.empty() ? why_run_is_no_pass(run) : trouble;
}

std::string why_no_pass(const ServeResult& result, const Experiment& experiment, const Deadline& deadline) {
  const Tally& tally = result.report.tally;
  if (result.is_cut_short && deadline.is_interrupted()) {
    return "interrupted after " + counted(tally.runs, "run");
  }
  const std::string why_vacuous = Evidence::of_campaign(experiment, tally).why_vacuous();
  const bool has_missed_faults = !result.programs.empty() &&
                                 std::ranges::any_of(experiment.rules(), &FaultRule::allowed) &&
                                 std::ranges::all_of(tally.faults, [](std::uint64_t strikes) { return strikes == 0; });
  return why_vacuous.empty() && has_missed_faults
             ? "the programs ended before any fault struck; give them more records or more --seeds"
             : why_vacuous;
}

}  // namespace

ServeResult serve(ServeRequest request) {
  const Experiment experiment = served_experiment(request);
  Site site(request, experiment);
  ServeResult result{.report = {Scope::of(experiment)}, .first_seed = request.seed.value_or(1)};
  Report& report = result.report;
  Duration longest{};
  do {
    serve_seed(request, experiment, result.first_seed + report.tally.runs, site, longest, result);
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
