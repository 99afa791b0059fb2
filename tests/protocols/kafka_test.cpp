#include "kafka/client/partitioner.hpp"
#include "protocols/kafka_cluster.hpp"

namespace weir::test::kafka_stories {

using namespace std::chrono_literals;

TEST_CASE("keys hash as in the Java client") {
  CHECK(static_cast<std::int32_t>(murmur2("21")) == -973932308);
  CHECK(static_cast<std::int32_t>(murmur2("abc")) == 479470107);
  CHECK(static_cast<std::int32_t>(murmur2("foobar")) == -790332482);
}

TEST_CASE("a dead leader is fenced after its session and comes back as a follower") {
  Cluster cluster(three_replicas());
  cluster.run_for(1500ms);
  cluster.crash(cluster.broker(0));
  cluster.run_for(7s);
  CHECK_CONTAINS(cluster.state(), "leader 0 in epoch 0");
  cluster.run_for(2s);
  CHECK_CONTAINS(cluster.state(), "leader 1 in epoch 1 with ISR {1,2}");
  cluster.start(cluster.broker(0));
  cluster.run_for(5s);
  CHECK_CONTAINS(cluster.state(), "leader 1 in epoch 1 with ISR {0,1,2}");
  CHECK(cluster.log(0).high_watermark == Offset{5});
  CHECK(cluster.ending() == "pass");
}

TEST_CASE("below the minimum ISR the high watermark stands still and the last to leave stays eligible") {
  Cluster cluster(three_replicas() | Pins{{"acks", "1"}, {"records", "20"}});
  cluster.run_for(500ms);
  cluster.crash(cluster.broker(2));
  cluster.run_for(10s);
  cluster.partition(cluster.broker(1));
  const Offset committed = cluster.log(0).high_watermark;
  cluster.run_for(15s);
  CHECK_CONTAINS(cluster.state(), "ISR {0}");
  CHECK(cluster.controller().fallbacks.front().elr.text({}) == "{1}");
  CHECK(cluster.log(0).high_watermark == committed);
  CHECK(cluster.log(0).end() == Offset{20});

  cluster.lose_power(cluster.broker(0));
  cluster.repair();
  cluster.run_for(15s);
  CHECK_CONTAINS(cluster.state(), "leader 1");
}

TEST_CASE("a server is not given a client's settings") {
  struct Nosy {
    static void on(Context& ctx, const Start& /*start*/) { static_cast<void>(producer_config(ctx)); }
  };
  System system = with_defaults(protocol(), {});
  system.place(system.find("broker-0"), Nosy{});
  CHECK_CONTAINS(error_of<ModelError>([&] { World{system}.finish(); }), "ProducerConfig");
}

TEST_CASE("a lost response makes a duplicate unless the producer is idempotent") {
  const bool idempotent = GENERATE(true, false);
  Cluster cluster({{"enable.idempotence", idempotent ? "true" : "false"}, {"consumers", "0"}, {"records", "1"}});
  cluster.hold<ProduceResponse>();
  cluster.run_for(1s);
  cluster.disconnect(cluster.id("producer-0"));
  cluster.release();
  CHECK(cluster.ending() == "pass");
  CHECK(cluster.log(0).end() == Offset{idempotent ? 1 : 2});
}

TEST_CASE("an open transaction holds back the last stable offset") {
  Cluster cluster({{"transactional.id", "each"}, {"consumers", "0"}});
  cluster.run_for(2500ms);
  CHECK(cluster.log(0).high_watermark == Offset{3});
  CHECK(cluster.log(0).last_stable_offset() == Offset{0});
  cluster.run_for(3s);
  CHECK(cluster.log(0).last_stable_offset() == Offset{6});
}

TEST_CASE("a leader waits a moment for the last transaction's markers before it refuses a batch") {
  const auto [patience, is_refused] = GENERATE(table<const char*, bool>({{"100", false}, {"0", true}}));
  Cluster cluster({{"transactional.id", "each"},
                   {"consumers", "0"},
                   {"transaction_records", "1"},
                   {"linger.ms", "0"},
                   {"add.partitions.to.txn.retry.backoff.max.ms", patience}});
  cluster.hold<WriteTxnMarkers>();
  cluster.run_for(1050ms);
  CHECK(cluster.actor<Producer>(cluster.id("producer-0")).accumulator.outboxes.front().backing_off == is_refused);
  cluster.release();
  CHECK(cluster.ending() == "pass");
}

TEST_CASE("a new leader gets no sixth batch while five are in flight to the old one") {
  const auto [scope, most] = GENERATE(table<const char*, std::size_t>({{"partition", 5}, {"connection", 10}}));
  Cluster cluster(Pins{{"max.in.flight.scope", scope}, {"records", "20"}, {"batch.size", "0"}} | three_replicas());
  const ActorId producer = cluster.id("producer-0");
  cluster.hold<Produce>();
  cluster.run_for(20s);
  cluster.tell(producer, MetadataResponse{{PartitionState{BrokerId{1}, LeaderEpoch{1}}}});
  const auto& batches = cluster.actor<Producer>(producer).accumulator.outboxes.front().batches;
  CHECK(std::cmp_equal(std::ranges::count(batches, true, &ProducerBatch::in_flight), most));
}

TEST_CASE("a limit of one request keeps a second batch from a new leader in Java but not in librdkafka") {
  const auto [client, most] = GENERATE(table<const char*, std::size_t>({{"java", 1}, {"librdkafka", 2}}));
  Cluster cluster(Pins{{"client", client},
                       {"max.in.flight.requests.per.connection", "1"},
                       {"max.in.flight.scope", "connection"},
                       {"records", "20"},
                       {"batch.size", "1"}} |
                  three_replicas());
  const ActorId producer = cluster.id("producer-0");
  cluster.hold<Produce>();
  cluster.run_for(20s);
  cluster.tell(producer, MetadataResponse{{PartitionState{BrokerId{1}, LeaderEpoch{1}}}});
  const auto& batches = cluster.actor<Producer>(producer).accumulator.outboxes.front().batches;
  CHECK(std::cmp_equal(std::ranges::count(batches, true, &ProducerBatch::in_flight), most));
}

TEST_CASE("a batch whose request was lost is not sent again under a new epoch") {
  const auto [rule, left] = GENERATE(table<const char*, std::size_t>({{"refused", 0}, {"unstored", 0}, {"all", 1}}));
  Cluster cluster({{"epoch.bump.resends", rule},
                   {"unknown.producer.sequence", "zero"},
                   {"records", "2"},
                   {"consumers", "0"},
                   {"batch.size", "0"},
                   {"produce_interval_us", "40000000"},
                   {"delivery.timeout.ms", "100000"}});
  const ActorId producer = cluster.id("producer-0");
  const auto outbox = [&] { return cluster.actor<Producer>(producer).accumulator.outboxes.front(); };
  cluster.hold<Produce>();
  cluster.run_for(101s);
  REQUIRE(outbox().batches.size() == 1);
  cluster.crash(cluster.id("broker-0"));
  cluster.start(cluster.id("broker-0"));
  cluster.release();
  cluster.run_until([&] { return outbox().epoch != ProducerEpoch{}; });
  CHECK(outbox().batches.size() == left);
}

TEST_CASE("a second batch that overtakes the first is taken unless the rule or an unused partition forbids it") {
  const auto [rule, is_used, is_taken] = GENERATE(table<const char*, bool, bool>(
      {{"any", false, true}, {"zero", true, false}, {"any-once-used", false, false}, {"any-once-used", true, true}}));
  Cluster cluster({{"unknown.producer.sequence", rule}, {"records", "2"}, {"consumers", "0"}});
  const ActorId producer = cluster.id("producer-0");
  if (is_used) {
    cluster.run_for(2s);
    cluster.crash(producer);
    cluster.start(producer);
  }
  const Offset before = cluster.log(0).end();
  cluster.hold<ProduceResponse>();
  cluster.fail_next(produce_refused);
  cluster.run_for(2s);
  CHECK((cluster.log(0).end() > before) == is_taken);
}

TEST_CASE("a real default is run or refused as it is") {
  const auto options_of = [](const Pins& pins) {
    Scenario scenario = pinning(pins);
    scenario.defaults = true;
    return Experiment(protocol(), scenario).setup(1).read<Options>();
  };
  const Options slow = options_of({{"commit", "transaction"}, {"processing_time_us", "200000"}});
  CHECK(slow.max_poll_records == 500);
  CHECK(slow.isolation == Isolation::read_uncommitted);
  CHECK(options_of({{"min.insync.replicas", "2"}}).replication_factor == 1);
  CHECK(options_of({{"auto.offset.reset", "none"}}).retention == 168h);
  CHECK_FALSE(options_of({{"client", "librdkafka"}}).idempotence);
  CHECK_CONTAINS(refusal_of(protocol(), {{"delivery.timeout.ms", "10000"}}), "linger.ms + request.timeout.ms");
  CHECK_CONTAINS(refusal_of(protocol(), {{"heartbeat.interval.ms", "50000"}}), "not below");
}

TEST_CASE("settings that Kafka refuses are refused with the reason") {
  const auto refusal = [](const Pins& pins) { return refusal_of(protocol(), pins); };
  CHECK(refusal({{"acks", "1"}}) == "nothing was thrown");
  CHECK(refusal({{"acks", "-1"}, {"isolation.level", "READ_COMMITTED"}}) == "nothing was thrown");
  CHECK_CONTAINS(refusal({{"acks", "1"}, {"enable.idempotence", "true"}}), "unless acks=all");
  CHECK_CONTAINS(refusal({{"retries", "0"}, {"enable.idempotence", "true"}}), "retries=0");
  CHECK_CONTAINS(refusal({{"max.in.flight.requests.per.connection", "6"}}), "above 5");
  CHECK_CONTAINS(refusal({{"acks", "1"}, {"transactional.id", "each"}}), "without enable.idempotence");
  CHECK_CONTAINS(refusal({{"delivery.timeout.ms", "100"}, {"request.timeout.ms", "100"}}),
                 "linger.ms + request.timeout.ms");
  CHECK_CONTAINS(refusal({{"brokers", "2"}, {"default.replication.factor", "3"}}), "INVALID_REPLICATION_FACTOR");
  CHECK_CONTAINS(refusal({{"session.timeout.ms", "5000"}}), "INVALID_SESSION_TIMEOUT");
  CHECK_CONTAINS(refusal({{"session.timeout.ms", "9000"}, {"heartbeat.interval.ms", "9000"}}), "not below");
  CHECK_CONTAINS(refusal({{"commit", "transaction"}, {"transaction.timeout.ms", "900001"}}), "TRANSACTION_TIMEOUT");
}

TEST_CASE("any one setting can be pinned while seeds draw the rest", "[long]") { check_each_pinned(protocol(), {}); }

TEST_CASE("outcomes follow from the settings", "[long]") {
  CHECK_THAT(trial_of(protocol(), {{"acks", "1"}}), violates("no-loss", 3000));
  CHECK_THAT(trial_of(protocol(), {{"acks", "0"}, {"subscription", "topics"}}, "--faults none --property no-loss"),
             holds_for(3000));
  CHECK_THAT(trial_of(protocol(), {{"enable.idempotence", "false"}}), violates("stored-once", 3000));
  CHECK_THAT(trial_of(protocol(), {{"enable.idempotence", "false"}}), violates("stream-order", 3000));
  CHECK_THAT(trial_of(protocol(), {{"enable.idempotence", "false"}, {"retention.ms", "100"}}),
             violates("stored-once", 3000));
  CHECK_CONTAINS(trial_of(protocol(), {{"auto.offset.reset", "none"}, {"retention.ms", "100"}},
                          "--property no-loss --set client=java")
                     .run(3000)
                     .sentence,
                 "shows one");
  CHECK_THAT(trial_of(protocol(), three_replicas(), "--faults partition,crash --property no-loss --set client=java"),
             holds_for(3000));
  CHECK_THAT(trial_of(protocol(), three_replicas(), "--faults power-loss"), violates("no-loss", 3000));
  CHECK_THAT(trial_of(protocol(), three_replicas() | Pins{{"flush.messages", "1"}},
                      "--fixed --faults default,power-loss --property no-loss"),
             holds_for(3000));
  CHECK_THAT(trial_of(protocol(), three_replicas() | Pins{{"flush.ms", "0"}}, "--faults power-loss"),
             violates("no-loss", 3000));
}

TEST_CASE("librdkafka takes its second batch's ack for the first's too", "[long]") {
  const Pins idempotent = three_replicas() | Pins{{"enable.idempotence", "true"},
                                                  {"transactional.id", "unset"},
                                                  {"max.in.flight.requests.per.connection", "5"},
                                                  {"unknown.producer.sequence", "any"}};
  const Pins librdkafka = idempotent | Pins{{"client", "librdkafka"}};
  CHECK_THAT(trial_of(protocol(), librdkafka), violates("no-loss", 3000));
  CHECK_THAT(trial_of(protocol(), Pins{{"unknown.producer.sequence", "zero"}} | librdkafka, "--property no-loss"),
             holds_for(300));
}

TEST_CASE("each guarantee breaks what it does not promise", "[long]") {
  const Pins group{{"consumers", "2"}, {"auto.offset.reset", "earliest"}, {"sink", "plain"}};
  CHECK_THAT(trial_of(protocol(), group | Pins{{"commit", "before"}}), violates("at-least-once", 3000));
  CHECK_THAT(trial_of(protocol(), group | Pins{{"commit", "after"}}), violates("at-most-once", 3000));
  CHECK_THAT(trial_of(protocol(), group | Pins{{"commit", "transaction"}}), violates("at-most-once", 3000));
  CHECK_THAT(trial_of(protocol(), Pins{{"auto.offset.reset", "latest"}, {"commit", "after"}} | group),
             violates("at-least-once", 3000));
}

}  // namespace weir::test::kafka_stories
