// A campaign that can be resumed or shared out, and its report.
#pragma once

#include <weir/detail/shrink.hpp>
#include <weir/search/job.hpp>

namespace weir::tools {

struct RunRequest : SearchRequest {
  /// It has few failures to shrink, so each gets more effort than under the other commands.
  RunRequest() { search.shrink = std::chrono::seconds(5); }

  std::optional<Shard> shard;
  bool keep_going = false;
  std::optional<std::filesystem::path> corpus;  ///< A folder.
};
Flags run_flags(RunRequest& request);

Job job_of(const RunRequest& request, const Experiment& experiment);
CampaignResult run_resumably(const RunRequest& request, const Experiment& experiment, Job& job);
/// With `--explore` or `--corpus`. A corpus takes the place of a progress file. Throws InputError.
CampaignResult explore(const RunRequest& request, const Experiment& experiment, Seeds seeds);

/// The run's failure, shrunk as far as the options and signals allow. Nothing if they allow not even the run itself.
std::optional<FailingRun> shrink_in_time(const Experiment& experiment, const Lineage& lineage,
                                         const SearchOptions& options);
std::optional<FailingRun> unshrunk(const Experiment& experiment, const Lineage& lineage, const SearchOptions& options);

struct CampaignHeading {
  std::uint64_t first_seed = 1;
  std::string where;  ///< Such as "in 2 s on 4 threads".
  std::string rate;   ///< May be empty, as may `remark`.
  std::string remark;
};

/// A sentence or two.
std::string exploration_text(const Exploration& exploration, std::uint64_t runs);
Json exploration_json(const Exploration& exploration);

std::string event_rate(std::uint64_t events, Seconds elapsed);
std::string campaign_text(const Report& report, const ReportStyle& style, const CampaignHeading& heading);
Json campaign_json(const Report& report, const ReportStyle& style, std::uint64_t first_seed);

}  // namespace weir::tools
