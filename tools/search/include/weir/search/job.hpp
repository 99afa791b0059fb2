#pragma once

#include <nlohmann/json.hpp>
#include <weir/search/options.hpp>
#include <weir/search/shard.hpp>

namespace weir::tools {

constexpr int shard_version = 2;
constexpr int progress_version = 1;

/// What one build passed says nothing of another, whose protocol may have changed.
const std::string& digest_of_program();
/// What the scenario means to a simulation, without the places where it was said.
Json scenario_json(const Scenario& scenario);
/// The stem with a hash of the plan, so that campaigns can share a folder.
std::string name_of_plan(std::string_view stem, const Json& plan);

/// This process's part of a campaign or a sweep: its seeds, its progress file and its shard's report.
class Job {
 public:
  struct Plan {
    std::string stem;
    Json inputs;  ///< All that decides the results, apart from the seeds.
    Seeds seeds;
    std::optional<Shard> shard;
    std::string goal;  ///< What only says when to stop.
  };

  Job(Plan plan, const SearchOptions& options);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Seeds seeds() const { return seeds_; }
  /// With that of the processes before this one.
  [[nodiscard]] Clock::duration elapsed() const { return Clock::now() - began_; }

  /// Gives `take` what an earlier process of the same build left. A damaged file is only reported.
  void resume(const std::function<void(const Json&)>& take);
  [[nodiscard]] bool is_due() const { return Clock::now() >= due_; }
  void save(Json progress);
  /// The same, and says how to go on.
  void suspend(Json progress);
  void complete() const;

  /// Where the report goes, if this is a shard.
  [[nodiscard]] std::optional<std::filesystem::path> shard_file() const;
  /// What `weir merge` reads of that report.
  [[nodiscard]] Json shard_json(Json results) const;

 private:
  Notices notices_;
  Json inputs_;
  std::optional<Shard> shard_;
  Seeds seeds_;
  std::string name_;
  std::filesystem::path progress_file_;
  Clock::time_point began_ = Clock::now();
  Clock::time_point due_;
};

}  // namespace weir::tools
