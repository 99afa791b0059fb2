#pragma once

#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "files.hpp"
#include "quantities.hpp"
#include "report.hpp"

namespace weir::cli {

constexpr int shard_version = 2;
constexpr int progress_version = 1;

/// What the scenario means to a simulation, without the places where it was said.
Json scenario_json(const Scenario& scenario);
/// The stem with a hash of the plan, so that campaigns can share a folder.
std::string name_of_plan(std::string_view stem, const Json& plan);
/// Throws InputError.
Json read_json(const std::filesystem::path& path);

/// This process's part of a campaign or a sweep: its seeds, its progress file and its shard's report.
class Job {
 public:
  /// `plan` is all that decides the results, apart from the seeds. `goal` only says when to stop.
  Job(const Invocation& invocation, std::string_view stem, Json plan, Seeds all, std::string_view goal = {});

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

  /// If this is a shard, adds `results` to the report for `weir merge`, and writes it.
  void write_shard(Json& report, const std::function<Json()>& results, Outputs& outputs) const;

 private:
  const Invocation* invocation_;
  Json plan_;
  Seeds seeds_;
  std::string name_;
  std::filesystem::path progress_file_;
  Clock::time_point began_ = Clock::now();
  Clock::time_point due_;
  bool had_folder_ = false;
};

}  // namespace weir::cli
