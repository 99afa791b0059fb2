// The requests and responses between clients, brokers and the controller.
#pragma once

#include <weir/kafka/detail/types.hpp>

namespace weir::kafka {

// The controller.

struct PartitionState {
  std::optional<BrokerId> leader;
  LeaderEpoch leader_epoch = no_epoch;  ///< None while the topic does not exist.
  PartitionEpoch partition_epoch;
  BrokerSet isr;

  [[nodiscard]] std::string text(Names names) const;
};
BOOST_DESCRIBE_STRUCT(PartitionState, (), (leader, leader_epoch, partition_epoch, isr))

struct MetadataImage {
  MetadataOffset offset;
  BrokerSet fenced;
  std::vector<BrokerEpoch> broker_epochs;
  std::vector<PartitionState> partitions;
};
BOOST_DESCRIBE_STRUCT(MetadataImage, (), (offset, fenced, broker_epochs, partitions))

struct BrokerRegistration {
  BrokerId broker;
  BrokerEpoch epoch;
  bool was_clean = false;
};
BOOST_DESCRIBE_STRUCT(BrokerRegistration, (), (broker, epoch, was_clean))

/// Also the broker's fetch of the metadata log: it is answered early, with an image, if there is news.
struct BrokerHeartbeat {
  BrokerId broker;
  BrokerEpoch epoch;
  MetadataOffset metadata_offset;
  bool want_shutdown = false;
};
BOOST_DESCRIBE_STRUCT(BrokerHeartbeat, (), (broker, epoch, metadata_offset, want_shutdown))

struct BrokerHeartbeatResponse {};

struct IsrChange {
  Partition partition;
  LeaderEpoch leader_epoch;
  PartitionEpoch partition_epoch;
  BrokerSet isr;
  std::vector<std::pair<BrokerId, BrokerEpoch>> joining;
};
BOOST_DESCRIBE_STRUCT(IsrChange, (), (partition, leader_epoch, partition_epoch, isr, joining))

struct AlterPartition {
  std::vector<IsrChange> changes;
};
BOOST_DESCRIBE_STRUCT(AlterPartition, (), (changes))

struct IsrResult {
  Partition partition;
  Error error = Error::NONE;
  PartitionState state;
};
BOOST_DESCRIBE_STRUCT(IsrResult, (), (partition, error, state))

struct AlterPartitionResponse {
  std::vector<IsrResult> results;
};
BOOST_DESCRIBE_STRUCT(AlterPartitionResponse, (), (results))

// Brokers.

struct Metadata {};

struct LeaderAndEpoch {
  std::optional<BrokerId> leader;
  LeaderEpoch epoch = no_epoch;

  [[nodiscard]] std::string text(Names names) const;
};
BOOST_DESCRIBE_STRUCT(LeaderAndEpoch, (), (leader, epoch))

struct MetadataResponse {
  std::vector<LeaderAndEpoch> leaders;
};
BOOST_DESCRIBE_STRUCT(MetadataResponse, (), (leaders))

struct PartitionBatch {
  Partition partition;
  RecordBatch batch;

  [[nodiscard]] std::string text(Names names) const;
};
BOOST_DESCRIBE_STRUCT(PartitionBatch, (), (partition, batch))

struct Produce {
  PooledVector<PartitionBatch> batches;
  Acks acks = Acks::all;
  std::uint32_t bytes = 0;
};
BOOST_DESCRIBE_STRUCT(Produce, (), (batches, acks, bytes))

struct ProduceResult {
  Partition partition;
  Error error = Error::NONE;
  Offset base = unknown_offset;

  [[nodiscard]] std::string text(Names names) const;
};
BOOST_DESCRIBE_STRUCT(ProduceResult, (), (partition, error, base))

struct ProduceResponse {
  PooledVector<ProduceResult> results;
};
BOOST_DESCRIBE_STRUCT(ProduceResponse, (), (results))

struct PartitionFetch {
  Partition partition;
  Offset offset;
  LeaderEpoch current_leader_epoch;
  LeaderEpoch last_fetched_epoch = no_epoch;
  // A follower's own, which stand in for what a fetch session remembers having told it.
  Offset high_watermark;
  Offset log_start;

