// Whole campaigns, as `weir run` makes them: set-up, digest, monitors and double runs included.
#include <benchmark/benchmark.h>

#include <weir/detail/campaign.hpp>
#include <weir/kafka/protocol.hpp>
#include <weir/pulsar/protocol.hpp>
#include <weir/textbook/protocols.hpp>
#include <weir/zerobus/protocol.hpp>

namespace weir::bench {

void campaign(benchmark::State& state, const Protocol& protocol, const Scenario& scenario,
              const CampaignOptions& options) {
  const Experiment experiment(protocol, scenario);
  std::uint64_t events = 0;
  while (state.KeepRunning()) {
    const CampaignResult result = run_campaign(experiment, options);
    if (result.verdict != Verdict::pass) {
      state.SkipWithError("the campaign did not pass");
    }
    events += result.tally.events;
  }
  state.SetItemsProcessed(static_cast<std::int64_t>(events));
  state.counters["seeds"] = {static_cast<double>(options.seeds), benchmark::Counter::kIsIterationInvariantRate};
}

Scenario one_long_stream(const char* records) { return {.settings = {{"records", {records, ""}}}, .defaults = true}; }

BENCHMARK_CAPTURE(campaign, phold, textbook::phold(), Scenario{.settings = {{"events", {"20000000", ""}}}},
                  CampaignOptions{})
    ->UseRealTime();
BENCHMARK_CAPTURE(campaign, zerobus, zerobus::protocol(), Scenario{}, CampaignOptions{.seeds = 5000})->UseRealTime();
BENCHMARK_CAPTURE(campaign, kafka, kafka::protocol(), Scenario{}, CampaignOptions{.seeds = 1000})->UseRealTime();
BENCHMARK_CAPTURE(campaign, pulsar, pulsar::protocol(), Scenario{}, CampaignOptions{.seeds = 1000})->UseRealTime();
BENCHMARK_CAPTURE(campaign, zerobus_two_threads, zerobus::protocol(), Scenario{},
                  CampaignOptions{.seeds = 10'000, .jobs = 2})
    ->UseRealTime();
BENCHMARK_CAPTURE(campaign, records_10k, zerobus::protocol(), one_long_stream("10000"), CampaignOptions{.seeds = 20})
    ->UseRealTime();
BENCHMARK_CAPTURE(campaign, records_100k, zerobus::protocol(), one_long_stream("100000"), CampaignOptions{.seeds = 20})
    ->UseRealTime();

}  // namespace weir::bench
