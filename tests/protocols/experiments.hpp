#pragma once

#include <set>
#include <weir/detail/campaign.hpp>
#include <weir/detail/check.hpp>
#include <weir/detail/metrics.hpp>
#include <weir/errors.hpp>
#include <weir/matchers.hpp>
#include <weir/world.hpp>

#include "support/test.hpp"

namespace weir::test {

inline CheckResult check(const Experiment& experiment, const CheckOptions& options) {
  return weir::check(experiment, experiment.build(experiment.setup(0)), options);
}

using Pins = std::map<std::string, std::string>;

/// Those on the left win.
inline Pins operator|(Pins pins, Pins usual) {
  pins.merge(usual);
  return pins;
}

inline Scenario pinning(const Pins& pins) {
  Scenario scenario;
  for (const auto& [key, value] : pins) {
    scenario.settings[key] = {value, "test"};
  }
  return scenario;
}

inline std::vector<Sourced> named(const std::vector<std::string_view>& names) {
  std::vector<Sourced> sourced;
  sourced.reserve(names.size());
  for (const std::string_view name : names) {
    sourced.push_back({std::string(name), "test"});
  }
  return sourced;
}

inline CampaignResult campaign(const Protocol& protocol, const Scenario& scenario, int seeds) {
  return run_campaign(Experiment(protocol, scenario), {.seeds = static_cast<std::uint64_t>(seeds), .jobs = 2});
}

inline std::string outcome(const CampaignResult& result) {
  if (result.failure) {
    return result.failure->violation.property + ": " + result.failure->violation.sentence;
  }
  return result.verdict == Verdict::pass ? "pass" : result.why_inconclusive;
}

inline std::string outcome(const CheckResult& result) {
  if (result.violation) {
    return result.violation->property + ": " + result.violation->sentence;
  }
  return result.verdict == Verdict::pass ? "pass" : result.why_inconclusive;
}

inline System with_defaults(const Protocol& protocol, const Pins& pins) {
  Scenario scenario = pinning(pins);
  scenario.defaults = true;
  const Experiment experiment(protocol, scenario);
  return experiment.build(experiment.setup(0));
}

inline std::string refusal_of(const Protocol& protocol, const Pins& pins) {
  return error_of<InputError>([&] { with_defaults(protocol, pins); });
}

using Metrics = std::map<std::string_view, double>;

inline Metrics means_of(const std::vector<Gauge>& gauges) {
  Metrics metrics;
  for (const Gauge& gauge : gauges) {
    metrics[gauge.name] = gauge.mean();
  }
  return metrics;
}

/// Over a few seeds, with the real system's defaults and these settings.
inline Metrics measured(const Protocol& protocol, const Pins& pins, const std::vector<std::string_view>& faults = {},
                        std::uint64_t seeds = 1) {
  Scenario scenario = pinning(pins);
  scenario.defaults = true;
  scenario.faults = named(faults);
  Experiment experiment(protocol, scenario);
  experiment.equip([](System& system) {
    measure_costs(system);
    measure_damage(system);
  });
  const CampaignResult result = run_campaign(experiment, {.seeds = seeds});
  REQUIRE(outcome(result) == "pass");
  return means_of(result.tally.gauges);
}

inline bool is_near(double figure, double expected, double percent) {
  UNSCOPED_INFO(figure << " against " << expected);
  return std::abs(figure - expected) <= expected * percent / 100;
}

/// The real system's defaults and these settings, in a world driven by hand.
class Defaults : public World {
 public:
  Defaults(const Protocol& protocol, const Pins& pins) : World(with_defaults(protocol, pins)) {}

  std::string ending() {
    const RunResult run = finish();
    return run.violation ? run.violation->property : "pass";
  }
};

/// For a table of settings, where flags would be unwieldy.
inline Trial trial_of(const Protocol& protocol, const Pins& pins, std::string_view flags = {}) {
  Trial trial = Trial(protocol, flags).replayed_by("build/release/weir");
  for (const auto& [key, value] : pins) {
    trial = trial.with(std::string("--set ").append(key).append("=").append(value));
  }
  return trial;
}

/// Pins each value that a setting's table entry names, one at a time.
inline void check_each_pinned(const Protocol& protocol, const std::set<std::string_view>& except) {
  for (const Setting& setting : protocol.settings) {
    std::set<std::int64_t> values(setting.varied.begin(), setting.varied.end());
    values.insert(setting.usual);
    for (std::int64_t word = 0; word < std::ssize(setting.words); ++word) {
      values.insert(word);
    }
    for (const std::int64_t value :
         except.contains(setting.name) || setting.name.starts_with("has.") ? std::set<std::int64_t>{} : values) {
      CAPTURE(setting.name, value);
      CHECK_THAT(trial_of(protocol, {{std::string(setting.name), setting.text(value)}}), holds_for(12));
    }
  }
}

}  // namespace weir::test
