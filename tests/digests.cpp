// Prints figures that must not depend on the compiler or its standard library. It needs no library but {fmt}.
#include <fmt/format.h>

#include <weir/detail/campaign.hpp>
#include <weir/detail/check.hpp>
#include <weir/detail/shrink.hpp>
#include <weir/shipped.hpp>

namespace {

using namespace weir;

void print_figures(const Protocol& protocol) {
  const CampaignResult campaign = run_campaign(Experiment(protocol, {}), {.seeds = protocol.bugs.empty() ? 1U : 60U});
  fmt::print("{}: digest {:016x}\n", protocol.name, campaign.tally.digest);
  if (protocol.bugs.empty()) {
    return;
  }
  const Scenario buggy{.bug = Sourced{std::string(protocol.bugs.front().name), {}}};
  const Experiment timed(protocol, buggy);
  const std::uint64_t seed = run_campaign(timed, {.seeds = 10'000}).failure.value_or(SeedFailure{}).seed;
  fmt::print("  seed {} shrinks to {:016x}\n", seed, shrink(timed, {seed}, shrink_effort_per_second / 20).run.digest);
  const Experiment untimed(protocol, buggy, Driver::checker);
  const CheckResult checked = check(untimed, untimed.build(untimed.setup(0)), {.max_states = 5000});
  fmt::print("  {} states to a depth of {}\n", checked.states, checked.depth);
}

}  // namespace

int main() {
  for (const Protocol* protocol : shipped_protocols()) {
    print_figures(*protocol);
  }
}
