#include <weir/config/target.hpp>
#include <weir/formats/quantities.hpp>

namespace weir::tools {
namespace {

void add_assignment(std::map<std::string, Sourced>& assignments, const Sourced& text, std::string_view form) {
  const auto [key, value] = split_assignment(text, form);
  assignments[key] = value;
}

void add_limit(Scenario& scenario, const Sourced& text) {
  const auto [fault, value] = split_assignment(text, "FAULT=COUNT or FAULT=COUNT@NODE");
  const std::size_t at = value.text.find('@');
  FaultLimit limit{.count = parse_budget({value.text.substr(0, at), text.where}), .where = text.where};
  if (at != std::string::npos) {
    for (const Sourced& node : split_list({value.text.substr(at + 1), text.where})) {
      limit.targets.push_back(node.text);
    }
  }
  scenario.limits[fault] = limit;
}

Flags override_flags(Scenario& scenario) {
  return {{"--set", "KEY=VALUE", "Pin a setting; repeatable",
           [&](const Sourced& text) { add_assignment(scenario.settings, text, "KEY=VALUE"); }},
          {"--faults", "A,B", "Allow only these faults; also 'none' and 'default'", into(scenario.faults)},
          {"--limit", "FAULT=N[@NODE]", "At most N of a fault in a run; for check, its budget",
           [&](const Sourced& text) { add_limit(scenario, text); }},
          {"--property", "NAME", "Check only this, promised or not; repeatable", into(scenario.properties)},
          {"--bug", "NAME", "Use a known bug's scenario", [&](const Sourced& name) { scenario.bug = name; }},
          switch_flag("--fixed", "The bug's scenario with its fix; without --bug, every known fix", scenario.fixed)};
}

Flags config_flags(ConfigOptions& config) {
  const auto hint = [&](const Sourced& text) { config.hints[text.where] = text; };
  return {{"--config", "[ROLE=]FILE", "Pin settings from the real system's own file; repeatable",
           [&](const Sourced& file) { config.files.push_back(file.text); }},
          {"--config-format", "FILE=FORMAT",
           "Where its name does not say: properties, yaml, json, env, describe, log, terraform, or a chart",
           [&](const Sourced& text) { add_assignment(config.formats, text, "FILE=FORMAT"); }},
          {"--client", "NAME", "Whose defaults and bugs: java, spring or librdkafka; for Zerobus, rust, python or java",
           hint},
          {"--client-version", "X.Y", "Take that client's defaults and known bugs (default: the newest)", hint},
          {"--broker-version", "X.Y", "The same for the brokers", hint},
          {"--commit-style", "STYLE",
           "With --config: auto, after, before, transaction or threads; individual or cumulative", hint},
          {"--topic", "NAME", "With --config: which of the topics described", hint},
          {"--channel", "A,B", "With --config: which of the connectors, bindings or channels described", hint},
          {"--profile", "A,B", "With --config: the active profiles of Spring or Quarkus", hint},
          {"--harmless", "KEY,KEY", "With --config: these keys cannot affect delivery; * stands for any text",
           into(config.harmless)}};
}

}  // namespace

Flags scenario_flags(ScenarioOptions& options) {
  Flags flags = joined({override_flags(options.overrides), config_flags(options.config)});
  for (Flag& flag : flags) {
    flag = recorded_in(options.words, flag);
  }
  return flags;
}

Flag defaults_flag(ScenarioOptions& options) {
  return recorded_in(options.words,
                     switch_flag("--defaults", "Open settings take their defaults instead of varying by seed",
                                 options.overrides.defaults));
}

Flags bound_flags(Scenario& overrides) {
  return {{"--timeouts", "N", "The budget for timeouts that fire early",
           [&](const Sourced& text) { overrides.early_timeouts = parse_budget(text); }},
          {"--queue-bound", "N", "Messages in flight, one way on one link",
           [&](const Sourced& text) { overrides.queue_bound = parse_queue_bound(text); }},
          {"--connection-bound", "N", "Connections open at once between two actors",
           [&](const Sourced& text) { overrides.connection_bound = parse_connection_bound(text); }},
          {"--late-links", "N", "Links that may keep messages waiting at once, or 'unlimited'",
           [&](const Sourced& text) { overrides.late_links = parse_budget(text); }}};
}

}  // namespace weir::tools
