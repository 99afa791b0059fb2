#include <fmt/format.h>

#include <weir/detail/experiment.hpp>
#include <weir/detail/random.hpp>
#include <weir/detail/spelling.hpp>
#include <weir/errors.hpp>

namespace weir {
namespace {

constexpr std::uint64_t sample_seeds = 32;

template <class Range, class Item>
bool contains(const Range& range, const Item& item) {
  return std::ranges::find(range, item) != range.end();
}

bool is_ever_promised(std::span<const System> systems, std::string_view name) {
  return std::ranges::any_of(systems, [&](const System& system) {
    const auto monitor = std::ranges::find(system.monitors(), name, &System::Monitor::name);
    if (monitor == system.monitors().end()) {
      return name == assertion_property || (name == progress_property && system.checks_progress());
    }
    return monitor->role == System::Role::promised;
  });
}

bool exposes(const Setup& setup, const FaultRules& rules, const OpenBug& bug) {
  return bug.is_exposed(setup, rules) || std::ranges::any_of(setup.actors(), [&](std::string_view actor) {
           return bug.is_exposed(setup.of(actor), rules);
         });
}

const Bug& bug_named(const Protocol& protocol, const Sourced& name) {
  return detail::find_named(protocol.bugs, name, fmt::format("{} bug", protocol.name), &Bug::name);
}

}  // namespace

Assignments fixes_for(const Protocol& protocol, const std::optional<Sourced>& bug) {
  Assignments fixes = bug ? bug_named(protocol, *bug).fix : Assignments{};
  fixes.insert(fixes.end(), protocol.fixes.begin(), protocol.fixes.end());
  return fixes;
}

Experiment::Experiment(const Protocol& protocol, Scenario scenario, Driver driver,
                       std::span<const std::string_view> other_properties)
    : protocol_(&protocol),
      scenario_(std::move(scenario)),
      driver_(driver),

