// The settings of one run. settings.cpp has their names and meanings.
#pragma once

#include <weir/detail/hash.hpp>

#include "types.hpp"

namespace weir::pulsar {

// clang-format off
BOOST_DEFINE_FIXED_ENUM_CLASS(SubscriptionType, std::uint8_t, Exclusive, Failover, Shared, Key_Shared)
BOOST_DEFINE_FIXED_ENUM_CLASS(InitialPosition, std::uint8_t, Latest, Earliest)
BOOST_DEFINE_FIXED_ENUM_CLASS(Batcher, std::uint8_t, DEFAULT, KEY_BASED)
BOOST_DEFINE_FIXED_ENUM_CLASS(QuotaPolicy, std::uint8_t, producer_request_hold, producer_exception, consumer_backlog_eviction)
BOOST_DEFINE_FIXED_ENUM_CLASS(SendStyle, std::uint8_t, async, sync)
BOOST_DEFINE_FIXED_ENUM_CLASS(Naming, std::uint8_t, generated, stable)
BOOST_DEFINE_FIXED_ENUM_CLASS(AckStyle, std::uint8_t, individual, cumulative)
BOOST_DEFINE_FIXED_ENUM_CLASS(OnFailure, std::uint8_t, nack, redeliver, ignore)
BOOST_DEFINE_FIXED_ENUM_CLASS(InitialSubscription, std::uint8_t, unset, audit)
// clang-format on

/// Each replaces one rule. bugs.cpp has their stories.
struct Mistakes {
  bool unfenced_recovery_read = false;
  bool confirm_during_ensemble_change = false;
  bool replaced_ack_counts = false;
  bool deletion_erases_fence = false;
  bool restart_erases_fence = false;
  bool roll_over_after_failed_close = false;
  bool pushed_counts_as_persisted = false;
  bool no_fence_after_write_error = false;
  bool ready_while_reconnecting = false;
  bool no_consumer_epoch = false;
  bool receive_overtakes_redeliver = false;
  bool keys_move_at_once = false;
  bool newcomers_held_at_read_position = false;
};

struct Options {
  // The cluster and the workload.
  std::uint32_t brokers = 0;
  std::uint32_t bookies = 0;
  std::uint32_t partitions = 0;  ///< 0: the topic is not partitioned.
  std::uint32_t producers = 0;
  std::uint32_t records = 0;
  std::uint32_t record_bytes = 0;
  std::uint32_t keys = 0;
  Duration produce_interval{};
  SendStyle send = SendStyle::async;
  std::uint32_t consumers = 0;
  Duration join_interval{};
  std::optional<Duration> leave_after;
  Duration processing_time{};
  AckStyle ack = AckStyle::individual;
  OnFailure on_failure = OnFailure::nack;
  std::optional<std::uint32_t> poison_every;
  Duration latency{};
  std::uint64_t bytes_per_second = 0;
  Duration sync_time{};
  std::optional<std::uint64_t> disk_bytes_per_second;
  std::optional<std::uint64_t> broker_bytes_per_second;

  // BookKeeper.
  std::uint32_t ensemble_size = 0;
  std::uint32_t write_quorum = 0;
  std::uint32_t ack_quorum = 0;
  Duration bookie_timeout{};
  Duration probe_interval{};
  bool journal_write = true;
  bool journal_sync = true;
  Duration group_wait{};
  Duration flush_interval{};
  bool integrity_checking = false;
  bool stamps_missing_cookies = false;
  std::optional<Duration> gc_wait;

  // The broker.
  Duration session_timeout{};
  Duration metadata_timeout{};
  Duration keep_alive_interval{};
  std::uint32_t max_entries_per_ledger = 0;
  Duration min_rollover_time{};
  Duration max_rollover_time{};
  bool deduplication = false;
  std::uint32_t snapshot_entries = 0;
  Duration snapshot_interval{};
  Duration producer_inactivity{};
  std::uint64_t mark_delete_rate = 0;  ///< In millionths.
  Duration cursor_flush{};
  std::uint32_t max_unacked_ranges = 0;
  Duration failover_delay{};
  bool failover_hashing = false;
  std::uint32_t max_unacked_per_consumer = 0;
  bool batch_index_acks = true;
  std::optional<Duration> retention_time;
  std::optional<std::uint32_t> retention_megabytes;
  Duration retention_check{};
  Duration ttl{};
  Duration expiry_check{};
  std::optional<std::uint64_t> backlog_quota;
  QuotaPolicy quota_policy = QuotaPolicy::producer_request_hold;
  Duration quota_check{};

  // The clients.
  Duration starting_backoff{};
  Duration max_backoff{};
  Duration send_timeout{};
  Naming naming = Naming::generated;
  std::uint32_t max_pending = 0;
  bool block_if_full = false;
  bool batching = true;
  Duration batching_delay{};
  std::uint32_t batching_max_messages = 0;
  std::uint32_t batching_max_bytes = 0;
  Batcher batcher = Batcher::DEFAULT;
  SubscriptionType type = SubscriptionType::Exclusive;
  InitialPosition initial_position = InitialPosition::Latest;
  std::uint32_t receiver_queue = 0;
  Duration ack_group_time{};
  Duration nack_delay{};
  Duration ack_timeout{};
  bool allow_out_of_order = false;
  std::optional<std::uint32_t> max_redeliver_count;
  InitialSubscription dead_letter_subscription = InitialSubscription::unset;
  bool retry = false;

