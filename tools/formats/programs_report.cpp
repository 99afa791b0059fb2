// What a report says of real programs.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <weir/formats/quantities.hpp>
#include <weir/formats/report.hpp>
#include <weir/formats/text.hpp>

namespace weir::tools {

std::string programs_text(const ProgramTally& programs) {
  std::string text;
  for (const auto& [name, counts] : programs.by_name) {
    text += fmt::format("{} was started {}", name, counted(counts.lives, "time"));
    text += counts.failures == 0 ? "" : ", failed by itself " + counted(counts.failures, "time");
    text += counts.effects == 0 ? "" : ", and printed " + counted(counts.effects, "record");
    text += counts.given_up == 0 ? ".\n"
                                 : fmt::format(", and reported {} as failed.\n", counted(counts.given_up, "record"));
  }
  for (const std::string& sentence : programs.remarks) {
    text += wrapped(sentence);
  }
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

void add_program_keys(Json& json, const ProgramTally& programs) {
  json["records"] = programs.records;
  json["system_calls"] = programs.calls;
  json["remarks"] = programs.remarks;
  json["nondeterminism"] = programs.difference.empty() ? Json() : Json(programs.difference);
  Json& watched = json["watched"] = Json::array();
  for (const auto& [count, broken] : programs.watched) {
    watched.push_back({{"name", count.name}, {"exercised", count.exercised}, {"violated", broken ? 1 : 0}});
    if (broken) {
      watched.back()["sentence"] = *broken;
    }
  }
  Json& list = json["programs"] = Json::array();
  for (const auto& [name, counts] : programs.by_name) {
    list.push_back(
        {{"name", name}, {"starts", counts.lives}, {"failures", counts.failures}, {"given_up", counts.given_up}});
    if (name.starts_with("consumer")) {
      list.back()["effects"] = counts.effects;
    }
  }
}

}  // namespace weir::tools
