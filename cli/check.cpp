#include <fmt/format.h>

#include <weir/detail/spelling.hpp>
#include <weir/formats/files.hpp>
#include <weir/search/check.hpp>
#include <weir/trace/failures.hpp>

#include "reports.hpp"

namespace weir::cli {
namespace {

constexpr std::string_view check_examples = R"(Examples:
  weir check zerobus --set stream_type=persistent
  weir check zerobus --faults default,crash --set records=2 --time 5m
  weir check zerobus --set records=2 --witness 'ingest blocked'
  weir check two-phase --set managers=5 --symmetry
  weir check jugs --dot jugs.dot)";

ExitStatus report_crash(const Invocation& invocation, const CheckRequest& request, const Experiment& experiment,
                        const CrashUnderCheck& crash) {
  SearchOptions search = request.search;
  search.stall = std::min(search.stall, stall_of_a_known_hang);
  ReportStyle style = request.style(invocation.program());
  style.crash_file = store_witness(experiment, *crash.path, search);
  if (!style.crash_file) {
    throw ModelError(crash.what());
  }
  const Report report{
      .scope = Scope::of(experiment), .why_inconclusive = crash.what(), .crash = SeedCrash{0, crash.what()}};
  const ExitStatus status = write_junit(invocation.console, request, report, style);
  if (request.output.json) {
    Json json = report.json(style);
    json["crash"]["steps"] = crash.path->length();
    invocation.console.print_json(json);
  } else {
    *invocation.console.out << story_text(*style.crash_file, search) << report.verdict_text(style, "");
  }
  return status;
}

ExitStatus execute_check(const Invocation& invocation, const CheckRequest& request) {
  const Console& console = invocation.console;
  const Experiment experiment = request.experiment(Driver::checker);
  CheckOptions checker = request.stored_checker(experiment);
  const Shard rank = request.rank();
  const bool seeks_a_state = experiment.sought_states().contains(request.witness);
  if (!request.witness.empty() && !seeks_a_state) {
    checker.witness =
        detail::find_named(experiment.protocol().probes, {request.witness, "--witness"}, "probe", &Probe::name);
  }
  if (request.dot && rank.index == 0) {
    write_text(*request.dot, dot_in_worker(experiment, request.search));
  }
  const Clock::time_point start = Clock::now();
  CheckResult result;
  try {
    result = check_in_worker(experiment, checker, request.search, rank);
  } catch (const CrashUnderCheck& crash) {
    return report_crash(invocation, request, experiment, crash);
  }
  // A launcher ends the whole job at the first rank that fails, so only the one that reports may.
  if (rank.index > 0 && result.ranks > 1) {
    return ExitStatus::holds;
  }
  if (result.can_be_resumed && checker.storage) {
    request.search.notices.warn(
        fmt::format("the same command goes on from the last checkpoint; until then {} stay in {}",
                    megabytes(result.checkpoint_bytes), request.search.out.string()));
  }
  if (seeks_a_state && result.examples.contains(request.witness)) {
    result.witness = result.examples.at(request.witness);
  }
  const Seconds elapsed = Clock::now() - start;

  Report report{Scope::of(experiment), result.verdict, result.why_inconclusive, result.tally};
  if (result.violation) {
    report.failures = {store_counterexample(experiment, *result.violation, result.counterexample, request.search)};
    add_story_page(report.failures.front(), request.search);
  }
  const ReportStyle style = request.style(invocation.program());
  const ExitStatus status = write_junit(console, request, report, style);
  const auto witness = result.witness ? store_witness(experiment, *result.witness, request.search) : std::nullopt;
  if (request.output.json) {
    Json json = report.json(style);
    add_check_keys(json, experiment, result);
    if (!request.witness.empty()) {
      json["witness"] = witness ? Json(witness->string()) : Json(nullptr);
    }
    console.print_json(json);
    return status;
  }
  *console.out << check_text(request, experiment, report, result, elapsed);
  if (witness) {
    *console.out << fmt::format("\nA shortest run that gets there:\n  {}\n", tools::replay_command(style, *witness));
  } else if (!request.witness.empty() && !result.witness) {
    *console.out << "\nNo run that was searched gets there.\n";
  }
  *console.out << report.verdict_text(style, "in every run within these bounds");
  return status;
}

}  // namespace

Command check_command(const Invocation& invocation) {
  const auto request = invocation.new_request<CheckRequest>();
  return {{"check", "Search every interleaving within bounds", check_examples, check_flags(*request)},
          [&invocation, request] { return execute_check(invocation, *request); }};
}

}  // namespace weir::cli