  [[nodiscard]] std::string text(Names names) const;
};
BOOST_DESCRIBE_STRUCT(PartitionFetch, (),
                      (partition, offset, current_leader_epoch, last_fetched_epoch, high_watermark, log_start))

struct ReplicaState {
  BrokerId id;
  BrokerEpoch epoch;
};
BOOST_DESCRIBE_STRUCT(ReplicaState, (), (id, epoch))

struct Fetch {
  PooledVector<PartitionFetch> partitions;
  std::optional<ReplicaState> replica;  ///< Absent from a consumer's.
  bool read_committed = false;
  std::uint32_t partition_max_bytes = 0;
  Duration max_wait{};
};
BOOST_DESCRIBE_STRUCT(Fetch, (), (partitions, replica, read_committed, partition_max_bytes, max_wait))

struct EpochEnd {
  LeaderEpoch epoch;
  Offset end;
};
BOOST_DESCRIBE_STRUCT(EpochEnd, (), (epoch, end))

struct TransactionSpan {
  ProducerId producer;
  Offset first;
  Offset marker = unknown_offset;
};
BOOST_DESCRIBE_STRUCT(TransactionSpan, (), (producer, first, marker))

bool is_aborted(const RecordBatch& batch, std::span<const TransactionSpan> aborted);

struct FetchedPartition {
  Partition partition;
  Error error = Error::NONE;
  Offset high_watermark;
  Offset log_start;
  std::optional<EpochEnd> diverging;
  PooledVector<RecordBatch> batches;
  std::vector<TransactionSpan> aborted;

  /// What a consumer gets from `position` on: no markers, and nothing that is listed as aborted.
  void unpack(Context& ctx, Offset position, PooledVector<ConsumerRecord>& records) const;

  [[nodiscard]] std::string text(Names names) const;
};
BOOST_DESCRIBE_STRUCT(FetchedPartition, (), (partition, error, high_watermark, log_start, diverging, batches, aborted))

/// As in a fetch session, a partition with no news is left out.
struct FetchResponse {
  PooledVector<FetchedPartition> partitions;
  std::uint32_t bytes = 0;
};
BOOST_DESCRIBE_STRUCT(FetchResponse, (), (partitions, bytes))

struct ListOffsets {
  struct Wanted {
    Partition partition;
    LeaderEpoch current_leader_epoch;
  };

  PooledVector<Wanted> partitions;
  bool read_committed = false;
};
BOOST_DESCRIBE_STRUCT(ListOffsets::Wanted, (), (partition, current_leader_epoch))
BOOST_DESCRIBE_STRUCT(ListOffsets, (), (partitions, read_committed))

struct ListOffsetsResponse {
  struct Listed {
    Partition partition;
    Error error = Error::NONE;
    Offset earliest;
    Offset latest;
    Offset log_end;  ///< As a debugging client may ask for.
  };

  PooledVector<Listed> partitions;
};
BOOST_DESCRIBE_STRUCT(ListOffsetsResponse::Listed, (), (partition, error, earliest, latest, log_end))
BOOST_DESCRIBE_STRUCT(ListOffsetsResponse, (), (partitions))

// Transactions.

struct InitProducerId {
  ProducerId producer;  ///< Stands for its `transactional.id`.
  Duration transaction_timeout{};
};
BOOST_DESCRIBE_STRUCT(InitProducerId, (), (producer, transaction_timeout))

struct AddPartitionsToTxn {
  ProducerId producer;
  ProducerEpoch epoch;
  Partitions partitions;
  bool verify_only = false;
};
BOOST_DESCRIBE_STRUCT(AddPartitionsToTxn, (), (producer, epoch, partitions, verify_only))

struct AddOffsetsToTxn {
  ProducerId producer;
  ProducerEpoch epoch;
};
BOOST_DESCRIBE_STRUCT(AddOffsetsToTxn, (), (producer, epoch))

struct EndTxn {
  ProducerId producer;
  ProducerEpoch epoch;
  bool commit = false;
};
BOOST_DESCRIBE_STRUCT(EndTxn, (), (producer, epoch, commit))

/// The transaction coordinator's answer to each of the above, with the epoch to go on with.
struct TxnResponse {
  Error error = Error::NONE;
  ProducerEpoch epoch;
};
BOOST_DESCRIBE_STRUCT(TxnResponse, (), (error, epoch))

struct WriteTxnMarkers {
  PartitionBatch marker;
};
BOOST_DESCRIBE_STRUCT(WriteTxnMarkers, (), (marker))

struct WriteTxnMarkersResponse {
  Error error = Error::NONE;
};
BOOST_DESCRIBE_STRUCT(WriteTxnMarkersResponse, (), (error))

}  // namespace weir::kafka
