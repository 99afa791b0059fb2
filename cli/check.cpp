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

ExitStatus execute_check(const Invocation& invocation, const CheckRequest& request) {
  const Console& console = invocation.console;
  const Experiment experiment = request.experiment(Driver::checker);
  CheckOptions checker = request.checker;
  if (!request.witness.empty()) {
    checker.witness =
        detail::find_named(experiment.protocol().probes, {request.witness, "--witness"}, "probe", &Probe::name);
  }
  if (request.dot) {
    write_text(*request.dot, dot_in_worker(experiment, request.search));
  }
  const Clock::time_point start = Clock::now();
  const CheckResult result = check_in_worker(experiment, checker, request.search);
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
    if (checker.witness != nullptr) {
      json["witness"] = witness ? Json(witness->string()) : Json(nullptr);
    }
    console.print_json(json);
    return status;
  }
  *console.out << check_text(request, experiment, report, result, elapsed);
  if (witness) {
    *console.out << fmt::format("\nA shortest run that reaches the probe:\n  {}\n",
                                tools::replay_command(style, *witness));
  } else if (checker.witness != nullptr && !result.witness) {
    *console.out << "\nNo run that was searched reaches the probe.\n";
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
