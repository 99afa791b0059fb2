#include <fmt/format.h>

#include <weir/search/run.hpp>
#include <weir/search/stored.hpp>
#include <weir/serve/traced.hpp>
#include <weir/trace/failures.hpp>

#include "reports.hpp"

namespace weir::cli {
namespace {

constexpr std::string_view run_examples = R"(Examples:
  weir run zerobus --seeds 100000
  weir run kafka --producer 'kcat -P -E -b {address} -t {topic}' --consumer 'python3 consume.py {address} {topic}'
  weir run zerobus --set stream_type=persistent --property stored-once --time 30s
  weir run kafka --explore --corpus corpus --time 60s
  weir run zerobus --faults crash,partition --limit crash=2@server
  weir run zerobus --bug ack-regression --fixed
  weir run my-scenario.toml --json)";

ExitStatus execute_run(const Invocation& invocation, RunRequest request) {
  const Console& console = invocation.console;
  admit_programs(request);
  request.search.on_long_failure = [&](std::string_view news) {
    if (request.output.json) {
      console.warn(news);
    } else {
      *console.out << fmt::format("FAIL: {}. The report follows.\n\n", news) << std::flush;
    }
  };
  const Experiment experiment = request.experiment(Driver::simulator);
  Job job = job_of(request, experiment);
  const CampaignResult result =
      request.search.explores ? explore(request, experiment, job.seeds()) : run_resumably(request, experiment, job);
  const Seconds elapsed = job.elapsed();
  const Report report = report_of(experiment, result, request);

  ReportStyle style = request.style(invocation.program());
  style.crash_file = store_crash(experiment, result.crash, request.search);
  const ExitStatus status = write_junit(console, request, report, style);
  const bool is_out_of_time = result.out_of_time && request.seeds;
  Json json = campaign_json(report, style, job.seeds().first);
  json["cut_short"] = is_out_of_time || result.is_interrupted;
  if (result.exploration) {
    json["exploration"] = exploration_json(*result.exploration);
  }
  Outputs outputs(console);
  if (request.shard) {
    const CampaignShard shard{report, Evidence::of_campaign(experiment, report.tally), style.target,
                              style.scenario_words, result.is_interrupted};
    write_shard(job, json, to_stored(shard), outputs);
  }
  if (request.output.json) {
    console.print_json(json);
  } else {
    const std::string cap =
        is_out_of_time ? fmt::format("--time ended the campaign before its {}.\n", counted(job.seeds().count, "seed"))
                       : "";
    *console.out << campaign_text(
        report, style,
        {.first_seed = job.seeds().first,
         .where = fmt::format("in {} on {}", time_text(elapsed), counted(request.search.jobs, "core")),
         .rate = event_rate(report.tally.events, elapsed),
         .remark =
             (result.exploration && !result.failure ? exploration_text(*result.exploration, report.tally.runs) : "") +
             cap + outputs.text()});
  }
  if (!result.is_interrupted && !result.exploration) {
    job.complete();
  }
  return outputs.exit_status(status);
}

}  // namespace

Report report_of(const Experiment& experiment, const CampaignResult& result, const SearchRequest& request) {
  const SearchOptions& options = request.search;
  // A failure that comes back from a corpus took at least a run for each that the corpus holds.
  const std::optional<Exploration>& explored = result.exploration;
  const std::uint64_t earlier_runs = explored && explored->inherited_runs > 0 ? explored->corpus.size() : 0;
  // Counted from the whole campaign's first seed, so that a shard stores the same file.
  const auto store = [&](const SeedFailure& failure) {
    return shrink_and_store(experiment, failure, options,
                            {.runs_to_find = earlier_runs + failure.seed - request.seed.value_or(1) + 1});
  };
  Report report{Scope::of(experiment), result.verdict, result.why_inconclusive, result.tally, {}, result.crash};
  for (const FailureGroup& group : result.groups) {
    report.failures.push_back(store(group.smallest));
    report.failures.back().group = group;
  }
  if (result.failure && result.groups.empty()) {
    report.failures.push_back(store(*result.failure));
  }
  for (Failure& failure : report.failures) {
    add_story_page(failure, options);
  }
  return report;
}

Command run_command(const Invocation& invocation) {
  const auto request = invocation.new_request<RunRequest>();
  return {{"run", "Simulate many seeds", run_examples, run_flags(*request)},
          [&invocation, request] { return execute_run(invocation, *request); }};
}

}  // namespace weir::cli
