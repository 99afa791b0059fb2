// The settings of one run. settings.cpp gives each field Kafka's name and default.
#pragma once

#include "types.hpp"

namespace weir::kafka {

BOOST_DEFINE_FIXED_ENUM_CLASS(Acks, std::uint8_t, none, leader, all)
BOOST_DEFINE_FIXED_ENUM_CLASS(TransactionalId, std::uint8_t, unset, each, shared)
BOOST_DEFINE_FIXED_ENUM_CLASS(GroupProtocol, std::uint8_t, classic, consumer)
BOOST_DEFINE_FIXED_ENUM_CLASS(Assignor, std::uint8_t, range, roundrobin, sticky, cooperative_sticky)
BOOST_DEFINE_FIXED_ENUM_CLASS(InstanceId, std::uint8_t, unset, each)
BOOST_DEFINE_FIXED_ENUM_CLASS(OffsetReset, std::uint8_t, earliest, latest, none)
BOOST_DEFINE_FIXED_ENUM_CLASS(Isolation, std::uint8_t, read_uncommitted, read_committed)
BOOST_DEFINE_FIXED_ENUM_CLASS(Subscription, std::uint8_t, topics, pattern)
BOOST_DEFINE_FIXED_ENUM_CLASS(Library, std::uint8_t, java, librdkafka)
BOOST_DEFINE_FIXED_ENUM_CLASS(CommitStyle, std::uint8_t, before, after, transaction)
BOOST_DEFINE_FIXED_ENUM_CLASS(SinkKind, std::uint8_t, plain, idempotent, offsets, topic)
BOOST_DEFINE_FIXED_ENUM_CLASS(FirstSequence, std::uint8_t, zero, any, any_once_used)
BOOST_DEFINE_FIXED_ENUM_CLASS(InFlightScope, std::uint8_t, partition, connection)
BOOST_DEFINE_FIXED_ENUM_CLASS(BumpResends, std::uint8_t, refused, all, unstored)

/// Each replaces one rule by a faulty one. bugs.cpp says where it comes from.
struct Mistakes {
  bool truncate_to_high_watermark = false;
  bool epoch_lookup_omits_epoch = false;
  bool join_isr_at_high_watermark = false;
  bool unfenced_fetch = false;
  bool isr_ignores_broker_epoch = false;
  bool high_watermark_ignores_min_isr = false;
  bool recovery_skips_flush = false;
  bool snapshot_keeps_one_batch = false;
  bool needless_epoch_bump = false;
  bool marker_at_current_epoch = false;
  bool transaction_ignores_generation = false;
  bool offset_fetch_ignores_pending = false;
  bool static_return_strands = false;
  bool commit_across_gap = false;
  bool store_outlives_assignment = false;
};

struct Options {
  static constexpr std::uint32_t endless_retries = std::numeric_limits<std::int32_t>::max();

  // The cluster and the workload.
  std::uint32_t brokers;
  std::uint32_t topics;
  std::uint32_t num_partitions;
  std::uint32_t replication_factor;
  std::uint32_t producers;
  std::uint32_t records;
  std::uint32_t record_bytes;
  std::optional<std::uint32_t> keys;
  Duration produce_interval;
  Duration produce_after;
  std::vector<Partition> destinations;  ///< Of each record, where a workload lays them down.
  std::uint32_t transaction_records;
  bool aborts;
  std::uint32_t consumers;
  Subscription subscription;
  Duration topic_created_after;
  Duration join_interval;
  std::optional<Duration> leave_after;
  CommitStyle commit;
  SinkKind sink;
  std::uint32_t workers;
  Duration processing_time;
  Duration latency;
  Duration controller_latency;
  std::uint64_t bytes_per_second;
  Duration sync_time;

  // The producer.
  Acks acks;
  bool idempotence;
  std::uint32_t retries;
  std::uint32_t max_in_flight;
  Duration request_timeout;
  Duration delivery_timeout;
  Duration retry_backoff;
  Duration retry_backoff_max;
  Duration linger;
  std::uint32_t batch_size;
  std::uint64_t buffer_memory;
  TransactionalId transactional_id;
  Duration transaction_timeout;

  // The brokers.
  std::uint32_t min_insync_replicas;
  bool unclean_election;
  std::uint32_t elr_version;
  bool auto_leader_rebalance;
  Duration leader_imbalance_interval;
  Duration replica_lag_time;
  Duration replica_fetch_wait;
  Duration replica_fetch_backoff;
  std::uint32_t replica_fetch_bytes;
  Duration checkpoint_interval;
  Duration broker_heartbeat_interval;
  Duration broker_session_timeout;
  std::uint64_t flush_messages;
  std::optional<Duration> flush_time;
  std::optional<Duration> flush_scheduler_interval;
  std::optional<Duration> retention;
  FirstSequence first_sequence;
  InFlightScope in_flight_scope;
  BumpResends bump_resends;
  std::uint32_t transaction_version;
  Duration transaction_max_timeout;
  bool partition_verification;
  Duration initial_rebalance_delay;
  Duration min_session_timeout;
  Duration max_session_timeout;

