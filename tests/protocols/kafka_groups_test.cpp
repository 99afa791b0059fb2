#include "kafka/messages/assignors.hpp"
#include "protocols/kafka_cluster.hpp"

namespace weir::test::kafka_stories {

using namespace std::chrono_literals;

TEST_CASE("range gives blocks of each topic and round-robin deals") {
  const std::vector<Subscription> two(2, {first_topics(2)});
  const std::vector<Name> topics{{3}, {3}, {3}, {4}, {4}, {4}, {5}};
  CHECK(assign(Assignor::range, two, topics) == std::vector<Partitions>{{{0}, {1}, {3}, {4}}, {{2}, {5}}});
  CHECK(assign(Assignor::roundrobin, two, topics) == std::vector<Partitions>{{{0}, {2}, {4}}, {{1}, {3}, {5}}});
}

TEST_CASE("sticky assignors balance with the fewest moves and the cooperative one takes two rounds") {
  for_all(200, [] {
    const auto partitions = static_cast<std::uint32_t>(1 + *any_below(12));
    std::vector<Subscription> members(static_cast<std::size_t>(1 + *any_below(5)), Subscription{first_topics(1)});
    const std::vector<Name> topics(partitions, Topology::name_of(0));
    for (Partition partition; partition.value < partitions; ++partition) {
      members.at(static_cast<std::size_t>(*any_below(static_cast<int>(members.size())))).owned.push_back(partition);
    }
    const std::vector<Partitions> sticky = assign(Assignor::sticky, members, topics);
    const std::vector<Partitions> first_round = assign(Assignor::cooperative_sticky, members, topics);
    std::size_t assigned = 0;
    for (std::size_t member = 0; member < members.size(); ++member) {
      assigned += sticky[member].size();
      RC_ASSERT(sticky[member].size() - (partitions / members.size()) <= 1U);
      RC_ASSERT(std::ranges::includes(members[member].owned, first_round[member]));
      RC_ASSERT(first_round[member].size() == std::min(sticky[member].size(), members[member].owned.size()));
    }
    RC_ASSERT(assigned == partitions);
  });
}

TEST_CASE("only an eager rebalance takes every partition away") {
  const auto [pins, least] = GENERATE(std::pair{Pins{{"partition.assignment.strategy", "range"}}, 0U},
                                      std::pair{Pins{{"partition.assignment.strategy", "cooperative-sticky"}}, 2U},
                                      std::pair{Pins{{"group.protocol", "consumer"}}, 2U});
  Cluster cluster(pins | Pins{{"consumers", "2"}, {"num.partitions", "4"}, {"join_interval_ms", "10000"}});
  cluster.run_for(9s);
  std::size_t fewest = cluster.owned_by(0);
  CHECK(fewest == 4);
  CHECK(cluster.run_until([&] {
    fewest = std::min(fewest, cluster.owned_by(0));
    return cluster.owned_by(0) == 2 && cluster.owned_by(1) == 2;
  }));
  CHECK(fewest == least);
}

TEST_CASE("a static member comes back to its partitions without a rebalance") {
  Cluster cluster({{"consumers", "2"}, {"num.partitions", "2"}, {"group.instance.id", "each"}});
  cluster.run_for(5s);
  const auto generation = [&] { return cluster.actor<Consumer>(cluster.id("consumer-1")).group.generation; };
  const Generation before = generation();
  cluster.crash(cluster.id("consumer-1"));
  cluster.run_for(10s);
  cluster.start(cluster.id("consumer-1"));
  cluster.run_for(10s);
  CHECK(cluster.owned_by(1) == 1);
  CHECK(generation() == before);
}

TEST_CASE("each member is evicted after its own session timeout") {
  const auto [dead, owned] = GENERATE(table<int, std::size_t>({{0, 2}, {1, 1}}));
  Cluster cluster(
      {{"consumer-0.session.timeout.ms", "6000"}, {"consumer-1.session.timeout.ms", "60000"}, {"num.partitions", "2"}});
  cluster.run_for(5s);
  cluster.crash(cluster.id("consumer-" + std::to_string(dead)));
  cluster.run_for(20s);
  CHECK(cluster.owned_by(1 - dead) == owned);
  cluster.run_for(50s);
  CHECK(cluster.owned_by(1 - dead) == 2);
}

TEST_CASE("a member does not sync with a new coordinator that has used its generation again") {
  Cluster cluster({{"consumers", "2"},
                   {"num.partitions", "2"},
                   {"join_interval_ms", "10000"},
                   {"group.instance.id", "each"},
                   {"max.poll.interval.ms", "15000"},
                   {"partition.assignment.strategy", "cooperative-sticky"}});
  cluster.run_for(9s);
  REQUIRE(cluster.run_until([&] { return cluster.owned_by(0) == 1; }));
  cluster.run_for(10ms);
  cluster.inject({.kind = FaultKind::pause, .nodes = {cluster.id("consumer-0")}, .lasts = 29s});
  cluster.run_for(5s);
  cluster.crash(cluster.broker(0));
  cluster.start(cluster.broker(0));
  cluster.run_for(2min);
  CHECK((cluster.owned_by(0) == 1 && cluster.owned_by(1) == 1));
}

TEST_CASE("a group follows its coordinator to the next leader and keeps its generation and offsets") {
  Cluster cluster(Pins{{"consumers", "1"}, {"auto.offset.reset", "earliest"}, {"commit", "after"}, {"records", "40"}} |
                  three_replicas());
  const auto consumer = [&] { return cluster.actor<Consumer>(cluster.id("consumer-0")); };
  cluster.run_for(10s);
  const GroupMetadata before = consumer().group;
  REQUIRE(consumer().committer.coordinator.broker == BrokerId{1});
  cluster.crash(cluster.broker(1));
  cluster.run_for(2min);
  CHECK(consumer().committer.coordinator.broker == BrokerId{2});
  CHECK(consumer().group == before);
  CHECK(consumer().state.owned.at(0).committed == Offset{40});
}

TEST_CASE("with one replica of the offsets a lost disk takes a group back to the start") {
  const auto [replicas, verdict] = GENERATE(table<const char*, const char*>({{"3", "pass"}, {"1", "at-most-once"}}));
  Cluster cluster(Pins{{"consumers", "1"},
                       {"auto.offset.reset", "earliest"},
                       {"commit", "before"},
                       {"max.in.flight.requests.per.connection", "1"},
                       {"epoch.bump.resends", "unstored"},
                       {"records", "40"},
                       {"offsets.topic.replication.factor", replicas}} |
                  three_replicas());
  cluster.run_for(10s);
  cluster.inject({.kind = FaultKind::disk_loss, .nodes = {cluster.broker(1)}, .lasts = 1s});
  cluster.run_for(1min);
  CHECK_CONTAINS(cluster.ending(), verdict);
}

TEST_CASE("a fault's target may name a coordinator, and then strikes its broker") {
  const System system = with_defaults(protocol(), {{"transactional.id", "each"}, {"brokers", "2"}});
  const auto named = [&](const char* target) { return system.nodes_named(std::array{std::string(target)}); };
  CHECK(named("txn-coordinator") == named("broker"));
  CHECK(named("group-coordinator-1") == std::vector{system.find("broker-1")});
}

TEST_CASE("a new owner does not take a committed offset to a deposed leader") {
  Cluster cluster(Pins{{"consumers", "1"},
                       {"auto.offset.reset", "earliest"},
                       {"commit", "before"},
                       {"records", "60"},
                       {"num.partitions", "2"}} |
                  three_replicas());
  const ActorId consumer = cluster.id("consumer-0");
  cluster.run_for(5s);
  cluster.partition(cluster.broker(1));
  cluster.run_for(2min);
  cluster.crash(consumer);
  cluster.start(consumer);
  cluster.hold<MetadataResponse>();
  REQUIRE(cluster.run_until([&] {
    const auto& owned = cluster.actor<Consumer>(consumer).state.owned;
    return !owned.empty() && owned.back().stage == OwnedPartition::Stage::fetching;
  }));
  CHECK_FALSE(cluster.actor<Consumer>(consumer).fetcher.metadata.leaders.back().leader);
}

TEST_CASE("a worker that finishes after retention has reset its partition does not stall the read-back") {
  Cluster cluster({{"consumers", "1"}, {"auto.offset.reset", "earliest"}, {"commit", "after"}});
  const ActorId consumer = cluster.id("consumer-0");
  cluster.run_for(10s);
  cluster.tell(consumer, Seek{{Partition{}, Offset{5}}});
  cluster.tell(consumer, StoreOffset{{Partition{}, Offset{2}}});
  CHECK(cluster.ending() == "pass");
}

TEST_CASE("a leader that has restarted remembers one batch so Java stores two again and librdkafka halts") {
  const auto [client, forgets, stored] = GENERATE(
      table<std::string, const char*, int>({{"java", "true", 4}, {"java", "false", 2}, {"librdkafka", "true", 2}}));
  Cluster cluster({{"client", client},
                   {"enable.idempotence", "true"},
                   {"has.snapshot-forgets-batches", forgets},
                   {"records", "2"},
                   {"consumers", "0"}});
  const ActorId producer = cluster.id("producer-0");
  cluster.hold<ProduceResponse>();
  cluster.run_for(2s);
  cluster.inject({.kind = FaultKind::pause, .nodes = {producer}, .lasts = 3s});
  cluster.disconnect(producer);
  cluster.inject({.kind = FaultKind::restart, .nodes = {cluster.broker(0)}, .lasts = 1s});
  cluster.release();
  CHECK(cluster.ending() == "pass");
  CHECK(cluster.log(0).end() == Offset{stored});
  CHECK((cluster.actor<Producer>(producer).state == Producer::State::halted) == (client == "librdkafka"));
}

TEST_CASE("with an interval of 0 librdkafka commits only when it gives up its partitions") {
  Cluster cluster({{"client", "librdkafka"}, {"auto.commit.interval.ms", "0"}, {"auto.offset.reset", "earliest"}});
  cluster.run_for(1min);
  const OwnedPartition owned = cluster.actor<Consumer>(cluster.id("consumer-0")).state.owned.at(0);
  CHECK(owned.stored == Offset{5});
  CHECK(owned.committed == Offset{0});
  CHECK(cluster.ending() == "pass");
}

TEST_CASE("a static member that returns with stale metadata still subscribes to a topic that is new to it") {
  Cluster cluster({{"subscription", "pattern"}, {"group.instance.id", "each"}, {"metadata.max.age.ms", "3000"}});
  const ActorId consumer = cluster.id("consumer-0");
  cluster.run_for(30s);
  cluster.crash(consumer);
  cluster.hold<MetadataResponse>();
  cluster.start(consumer);
  cluster.run_for(1s);
  cluster.release();
  cluster.run_for(10s);
  CHECK(cluster.actor<ClassicMember>(cluster.id("member-0")).subscription.topics.size() == 2);
}

TEST_CASE("a member that commits first gives up its id when a commit of its own gets no answer") {
  Cluster cluster({{"consumers", "1"}, {"commit", "before"}, {"records", "1"}});
  cluster.hold<OffsetCommit>();
  cluster.run_for(45s);
  CHECK(cluster.actor<Consumer>(cluster.id("consumer-0")).group.member.serial > 0);
}

}  // namespace weir::test::kafka_stories
