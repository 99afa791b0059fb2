#include <weir/trace/story.hpp>

#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <unordered_map>

namespace weir::tools {
namespace {

using Arcs = std::vector<std::pair<EntryIndex, EntryIndex>>;
using Graph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                                 boost::no_property, EntryIndex, std::size_t>;

/// How many of its last steps show what a run that is stuck keeps doing.
constexpr std::uint32_t steps_of_a_rut = 6;

/// One actor's handlers since it last did anything that can be observed.
struct Trail {
  std::vector<EntryIndex> entries;
  std::unordered_map<std::uint64_t, std::size_t> place_of_state;
};

// A heartbeat, an empty fetch or a retry that fails brings its actor back to a state that it was in before.
// Erasing such loops, as from a path, leaves the handlers that made a difference.
std::vector<bool> find_idle(const Trace& trace) {
  const std::vector<TraceEntry>& entries = trace.entries();
  std::vector<bool> is_idle(entries.size());
  std::vector<Trail> trails(trace.names().size());
  for (EntryIndex index = 0; index < entries.size(); ++index) {
    const TraceEntry& entry = entries[index];
    if (!entry.is_handler()) {
      continue;
    }
    Trail& trail = trails[entry.actor.index];
    if (entry.has_facts || entry.has_fault || entry.is_start || !entry.state) {
      trail = {};
    }
    trail.entries.push_back(index);
    const std::size_t kept =
        trail.place_of_state.try_emplace(entry.state.value_or(0), trail.entries.size()).first->second;
    for (; trail.entries.size() > kept; trail.entries.pop_back()) {
      is_idle[trail.entries.back()] = true;
      if (trail.entries.back() != index) {
        trail.place_of_state.erase(entries[trail.entries.back()].state.value_or(0));
      }
    }
  }
  return is_idle;
}

/// From each entry to what it depends on, and from one vertex beyond them all to the story's ends.
Arcs dependencies(const Trace& trace, Ending ending) {
  const std::vector<TraceEntry>& entries = trace.entries();
  const std::vector<bool> is_idle = find_idle(trace);
  const auto end = static_cast<EntryIndex>(entries.size());
  const std::uint32_t last_steps = ending == Ending::stuck ? steps_of_a_rut : 1;
  std::vector<EntryIndex> latest(trace.names().size(), no_entry);
  Arcs arcs;
  for (EntryIndex index = 0; index < end; ++index) {
    const TraceEntry& entry = entries[index];
    // An idle handler may have sent something that mattered, but the circle that it is in did not.
    if (entry.cause != no_entry &&
        (!is_idle[entry.cause] || entry.kind == TraceEntry::Kind::called || (!is_idle[index] && !entry.is_timer))) {
      arcs.emplace_back(index, entry.cause);
    }
    if (entry.is_handler() && latest[entry.actor.index] != no_entry) {
      arcs.emplace_back(index, latest[entry.actor.index]);
    }
    if (entry.is_handler() && !is_idle[index]) {
      latest[entry.actor.index] = index;
    }
    const bool is_last = entry.is_handler() && entry.step + last_steps > trace.steps();
    if (entry.has_fault || entry.names_subject || is_last || entry.kind == TraceEntry::Kind::note) {
      arcs.emplace_back(end, index);
    }
  }
  for (const EntryIndex index : latest) {
    if (ending != Ending::at_a_step && index != no_entry) {
      arcs.emplace_back(end, index);
    }
  }
  return arcs;
}

}  // namespace

Selection story_of(const Trace& trace, Ending ending) {
  const std::vector<TraceEntry>& entries = trace.entries();
  const auto end = static_cast<EntryIndex>(entries.size());
  const Arcs arcs = dependencies(trace, ending);
  const Graph graph(boost::edges_are_unsorted_multi_pass, arcs.begin(), arcs.end(), end + 1);
  std::vector<boost::default_color_type> colours(end + 1);
  boost::breadth_first_search(
      graph, end,
      boost::color_map(boost::make_iterator_property_map(colours.begin(), get(boost::vertex_index, graph))));

  // How the read-back went about it matters only if it did not find the record.
  const bool has_found_subject = ending != Ending::stuck && std::ranges::any_of(entries, [](const TraceEntry& entry) {
                                   return entry.is_of_read_back && entry.names_subject;
                                 });
  Selection story(end);

  for (EntryIndex index = 0; index < end; ++index) {
    const TraceEntry& entry = entries[index];
    const bool is_lost_cause = entry.kind == TraceEntry::Kind::lost && entry.cause != no_entry && story[entry.cause];
    const bool is_routine = entry.is_announced || (entry.is_of_read_back && has_found_subject);
    const bool goes_without_saying = is_routine && !entry.has_facts && !entry.has_fault;
    story[index] =
        is_lost_cause || (colours[index] != boost::white_color && (!goes_without_saying || index + 1 == end));
  }
  return story;
}

std::uint64_t steps_in(const Trace& trace, const Selection& selection) {
  std::uint64_t steps = 0;
  std::optional<std::uint32_t> counted;
  for (std::size_t index = 0; index < selection.size(); ++index) {
    const TraceEntry& entry = trace.entries()[index];
    const bool is_fault = entry.kind == TraceEntry::Kind::fault;
    if (selection[index] && (is_fault || entry.is_handler())) {
      if (is_fault && entry.time) {
        ++steps;
      } else if (counted != entry.step) {
        counted = entry.step;
        ++steps;
      }
    }
  }
  return steps;
}

}  // namespace weir::tools
