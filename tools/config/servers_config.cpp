#include "servers_config.hpp"

#include <fmt/format.h>

namespace weir::tools {
namespace {

const Setting* setting_of(const Protocol& protocol, std::string_view name) {
  const auto found = std::ranges::find(protocol.settings, name, &Setting::name);
  return found == protocol.settings.end() ? nullptr : &*found;
}

/// An importer knows the whole system, with the real defaults, so it is shown the modelled clients' settings too.
Protocol with_clients(const Protocol& served, const Protocol& modelled) {
  Protocol whole = served;
  whole.name = modelled.name;
  for (const Setting& setting : modelled.settings) {
    const auto own = std::ranges::find(whole.settings, setting.name, &Setting::name);
    if (own == whole.settings.end()) {
      whole.settings.push_back(setting);
    } else {
      own->usual = setting.usual;
    }
  }
  return whole;
}

}  // namespace

Scenario with_servers_config(const Protocol& served, const Protocol& modelled, const Scenario& base,
                             const ConfigOptions& config, const Notices& notices) {
  // Any program may consume. Without consumers, a doubt about them would count against every property.
  Scenario asked = base;
  if (setting_of(modelled, "consumers") != nullptr) {
    asked.settings["consumers"] = {"1", "assumed: any program may consume"};
  }
  const Protocol whole = with_clients(served, modelled);
  const RealSetup setup(whole, asked, config);
  setup.tell(notices);

  Scenario scenario = base;
  scenario.doubts = setup.imported().doubts;
  scenario.workload = setup.importer().workload;
  for (const Setting& setting : whole.settings) {
    const std::string name(setting.name);
    const auto pinned = setup.imported().settings.find(name);
    const bool is_pinned = pinned != setup.imported().settings.end();
    const Sourced value = is_pinned ? pinned->second : Sourced{setting.text(setting.usual), "the real default"};
    if (name == "consumers" || setup.importer().workload.contains(name)) {
      continue;
    }
    if (const Setting* const own = setting_of(served, name)) {
      if (is_pinned || own->usual != setting.usual) {
        scenario.settings.try_emplace(name, value);
      }
    } else if (value.text != setting.text(setting.usual) && !value.where.starts_with("assumed")) {
      scenario.doubts.push_back({fmt::format("{}: {} is not modelled for real programs", value.where, name)});
    }
  }
  return scenario;
}

}  // namespace weir::tools
