#include <fmt/format.h>
#include <fmt/ranges.h>

#include <weir/search/shard_files.hpp>

namespace weir::tools {
namespace {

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

void conclude(CampaignShard& whole, const std::vector<std::uint64_t>& interrupted) {
  Report& report = whole.report;
  if (report.crash) {
    report.why_inconclusive = report.crash->text();
  } else if (!interrupted.empty()) {
    report.why_inconclusive = fmt::format("these shards were interrupted: {}", fmt::join(interrupted, ", "));
  } else {
    report.why_inconclusive = whole.evidence.why_vacuous();
  }
  const Verdict unbroken = report.why_inconclusive.empty() ? Verdict::pass : Verdict::inconclusive;
  report.verdict = report.failures.empty() ? unbroken : Verdict::fail;
}

}  // namespace

MergedCampaign merge_campaigns(const std::vector<ShardFile>& files) {
  MergedCampaign merged;
  CampaignShard& whole = merged.whole;
  std::vector<std::uint64_t> interrupted;
  for (const ShardFile& file : files) {
    const auto part = file.read<CampaignShard>(file.results);
    if (file.shard.index == 0) {
      whole = part;
    } else {
      whole.report.tally.add(part.report.tally);
      whole.evidence.add(part.evidence);
      add_failures(whole.report.failures, part.report.failures);
      whole.report.crash = part.report.crash;
    }
    if (part.report.crash || (!part.report.failures.empty() && !file.read<bool>(file.plan, "/keep_going"))) {
      break;
    }
    if (part.report.tally.runs < file.shard.slice_of(file.all_seeds()).count) {
      merged.cut_short.push_back(file.shard.index);
    }
    if (part.is_interrupted) {
      interrupted.push_back(file.shard.index);
    }
  }
  conclude(whole, interrupted);
  return merged;
}

}  // namespace weir::tools