  Mistakes mistakes;
  ActorId store;
  std::vector<ActorId> broker_actors;
  std::vector<ActorId> bookie_actors;  ///< Their ids follow one another.

  [[nodiscard]] bool is_shared() const { return type >= SubscriptionType::Shared; }
  [[nodiscard]] bool republishes() const { return consumers > 0 && max_redeliver_count; }
  [[nodiscard]] bool evicts() const { return backlog_quota && quota_policy == QuotaPolicy::consumer_backlog_eviction; }
  /// Whether a policy may acknowledge messages for the subscription.
  [[nodiscard]] bool expires() const { return ttl > Duration{} || evicts(); }
  /// Whether a message that fails goes to the retry topic, and takes its count with it.
  [[nodiscard]] bool retries_by_topic() const { return retry && on_failure == OnFailure::nack; }
  [[nodiscard]] std::uint16_t inputs() const { return static_cast<std::uint16_t>(std::max(partitions, 1U)); }
  [[nodiscard]] bool is_input(Partition partition) const { return partition.value < inputs(); }
  [[nodiscard]] Partition retry_topic() const { return {inputs()}; }
  /// Also the number of partitions that the consumers subscribe to.
  [[nodiscard]] Partition dead_letter_topic() const { return retry_topic() + (retry && republishes() ? 1 : 0); }
  [[nodiscard]] std::uint16_t all_partitions() const { return (dead_letter_topic() + (republishes() ? 1 : 0)).value; }
  [[nodiscard]] ActorId address_of(BookieId bookie) const { return bookie_actors[bookie.value]; }
  [[nodiscard]] BookieId bookie_at(ActorId actor) const {
    return {static_cast<std::uint8_t>(actor.index - bookie_actors.front().index)};
  }

  /// Entries are striped over the ensemble.
  [[nodiscard]] BookieSet write_set(const Ensemble& ensemble, EntryId entry) const {
    BookieSet set;
    for (std::uint32_t copy = 0; copy < write_quorum; ++copy) {
      set = set.with(ensemble[(static_cast<std::uint32_t>(entry.value) + copy) % ensemble_size]);
    }
    return set;
  }
  /// So many of a write set leave the rest short of an ack quorum.
  [[nodiscard]] std::uint32_t blocking_quorum() const { return write_quorum - ack_quorum + 1; }

  [[nodiscard]] ProducerName name_of(StreamId stream) const {
    return naming == Naming::stable ? ProducerName{stream.owner, 0, stream.number} : stream;
  }
  [[nodiscard]] Key key_of(const Records& record) const {
    return {static_cast<std::uint32_t>(detail::scramble(record.first) % keys)};
  }
  [[nodiscard]] bool is_poison(const Records& record) const {
    return poison_every && record.first % *poison_every == 0;
  }
};

inline const Options& options(const Context& ctx) { return ctx.settings<Options>(); }
inline const Mistakes& mistakes(const Context& ctx) { return options(ctx).mistakes; }

inline constexpr FaultPoint session_expires{"session-expires", "A working broker loses its topics, and is not told"};
inline constexpr FaultPoint bookie_error{"bookie-error", "A bookie answers an add with an error"};
inline constexpr FaultPoint processing_fails{"processing-fails", "An application fails on a message, this time"};

namespace probes {

inline const Probe ensemble_change{"an ensemble changes"};
inline const Probe no_spare{"an add fails for want of a spare bookie"};
inline const Probe writer_fenced{"a writer is fenced"};
inline const Probe entry_recovered{"recovery keeps an entry beyond the last add confirmed"};
inline const Probe recovery_ensemble_change{"an ensemble changes during recovery"};
inline const Probe limbo{"a bookie in limbo answers unknown"};
inline const Probe ledger_collected{"a bookie collects a deleted ledger"};
inline const Probe failover{"a partition gets a new owner"};
inline const Probe list_conflict{"a broker loses the race for a ledger list"};
inline const Probe rollover{"a ledger rolls over"};
inline const Probe topic_fenced{"a storage error reaches a topic"};
inline const Probe resend{"a producer resends its queue"};
inline const Probe send_failed{"pending messages fail"};
inline const Probe queue_full{"a producer's queue is full"};
inline const Probe duplicate_dropped{"a broker recognises a duplicate"};
inline const Probe duplicate_unknown{"a resent message is still being written"};
inline const Probe snapshot_loaded{"a new owner loads a deduplication snapshot"};
inline const Probe consumer_busy{"a second exclusive consumer is refused"};
inline const Probe active_changes{"the active consumer changes"};
inline const Probe key_drains{"a key waits for its former consumer"};
inline const Probe stale_epoch{"a consumer drops a message of an old epoch"};
inline const Probe ack_timed_out{"an ack times out"};
inline const Probe retried{"a message goes to the retry topic"};
inline const Probe dead_lettered{"a message goes to the dead-letter topic"};
inline const Probe dead_lettered_unseen{"a redelivery is dead-lettered without being tried"};

inline const Probe ledger_trimmed{"a ledger with entries is deleted"};
inline const Probe expired{"TTL expires messages"};
inline const Probe quota_exceeded{"a backlog exceeds its quota"};

}  // namespace probes
}  // namespace weir::pulsar
