#include <boost/algorithm/string/predicate.hpp>
#include <weir/config/target.hpp>
#include <weir/detail/spelling.hpp>
#include <weir/detail/wire.hpp>
#include <weir/errors.hpp>
#include <weir/formats/failure_file.hpp>
#include <weir/formats/scenario_file.hpp>
#include <weir/properties.hpp>

#include "programs.hpp"
#include "servers_config.hpp"

namespace weir::tools {
namespace {

void refuse_switching_off(const Scenario& chosen, const Scenario& whole) {
  const auto own = chosen.settings.find("has." + whole.bug.value_or(Sourced{}).text);
  if (own != chosen.settings.end() && boost::iequals(own->second.text, "false") && !whole.fixed) {
    detail::refuse(own->second.where, own->first + " cannot switch off the scenario's own bug; add --fixed");
  }
}

}  // namespace

bool names_protocol(const Protocols& protocols, std::string_view target) {
  return std::ranges::count(protocols, target, &Protocol::name) > 0;
}

const Protocol& find_protocol(const Protocols& protocols, const Sourced& name) {
  return *detail::find_named(protocols, name, "protocol", &Protocol::name);
}

std::optional<Entry> read_target(const Protocols& protocols, const std::string& target) {
  std::error_code ignored;
  const bool is_path = target.find_first_of("/.") != std::string::npos || std::filesystem::exists(target, ignored);
  return is_path && !names_protocol(protocols, target) ? std::optional(read_document(target)) : std::nullopt;
}

Scenario scenario_without_config(const Protocols& protocols, const ScenarioOptions& options,
                                 const std::optional<Entry>& document) {
  Scenario scenario{.protocol = {options.target, {}}};
  if (document) {
    scenario = is_failure_file(*document) ? read_stored_scenario(*document) : read_scenario(*document);
  }
  // Like any flag, --fixed overrides the file.
  if (const Scenario& flags = options.overrides; flags.fixed) {
    const Protocol& protocol = find_protocol(protocols, scenario.protocol);
    for (const auto& [key, value] : fixes_for(protocol, flags.bug ? flags.bug : scenario.bug)) {
      scenario.settings.erase(std::string(key));
    }
  }
  scenario = overlay(scenario, options.overrides);
  // A failure file pins every switch, and that of its own bug to no effect.
  refuse_switching_off(document && is_failure_file(*document) ? options.overrides : scenario, scenario);
  const bool is_on_the_wire =
      options.hosting == Hosting::real_time || (options.hosting == Hosting::virtual_time && !scenario.programs.empty());
  return is_on_the_wire ? with_programs(protocols, std::move(scenario), options) : scenario;
}

Scenario with_config(const Protocols& protocols, Scenario base, const ConfigOptions& config, const Notices& notices) {
  if (config.files.empty() && !config.harmless.empty()) {
    throw InputError("--harmless is about the keys of a file, so it needs --config");
  }
  if (!config.is_given() && config.formats.empty()) {
    return base;
  }
  const Protocol& protocol = find_protocol(protocols, base.protocol);
  if (protocol.wire != nullptr && !protocol.settings_files.empty()) {
    return with_servers_config(protocol, find_protocol(protocols, {std::string(protocol.wire->serves), {}}), base,
                               config, notices);
  }
  const RealSetup setup(protocol, base, config);
  setup.tell(notices);
  return setup.scenario();
}

Scenario scenario_of(const Protocols& protocols, const ScenarioOptions& options, const std::optional<Entry>& document,
                     const Notices& notices) {
  return with_config(protocols, scenario_without_config(protocols, options, document), options.config, notices);
}

Experiment experiment_of(const Protocols& protocols, Scenario scenario, Driver driver) {
  std::vector<std::string_view> properties;
  std::ranges::transform(all_properties, std::back_inserter(properties), &PropertyDefinition::name);
  const Protocol& protocol = find_protocol(protocols, scenario.protocol);
  if (!scenario.is_served && (protocol.wire != nullptr || !scenario.programs.empty())) {
    detail::refuse(scenario.protocol.where,
                   "this is for real programs, which `run`, `sweep` and `serve` take with --producer and its like");
  }
  return {protocol, std::move(scenario), driver, properties};
}

}  // namespace weir::tools
