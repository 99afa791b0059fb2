#include "replay_target.hpp"

#include <fmt/format.h>

#include <weir/errors.hpp>

#include "debugger.hpp"

namespace weir::cli {
namespace {

Experiment stored_experiment(const Invocation& invocation, const Entry& document) {
  Scenario scenario = invocation.scenario(document);
  // The file pins every setting that there was when it was written.
  scenario.defaults = true;
  scenario.insists_on_faults = invocation.arguments.overrides.faults.has_value();
  const std::optional<Violation> violation = read_stored_violation(document);
  if (violation && invocation.arguments.overrides.properties.empty() &&
      std::ranges::count(scenario.properties, violation->property, &Sourced::text) == 0) {
    // The file's own property is checked even if it is no longer promised.
    if (scenario.properties.empty()) {
      const Experiment promising = invocation.experiment_of(scenario, driver_of(document));
      const System system = promising.build(promising.setup(0));
      for (const System::Monitor& monitor : system.monitors()) {
        scenario.properties.insert(scenario.properties.end(), monitor.name.empty() ? 0 : 1,
                                   {std::string(monitor.name), {}});
      }
      scenario.properties.insert(scenario.properties.end(), system.checks_progress() ? 1 : 0,
                                 {std::string(progress_property), {}});
      if (std::ranges::count(scenario.properties, violation->property, &Sourced::text) > 0) {
        return promising;
      }
    }
    scenario.properties.push_back(document.at("violation").at("property").scalar());
  }
  return invocation.experiment_of(std::move(scenario), driver_of(document));
}

}  // namespace

ReplayTarget::ReplayTarget(Experiment whole, Setup settings, Replayer::Source source, Guard guard)
    : experiment(std::move(whole)),
      setup(std::move(settings)),
      system(experiment.build(setup)),
      replayer(experiment, system, std::move(source), guard) {}

std::unique_ptr<ReplayTarget> ReplayTarget::of(const Invocation& invocation, const std::optional<Entry>& document,
                                               const std::atomic<bool>* stop) {
  const Arguments& arguments = invocation.arguments;
  const Entry* const stored = document && is_failure_file(*document) ? &*document : nullptr;
  Experiment experiment =
      stored != nullptr ? stored_experiment(invocation, *stored) : invocation.experiment(document, Driver::simulator);
  if ((stored != nullptr) == arguments.seed.has_value()) {
    throw InputError(stored != nullptr ? "a failure file holds its own run, so it takes no --seed"
                                       : fmt::format("{} is not a failure file, so say which run to show with --seed N",
                                                     arguments.target));
  }
  Setup setup = experiment.setup(arguments.seed.value_or(0));
  Replayer::Source source = stored != nullptr ? std::visit([](const auto& run) { return Replayer::Source(run); },
                                                           read_stored_run(*stored, experiment.build(setup)).run)
                                              : Replayer::Source(arguments.seed.value_or(0));
  // Someone who is stepping through a handler is in no hurry.
  const Guard guard = has_debugger() ? Guard{std::chrono::milliseconds::max()} : Guard{arguments.stall, stop};
  return std::make_unique<ReplayTarget>(std::move(experiment), std::move(setup), std::move(source), guard);
}

}  // namespace weir::cli
