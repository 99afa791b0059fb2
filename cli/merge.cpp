#include <fmt/format.h>

#include <fmt/ranges.h>
#include <weir/search/run.hpp>
#include <weir/search/shard_files.hpp>

#include "reports.hpp"

namespace weir::cli {
namespace {

constexpr std::string_view merge_examples = R"(Examples:
  mpirun -n 4 sh -c 'weir run kafka --seeds 1000000 --shard auto --out results; true'
  weir merge results/*-shard-*.json)";

struct MergeArguments : SearchRequest {
  std::vector<std::string> reports;
  SweepFiles files;
};

Flags merge_flags(MergeArguments& request) {
  const Flag reports{"REPORT",
                     {},
                     "The JSON report of each shard, in any order",
                     [&](const Sourced& file) { request.reports.push_back(file.text); },
                     Flag::Form::words};
  return joined({{reports},
                 output_flags(request.output),
                 {out_flag(request.search.out, "Where a sweep's files go (default: weir-out)")},
                 sweep_file_flags(request.files)});
}

ExitStatus execute_merge(const Invocation& invocation, const MergeArguments& request) {
  const std::vector<ShardFile> files = read_shards(request.reports);
  const std::string where = "in " + counted(files.size(), "shard");
  if (files.front().is_of_a_sweep()) {
    return report_sweep(invocation, request, request.files, merge_sweeps(files),
                        {.name = files.front().name, .where = where});
  }
  const auto [whole, cut_short] = merge_campaigns(files);
  const ReportStyle style{.program = invocation.program(),
                          .target = whole.target,
                          .scenario_words = whole.scenario_words,
                          .is_verbose = request.output.verbose};
  const std::uint64_t first_seed = files.front().all_seeds().first;
  const ExitStatus status = write_junit(invocation.console, request, whole.report, style);
  if (request.output.json) {
    Json json = campaign_json(whole.report, style, first_seed);
    json["cut_short"] = !cut_short.empty();
    if (!cut_short.empty()) {
      json["shards_cut_short"] = cut_short;
    }
    invocation.console.print_json(json);
  } else {
    const std::string gaps =
        fmt::format("These shards ended before their last seed: {}.\n", fmt::join(cut_short, ", "));
    *invocation.console.out << campaign_text(
        whole.report, style, {.first_seed = first_seed, .where = where, .remark = cut_short.empty() ? "" : gaps});
  }
  return status;
}

}  // namespace

Command merge_command(const Invocation& invocation) {
  const auto request = invocation.new_request<MergeArguments>();
  return {.syntax = {"merge", "Join the reports of shards", merge_examples, merge_flags(*request)},
          .execute = [&invocation, request] { return execute_merge(invocation, *request); },
          .hears_signals = false};
}

}  // namespace weir::cli
