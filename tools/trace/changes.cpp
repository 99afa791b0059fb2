#include <weir/trace/changes.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace weir::tools {
namespace {

constexpr std::size_t most_elements = 24;
constexpr std::size_t cell_width = 170;

bool is_gap(const Description& part) { return part.left_out > 0; }

std::string path_to(const std::string& path, const Description& whole, std::size_t index) {
  const std::string& label = whole.parts[index].label;
  if (whole.shape == Description::Shape::record) {
    return path.empty() ? label : path + "." + label;
  }
  if (constexpr std::size_t gap = most_elements / 2; index > gap && is_gap(whole.parts[gap])) {
    index += whole.parts[gap].left_out - 1;
  }
  return fmt::format("{}[{}]", path, label.empty() ? std::to_string(index) : label);
}

bool is_same(const Description& one, const Description& other) {
  return one.text == other.text && std::ranges::equal(one.parts, other.parts, is_same);
}

// Lists are mostly queues and logs, so an element that is on both sides has only moved.
void compare_lists(const std::string& path, const Description& before, const Description& after,
                   std::vector<Change>& changes) {
  const auto list_missing = [&](const Description& from, const Description& in, bool added) {
    // At a gap, elements come into and go out of sight without having changed.
    const bool has_gap = std::ranges::any_of(in.parts, is_gap);
    for (std::size_t index = 0; index < from.parts.size(); ++index) {
      const Description& part = from.parts[index];
      const bool is_at_end = added ? index + (most_elements / 4) >= from.parts.size() : index < most_elements / 4;
      if (!is_gap(part) && (!has_gap || is_at_end) &&
          std::ranges::none_of(in.parts, [&](const Description& other) { return is_same(part, other); })) {
        changes.push_back({path, added ? "" : part.line(), added ? part.line() : "", part.all_records()});
      }
    }
  };
  list_missing(before, after, false);
  list_missing(after, before, true);
}

void compare(const std::string& path, const Description& before, const Description& after,
             std::vector<Change>& changes) {
  if (is_same(before, after)) {
    return;
  }
  const bool is_alike = before.shape == after.shape && before.text == after.text;
  constexpr std::size_t gap = most_elements / 2;
  const bool has_slid = is_alike && before.parts.size() > gap && after.parts.size() > gap && is_gap(after.parts[gap]) &&
                        !is_same(before.parts[gap], after.parts[gap]);
  if (is_alike && !has_slid &&
      std::ranges::equal(before.parts, after.parts, {}, &Description::label, &Description::label)) {
    for (std::size_t index = 0; index < after.parts.size(); ++index) {
      compare(path_to(path, after, index), before.parts[index], after.parts[index], changes);
    }
  } else if (is_alike && after.shape == Description::Shape::list) {
    compare_lists(path, before, after, changes);
  } else {
    Change& change = changes.emplace_back(Change{path, before.line(), after.line(), before.all_records()});
    std::ranges::copy(after.all_records(), std::back_inserter(change.records));
  }
}

void cut(const std::string& path, const Description& whole, std::map<std::string, std::string>& cells) {
  if (std::string line = whole.line(); line.size() <= cell_width || whole.parts.empty()) {
    cells[path] = std::move(line);
    return;
  }
  for (std::size_t index = 0; index < whole.parts.size(); ++index) {
    cut(path_to(path, whole, index), whole.parts[index], cells);
  }
}

}  // namespace

std::string Change::text() const {
  if (before.empty() || after.empty()) {
    return fmt::format("{} {} {}", field, before.empty() ? "+=" : "-=", before.empty() ? after : before);
  }
  return fmt::format("{}: {} -> {}", field, before, after);
}

Description describe_briefly(ValueView value, Names names) {
  const std::size_t usual = std::exchange(detail::most_elements_described, most_elements);
  Description description = value.describe(names);
  detail::most_elements_described = usual;
  return description;
}

std::vector<Change> changes_between(const Description& before, const Description& after) {
  std::vector<Change> changes;
  compare("", before, after, changes);
  return changes;
}

std::vector<Change> cells_between(const Description& before, const Description& after) {
  std::map<std::string, std::string> old_cells;
  std::map<std::string, std::string> new_cells;
  for (std::size_t index = 0; index < after.parts.size(); ++index) {
    const bool existed = index < before.parts.size();
    if (!existed || !is_same(before.parts[index], after.parts[index])) {
      cut(path_to("", after, index), after.parts[index], new_cells);
      if (existed) {
        cut(path_to("", before, index), before.parts[index], old_cells);
      }
    }
  }
  std::vector<Change> changes;
  for (const auto& [path, text] : old_cells) {
    if (!new_cells.contains(path)) {
      changes.push_back({path});
    }
  }
  for (const auto& [path, text] : new_cells) {
    if (const auto old = old_cells.find(path); old == old_cells.end() || old->second != text) {
      changes.push_back({path, {}, text});
    }
  }
  return changes;
}

}  // namespace weir::tools
