// Kafka's identities, errors and record batches. Offsets are exclusive: each names the next one.
#pragma once

#include <weir/actor.hpp>
#include <weir/facts.hpp>

#include <weir/common/collections.hpp>
#include <weir/common/timers.hpp>

namespace weir::kafka {

using namespace common;

using Offset = Number<struct OffsetTag>;
using Sequence = Number<struct SequenceTag>;
using LeaderEpoch = Number<struct LeaderEpochTag>;
using PartitionEpoch = Number<struct PartitionEpochTag>;
using ProducerEpoch = Number<struct ProducerEpochTag>;
using MetadataOffset = Number<struct MetadataOffsetTag>;
/// Of a classic group, or a member's epoch under `group.protocol=consumer`. 0 is none.
using Generation = Number<struct GenerationTag>;
/// A process's incarnation serves as its epoch.
using BrokerEpoch = Number<struct BrokerEpochTag, std::uint16_t>;
using CoordinatorEpoch = Number<struct CoordinatorEpochTag, std::uint16_t>;
using BrokerId = Number<struct BrokerIdTag, std::uint8_t>;
using BrokerSet = IdSet<BrokerId>;
/// Partitions are numbered through all topics: the inputs in turn, then the output.
using Partition = Number<struct PartitionTag, std::uint16_t>;
using Partitions = PooledVector<Partition>;

constexpr LeaderEpoch no_epoch{-1};
constexpr Offset unknown_offset{-1};
/// Stands for `__consumer_offsets` in a transaction.
constexpr Partition offsets_partition{std::numeric_limits<std::uint16_t>::max()};

inline LogId log_of(Partition partition) { return {partition.value}; }
inline Position position_of(Offset offset) { return {static_cast<std::uint32_t>(offset.value)}; }

// Kafka's own error names, so that a trace reads like its logs.
// clang-format off
BOOST_DEFINE_FIXED_ENUM_CLASS(Error, std::uint8_t,
  NONE, OFFSET_OUT_OF_RANGE, NOT_LEADER_OR_FOLLOWER, NETWORK_EXCEPTION, NOT_ENOUGH_REPLICAS,
  NOT_ENOUGH_REPLICAS_AFTER_APPEND, FENCED_LEADER_EPOCH, UNKNOWN_LEADER_EPOCH, OFFSET_NOT_AVAILABLE,
  INVALID_UPDATE_VERSION, INELIGIBLE_REPLICA,
  OUT_OF_ORDER_SEQUENCE_NUMBER, INVALID_PRODUCER_EPOCH, PRODUCER_FENCED, INVALID_TXN_STATE, CONCURRENT_TRANSACTIONS,
  TRANSACTION_COORDINATOR_FENCED,
  ILLEGAL_GENERATION, UNKNOWN_MEMBER_ID, REBALANCE_IN_PROGRESS, FENCED_INSTANCE_ID, UNRELEASED_INSTANCE_ID,
  STALE_MEMBER_EPOCH, FENCED_MEMBER_EPOCH, UNSTABLE_OFFSET_COMMIT)
// clang-format on

BOOST_DEFINE_FIXED_ENUM_CLASS(Acks, std::uint8_t, none, leader, all)

/// Empty without idempotence. A transactional producer keeps its id, so its `life` stays 0.
struct ProducerId {
  ActorId client;
  std::uint16_t life = 0;

  auto operator<=>(const ProducerId&) const = default;
  [[nodiscard]] std::string text(Names names) const;
};
BOOST_DESCRIBE_STRUCT(ProducerId, (), (client, life))

struct ConsumerRecord {
  Records record;
  Partition partition;
  Offset offset;
  LeaderEpoch leader_epoch = no_epoch;

  [[nodiscard]] std::string text(Names names) const;
};
BOOST_DESCRIBE_STRUCT(ConsumerRecord, (), (record, partition, offset, leader_epoch))

struct PartitionOffset {
  Partition partition;
  Offset offset;
  LeaderEpoch leader_epoch = no_epoch;  ///< In a commit: no leader of an earlier epoch need have this offset.

  bool operator==(const PartitionOffset&) const = default;
  [[nodiscard]] std::string text(Names names) const;
};
BOOST_DESCRIBE_STRUCT(PartitionOffset, (), (partition, offset, leader_epoch))
using PartitionOffsets = PooledVector<PartitionOffset>;

void set_offset(PartitionOffsets& offsets, PartitionOffset entry);

enum class BatchKind : std::uint8_t { plain, transactional, commit_marker, abort_marker };

struct RecordBatch {
  std::optional<Records> records;  ///< A marker has none.
  Offset base = unknown_offset;
  LeaderEpoch leader_epoch = no_epoch;
  ProducerId producer;
  ProducerEpoch producer_epoch;
  Sequence sequence;
  CoordinatorEpoch coordinator_epoch;
  BatchKind kind = BatchKind::plain;
  std::uint32_t bytes = 0;
  PooledVector<ConsumerRecord> inputs;  ///< For a processor's output, what each record was made from.

  [[nodiscard]] bool is_marker() const { return !records; }
  [[nodiscard]] std::int32_t size() const { return records ? static_cast<std::int32_t>(records->count) : 1; }
  [[nodiscard]] Offset end() const { return base + size(); }
  [[nodiscard]] std::string text(Names names) const;
};
BOOST_DESCRIBE_STRUCT(RecordBatch, (),
                      (records, base, leader_epoch, producer, producer_epoch, sequence, coordinator_epoch, kind, bytes,
                       inputs))

/// One life of a client in a group.
struct MemberId {
  ActorId instance;
  std::uint16_t incarnation = 0;
  std::uint16_t serial = 0;
  bool is_static = false;  ///< Then `instance` is its `group.instance.id`, which each of its requests names.

  auto operator<=>(const MemberId&) const = default;
  [[nodiscard]] std::string text(Names names) const;
};
BOOST_DESCRIBE_STRUCT(MemberId, (), (instance, incarnation, serial, is_static))

struct GroupMetadata {
  MemberId member;
  Generation generation;

  bool operator==(const GroupMetadata&) const = default;
};
BOOST_DESCRIBE_STRUCT(GroupMetadata, (), (member, generation))

}  // namespace weir::kafka
