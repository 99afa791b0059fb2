#include <weir/trace/replay_target.hpp>

#include <fmt/format.h>

#include <weir/errors.hpp>

namespace weir::tools {
namespace {

std::vector<Sourced> promised_properties(const Experiment& experiment) {
  const System system = experiment.build(experiment.setup(0));
  std::vector<Sourced> properties;
  for (const System::Monitor& monitor : system.monitors()) {
    if (monitor.role == System::Role::promised) {
      properties.push_back({std::string(monitor.name), {}});
    }
  }
  if (system.checks_progress()) {
    properties.push_back({std::string(progress_property), {}});
  }
  return properties;
}

Experiment stored_experiment(const ReplayRequest& request, const Entry& document) {
  const Protocols& protocols = request.search.protocols;
  const Scenario& flags = request.scenario.overrides;
  Scenario scenario = scenario_of(protocols, request.scenario, document, request.search.notices);
  // The file pins every setting that there was when it was written.
  scenario.defaults = true;
  scenario.is_served = is_of_a_served_run(document);
  scenario.insists_on_faults = flags.faults.has_value();
  Experiment as_written = experiment_of(protocols, scenario, driver_of(document));
  const std::optional<Violation> violation = read_stored_violation(document);
  if (!violation || violation->property == assertion_property || !flags.properties.empty()) {
    return as_written;
  }
  // The file's own property is checked even if it is no longer promised.
  if (scenario.properties.empty()) {
    scenario.properties = promised_properties(as_written);
  }
  if (std::ranges::count(scenario.properties, violation->property, &Sourced::text) > 0) {
    return as_written;
  }
  scenario.properties.push_back(document.at("violation").at("property").scalar());
  return experiment_of(protocols, std::move(scenario), driver_of(document));
}

}  // namespace

ReplayTarget::ReplayTarget(Experiment whole, Setup settings, Replayer::Source source, const ReplayLimits& limits)
    : experiment(std::move(whole)),
      setup(std::move(settings)),
      system(experiment.build(setup)),
      replayer(experiment, system, std::move(source), limits) {}

std::unique_ptr<ReplayTarget> ReplayTarget::of(const ReplayRequest& request, const std::optional<Entry>& document) {
  const SearchOptions& search = request.search;
  const ReplayLimits limits{search.limits(search.overtime()), request.is_debugged};
  if (document && is_failure_file(*document)) {
    Experiment experiment = stored_experiment(request, *document);
    if (request.seed) {
      throw InputError("a failure file holds its own run, so it takes no --seed");
    }
    Setup setup = experiment.setup(0);
    const auto as_source = [](const auto& run) { return Replayer::Source(run); };
    Replayer::Source source =
        std::visit(as_source, read_stored_run(*document, experiment.protocol(), experiment.build(setup)).run);
    return std::make_unique<ReplayTarget>(std::move(experiment), std::move(setup), std::move(source), limits);
  }
  const Scenario scenario = scenario_of(search.protocols, request.scenario, document, search.notices);
  const Experiment experiment = experiment_of(search.protocols, scenario, Driver::simulator);
  if (!request.seed) {
    throw InputError(
        fmt::format("{} is not a failure file, so say which run to show with --seed N", request.scenario.target));
  }
  return std::make_unique<ReplayTarget>(experiment, experiment.setup(*request.seed), *request.seed, limits);
}

}  // namespace weir::tools