      rules_(no_faults(protocol.fault_points)) {
  add_own_settings();
  resolve_bug();
  resolve_operations();
  resolve_settings();
  const std::vector<System> systems = samples();
  resolve_faults(systems);
  resolve_properties(systems, other_properties);
  find_exposed_bugs();
}

// The first to pin a setting wins, and the user's own came before all of these.
void Experiment::resolve_bug() {
  const auto pin_all = [&](const Assignments& settings, const std::string& source) {
    for (const auto& [key, value] : settings) {
      scenario_.settings.try_emplace(std::string(key), Sourced{std::string(value), source});
    }
  };
  if (scenario_.fixed) {
    pin_all(fixes_for(*protocol_, scenario_.bug), "--fixed");
  }
  if (!scenario_.bug) {
    return;
  }
  bug_ = &bug_named(*protocol_, *scenario_.bug);
  is_known_to_fail_ = !scenario_.fixed && !scenario_.defaults && scenario_.settings.empty() && !scenario_.faults &&
                      scenario_.limits.empty() && scenario_.timeline.empty();
  if (driver_ == Driver::checker) {
    pin_all(bug_->checked_settings, scenario_.bug->text);
  }
  pin_all(bug_->settings, scenario_.bug->text);
  pin_all(protocol_->fixes, scenario_.bug->text);
  if (scenario_.properties.empty()) {
    scenario_.properties = {{std::string(bug_->breaks), scenario_.bug->text}};
  }
}

void Experiment::resolve_properties(Samples systems, std::span<const std::string_view> other_properties) {
  std::vector<std::string_view> known(other_properties.begin(), other_properties.end());
  known.insert(known.end(), {progress_property, assertion_property});
  for (const System& system : systems) {
    system.validate();
    for (const System::Monitor& monitor : system.monitors()) {
      if (monitor.role != System::Role::observer) {
        known.push_back(monitor.name);
      }
      if (monitor.claim && monitor.claim->kind == detail::Claim::Kind::sometimes) {
        sought_states_.insert(monitor.name);
      }
    }
  }
  for (const Sourced& name : scenario_.properties) {
    detail::find_named(known, name, "property", std::identity{});
    if (!contains(properties_, name.text)) {
      properties_.push_back(name.text);
    }
  }
}

void Experiment::find_exposed_bugs() {
  const auto is_asked_for = [&](std::string_view property) {
    return properties_.empty() ? contains(scenario_.demanded, property) : contains(properties_, property);
  };
  FaultRules striking = rules_;
  for (FaultRule& rule : striking) {
    rule.allowed = rule.allowed || is_in_timeline(*rule.fault);
  }
  for (const OpenBug& bug : protocol_->open_bugs) {
    for (std::uint64_t seed = 1; seed <= sample_count() && std::ranges::any_of(bug.breaks, is_asked_for); ++seed) {
      if (exposes(setup_of(draw(seed, nullptr)), striking, bug)) {
        exposed_.push_back(&bug);
        break;
      }
    }
  }
}

std::vector<std::string> Experiment::doubts_about(std::string_view property) const {
  std::vector<std::string> sentences;
  const auto injects = [&](const std::vector<std::string_view>& faults) {
    return faults.empty() || std::ranges::any_of(rules_, [&](const FaultRule& rule) {
             return contains(faults, rule.fault->name) && (rule.allowed || is_in_timeline(*rule.fault));
           });
  };
  for (const auto& [sentence, properties, faults, and_faults] : scenario_.doubts) {
    if ((properties.empty() || contains(properties, property)) && injects(faults) && injects(and_faults)) {
      sentences.push_back(sentence);
    }
  }
  return sentences;
}

Setup Experiment::setup(std::uint64_t seed, std::span<const Pick> picks) const {
  const OpenBug* sought = nullptr;
  if (driver_ == Driver::simulator && !exposed_.empty()) {
    // The other half of the seeds looks for what nobody knows of.
    detail::Random random(seed, detail::hash_text("open bugs"));
    sought = random.one_in(2) ? random.pick(exposed_) : nullptr;
  }
  return {*protocol_, draw(seed, sought, picks), bug_, scenario_.fixed, operations_, sought};
}

System Experiment::build_whole(const Setup& setup) const {
  System system = protocol_->build(setup);
  if (scenario_.properties.empty()) {
    system.demand(scenario_.demanded);
  }
  return system;
}

System Experiment::build(const Setup& setup) const {
  System system = build_whole(setup);
  system.select_properties(properties_);
  system.set_timeline(scenario_.timeline);
  if (setup.sought() != nullptr) {
    system.focus_on(setup.sought()->faults);
  }
  if (equip_) {
    equip_(system);
  }
  return system;
}

std::uint64_t Experiment::sample_count() const {
  const bool varies =
      driver_ == Driver::simulator && !scenario_.defaults &&
      std::ranges::any_of(protocol_->settings, [](const Setting& open) { return !open.varied.empty(); });
  return varies ? sample_seeds : 1;
}

std::vector<System> Experiment::samples() const {
  std::vector<System> systems;
  for (std::uint64_t seed = 1; seed <= sample_count(); ++seed) {
    try {
      systems.push_back(build_whole(setup(seed)));
    } catch (const InputError& error) {
      throw SettingsClash(error.what());
    }
  }
  return systems;
}

Scenario Experiment::pin(const Setup& setup) const {
  Scenario whole = scenario_;
  whole.defaults = false;
  for (std::size_t index = 0; index < pinned_.size(); ++index) {
    const Setting& setting = protocol_->settings[index];
    const std::int64_t value = setup.values()[index];
    if (!setting.own || (setup.applies(index) && (pinned_[index] || value != setup.usual(index)))) {
      whole.settings[std::string(setting.name)] = {setting.text(value), {}};
    } else {
      whole.settings.erase(std::string(setting.name));
    }
  }
  std::vector<Sourced>& faults = whole.faults.emplace();
  whole.limits.clear();
  whole.timeline.clear();
  const System system = build(setup);
  if (whole.properties.empty() && !whole.demanded.empty()) {
    for (const System::Monitor& monitor : system.monitors()) {
      whole.properties.insert(whole.properties.end(), monitor.name.empty() ? 0 : 1, {std::string(monitor.name), {}});
    }
    whole.properties.push_back({std::string(progress_property), {}});
  }
  for (const FaultRule& rule : rules_) {
    // A target that only other seeds have would be refused when this scenario is read again.
    std::vector<std::string> targets;
    for (const ActorId node : rule.targets.empty() ? std::vector<ActorId>{} : nodes_open_to(*rule.fault, system)) {
      if (system.may_strike(rule, node)) {
        targets.push_back(system.name(node));
      }
    }
    if (driver_ == Driver::simulator && is_in_timeline(*rule.fault)) {
      faults.push_back({std::string(rule.fault->name), {}});
      whole.limits[faults.back().text] = {unlimited, {}, {}};
    } else if (rule.allowed && targets.empty() == rule.targets.empty()) {
      faults.push_back({std::string(rule.fault->name), {}});
      if (rule.count || !targets.empty()) {
        whole.limits[faults.back().text] = {rule.count, std::move(targets), {}};
      }
    }
  }
  return whole;
}

std::string Experiment::assumptions() const {
  const std::vector<System> systems = samples();
  std::string text(protocol_->assumptions);
  for (const std::string_view sentence : systems.front().assumptions()) {
    if (std::ranges::all_of(systems, [&](const System& system) { return contains(system.assumptions(), sentence); })) {
      text.append(text.empty() ? "" : " ").append(sentence);
    }
  }
  return text;
}

std::vector<std::string> Experiment::unpromised() const {
  const std::vector<System> systems = samples();
  std::vector<std::string> names = properties_;
  std::erase_if(names, [&](const std::string& name) { return is_ever_promised(systems, name); });
  return names;
}

std::vector<Omission> Experiment::properties_left_out() const {
  std::vector<Omission> omissions;
  const auto omit = [&](std::string_view name, std::string_view reason, Omission::Extent extent = {}) {
    if (!contains(properties_, name) && std::ranges::find(omissions, name, &Omission::name) == omissions.end()) {
      omissions.push_back({std::string(name), std::string(reason), extent});
    }
  };
  constexpr std::string_view not_named = "other properties were named";
  const std::vector<System> systems = samples();
  for (const System& system : systems) {
    for (const System::Monitor& monitor : system.monitors()) {
      if (monitor.role == System::Role::offered) {
        const bool is_partly_checked = properties_.empty() && is_ever_promised(systems, monitor.name);
        omit(monitor.name, monitor.why_not_promised,
             is_partly_checked ? Omission::Extent::some_runs : Omission::Extent::all_runs);
      } else if (monitor.role == System::Role::promised && !properties_.empty()) {
        omit(monitor.name, not_named);
      }
    }
    if (system.checks_progress() && !properties_.empty()) {
      omit(progress_property, not_named);
    }
  }
  return omissions;
}

}  // namespace weir
