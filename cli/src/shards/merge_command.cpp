#include <fmt/format.h>
#include <fmt/ranges.h>

#include "campaign_report.hpp"
#include "failures.hpp"
#include "shard_files.hpp"
#include "stored.hpp"
#include "sweep/sweep_command.hpp"

namespace weir::cli {
namespace {

template <class Read>
auto from_file(const ShardFile& file, Read read) {
  try {
    return read();
  } catch (const Json::exception& error) {
    refuse_damaged(file.path, error.what());
  }
}

Seeds seeds_of(const ShardFile& file) {
  return from_file(file, [&] {
    return Seeds{file.plan.at("first_seed").get<std::uint64_t>(), file.plan.at("seeds").get<std::uint64_t>()};
  });
}

/// With `--keep-going`, each cause keeps its smallest run, which its shard has shrunk already.
void add_failures(std::vector<Failure>& failures, const std::vector<Failure>& later) {
  for (const Failure& failure : later) {
    const auto same = std::ranges::find_if(failures, [&](const Failure& known) {
      return known.group && failure.group && known.group->has_cause_of(*failure.group);
    });
    if (same == failures.end()) {
      failures.push_back(failure);
      continue;
    }
    FailureGroup group = same->group.value_or(FailureGroup{});
    group.add(failure.group.value_or(FailureGroup{}));
    *same = group.smallest.seed == failure.seed ? failure : *same;
    same->group = group;
  }
}

struct MergedCampaign {
  CampaignShard whole;
  std::vector<std::uint64_t> cut_short;
  std::vector<std::uint64_t> interrupted;

  /// False if one machine would not have got past this shard.
  bool add(const ShardFile& file) {
    const CampaignShard part = from_file(file, [&] { return from_stored<CampaignShard>(file.results); });
    if (file.shard.index == 0) {
      whole = part;
    } else {
      whole.report.tally.add(part.report.tally);
      whole.evidence.add(part.evidence);
      add_failures(whole.report.failures, part.report.failures);
      whole.report.crash = part.report.crash;
    }
    const bool keeps_going = from_file(file, [&] { return file.plan.at("keep_going").get<bool>(); });
    if (part.report.crash || (!keeps_going && !part.report.failures.empty())) {
      return false;
    }
    cut_short.insert(cut_short.end(), part.report.tally.runs < file.shard.slice_of(seeds_of(file)).count ? 1 : 0,
                     file.shard.index);
    interrupted.insert(interrupted.end(), part.is_interrupted ? 1 : 0, file.shard.index);
    return true;
  }

  void conclude() {
    Report& report = whole.report;
    report.why_inconclusive = report.crash ? report.crash->text()
                              : !interrupted.empty()
                                  ? fmt::format("these shards were interrupted: {}", fmt::join(interrupted, ", "))
                                  : whole.evidence.why_vacuous();
    report.verdict = !report.failures.empty()          ? Verdict::fail
                     : report.why_inconclusive.empty() ? Verdict::pass
                                                       : Verdict::inconclusive;
  }
};

int merge_campaigns(Invocation invocation, const std::vector<ShardFile>& files) {
  MergedCampaign merged;
  for (auto file = files.begin(); file != files.end() && merged.add(*file);) {
    ++file;
  }
  merged.conclude();
  Report& report = merged.whole.report;
  Arguments& arguments = invocation.arguments;
  arguments.target = merged.whole.target;
  arguments.scenario_words = merged.whole.scenario_words;

  const std::uint64_t first_seed = seeds_of(files.front()).first;
  const int status = publish(invocation, report);
  if (arguments.json) {
    Json json = campaign_json(report, arguments, first_seed);
    json["cut_short"] = !merged.cut_short.empty();
    json.update(merged.cut_short.empty() ? Json::object() : Json{{"shards_cut_short", merged.cut_short}});
    print_json(json, invocation.console);
    return status;
  }
  const std::string gaps =
      fmt::format("These shards ended before their last seed: {}.\n", fmt::join(merged.cut_short, ", "));
  *invocation.console.out << campaign_text(
      report, arguments,
      {first_seed, "in " + counted(files.size(), "shard"), {}, merged.cut_short.empty() ? "" : gaps});
  return status;
}

Sweep read_sweep(const ShardFile& file) {
  Sweep sweep = from_file(file, [&] { return from_stored<Sweep>(file.results); });
  if (!sweep.is_sound() || sweep.grid.seeds != file.shard.slice_of(seeds_of(file)).count) {
    refuse_damaged(file.path, "its cells do not fit its grid");
  }
  return sweep;
}

int merge_sweeps(const Invocation& invocation, const std::vector<ShardFile>& files) {
  Sweep whole = read_sweep(files.front());
  for (const ShardFile& file : std::span(files).subspan(1)) {
    whole.append(read_sweep(file));
  }
  return publish_sweep(invocation, whole, files.front().name, "in " + counted(files.size(), "shard"));
}

}  // namespace

int merge_command(const Invocation& invocation) {
  const std::vector<ShardFile> files = read_shards(invocation.arguments.reports);
  return files.front().plan.contains("cells") ? merge_sweeps(invocation, files) : merge_campaigns(invocation, files);
}

}  // namespace weir::cli
