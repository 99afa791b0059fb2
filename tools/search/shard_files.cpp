#include <weir/search/shard_files.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>
#include <weir/detail/spelling.hpp>
#include <weir/errors.hpp>

namespace weir::tools {
namespace {

/// Version 1 said in the reason how far an omission went.
void upgrade_omission(Json& omission) {
  constexpr std::string_view in_some_runs = "in some runs; for one, ";
  const auto reason = omission.at("reason").get<std::string>();
  omission["extent"] = Omission::Extent::all_runs;
  if (reason.starts_with(in_some_runs)) {
    omission.update({{"reason", reason.substr(in_some_runs.size())}, {"extent", Omission::Extent::some_runs}});
  } else if (reason == "the protocol sends no datagrams") {
    omission["extent"] = Omission::Extent::not_at_all;
  }
}

/// Version 1 told the causes of failures apart by their sentences, less the words that vary with the records.
std::string wording_of(const std::string& sentence) {
  std::istringstream words(sentence);
  std::string wording;
  for (std::string word; words >> word;) {
    const bool varies = word.find_first_of("0123456789") != std::string::npos || word.starts_with("record") ||
                        word == "to" || word == "no";
    wording += varies ? "" : word + " ";
  }
  return wording;
}

/// Version 1 also kept less evidence.
void upgrade_from_version_1(Json& results) {
  if (results.contains("evidence")) {
    results["evidence"].update({{"named_faults", Json::array()}, {"own_faults", ""}, {"doubts", Json::array()}});
  }
  if (results.contains("tally")) {
    results["tally"]["programs"] = nullptr;
  }
  if (results.contains("violation")) {
    results["violation"]["rule"] = wording_of(results["violation"].at("sentence").get<std::string>());
  }
  if (results.contains("remark")) {
    results.update({{"summary", Json::array()}, {"in_words", ""}});
  }
  if (results.contains("grid")) {
    results.update({{"held", Json::array()}, {"indirect_axes", Json::array()}});
  }
  // Cells that differ in their digests are then taken to differ.
  if (results.contains("measured_under")) {
    results["events"] = Json(results["digest"]);
  }
  if (results.contains("breach")) {
    results["failure"] = Json(results["breach"]);
  }
  for (const char* const omissions : {"properties_left_out", "faults_left_out"}) {
    if (results.contains(omissions)) {
      std::ranges::for_each(results[omissions], upgrade_omission);
    }
  }
  if (results.is_structured()) {
    std::ranges::for_each(results, upgrade_from_version_1);
  }
}

ShardFile read_shard(const std::string& path) try {
  Json report = read_json(path);
  if (!report.contains("shard")) {
    detail::refuse(path, "this is not the report of a shard; `run` and `sweep` write one with --shard");
  }
  Json& json = report["shard"];
  require_version(path, json, shard_version);
  if (json["version"] == 1) {
    upgrade_from_version_1(json.at("results"));
  }
  const Shard shard = parse_shard({fmt::format("{}/{}", json.at("index").dump(), json.at("count").dump()), path});
  // The name becomes that of files, so it must not lead out of their folder.
  ShardFile file{path, shard, std::filesystem::path(json.at("name").get<std::string>()).filename().string(),
                 std::move(json.at("plan")), std::move(json.at("results"))};
  file.plan.update({{"the number of shards", shard.count}, {"the build of weir", json.at("build")}});
  return file;
} catch (const Json::exception& error) {
  refuse_damaged(path, error.what());
}

void require_same_plan(const ShardFile& file, const ShardFile& first) {
  const Json changes = Json::diff(first.plan, file.plan);
  if (changes.empty()) {
    return;
  }
  const auto where = changes.front().at("path").get<std::string>();
  const Json::json_pointer place(where.ends_with("/-") ? where.substr(0, where.size() - 2) : where);
  const auto value_in = [&](const ShardFile& one) {
    constexpr std::size_t longest = 80;
    return one.plan.contains(place) ? compact(one.plan.at(place)).substr(0, longest) : "not given";
  };
  detail::refuse(file.path, fmt::format("shard {} does not match {}: {} is {} here, and {} there", file.shard.index,
                                        first.path, place.to_string().substr(1), value_in(file), value_in(first)));
}

void require_all(const std::vector<ShardFile>& files) {
  std::vector<std::string> gaps;
  const std::uint64_t count = files.front().shard.count;
  for (std::uint64_t place = 0, expected = 0; place <= files.size(); ++place) {
    const std::uint64_t found = place < files.size() ? files[place].shard.index : count;
    if (found > expected) {
      gaps.push_back(found == expected + 1 ? std::to_string(expected) : fmt::format("{} to {}", expected, found - 1));
    }
    expected = found + 1;
  }
  if (!gaps.empty()) {
    const bool is_one = files.size() + 1 == count;
    throw InputError(fmt::format("{} {} of {} {} missing, of {}", is_one ? "shard" : "shards", fmt::join(gaps, ", "),
                                 count, is_one ? "is" : "are", files.front().name));
  }
}

}  // namespace

void refuse_damaged(const std::string& path, std::string_view cause, std::string_view noun) {
  detail::refuse(path, fmt::format("this {} is damaged: {}", noun, detail::trim(cause.substr(cause.find(']') + 1))));
}

void require_version(const std::string& path, const Json& stored, int newest) {
  if (const int version = stored.at("version").get<int>(); version > newest) {
    detail::refuse(path,
                   fmt::format("version {} is from a later Weir; this one reads up to version {}", version, newest));
  }
}

std::vector<ShardFile> read_shards(const std::vector<std::string>& paths) {
  std::vector<ShardFile> files;
  for (const std::string& path : paths) {
    files.push_back(read_shard(path));
    require_same_plan(files.back(), files.front());
  }
  const auto index_of = [](const ShardFile& file) { return file.shard.index; };
  std::ranges::stable_sort(files, {}, index_of);
  if (const auto twice = std::ranges::adjacent_find(files, {}, index_of); twice != files.end()) {
    throw InputError(fmt::format("shard {} of {} is repeated, in {} and {}", twice->shard.index, twice->shard.count,
                                 twice->path, std::next(twice)->path));
  }
  require_all(files);
  return files;
}

}  // namespace weir::tools
