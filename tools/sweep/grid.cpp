#include <weir/sweep/grid.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <weir/detail/spelling.hpp>
#include <weir/errors.hpp>

#include <weir/formats/quantities.hpp>
#include <weir/formats/scenario_file.hpp>

namespace weir::tools {
namespace {

void add_level(Axis& axis, const Sourced& label, std::map<std::string, Sourced> settings) {
  if (std::ranges::find(axis.levels, label.text, &Level::label) != axis.levels.end()) {
    detail::refuse(label.where, fmt::format("{} has '{}' twice", axis.name, label.text));
  }
  axis.levels.push_back({label.text, std::move(settings)});
}

void vary(std::vector<Axis>& axes, const Sourced& key, const std::vector<Sourced>& values) {
  if (values.empty() || values.size() > max_cells) {
    detail::refuse(key.where, fmt::format("{} has {} values; it needs from 1 to {}", key.text, grouped(values.size()),
                                          grouped(max_cells)));
  }
  if (std::ranges::find(axes, key.text, &Axis::name) != axes.end()) {
    detail::refuse(key.where, fmt::format("{} is varied twice", key.text));
  }
  Axis& axis = axes.emplace_back(Axis{key.text});
  for (const Sourced& value : values) {
    add_level(axis, value, {{key.text, value}});
  }
}

void read_axes(const Entry& table, const std::string& prefix, std::vector<Axis>& axes) {
  for (const Entry& entry : table.table()) {
    if (entry.shape == Entry::Shape::table) {
      read_axes(entry, prefix + entry.key + ".", axes);
    } else {
      vary(axes, {prefix + entry.key, entry.value.where}, entry.names());
    }
  }
}

Axis read_cases(const Entry& cases) {
  Axis axis{std::string(case_axis)};
  for (const Entry& entry : cases.list()) {
    entry.allow_only({"name", "settings"});
    const Entry* const settings = entry.find("settings");
    add_level(axis, entry.at("name").scalar(),
              settings != nullptr ? read_settings(*settings) : std::map<std::string, Sourced>{});
  }
  if (axis.levels.empty()) {
    detail::refuse(cases.value.where, "there are no cases");
  }
  return axis;
}

std::vector<Sourced> read_table(const Entry& table, Grid& grid, std::vector<Sourced>& metrics) {
  table.allow_only({"vary", "cases", "seeds", "baseline", "survive", "metrics"});
  std::vector<Sourced> baseline;
  for (const Entry& entry : table.table()) {
    if (entry.key == "vary") {
      read_axes(entry, "", grid.axes);
    } else if (entry.key == "cases") {
      grid.axes.push_back(read_cases(entry));
    } else if (entry.key == "seeds") {
      grid.seeds = entry.number(1, max_sweep_runs);
    } else if (entry.key == "survive") {
      grid.survive = entry.names();
    } else {
      (entry.key == "baseline" ? baseline : metrics) = entry.names();
    }
  }
  return baseline;
}

void lay_flags_over(Grid& grid, const SweepRequest& request) {
  std::vector<Axis> axes;
  for (const Sourced& text : request.varied) {
    const auto [key, values] = split_assignment(text, "KEY=A,B,...");
    if (request.scenario.overrides.settings.contains(key)) {
      detail::refuse(text.where, fmt::format("{} is both set and varied", key));
    }
    vary(axes, {key, text.where}, split_list(values));
  }
  for (Axis& axis : axes) {
    const auto old = std::ranges::find(grid.axes, axis.name, &Axis::name);
    (old == grid.axes.end() ? grid.axes.emplace_back() : *old) = std::move(axis);
  }
  for (const auto& setting : request.scenario.overrides.settings) {
    std::erase_if(grid.axes, [&](const Axis& axis) { return axis.name == setting.first; });
  }
  grid.first_seed = request.seed.value_or(grid.first_seed);
  grid.seeds = request.seeds.value_or(grid.seeds);
  grid.survive = request.survive ? request.survive : grid.survive;
}

void refuse_too_large(const Grid& grid) {
  double cells = 1;
  std::vector<std::size_t> sides;
  for (const Axis& axis : grid.axes) {
    cells *= static_cast<double>(sides.emplace_back(axis.levels.size()));
  }
  if (cells > max_cells || cells * static_cast<double>(grid.seeds) > max_sweep_runs) {
    constexpr double largest_exact = 1e15;
    const std::string size =
        cells < largest_exact ? counted(static_cast<std::uint64_t>(cells), "cell") : fmt::format("{:.3g} cells", cells);
    throw InputError(fmt::format("this grid has {}{}, with {} each; a sweep takes up to {} cells and {} runs", size,
                                 sides.size() > 1 ? fmt::format(" ({})", fmt::join(sides, " x ")) : "",
                                 counted(grid.seeds, "seed"), grouped(max_cells), grouped(max_sweep_runs)));
  }
}

void choose_baseline(Grid& grid, const std::vector<Sourced>& choices) {
  grid.baseline.assign(grid.axes.size(), choices.empty() ? std::optional<std::size_t>(0) : std::nullopt);
  for (const Sourced& choice : choices) {
    const auto [key, value] = split_assignment(choice, "KEY=VALUE");
    const Axis& axis = detail::find_named(grid.axes, {key, choice.where}, "varied setting", &Axis::name);
    const Level& level = detail::find_named(axis.levels, value, "value of " + key, &Level::label);
    grid.baseline[static_cast<std::size_t>(&axis - grid.axes.data())] = &level - axis.levels.data();
  }
}

}  // namespace

Grid read_grid(const std::optional<Entry>& document, const SweepRequest& request) {
  Grid grid;
  std::vector<Sourced> metrics;
  const Entry* const table = document ? document->find("sweep") : nullptr;
  const std::vector<Sourced> baseline = table != nullptr ? read_table(*table, grid, metrics) : std::vector<Sourced>{};
  lay_flags_over(grid, request);
  if (grid.axes.empty()) {
    throw InputError("a sweep needs something to vary: give --vary KEY=A,B or a file with a [sweep] table");
  }
  refuse_too_large(grid);
  choose_baseline(grid, request.baseline.empty() ? baseline : request.baseline);
  std::ranges::transform(request.metrics.empty() ? metrics : request.metrics, std::back_inserter(grid.metrics),
                         &Sourced::text);
  return grid;
}

std::size_t Grid::size() const {
  std::size_t cells = 1;
  for (const Axis& axis : axes) {
    cells *= axis.levels.size();
  }
  return cells;
}

Coordinates Grid::coordinates(std::size_t cell) const {
  Coordinates place(axes.size());
  for (std::size_t axis = axes.size(); axis-- > 0; cell /= axes[axis].levels.size()) {
    place[axis] = cell % axes[axis].levels.size();
  }
  return place;
}

std::size_t Grid::cell_at(const Coordinates& coordinates) const {
  std::size_t cell = 0;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    cell = (cell * axes[axis].levels.size()) + coordinates[axis];
  }
  return cell;
}

std::size_t Grid::baseline_of(std::size_t cell) const {
  Coordinates place = coordinates(cell);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    place[axis] = baseline[axis].value_or(place[axis]);
  }
  return cell_at(place);
}

std::vector<std::string> Grid::labels(std::size_t cell) const {
  std::vector<std::string> all;
  for (const std::size_t level : coordinates(cell)) {
    all.push_back(axes[all.size()].levels[level].label);
  }
  return all;
}

std::string Grid::name_of(std::size_t cell) const {
  std::vector<std::string> parts = labels(cell);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    parts[axis].insert(0, axes[axis].name + "=");
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::map<std::string, Sourced> Grid::settings(std::size_t cell) const {
  std::map<std::string, Sourced> all;
  const Coordinates place = coordinates(cell);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    for (const auto& [key, value] : axes[axis].levels[place[axis]].settings) {
      if (!all.emplace(key, value).second) {
        detail::refuse(value.where, fmt::format("{} is both varied and set by a case", key));
      }
    }
  }
  return all;
}

}  // namespace weir::tools
