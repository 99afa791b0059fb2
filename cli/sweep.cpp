#include <fmt/format.h>

#include <weir/serve/traced.hpp>
#include <weir/sweep/run_sweep.hpp>

#include "reports.hpp"

namespace weir::cli {
namespace {

constexpr std::string_view sweep_examples = R"(Examples:
  weir sweep zerobus --vary wait=each,none
  weir sweep kafka --vary acks=1,all --vary linger.ms=0,5,50 --set default.replication.factor=3 --property no-loss
  weir sweep differential --vary design=micro-batch,chained --vary servers=1,2,4 --baseline design=micro-batch
  weir sweep my-experiment.toml --seeds 100 --html results.html)";

struct SweepArguments : SweepRequest {
  SweepFiles files;
};

Flags sweep_flags(SweepArguments& request) {
  const Flags grid{
      {"--vary", "KEY=A,B", "A setting, or 'protocol', and its values; repeatable",
       [&](const Sourced& text) { request.varied.push_back(text); }},
      {"--survive", "A,B", "Run each seed again under these faults, for the verdict alone", into(request.survive)},
      {"--baseline", "KEY=VALUE", "What cells are compared with (default: the first)", into(request.baseline)},
      {"--metric", "A,B", "The metrics to show; also ratio:NAME", into(request.metrics)}};
  const Flags seeds{seed_flag(request), defaults_flag(request.scenario),
                    seeds_flag(request, "How many seeds in each cell (default: 20)"), shard_flag(request.shard),
                    shrink_flag(request.search)};
  return joined({grid, search_flags(request), program_flags(request.scenario), seeds, sweep_file_flags(request.files)});
}

ExitStatus execute_sweep(const Invocation& invocation, SweepArguments request) {
  admit_programs(request);
  const auto [sweep, job] = run_sweep(request);
  return report_sweep(
      invocation, request, request.files, sweep,
      {.name = job.name(),
       .where = fmt::format("in {} on {}", time_text(job.elapsed()), counted(request.search.jobs, "core")),
       .shard = request.shard ? &job : nullptr});
}

}  // namespace

Command sweep_command(const Invocation& invocation) {
  const auto request = invocation.new_request<SweepArguments>();
  return {{"sweep", "Compare designs or settings", sweep_examples, sweep_flags(*request)},
          [&invocation, request] { return execute_sweep(invocation, *request); }};
}

}  // namespace weir::cli
