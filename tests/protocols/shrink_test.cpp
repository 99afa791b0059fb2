#include <weir/detail/shrink.hpp>
#include <weir/shipped.hpp>

#include "protocols/experiments.hpp"

namespace weir::test::shrinking {

TEST_CASE("a shrunk failure is the same each time and needs every fault that it has", "[long]") {
  constexpr std::uint64_t budget = 150'000;
  for (const Protocol* protocol : shipped_protocols()) {
    for (const Bug& bug : protocol->bugs) {
      CAPTURE(bug.name);
      const Experiment experiment(*protocol, {.bug = Sourced{std::string(bug.name), "test"}});
      const SeedFailure first = run_campaign(experiment, {.seeds = 50'000, .jobs = 2}).failure.value_or(SeedFailure{});
      const std::uint64_t seed = first.seed;
      const FailingRun failing = shrink(experiment, {seed}, budget);
      CHECK(shrink(experiment, {seed}, budget).script == failing.script);
      const System system = experiment.build(experiment.setup_of(failing.values));
      const auto breaks = [&](const Script& script) {
        const RunResult run = simulate(system, experiment.rules(), {.script = &script});
        return run.violation.value_or(Violation{}).property == bug.breaks && run.events <= first.events;
      };
      CHECK(breaks(failing.script));
      for (std::ptrdiff_t index = 0; index < std::ssize(failing.script.faults); ++index) {
        Script less = failing.script;
        less.faults.erase(less.faults.begin() + index);
        CHECK_FALSE(breaks(less));
      }
      for (const auto& decision : failing.script.decisions) {
        if (std::ranges::count(protocol->fault_points, decision.first.purpose, &FaultPoint::name) > 0) {
          Script less = failing.script;
          less.decisions.erase(decision.first);
          CHECK_FALSE(breaks(less));
        }
      }
    }
  }
}

TEST_CASE("shrinking lowers pinned counts and keeps every other pinned setting") {
  const Protocol& zerobus = *shipped_protocols().front();
  Scenario scenario = pinning({{"records", "300"}, {"streams", "3"}, {"max_inflight_requests", "3"}});
  scenario.bug = Sourced{"limit-ignores-sent", "test"};
  const Experiment experiment(zerobus, scenario);
  const std::uint64_t seed = run_campaign(experiment, {.seeds = 100}).failure.value_or(SeedFailure{}).seed;
  const Scenario shrunk = experiment.pin(experiment.setup_of(shrink(experiment, {seed}, 100'000).values));
  CHECK(shrunk.settings.at("max_inflight_requests").text == "3");
  CHECK(shrunk.settings.at("records").text == "4");
  CHECK(shrunk.settings.at("streams").text == "1");
}

}  // namespace weir::test::shrinking
