#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <weir/formats/text.hpp>
#include <weir/search/check.hpp>

namespace weir::tools {
namespace {

std::string budget_text(std::uint32_t count) { return count == unlimited ? "unlimited" : std::to_string(count); }

bool bends_time(const FaultRule& rule) {
  return std::ranges::find(time_faults, rule.fault->name, name_of) != time_faults.end();
}

/// The settings that differ from the real system's defaults, and so are part of what a pass covers.
std::vector<std::pair<std::string_view, std::string>> notable_settings(const Experiment& experiment) {
  std::vector<std::pair<std::string_view, std::string>> notable;
  const Setup setup = experiment.setup(0);
  const std::vector<Setting>& settings = experiment.protocol().settings;
  for (std::size_t index = 0; index < settings.size(); ++index) {
    const Setting& setting = settings[index];
    // A scenario's own bug is on whatever its switch says.
    if (setting.name.starts_with("has.") && setup.has_bug(setting.name.substr(std::string_view("has.").size()))) {
      notable.emplace_back(setting.name, "true");
    } else if (setup.values()[index] != setup.usual(index) ||
               experiment.scenario().settings.contains(std::string(setting.name))) {
      notable.emplace_back(setting.name, setting.text(setup.values()[index]));
    }
  }
  return notable;
}

std::string bounds_text(const Experiment& experiment, const CutOffs& cut_off) {
  const Bounds bounds = Bounds::of(experiment);
  std::vector<std::string> settings;
  for (const auto& [name, value] : notable_settings(experiment)) {
    settings.push_back(fmt::format("{}={}", name, value));
  }
  std::vector<std::string> budgets;
  for (const FaultRule& rule : experiment.rules()) {
    if (rule.allowed && !bends_time(rule)) {
      budgets.push_back(fmt::format("{} {}{}{}", rule.fault->name, budget_text(rule.count.value_or(1)),
                                    rule.targets.empty() ? "" : " on ", fmt::join(rule.targets, "+")));
    }
  }
  budgets.push_back("early timeouts " + budget_text(bounds.early_timeouts));
  std::string text = settings.empty() ? "" : fmt::format("Settings: {}. ", fmt::join(settings, " "));
  text += fmt::format(
      "Budgets: {}. Bounds: {} in flight on a link cut off {}; {} between two actors, {}; the "
      "protocol's own, {}.",
      fmt::join(budgets, ", "), counted(bounds.queue, "message"), counted(cut_off.queue, "step"),
      counted(bounds.connections, "connection"), grouped(cut_off.connections), grouped(cut_off.by_protocol));
  std::vector<std::string_view> constraints;
  std::ranges::transform(experiment.build(experiment.setup(0)).constraints(), std::back_inserter(constraints),
                         &System::Constraint::name);
  if (!constraints.empty()) {
    text += fmt::format(" Beyond its constraints ({}), {} not followed.", fmt::join(constraints, "; "),
                        counted(cut_off.by_constraints, "state") + (cut_off.by_constraints == 1 ? " was" : " were"));
  }
  if (bounds.late_links != unlimited) {
    text += fmt::format(
        " Not every interleaving: up to {} may be late at once (none in the read-back), which cut off "
        "{}; see --late-links.",
        counted(bounds.late_links, "link"), counted(cut_off.late_links, "step"));
  }
  if (!experiment.exposed().empty()) {
    const OpenBug& bug = *experiment.exposed().front();
    text +=
        fmt::format(" The {} {} may lie beyond these bounds.", bug.is_by_design ? "weakness" : "open bug", bug.name);
  }
  return wrapped(text);
}

std::optional<std::uint64_t> depth_of(const CheckResult& result, const Probe& probe) {
  return probe.index() < result.probe_depths.size() ? result.probe_depths[probe.index()] : std::nullopt;
}

std::string probes_text(const Experiment& experiment, const CheckResult& result) {
  std::vector<std::vector<std::string>> rows;
  bool any_missing = false;
  for (const Probe* probe : experiment.protocol().probes) {
    const std::optional<std::uint64_t> depth = depth_of(result, *probe);
    rows.push_back({std::string(probe->name()), depth ? counted(*depth, "step") : "not seen"});
    any_missing = any_missing || !depth;
  }
  return rows.empty() ? ""
                      : "\n" + table_text({"probe", ">reached in"}, rows) +
                            (any_missing && result.left_out_observers
                                 ? "  Probes that need an observer's own state are only sought with --witness.\n"
                                 : "");
}

std::string figures_text(const CheckResult& result, Seconds elapsed) {
  const std::uint64_t found = std::max<std::uint64_t>(result.states - result.resumed_states, 1);
  std::string text = fmt::format("{}, {}", state_rate(found, elapsed), megabytes(result.peak_memory_bytes));
  text += result.disk_bytes > 0 ? fmt::format(" in memory and {} on disk", megabytes(result.disk_bytes)) : "";
  text += result.ranks > 1 ? fmt::format(", {} bytes of traffic for each state\n", result.traffic_bytes / found) : "\n";
  text += result.pruned > 0 ? fmt::format("The reductions left out {}.\n", counted(result.pruned, "step")) : "";
  return text +
         (result.dead_ends > 0 ? fmt::format("States with no step at all: {}.\n", grouped(result.dead_ends)) : "");
}

}  // namespace

std::string state_rate(std::uint64_t states, Seconds elapsed) {
  return grouped(static_cast<std::uint64_t>(static_cast<double>(states) / std::max(elapsed.count(), 1e-6))) +
         " states/s";
}

std::string check_text(const CheckRequest& request, const Experiment& experiment, const Report& report,
                       const CheckResult& result, Seconds elapsed) {
  const bool is_verbose = request.output.verbose;
  std::string text = fmt::format(
      "{}: {} and {} in {} on {}; {} {}\n", report.scope.subject, counted(result.states, "state"),
      counted(result.transitions, "transition"), time_text(elapsed),
      (result.ranks > 1 ? counted(result.ranks, "rank") + " of " : "") + counted(request.search.jobs, "thread"),
      result.complete ? "complete, to a depth of" : "covered every run of up to", counted(result.depth, "step"));
  text += is_verbose ? figures_text(result, elapsed) : "";
  if (request.checker.lossy) {
    text += fmt::format("Lossy: the chance that a state was missed is below {:.1e}.\n", result.collision_chance);
  }
  // The notes say why a search did not end, or why --symmetry was not applied.
  if (is_verbose || request.checker.symmetry || result.verdict == Verdict::inconclusive) {
    for (const std::string& note : result.notes) {
      text += wrapped(fmt::format("Note: {}.", note));
    }
  }
  text += bounds_text(experiment, result.cut_off);
  for (const auto& [name, path] : result.examples) {
    text += fmt::format("Reached: {}, in {}.\n", name, counted(path.length(), "step"));
  }
  text += is_verbose ? report.properties_text() : "";
  if (!report.failures.empty()) {
    return text;
  }
  return text + (is_verbose ? probes_text(experiment, result) + report.limits_text() : report.coverage_text());
}

void add_check_keys(Json& json, const Experiment& experiment, const CheckResult& result) {
  json["states"] = result.states;
  json["transitions"] = result.transitions;
  json["complete"] = result.complete;
  json["depth"] = result.depth;
  json["pruned"] = result.pruned;
  json["dead_ends"] = result.dead_ends;
  json["collision_chance"] = result.collision_chance;
  json["peak_memory_bytes"] = result.peak_memory_bytes;
  json["disk_bytes"] = result.disk_bytes;
  json["spilled"] = result.has_spilled;
  json["resumed_states"] = result.resumed_states;
  json["ranks"] = result.ranks;
  json["traffic_bytes"] = result.traffic_bytes;
  json["notes"] = result.notes;
  json["cut_off"] = {{"queue", result.cut_off.queue},
                     {"connections", result.cut_off.connections},
                     {"late_links", result.cut_off.late_links},
                     {"protocol", result.cut_off.by_protocol},
                     {"constraints", result.cut_off.by_constraints}};
  json["reached"] = Json::object();
  for (const auto& [name, path] : result.examples) {
    json["reached"][name] = path.length();
  }
  const Bounds bounds = Bounds::of(experiment);
  const auto budget = [](std::uint32_t count) { return count == unlimited ? Json("unlimited") : Json(count); };
  Json faults = Json::array();
  for (const FaultRule& rule : experiment.rules()) {
    if (rule.allowed && !bends_time(rule)) {
      faults.push_back(
          {{"name", rule.fault->name}, {"budget", budget(rule.count.value_or(1))}, {"targets", rule.targets}});
    }
  }
  Json settings = Json::object();
  for (const auto& [name, value] : notable_settings(experiment)) {
    settings[std::string(name)] = value;
  }
  json["bounds"] = {{"settings", settings},
                    {"faults", faults},
                    {"early_timeouts", budget(bounds.early_timeouts)},
                    {"queue", bounds.queue},
                    {"connections", bounds.connections},
                    {"late_links", budget(bounds.late_links)}};
  for (std::size_t index = 0; index < experiment.protocol().probes.size(); ++index) {
    if (const std::optional<std::uint64_t> depth = depth_of(result, *experiment.protocol().probes[index])) {
      json["probes"][index]["steps"] = *depth;
    }
  }
}

}  // namespace weir::tools
