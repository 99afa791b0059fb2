#include "trace_page.hpp"

#include <nlohmann/json.hpp>
#include <unordered_map>

#include <weir/formats/report.hpp>
#include "page_template.hpp"

namespace weir::tools {
namespace {

/// Most texts come again and again, so the page holds each once.
class Texts {
 public:
  std::size_t operator()(const std::string& text) {
    const auto [entry, is_new] = numbers_.try_emplace(text, all.size());
    if (is_new) {
      all.push_back(text);
    }
    return entry->second;
  }

  std::vector<std::string> all;

 private:
  std::unordered_map<std::string, std::size_t> numbers_;
};

int lane_of(ActorId actor) { return actor ? actor.index : -1; }

// page.js reads these columns by position.
Json row_of(const TraceEntry& entry, std::int64_t cause, bool in_story, Texts& texts) {
  std::vector<std::int64_t> effects;
  std::vector<std::size_t> changes;
  std::vector<std::size_t> cells;
  for (const auto& [kind, peer, text, names_subject] : entry.words->effects) {
    effects.insert(effects.end(),
                   {static_cast<std::int64_t>(kind), lane_of(peer), static_cast<std::int64_t>(texts(text))});
  }
  changes.reserve(entry.words->changes.size());
  for (const Change& change : entry.words->changes) {
    changes.push_back(texts(change.text()));
  }
  for (const Change& cell : entry.words->cells) {
    cells.insert(cells.end(), {texts(cell.field), texts(cell.after)});
  }
  return {static_cast<int>(entry.kind),
          entry.step,
          entry.call,
          entry.time ? entry.time->count() : -1,
          lane_of(entry.actor),
          lane_of(entry.peer),
          cause,
          in_story ? 1 : 0,
          texts(entry.words->text),
          effects,
          changes,
          cells};
}

}  // namespace

std::string page_of(const Trace& trace, const Selection& story, const Positions& positions,
                    const PageHeading& heading) {
  const std::vector<TraceEntry>& entries = trace.entries();
  const Names names = trace.names();
  Texts texts;
  std::string rows;
  std::vector<std::int64_t> row_at(entries.size());
  std::int64_t count = 0;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    if (const TraceEntry& entry = entries[index]; entry.words) {
      const bool has_cause = entry.cause != no_entry && entries[entry.cause].words;
      rows.append(count++ == 0 ? "" : ",")
          .append(compact(row_of(entry, has_cause ? row_at[entry.cause] : -1, story[index], texts)));
    }
    row_at[index] = std::max<std::int64_t>(count - 1, 0);
  }
  Json streams = Json::object();
  for (const auto& [stream, series] : positions.streams()) {
    for (std::size_t stage = 0; stage < series.size(); ++stage) {
      Json& points = streams[stream.text(names)][std::string(Positions::series_names.at(stage))] = Json::array();
      for (const auto& [entry, position] : series.at(stage)) {
        points.push_back({row_at[entry], position});
      }
    }
  }
  const Json about{{"title", heading.title},
                   {"verdict", heading.verdict},
                   {"sentence", heading.sentence},
                   {"remarks", heading.remarks},
                   {"record", heading.record ? heading.record->text(names) : ""},
                   {"actors", std::vector(names.begin(), names.end())},
                   {"streams", streams},
                   {"texts", texts.all}};
  // With no `<` in it, no text of the user's can end the script element.
  std::string data;
  for (const char letter : "[" + compact(about) + ",[" + rows + "]]") {
    letter == '<' ? data.append("\\u003c") : data.append(1, letter);
  }
  constexpr std::string_view slot = "\"the run\"";
  std::string page(page_template);
  return page.replace(page.find(slot), slot.size(), data);
}

}  // namespace weir::tools
