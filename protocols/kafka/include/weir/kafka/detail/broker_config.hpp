#pragma once

#include <weir/kafka/detail/cluster.hpp>

namespace weir::kafka {

BOOST_DEFINE_FIXED_ENUM_CLASS(FirstSequence, std::uint8_t, zero, any, any_once_used)

/// Of the brokers, the controller and the coordinators. What a client chooses reaches them only in its requests.
struct BrokerConfig {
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
  CleanupPolicy cleanup_policy;
  Duration cleaner_backoff;
  Duration min_compaction_lag;
  Duration delete_retention;
  std::optional<Duration> producer_id_expiration;
  std::optional<Duration> transactional_id_expiration;
  std::optional<Duration> offsets_retention;
  FirstSequence first_sequence;
  Duration transaction_max_timeout;
  bool partition_verification;
  Duration verification_backoff;
  Duration verification_backoff_max;
  bool has_new_group_coordinator;
  Duration initial_rebalance_delay;
  Duration min_session_timeout;
  Duration max_session_timeout;
  // Under `group.protocol=consumer` these two are the coordinator's, not the member's.
  Duration group_consumer_session_timeout;
  Duration group_consumer_heartbeat_interval;
  // Those of the internal topics that are unset are Kafka's defaults, but no more than there are brokers.
  std::optional<std::uint32_t> offsets_replication_factor;
  std::optional<std::uint32_t> transaction_replication_factor;
  std::optional<std::uint32_t> transaction_min_isr;
  std::uint32_t offsets_partitions = 1;
  std::uint32_t transaction_partitions = 1;
  Duration commit_timeout = std::chrono::seconds(5);
  Duration coordinator_load_time;
  bool auto_create_topics = true;
};

[[gnu::always_inline]] inline const BrokerConfig& broker_config(const Context& ctx) {
  return ctx.settings<BrokerConfig>();
}
inline CleanupPolicy cleanup_policy(const Context& ctx, const PartitionState& state) {
  return state.config.cleanup_policy.value_or(broker_config(ctx).cleanup_policy);
}

inline std::uint32_t min_isr(const Context& ctx, const PartitionState& state) {
  const std::uint32_t own = state.config.min_insync_replicas;
  return std::min(own > 0 ? own : broker_config(ctx).min_insync_replicas, state.replicas.members.size());
}

}  // namespace weir::kafka
