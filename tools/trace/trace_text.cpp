// A trace for people: on a terminal, and as a Mermaid diagram.
#include <fmt/format.h>

#include <set>

#include "trace_formats.hpp"

namespace weir::tools {
namespace {

constexpr std::string_view network_lane = "network";
constexpr std::size_t longest_story_line = 200;
constexpr std::size_t longest_mermaid_line = 100;
constexpr std::size_t most_story_changes = 6;
constexpr std::size_t most_story_facts = 6;
constexpr std::size_t step_width = 7;
constexpr std::size_t time_width = 14;

std::string shortened(std::string text, std::size_t longest) {
  if (text.size() > longest) {
    constexpr unsigned continuation = 0x80;
    while (longest > 0 && (static_cast<unsigned char>(text[longest]) & 0xC0U) == continuation) {
      --longest;
    }
    text.replace(longest, std::string::npos, "...");
  }
  return text;
}

std::string headline(const TraceEntry& entry, Names names) {
  const std::string& text = entry.words->text;
  switch (entry.kind) {
    case TraceEntry::Kind::fault:
      return "FAULT " + text;
    case TraceEntry::Kind::note:
      return "-- " + text;
    case TraceEntry::Kind::fact:
      return "fact: " + text;
    case TraceEntry::Kind::lost:
      return fmt::format("loses, from {} to {}: {}", entry.actor.text(names), entry.peer.text(names), text);
    default:
      return entry.peer ? fmt::format("from {}: {}", entry.peer.text(names), text) : text;
  }
}

std::string effect_text(const Effect& effect, Names names) {
  switch (effect.kind) {
    case Effect::Kind::sent:
      return fmt::format("sends to {}: {}", effect.peer.text(names), effect.text);
    case Effect::Kind::lost:
      return fmt::format("the network loses it on the way to {}", effect.peer.text(names));
    case Effect::Kind::fact:
      return "fact: " + effect.text;
    default:
      return "FAULT " + effect.text;
  }
}

std::vector<std::string> details(const Words& words, Names names, bool as_story) {
  std::vector<std::string> lines;
  const std::size_t changes = std::min(words.changes.size(), as_story ? most_story_changes : words.changes.size());
  lines.reserve(changes + words.effects.size());
  for (std::size_t index = 0; index < changes; ++index) {
    lines.push_back(words.changes[index].text());
  }
  const auto facts = static_cast<std::size_t>(std::ranges::count(words.effects, Effect::Kind::fact, &Effect::kind));
  std::size_t left_out = words.changes.size() - changes;
  std::size_t fact = 0;
  for (auto effect = words.effects.begin(); effect != words.effects.end(); ++effect) {
    const bool is_lost = effect + 1 != words.effects.end() && effect[1].kind == Effect::Kind::lost;
    // The last facts are kept, since a violation is among those.
    if (as_story && effect->kind == Effect::Kind::fact && ++fact + most_story_facts <= facts &&
        !effect->names_subject) {
      ++left_out;
    } else if (!as_story || effect->kind != Effect::Kind::sent || is_lost) {
      lines.push_back(effect_text(*effect, names));
    }
  }
  if (as_story) {
    const auto repeats = std::ranges::unique(lines);
    left_out += repeats.size();
    lines.erase(repeats.begin(), repeats.end());
  }
  if (left_out > 0) {
    lines.push_back(fmt::format("({} more)", left_out));
  }
  return lines;
}

std::string mermaid_text(const std::string& text, std::size_t longest = longest_mermaid_line) {
  std::string escaped;
  for (const char letter : shortened(text, longest)) {
    const bool is_special = std::string_view("#;<>&%`\"$\n\r").find(letter) != std::string_view::npos;
    escaped += is_special ? fmt::format("#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return escaped;
}

std::string mermaid_lines(const TraceEntry& entry, std::string_view everyone) {
  const std::string text = mermaid_text(entry.words->text);
  const std::string lane = entry.actor ? fmt::format("a{}", entry.actor.index) : std::string(everyone);
  if (entry.kind == TraceEntry::Kind::lost) {
    return fmt::format("  {}--xa{}: {}\n", lane, entry.peer.index, text);
  }
  if (!entry.is_handler()) {
    return fmt::format("  Note over {}: {}{}\n", lane, entry.kind == TraceEntry::Kind::fault ? "FAULT " : "", text);
  }
  std::string lines = fmt::format("  a{}{}{}: {}. {}\n", (entry.peer ? entry.peer : entry.actor).index,
                                  entry.kind == TraceEntry::Kind::called ? "-->>" : "->>", lane, entry.label(), text);
  for (const Effect& effect : entry.words->effects) {
    if (effect.kind == Effect::Kind::lost) {
      lines += fmt::format("  {}--xa{}: {}\n", lane, effect.peer.index, mermaid_text(effect.text));
    } else if (effect.kind != Effect::Kind::sent) {
      lines += fmt::format("  Note over {}: {}{}\n", lane, effect.kind == Effect::Kind::fault ? "FAULT " : "",
                           mermaid_text(effect.text));
    }
  }
  return lines;
}

}  // namespace

void print_trace(std::ostream& out, const Trace& trace, const Selection& selection, bool as_story) {
  const Names names = trace.names();
  std::size_t lane_width = network_lane.size();
  for (const std::string& name : names) {
    lane_width = std::max(lane_width, name.size());
  }
  const std::size_t longest = as_story ? longest_story_line : std::string::npos;
  for (std::size_t index = 0; index < selection.size(); ++index) {
    const TraceEntry& entry = trace.entries()[index];
    if (!selection[index]) {
      continue;
    }
    constexpr std::int64_t million = 1'000'000;
    const std::int64_t micros = entry.time.value_or(Duration{}).count();
    const std::string time =
        entry.time ? fmt::format("{:>{}}", fmt::format("{}.{:06} s", micros / million, micros % million), time_width)
                   : "";
    const std::string lane = entry.kind == TraceEntry::Kind::lost ? std::string(network_lane)
                             : entry.actor                        ? entry.actor.text(names)
                                                                  : "";
    out << fmt::format("{:>{}}{}  {:<{}}  {}\n", entry.label(), step_width, time, lane, lane_width,
                       shortened(headline(entry, names), longest));
    for (const std::string& line : details(*entry.words, names, as_story)) {
      out << fmt::format("{:{}}{}\n", "", step_width + time.size() + lane_width + 6, shortened(line, longest));
    }
  }
}

std::string mermaid_of(const Trace& trace, const Selection& selection, std::string_view ending) {
  std::set<ActorId> lanes;
  std::vector<const TraceEntry*> shown;
  for (std::size_t index = 0; index < selection.size(); ++index) {
    if (const TraceEntry& entry = trace.entries()[index]; selection[index]) {
      shown.push_back(&entry);
      lanes.insert({entry.actor, entry.peer});
      for (const Effect& effect : entry.words->effects) {
        lanes.insert(effect.kind == Effect::Kind::lost ? effect.peer : ActorId{});
      }
    }
  }
  lanes.erase(ActorId{});
  lanes.insert(lanes.empty() ? ActorId{0} : *lanes.begin());
  const std::string everyone = fmt::format("a{},a{}", lanes.begin()->index, lanes.rbegin()->index);
  std::string text = "sequenceDiagram\n";
  for (const ActorId lane : lanes) {
    text += fmt::format("  participant a{} as {}\n", lane.index, mermaid_text(lane.text(trace.names())));
  }
  for (const TraceEntry* entry : shown) {
    text += mermaid_lines(*entry, everyone);
  }
  return ending.empty()
             ? text
             : text + fmt::format("  Note over {}: {}\n", everyone, mermaid_text(std::string(ending), ending.size()));
}

}  // namespace weir::tools
