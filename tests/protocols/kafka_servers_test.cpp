#include <weir/kafka/protocol.hpp>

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
  return {.records = Records{{writer.client}, static_cast<std::uint32_t>(sequence)},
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
  return {{{.partition = p0, .high_watermark = {high_watermark}, .batches = std::move(batches)}}, bytes};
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
      {"offsets are listed", three, ListOffsets{{{p0, {0}}}}, ListOffsetsResponse{{{p0, NONE, {0}, {3}, {3}}}}},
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
  const auto result = [](Error error, int partition_epoch, BrokerSet isr) {
    return AlterPartitionResponse{{{p0, error, {BrokerId{0}, {0}, {partition_epoch}, isr}}}};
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

TEST_CASE("a Kafka group coordinator's answers") {
  const MemberId one{ActorId{0}};
  const MemberId two{ActorId{1}};
  const auto join = [](MemberId member, Duration session = 45s, Duration rebalance = 5min) {
    return JoinGroup{{member, 1}, session, rebalance};
  };
  const SyncGroup sync{{one, {1}}, {{one, {p0}}}};
  const Heartbeat beat{{one, {1}}};
  const std::vector<Value> stable{join(one), sync};
  const OffsetCommit commit{{one, {1}}, {{p0, {5}}}};
  const MemberId fixed{.instance = ActorId{0}, .is_static = true};
  const MemberId returned{.instance = ActorId{0}, .incarnation = 1, .is_static = true};
  const ConsumerGroupHeartbeat arrive{{one}, {}, 5min};
  ServerUnderTest{
      &protocol(), "group-coordinator", Manner::connection_each, {{"group.initial.rebalance.delay.ms", "0"}}}
      .check({
          {"the first member leads", {}, join(one), JoinGroupResponse{NONE, {1}, {{one, 1}}}},
          {"its assignment comes back", {join(one)}, sync, SyncGroupResponse{NONE, {1}, {p0}}},
          {"a session lasts as long as its member asked", stable, beat, HeartbeatResponse{}},
          {"and no longer", {join(one, 100ms)}, beat, HeartbeatResponse{UNKNOWN_MEMBER_ID}},
          {"a newcomer waits for the others", stable, join(two, 45s, 100ms), {}},
          {"as long as the most patient asked",
           {join(one, 45s, 100ms), sync},
           join(two, 45s, 200ms),
           JoinGroupResponse{NONE, {2}, {{two, 1}}}},
          {"they hear of it by a heartbeat",
           {join(one), sync, join(two)},
           beat,
           HeartbeatResponse{REBALANCE_IN_PROGRESS}},
          {"a commit waits for the assignment", {join(one)}, commit, OffsetCommitResponse{REBALANCE_IN_PROGRESS}},
          {"another generation cannot commit", stable, OffsetCommit{{one, {2}}},
           OffsetCommitResponse{ILLEGAL_GENERATION}},
          {"a commit is kept", {join(one), sync, commit}, OffsetFetch{{p0}}, OffsetFetchResponse{NONE, {{p0, {5}}}}},
          {"a static member's return fences its former self",
           {join(fixed), join(returned)},
           Heartbeat{{fixed, {1}}},
           HeartbeatResponse{FENCED_INSTANCE_ID}},
          {"under KIP-848 the coordinator assigns", {}, arrive, ConsumerGroupHeartbeatResponse{NONE, {1}, {p0}}},
          {"and fences an epoch that it did not give",
           {arrive},
           ConsumerGroupHeartbeat{{one, {9}}},
           ConsumerGroupHeartbeatResponse{FENCED_MEMBER_EPOCH}},
      });
}

TEST_CASE("a Kafka transaction coordinator's answers") {
  const InitProducerId init{writer, 1min};
  const AddPartitionsToTxn add{writer, {0}, {p0}};
  const EndTxn commit{writer, {0}, true};
  const Pins transactional{{"transactional.id", "each"}};
  ServerUnderTest{&protocol(), "txn-coordinator", Manner::connection_each, transactional}.check({
      {"each start raises the epoch", {init}, init, TxnResponse{NONE, {1}}},
      {"and fences the one before", {init, init}, add, TxnResponse{PRODUCER_FENCED, {0}}},
      {"an open transaction is aborted first", {init, add}, init, TxnResponse{CONCURRENT_TRANSACTIONS}},
      {"a verification adds nothing",
       {init},
       AddPartitionsToTxn{writer, {0}, {p0}, true},
       TxnResponse{INVALID_TXN_STATE}},
      {"nothing cannot be committed", {init}, commit, TxnResponse{INVALID_TXN_STATE}},
      {"a decision raises the epoch", {init, add}, commit, TxnResponse{NONE, {1}}},
      {"it can be asked for again", {init, add, commit}, commit, TxnResponse{NONE, {1}}},
      {"but not reversed", {init, add, commit}, EndTxn{writer, {0}, false}, TxnResponse{INVALID_TXN_STATE}},
      {"a transaction lasts as long as its producer asked",
       {InitProducerId{writer, 100ms}, add},
       commit,
       TxnResponse{PRODUCER_FENCED}},
  });
}

}  // namespace weir::test::kafka_servers
