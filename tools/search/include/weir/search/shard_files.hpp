#pragma once

#include <weir/search/job.hpp>
#include <weir/search/stored.hpp>

namespace weir::tools {

[[noreturn]] void refuse_damaged(const std::string& path, std::string_view cause, std::string_view noun = "report");
/// Refuses a `version` that a later Weir wrote.
void require_version(const std::string& path, const Json& stored, int newest);

struct ShardFile {
  std::string path;
  Shard shard;
  std::string name;
  Json plan;  ///< With the number of shards and the build.
  Json results;

  [[nodiscard]] bool is_of_a_sweep() const { return plan.contains("cells"); }
  /// Of all shards together.
  [[nodiscard]] Seeds all_seeds() const {
    return {read<std::uint64_t>(plan, "/first_seed"), read<std::uint64_t>(plan, "/seeds")};
  }

  /// Of the plan or the results. Throws InputError.
  template <class T>
  [[nodiscard]] T read(const Json& part, const char* pointer = "") const {
    try {
      return from_stored<T>(part.at(Json::json_pointer(pointer)));
    } catch (const Json::exception& error) {
      refuse_damaged(path, error.what());
    }
  }
};

/// Each shard of one campaign or sweep, in their order. Throws InputError, naming any that is missing, repeated or of
/// another one.
std::vector<ShardFile> read_shards(const std::vector<std::string>& paths);

struct MergedCampaign {
  CampaignShard whole;
  std::vector<std::uint64_t> cut_short;  ///< The shards that ended before their last seed.
};

/// What one machine would have found.
MergedCampaign merge_campaigns(const std::vector<ShardFile>& files);

}  // namespace weir::tools
