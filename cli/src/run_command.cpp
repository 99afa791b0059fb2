#include <fmt/format.h>

#include "campaign_report.hpp"
#include "failures.hpp"
#include "shards/job.hpp"
#include "shards/stored.hpp"

namespace weir::cli {
namespace {

constexpr std::uint64_t endless = std::numeric_limits<std::uint64_t>::max();

std::string event_rate(std::uint64_t events, Seconds elapsed) {
  return fmt::format("{:.1f} M events/s", static_cast<double>(events) / 1e6 / std::max(elapsed.count(), 1e-6));
}

Job job_of(const Invocation& invocation, const Experiment& experiment) {
  const Arguments& arguments = invocation.arguments;
  Json plan = scenario_json(experiment.scenario());
  plan["keep_going"] = arguments.keep_going;
  const std::uint64_t usual_seeds = arguments.time ? endless : experiment.protocol().default_seeds;
  return {invocation,
          experiment.protocol().name,
          plan,
          {arguments.seed.value_or(1), arguments.seeds.value_or(usual_seeds)},
          arguments.time ? std::to_string(arguments.time->count()) : ""};
}

CampaignResult run_resumably(const Invocation& invocation, const Experiment& experiment, Job& job) {
  const Arguments& arguments = invocation.arguments;
  CampaignOptions options = invocation.campaign_options(job.seeds().count);
  options.first_seed = job.seeds().first;
  job.resume([&](const Json& progress) { options.done = from_stored<Stretch>(progress); });
  if (options.time) {
    *options.time -= std::chrono::floor<std::chrono::milliseconds>(job.elapsed());
  }
  Stretch latest = options.done;
  options.on_progress = [&](const Stretch& done) {
    latest = done;
    if (job.is_due()) {
      job.save(to_stored(done));
    }
    const std::string goal = arguments.time && !arguments.seeds ? "" : " of " + grouped(options.seeds);
    invocation.console.show_progress(fmt::format("{}{} runs, {}, {:.0f} s", grouped(done.tally.runs), goal,
                                                 event_rate(done.tally.events, job.elapsed()),
                                                 Seconds(job.elapsed()).count()));
  };
  CampaignResult result = run_campaign(experiment, options);
  invocation.console.show_progress("");
  if (result.is_interrupted) {
    job.suspend(to_stored(latest));
  }
  return result;
}

Report report_of(const Invocation& invocation, const Experiment& experiment, const CampaignResult& result) {
  Report report{Scope::of(experiment), result.verdict, result.why_inconclusive, result.tally, {}, result.crash};
  for (const FailureGroup& group : result.groups) {
    report.failures.push_back(shrink_and_store(invocation, experiment, group.smallest));
    report.failures.back().group = group;
  }
  if (result.failure && result.groups.empty()) {
    report.failures.push_back(shrink_and_store(invocation, experiment, *result.failure));
  }
  return report;
}

}  // namespace

int run_command(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const Experiment experiment = invocation.experiment(invocation.read_target(), Driver::simulator);
  Job job = job_of(invocation, experiment);
  const CampaignResult result = run_resumably(invocation, experiment, job);
  const Seconds elapsed = job.elapsed();

  Report report = report_of(invocation, experiment, result);
  const int status = publish(invocation, report);
  Json json = campaign_json(report, arguments, job.seeds().first);
  const bool is_out_of_time = result.out_of_time && arguments.seeds;
  json["cut_short"] = is_out_of_time || result.is_interrupted;
  Outputs outputs(invocation.console);
  const auto results = [&] {
    return to_stored(CampaignShard{report, Evidence::of_campaign(experiment, report.tally), arguments.target,
                                   arguments.scenario_words, result.is_interrupted});
  };
  job.write_shard(json, results, outputs);
  if (arguments.json) {
    print_json(json, invocation.console);
  } else {
    const std::string cap =
        is_out_of_time ? fmt::format("--time ended the campaign before its {}.\n", counted(job.seeds().count, "seed"))
                       : "";
    *invocation.console.out << campaign_text(
        report, arguments,
        {job.seeds().first, fmt::format("in {} on {}", time_text(elapsed), counted(arguments.jobs, "thread")),
         event_rate(report.tally.events, elapsed), cap + outputs.text()});
  }
  if (!result.is_interrupted) {
    job.complete();
  }
  return outputs.exit_status(status);
}

}  // namespace weir::cli