  // The consumer.
  GroupProtocol group_protocol;
  Assignor assignor;
  InstanceId instance_id;
  Duration session_timeout;
  Duration heartbeat_interval;
  Duration max_poll_interval;
  std::uint32_t max_poll_records;
  bool auto_commit;
  Duration auto_commit_interval;
  Library library;
  bool auto_offset_store;
  OffsetReset offset_reset;
  Isolation isolation;
  Duration fetch_wait;
  std::uint32_t partition_fetch_bytes;
  Duration metadata_max_age;

  Mistakes mistakes;

  // Where things are.
  std::vector<ActorId> broker_actors;
  ActorId controller;
  ActorId group_coordinator;
  ActorId transaction_coordinator;

  [[nodiscard]] bool processes_in_transactions() const { return consumers > 0 && commit == CommitStyle::transaction; }
  [[nodiscard]] bool has_transactions() const {
    return processes_in_transactions() || transactional_id != TransactionalId::unset;
  }
  [[nodiscard]] bool commits_first() const { return !auto_commit && commit == CommitStyle::before; }
  /// To librdkafka, an interval of 0 means that only a rebalance or a close commits.
  [[nodiscard]] bool commits_periodically() const {
    return !auto_commit || library == Library::java || auto_commit_interval > Duration{};
  }
  [[nodiscard]] bool is_static() const { return instance_id == InstanceId::each; }
  [[nodiscard]] std::uint32_t input_partitions() const { return topics * num_partitions; }
  [[nodiscard]] std::uint32_t partitions() const {
    return input_partitions() + (processes_in_transactions() ? num_partitions : 0);
  }
  /// A pattern comes to match the last input topic, which does not exist at first.
  [[nodiscard]] std::uint32_t first_topics() const { return topics - (subscription == Subscription::pattern ? 1 : 0); }
  [[nodiscard]] std::uint32_t topic_of(Partition partition) const { return partition.value / num_partitions; }
  [[nodiscard]] Partition partition_of(std::uint32_t topic, std::uint32_t index) const {
    return {static_cast<std::uint16_t>((topic * num_partitions) + index)};
  }
  /// Replica 0 is the preferred leader.
  [[nodiscard]] BrokerId replica_of(Partition partition, std::uint32_t index) const {
    return {static_cast<std::uint8_t>((partition.value + index) % brokers)};
  }
  [[nodiscard]] bool hosts(BrokerId broker, Partition partition) const {
    return (broker.value + brokers - (partition.value % brokers)) % brokers < replication_factor;
  }
  [[nodiscard]] std::uint32_t min_isr() const { return std::min(min_insync_replicas, replication_factor); }
  [[nodiscard]] std::uint32_t records_in(std::uint64_t bytes) const {
    return static_cast<std::uint32_t>(std::clamp<std::uint64_t>(bytes / record_bytes, 1, endless_retries));
  }
};

inline const Options& options(const Context& ctx) { return ctx.settings<Options>(); }
inline const Mistakes& mistakes(const Context& ctx) { return options(ctx).mistakes; }
inline ActorId address_of(const Context& ctx, BrokerId broker) { return options(ctx).broker_actors[broker.value]; }

inline constexpr FaultPoint leader_moves{"leader-moves", "An operator moves a partition to another in-sync leader"};
inline constexpr FaultPoint slow_processing{"slow-processing", "A record takes longer than max.poll.interval.ms"};
inline constexpr FaultPoint produce_refused{"produce-refused",
                                            "A leader refuses one request with a retriable error, and takes the next"};

namespace probes {

inline const Probe retry{"a batch is retried"};
inline const Probe duplicate_dropped{"a leader recognises a duplicate batch"};
inline const Probe epoch_bump{"a producer bumps its epoch"};
inline const Probe delivery_failed{"a batch fails"};
inline const Probe send_blocked{"send blocked"};
inline const Probe isr_shrinks{"a leader shrinks its ISR"};
inline const Probe isr_expands{"a leader expands its ISR"};
inline const Probe election{"a leader is elected from the ISR"};
inline const Probe elr_election{"an eligible leader replica is elected"};
inline const Probe unclean_election{"an unclean election, or one of the last known leader"};
inline const Probe truncation{"a follower truncates"};
inline const Probe retention{"retention deletes records"};
inline const Probe offset_reset{"a position is out of range"};
inline const Probe partition_moves{"a consumer gives up a partition"};
inline const Probe eviction{"a member's session expires"};
inline const Probe static_return{"a static member returns without a rebalance"};
inline const Probe poll_timeout{"max.poll.interval.ms is exceeded"};
inline const Probe commit_refused{"a commit is refused"};
inline const Probe topic_matched{"a pattern matches a new topic"};
inline const Probe unstable_offsets{"an offset fetch meets an open transaction"};
inline const Probe producer_fenced{"a transactional producer is fenced"};
inline const Probe transaction_timeout{"a transaction times out"};
inline const Probe aborted_skipped{"a reader skips an aborted batch"};

}  // namespace probes
}  // namespace weir::kafka
