#include <weir/search/corpus.hpp>

#include <nlohmann/json.hpp>
#include <weir/detail/spelling.hpp>
#include <weir/errors.hpp>
#include <weir/formats/files.hpp>
#include <weir/search/shard_files.hpp>

namespace weir::tools {
namespace {

constexpr std::string_view corpus_format = "weir-corpus";
constexpr std::size_t most_runs_kept = 10'000;
constexpr Duration latest_turn = std::chrono::days(3650);

/// `settings` names the picks of all runs, since most have the same.
Json run_json(const Lineage& run, std::vector<std::uint64_t>& settings) {
  Json picks = Json::array();
  for (const auto [setting, index] : run.picks) {
    const auto column = static_cast<std::size_t>(std::ranges::find(settings, setting) - settings.begin());
    settings.insert(settings.end(), column == settings.size() ? 1 : 0, setting);
    picks[column] = index;
  }
  Json turns = Json::array();
  for (const auto& [at, seed, suspect] : run.turns) {
    turns.push_back({at.count(), seed, suspect.index});
  }
  return {{"seed", run.seed}, {"picks", std::move(picks)}, {"turns", std::move(turns)}};
}

Lineage run_of(const Json& json, const std::vector<std::uint64_t>& settings, const std::string& where) {
  Lineage run{json.at("seed").get<std::uint64_t>()};
  for (std::size_t column = 0; const Json& index : json.at("picks")) {
    if (column == settings.size()) {
      refuse_damaged(where, "a run has more picks than there are settings", "corpus");
    }
    if (!index.is_null()) {
      run.picks.push_back({settings[column], index.get<std::uint32_t>()});
    }
    ++column;
  }
  for (const Json& turn : json.at("turns")) {
    const Duration at(turn.at(0).get<std::int64_t>());
    if (at < (run.turns.empty() ? Duration{} : run.turns.back().at) || at > latest_turn) {
      refuse_damaged(where, "a run's turns are not in the order of time", "corpus");
    }
    run.turns.push_back({at, turn.at(1).get<std::uint64_t>(), ActorId{turn.at(2).get<std::uint16_t>()}});
  }
  return run;
}

}  // namespace

std::filesystem::path corpus_file(const std::filesystem::path& folder, const Experiment& experiment) {
  return folder / (name_of_plan(experiment.protocol().name, scenario_json(experiment.scenario())) + ".corpus.json");
}

std::vector<Lineage> read_corpus(const std::filesystem::path& file) try {
  if (std::error_code ignored; !std::filesystem::exists(file, ignored)) {
    return {};
  }
  const Json json = read_json(file);
  if (!json.contains("format") || json["format"] != corpus_format) {
    detail::refuse(file.string(), "this is not a corpus; `run --corpus` writes one");
  }
  require_version(file.string(), json, corpus_version);
  std::vector<std::uint64_t> settings;
  for (const Json& text : json.at("settings")) {
    settings.push_back(parse_number({text.get<std::string>(), file.string()}, 0, UINT64_MAX));
  }
  std::vector<Lineage> runs;
  std::ranges::transform(json.at("runs"), std::back_inserter(runs),
                         [&](const Json& run) { return run_of(run, settings, file.string()); });
  return runs;
} catch (const Json::exception& error) {
  refuse_damaged(file.string(), error.what(), "corpus");
}

void write_corpus(const std::filesystem::path& file, std::span<const Lineage> runs) {
  std::vector<std::uint64_t> settings;
  Json list = Json::array();
  for (const Lineage& run : runs.first(std::min(runs.size(), most_runs_kept))) {
    list.push_back(run_json(run, settings));
  }
  // As text, since other tools round such long numbers.
  Json names = Json::array();
  std::ranges::for_each(settings, [&](std::uint64_t setting) { names.push_back(std::to_string(setting)); });
  write_text(
      file,
      compact(
          {{"format", corpus_format}, {"version", corpus_version}, {"settings", names}, {"runs", std::move(list)}}) +
          "\n");
}

}  // namespace weir::tools
