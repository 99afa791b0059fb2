// What operators do to a cluster, and what time does.
#include <weir/kafka/protocol.hpp>
#include <weir/pulsar/protocol.hpp>

#include "protocols/experiments.hpp"

namespace weir::test::operating {

TEST_CASE("every operation strikes and the promises hold under it", "[long]") {
  for (const Protocol* protocol : {&kafka::protocol(), &pulsar::protocol()}) {
    for (const FaultPoint* point : protocol->fault_points) {
      if (!point->is_operation()) {
        continue;
      }
      CAPTURE(protocol->name, point->name);
      const bool lasts_for_days = point->timing == FaultPoint::Timing::for_days;
      const Scenario scenario{.faults = named({lasts_for_days ? "crash" : "default", point->name}), .fixed = true};
      const Experiment experiment(*protocol, scenario);
      const CampaignResult result = run_campaign(experiment, {.seeds = lasts_for_days ? 40U : 150U, .jobs = 2});
      CHECK(outcome(result) == "pass");
      const auto rule = std::ranges::find(experiment.rules(), point, &FaultRule::fault);
      CHECK(result.tally.faults.at(static_cast<std::size_t>(rule - experiment.rules().begin())) > 0);
    }
  }
}

TEST_CASE("lost heartbeats do not keep a cluster busy for all the days that its consumers are away") {
  const CampaignResult result =
      campaign(pulsar::protocol(), {.faults = named({"drop", "stop-consumers"}), .fixed = true}, 20);
  CHECK(outcome(result) == "pass");
  CHECK(result.tally.simulated > std::chrono::days(20));
  CHECK(result.tally.events < 1'000'000);
}

TEST_CASE("seeds at which operations once met a flaw of a model") {
  const std::string of_kafka =
      "--faults default,add-partitions,recreate-topic,reassign,add-broker,retire-broker,compact,expire-producer-ids,"
      "expire-transactional-ids,expire-offsets --seed ";
  for (const char* const rest : {"904 --fixed", "5968 --fixed", "416", "6708"}) {
    CHECK_THAT(trial_of(kafka::protocol(), {}, of_kafka + rest), holds_for(3));
  }
  const std::string of_pulsar = "--fixed --faults default,add-partitions,unload-topic,lose-bookie --seed ";
  for (const char* const seed : {"539", "2337", "9391"}) {
    CHECK_THAT(trial_of(pulsar::protocol(), {}, of_pulsar + seed), holds_for(3));
  }
}

TEST_CASE("a receipt does not keep a message from coming again after its broker crashes") {
  const Trial receipts =
      trial_of(pulsar::protocol(), {{"ackReceiptEnabled", "true"}, {"consumers", "1"}}, "--property ack-receipt");
  CHECK_THAT(receipts.with("--faults crash"), violates("ack-receipt", 1000));
  CHECK_THAT(receipts.with("--defaults --faults none"), holds_for(5));
}

TEST_CASE("two lost bookies take an entry only if auto-recovery is off") {
  const Pins cluster{{"bookies", "5"},   {"managedLedgerDefaultEnsembleSize", "2"},
                     {"consumers", "0"}, {"managedLedgerDefaultWriteQuorum", "2"},
                     {"records", "40"},  {"produce_interval_us", "3000000"}};
  const Trial losses = trial_of(pulsar::protocol(), cluster, "--defaults --faults lose-bookie --property no-loss");
  CHECK_THAT(losses.with("--set autoRecoveryDaemonEnabled=false"), violates("no-loss", 1000));
  CHECK_THAT(losses, holds_for(100));
}

TEST_CASE("a subscription keeps its promises beside others") {
  CHECK_THAT(trial_of(pulsar::protocol(), {{"subscriptions", "3"}, {"consumers", "2"}}, "--fixed"), holds_for(150));
}

}  // namespace weir::test::operating
