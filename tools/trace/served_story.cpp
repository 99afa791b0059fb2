#include <weir/trace/story.hpp>

namespace weir::tools {
namespace {

/// A record can be sent again and again, and then its first and last steps have to do.
constexpr std::size_t anchors_at_each_end = 15;

/// How many entries of one sort the story has on each side of a step that names its subject.
struct Surroundings {
  std::size_t before = 0;
  std::size_t after = 0;
};

void add_around(Selection& story, const std::vector<EntryIndex>& anchors, const std::vector<EntryIndex>& candidates,
                Surroundings wanted) {
  for (const EntryIndex anchor : anchors) {
    const auto next = static_cast<std::size_t>(std::ranges::lower_bound(candidates, anchor) - candidates.begin());
    for (std::size_t place = next - std::min(next, wanted.before);
         place < std::min(next + wanted.after, candidates.size()); ++place) {
      story[candidates[place]] = true;
    }
  }
}

}  // namespace

Selection served_story_of(const Trace& trace, Ending ending) {
  const std::vector<TraceEntry>& entries = trace.entries();
  Selection story(entries.size());
  std::vector<EntryIndex> anchors;
  std::vector<EntryIndex> faults;
  std::vector<EntryIndex> milestones;
  std::vector<EntryIndex> lines;
  for (EntryIndex index = 0; index < entries.size(); ++index) {
    const TraceEntry& entry = entries[index];
    if (entry.names_subject) {
      anchors.push_back(index);
    }
    if (entry.has_fault) {
      faults.push_back(index);
    } else if (entry.is_milestone) {
      milestones.push_back(index);
    } else if (entry.is_printed) {
      lines.push_back(index);
    }
  }
  if (anchors.size() > 2 * anchors_at_each_end) {
    anchors.erase(anchors.begin() + anchors_at_each_end, anchors.end() - anchors_at_each_end);
  }
  add_around(story, anchors, anchors, {0, 1});
  std::erase_if(anchors, [&](EntryIndex index) { return entries[index].is_reading; });
  add_around(story, anchors, faults, {1, 1});
  add_around(story, anchors, milestones, {0, 3});
  add_around(story, anchors, lines, {0, 2});
  for (EntryIndex index = 0; index < entries.size(); ++index) {
    // What a fault point made the server say.
    if (const EntryIndex cause = entries[index].cause; cause != no_entry && story[cause] && entries[cause].has_fault) {
      story[index] = story[index] || (entries[index].is_handler() && !entries[index].is_timer);
    }
  }
  if (entries.empty()) {
    return story;
  }
  story.back() = true;
  if (anchors.empty() || ending != Ending::at_a_step) {
    for (const std::vector<EntryIndex>* sort : {&faults, &milestones, &lines}) {
      constexpr std::size_t last_of_each = 6;
      add_around(story, {static_cast<EntryIndex>(entries.size())}, *sort, {last_of_each, 0});
    }
  }
  return story;
}

}  // namespace weir::tools
