#include <weir/kafka/protocol.hpp>

#include "kafka/messages/admin_requests.hpp"
#include "kafka/messages/group_requests.hpp"
#include "kafka/messages/requests.hpp"
#include "protocols/exchange.hpp"

namespace weir::test::kafka_servers {

using namespace std::chrono_literals;
using namespace kafka;
using enum Error;

constexpr Partition p0{0};
constexpr ProducerId writer{ActorId{0}};

/// One record of 100 bytes.
RecordBatch batch(int sequence, int epoch = 0) {
  return {.records = Records{{writer.requester}, static_cast<std::uint32_t>(sequence)},
          .producer = writer,
          .producer_epoch = {epoch},
          .sequence = {sequence},
          .bytes = 100};
}
RecordBatch stored(int sequence) {
  RecordBatch at = batch(sequence);
  at.base = {sequence};
  at.leader_epoch = {};
  return at;
}
Produce produce(RecordBatch one, Acks acks = Acks::all) { return {{{p0, std::move(one)}}, acks}; }
ProduceResponse produced(int offset) { return {{{p0, NONE, {offset}}}}; }
ProduceResponse refused(Error error) { return {{{p0, error}}}; }
Fetch fetch(int offset, std::uint32_t max_bytes = 1000, Duration wait = 10s, int epoch = 0) {
  return {.partitions = {{p0, {offset}, {epoch}}}, .partition_max_bytes = max_bytes, .max_wait = wait};
}
FetchResponse fetched(int high_watermark, PooledVector<RecordBatch> batches) {
  const auto bytes = static_cast<std::uint32_t>(100 * batches.size());
  return {{{.partition = p0,
            .high_watermark = {high_watermark},
            .batches = std::move(batches),
            .last_stable_offset = {high_watermark}}},
          bytes};
}

TEST_CASE("a Kafka leader's answers") {
  const std::vector<Value> three{produce(batch(0)), produce(batch(1)), produce(batch(2))};
  ServerUnderTest{&protocol(), "broker-0", Manner::one_connection}.check({
      {"a batch gets the next offset", three, produce(batch(3)), produced(3)},
      {"a duplicate gets its first offset", three, produce(batch(1)), produced(1)},
      {"a gap is refused", three, produce(batch(4)), refused(OUT_OF_ORDER_SEQUENCE_NUMBER)},
      {"a new epoch begins at 0", three, produce(batch(3, 1)), refused(OUT_OF_ORDER_SEQUENCE_NUMBER)},
      {"an old epoch is fenced", {produce(batch(0, 1))}, produce(batch(1)), refused(INVALID_PRODUCER_EPOCH)},
      {"acks=0 gets no answer", {}, produce(batch(0), Acks::none), {}},
      {"a fetch gets what fits its limit", three, fetch(0, 250), fetched(3, {stored(0), stored(1)})},
      {"and one batch if none fits", three, fetch(1, 1), fetched(3, {stored(1)})},
      {"an empty fetch waits as long as it asks", three, fetch(3), {}},
      {"and no longer", three, fetch(3, 1000, 100ms), FetchResponse{}},
      {"a fetch beyond the end", three, fetch(4), FetchResponse{{{p0, OFFSET_OUT_OF_RANGE}}}},
      {"a fetch from a later epoch", {}, fetch(0, 1000, 10s, 1), FetchResponse{{{p0, UNKNOWN_LEADER_EPOCH}}}},
      {"a fetch with no epoch is not checked", three, fetch(2, 1000, 10s, -1), fetched(3, {stored(2)})},
      {"offsets are listed", three, ListOffsets{{{p0, {0}}}}, ListOffsetsResponse{{{p0, NONE, {0}, {3}, {3}}}}},
      {"a partition that does not exist",
       {},
       Produce{{{Partition{99}, batch(0)}}},
       ProduceResponse{{{Partition{99}, UNKNOWN_TOPIC_OR_PARTITION}}}},
      {"an epoch's end", three, OffsetForLeaderEpoch{{{p0, no_epoch, {0}}}},
       OffsetForLeaderEpochResponse{{{NONE, {{0}, {3}}}}}},
      {"deleted records are out of range",
       {produce(batch(0)), DeleteRecords{p0, {1}}},
       fetch(0),
       FetchResponse{{{p0, OFFSET_OUT_OF_RANGE}}}},
      {"a topic is created once", {CreateTopic{{9}}}, CreateTopic{{9}}, AdminResponse{TOPIC_ALREADY_EXISTS}},
      {"on no more brokers than there are", {}, CreateTopic{{9}, 1, 2}, AdminResponse{INVALID_REPLICATION_FACTOR}},
      {"or by being asked for", {Metadata{{{9}}}}, CreateTopic{{9}}, AdminResponse{TOPIC_ALREADY_EXISTS}},
      {"a deleted topic takes no write",
       {DeleteTopic{Topology::name_of(0)}},
       produce(batch(0)),
       refused(UNKNOWN_TOPIC_OR_PARTITION)},
  });
}

TEST_CASE("a Kafka broker takes acks from each request") {
  // The follower is five seconds away.
  const Pins slow{{"default.replication.factor", "2"}, {"network.latency_us", "5000000"}};
  ServerUnderTest{&protocol(), "broker-0", Manner::one_connection, slow}.check({
      {"acks=1 does not wait for the follower", {}, produce(batch(0), Acks::leader), produced(0)},
      {"acks=all does", {}, produce(batch(0)), {}},
      {"and so does a reader", {produce(batch(0), Acks::leader)}, fetch(0), {}},
  });
  ServerUnderTest{&protocol(), "broker-1", Manner::one_connection, slow}.check({
      {"a follower takes no write", {}, produce(batch(0)), refused(NOT_LEADER_OR_FOLLOWER)},
  });
}

TEST_CASE("a Kafka controller's answers") {
  const BrokerSet all{0b111};
  const BrokerSet two{0b011};
  const auto alter = [](int leader_epoch, int partition_epoch, BrokerSet isr) {
    return AlterPartition{{{p0, {leader_epoch}, {partition_epoch}, isr}}};
  };
  const auto result = [&](Error error, int partition_epoch, BrokerSet isr) {
    return AlterPartitionResponse{{{p0, error, {BrokerId{0}, {0}, {partition_epoch}, isr, {all}}}}};
  };
  AlterPartition rejoin = alter(0, 0, all);
  rejoin.changes.front().joining = {{BrokerId{2}, BrokerEpoch{7}}};
  ServerUnderTest{&protocol(), "controller", Manner::connection_each, {{"default.replication.factor", "3"}}}.check({
      {"an ISR shrinks", {}, alter(0, 0, two), result(NONE, 1, two)},
      {"but not for another leader", {}, alter(1, 0, two), result(FENCED_LEADER_EPOCH, 0, all)},
      {"nor from another version", {}, alter(0, 1, two), result(INVALID_UPDATE_VERSION, 0, all)},
      {"a broker joins only in the life in which it caught up", {}, rejoin, result(INELIGIBLE_REPLICA, 0, all)},
  });
}

/// The actor that a table's requests come from, which the ids that a server gives are named after.
ActorId peer_of(const ServerUnderTest& server) { return server.with_peer().ids().back(); }

TEST_CASE("a Kafka group coordinator's answers") {
  const ServerUnderTest server{&protocol(),
                               "group-coordinator-0",
                               Manner::connection_each,
                               {{"group.initial.rebalance.delay.ms", "0"}, {"group.min.session.timeout.ms", "100"}}};
  const Name group{7};
  const Name range{8};
  const Name bytes{9};
  const Name instance{10};
  const MemberId one{peer_of(server)};
  const MemberId two{peer_of(server), 0, 1};
  const auto join = [&](Duration session = 45s, Duration rebalance = 5min, Name as = {}) {
    return JoinGroup{{.group = group, .instance = as}, {{range, bytes}}, session, rebalance, first_free_name, false};
  };
  const auto leads = [&](MemberId member, int generation) {
    return JoinGroupResponse{NONE, member, {generation}, member, range, {{member, {}, bytes}}};
  };
  const GroupMetadata first{group, one, {1}};
  const SyncGroup sync{first, {{one, bytes}}};
  const std::vector<Value> stable{join(), sync};
  const OffsetCommit commit{first, {{p0, {5}}}};
  const ConsumerGroupHeartbeat arrive{{group, one}, {}, 5min, std::vector{Topology::name_of(0)}};
  server.check({
      {"the first member leads", {}, join(), leads(one, 1)},
      {"a newer client is given its id first",
       {},
       JoinGroup{{group}, {{range, bytes}}, 45s},
       JoinGroupResponse{MEMBER_ID_REQUIRED, one}},
      {"members must share a protocol", stable, JoinGroup{{group}, {{bytes, bytes}}, 45s},
       JoinGroupResponse{INCONSISTENT_GROUP_PROTOCOL}},
      {"a session has its bounds", {}, join(1ms), JoinGroupResponse{INVALID_SESSION_TIMEOUT}},
      {"an assignment comes back unread", {join()}, sync, SyncGroupResponse{NONE, {1}, bytes, first_free_name, range}},
      {"a session lasts as long as its member asked", stable, Heartbeat{first}, HeartbeatResponse{}},
      {"and no longer", {join(100ms)}, Heartbeat{first}, HeartbeatResponse{UNKNOWN_MEMBER_ID}},
      {"a newcomer waits for the others", stable, join(45s, 100ms), {}},
      {"as long as the most patient asked", {join(45s, 500ms), sync}, join(45s, 200ms), {}},
      {"and no longer than that",
       {join(45s, 500ms), sync, join(45s, 500ms), Heartbeat{first}},
       Heartbeat{{group, two, {2}}},
       HeartbeatResponse{}},
      {"they hear of it by a heartbeat",
       {join(), sync, join()},
       Heartbeat{first},
       HeartbeatResponse{REBALANCE_IN_PROGRESS}},
      {"a commit waits for the assignment", {join()}, commit, OffsetCommitResponse{REBALANCE_IN_PROGRESS}},
      {"another generation cannot commit", stable, OffsetCommit{{group, one, {2}}},
       OffsetCommitResponse{ILLEGAL_GENERATION}},
      {"a commit is kept", {join(), sync, commit}, OffsetFetch{{group}}, OffsetFetchResponse{NONE, {{p0, {5}}}}},
      {"for its group alone",
       {join(), sync, commit},
       OffsetFetch{{Name{11}}, Partitions{p0}},
       OffsetFetchResponse{NONE, {{p0, unknown_offset}}}},
      {"a group with members is not deleted", stable, DeleteGroup{group}, GroupResponse{NON_EMPTY_GROUP}},
      {"a static member's return fences its former self",
       {join(45s, 5min, instance), join(45s, 5min, instance)},
       Heartbeat{{group, one, {1}, instance}},
       HeartbeatResponse{FENCED_INSTANCE_ID}},
      {"under KIP-848 the coordinator assigns", {}, arrive, ConsumerGroupHeartbeatResponse{NONE, {2}, Partitions{p0}}},
      {"and fences an epoch that it did not give",
       {arrive},
       ConsumerGroupHeartbeat{{group, one, {9}}},
       ConsumerGroupHeartbeatResponse{FENCED_MEMBER_EPOCH}},
  });
  ServerUnderTest{&protocol(), "group-coordinator-0", Manner::connection_each, {{"brokers", "2"}}}.check({
      {"only the leader of the group's partition coordinates it", {}, join(), JoinGroupResponse{NOT_COORDINATOR}},
  });
}

TEST_CASE("a Kafka transaction coordinator's answers") {
  // The modelled producer has a transactional id of its own.
  const ServerUnderTest server{
      &protocol(), "txn-coordinator-0", Manner::connection_each, {{"transactional.id", "each"}}};
  const Name name{99};
  const ProducerId id{peer_of(server)};
  const Transactor self{name, id, {0}};
  const InitProducerId init{{name}, 1min};
  const AddPartitionsToTxn add{self, {p0}};
  const EndTxn commit{self, true, true};
  server.check({
      {"the cluster gives the id", {}, init, TxnResponse{NONE, {0}, id}},
      {"each start raises the epoch", {init}, init, TxnResponse{NONE, {1}, id}},
      {"and fences the one before", {init, init}, add, TxnResponse{PRODUCER_FENCED, {0}, id}},
      {"another id is refused", {init}, EndTxn{{name, writer}}, TxnResponse{INVALID_PRODUCER_ID_MAPPING}},
      {"a timeout has its bound", {}, InitProducerId{{name}, 1h}, TxnResponse{INVALID_TRANSACTION_TIMEOUT}},
      {"an open transaction is aborted first", {init, add}, init, TxnResponse{CONCURRENT_TRANSACTIONS}},
      {"a verification adds nothing",
       {init},
       AddPartitionsToTxn{self, {p0}, true},
       TxnResponse{TRANSACTION_ABORTABLE, {0}, id}},
      {"nothing cannot be committed", {init}, commit, TxnResponse{INVALID_TXN_STATE}},
      {"a decision raises the epoch", {init, add}, commit, TxnResponse{NONE, {1}, id}},
      {"but not under version 1", {init, add}, EndTxn{self, true}, TxnResponse{NONE, {0}, id}},
      {"it can be asked for again", {init, add, commit}, commit, TxnResponse{NONE, {1}, id}},
      {"but not reversed", {init, add, commit}, EndTxn{self, false, true}, TxnResponse{INVALID_TXN_STATE}},
      {"a transaction lasts as long as its producer asked",
       {InitProducerId{{name}, 100ms}, add},
       commit,
       TxnResponse{INVALID_TXN_STATE}},
  });
}

}  // namespace weir::test::kafka_servers
