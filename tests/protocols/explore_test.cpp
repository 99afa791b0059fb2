// Turns on the shipped protocols, which have every kind of fault.
#include <weir/detail/shrink.hpp>
#include <weir/shipped.hpp>

#include "protocols/experiments.hpp"

namespace weir::test::shipped_explorations {

Script script_of(const Experiment& experiment, const Lineage& lineage) {
  const System system = experiment.build(experiment.setup(lineage.seed, lineage.picks));
  Script script;
  const RunResult run = simulate(
      system, experiment.rules(),
      {.seed = lineage.seed, .turns = lineage.turns, .recording = &script, .recorded_as = Drawn::after_healing});
  // A system with no work may have ended early, and its script does not say so.
  if (std::ranges::any_of(system.actors(), [](const System::Actor& one) { return one.placement.awaited; })) {
    CHECK(simulate(system, experiment.rules(), {.script = &script}).digest == run.digest);
  }
  return script;
}

TEST_CASE("explored runs pass and are repeated by their scripts and a turn leaves the faults before it alone") {
  for (const Protocol* protocol : shipped_protocols()) {
    if (protocol->bugs.empty()) {
      continue;
    }
    CAPTURE(protocol->name);
    const Experiment experiment(*protocol, {});
    const CampaignResult result =
        run_campaign(experiment, {.seeds = static_cast<std::uint64_t>(effort(300)), .jobs = 2, .explores = true});
    CHECK_FALSE(result.failure);
    CHECK(result.tally.unfinished_runs == 0);
    std::vector<Lineage> branches = result.exploration.value_or(Exploration{}).corpus;
    std::erase_if(branches, [](const Lineage& one) { return one.turns.empty() || !one.turns.back().suspect; });
    CHECK_FALSE(branches.empty());
    for (Lineage lineage : std::span(branches).first(std::min<std::size_t>(branches.size(), 10))) {
      const Duration at = lineage.turns.back().at;
      const auto faults_before = [&] {
        std::vector<Fault> faults = script_of(experiment, lineage).faults;
        std::erase_if(faults, [&](const Fault& fault) { return fault.at >= at; });
        return faults;
      };
      const std::vector<Fault> own = faults_before();
      lineage.turns.pop_back();
      CHECK((own == faults_before()));
    }
  }
}

}  // namespace weir::test::shipped_explorations
