#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <numeric>
#include <weir/formats/text.hpp>
#include <weir/search/run.hpp>
#include <weir/serve/serve.hpp>

namespace weir::tools {
namespace {

std::string programs_text(const ServeResult& result) {
  std::string text;
  for (const auto& [name, record] : result.programs) {
    text += fmt::format("{} was started {}", name, counted(record.lives, "time"));
    text += record.failures == 0 ? "" : ", failed by itself " + counted(record.failures, "time");
    text += record.effects == 0 ? "" : ", and printed " + counted(record.effects, "record");
    text += record.given_up == 0 ? ".\n"
                                 : fmt::format(", and reported {} as failed.\n", counted(record.given_up, "record"));
  }
  text +=
      result.other_table.empty() ? "" : fmt::format("The records went to {}, not to {{topic}}.\n", result.other_table);
  text += result.is_cut_short ? "Not all of the seeds were run.\n" : "";
  return text;
}

std::string watched_text(const std::vector<WatchedProperty>& watched) {
  std::vector<std::string_view> held;
  std::string broken_text;
  for (const auto& [count, broken] : watched) {
    if (broken) {
      broken_text += wrapped(fmt::format("Not asked for, and broken: {}. {}", count.name, *broken));
    } else if (count.exercised > 0) {
      held.push_back(count.name);
    }
  }
  return (held.empty() ? "" : wrapped(fmt::format("Not asked for, but also held: {}.", fmt::join(held, ", ")))) +
         broken_text;
}

}  // namespace

std::string serve_text(const ServeResult& result, const ReportStyle& style) {
  Report report = result.report;
  report.scope.properties_left_out.clear();  // They were watched.
  const Tally& tally = report.tally;
  const std::string faults =
      counted(std::accumulate(tally.faults.begin(), tally.faults.end(), std::uint64_t{0}), "fault");
  const std::string runs = counted(tally.runs, "run");
  std::string text;
  if (result.records > 0 || report.verdict == Verdict::fail) {
    text =
        fmt::format("{}: {} from seed {} in {}, with {} sent and {}\n{}", report.scope.subject, runs, result.first_seed,
                    time_text(result.elapsed), counted(result.records, "record"), faults, programs_text(result));
  }
  if (style.is_verbose) {
    text += report.properties_text() + faults_text(report) + "\n";
  }
  if (report.verdict == Verdict::pass) {
    text += watched_text(result.watched) + report.coverage_text();
  }
  // Without its file, a served run cannot be replayed from its seed.
  ReportStyle ending = style;
  ending.is_of_a_replay =
      std::ranges::none_of(report.failures, [](const Failure& one) { return one.file.has_value(); });
  return text + report.verdict_text(ending, fmt::format("in {}, under {}", runs, faults));
}

Json serve_json(const ServeResult& result, const ReportStyle& style) {
  Json json = campaign_json(result.report, style, result.first_seed);
  json["records"] = result.records;
  json["cut_short"] = result.is_cut_short;
  Json& watched = json["watched"] = Json::array();
  for (const auto& [count, broken] : result.watched) {
    watched.push_back({{"name", count.name}, {"exercised", count.exercised}, {"violated", broken ? 1 : 0}});
    if (broken) {
      watched.back()["sentence"] = *broken;
    }
  }
  Json& programs = json["programs"] = Json::array();
  for (const auto& [name, record] : result.programs) {
    programs.push_back(
        {{"name", name}, {"starts", record.lives}, {"failures", record.failures}, {"given_up", record.given_up}});
    if (name.starts_with("consumer")) {
      programs.back()["effects"] = record.effects;
    }
  }
  return json;
}

}  // namespace weir::tools
