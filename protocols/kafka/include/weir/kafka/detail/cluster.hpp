// What every process knows, as from a bootstrap and its first metadata.
#pragma once

#include <weir/kafka/detail/probes.hpp>
#include <weir/kafka/detail/types.hpp>

namespace weir::kafka {

/// Each replaces one rule by a faulty one. bugs.cpp says where it comes from.
struct Bugs {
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

struct Topology {
  std::uint32_t brokers;
  std::uint32_t topics;  ///< Input topics.
  std::uint32_t num_partitions;
  std::uint32_t replication_factor;
  std::uint32_t transaction_version;

  [[nodiscard]] std::uint32_t input_partitions() const { return topics * num_partitions; }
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
};

struct Cluster : Topology {
  bool has_output_topic = false;
  std::optional<Duration> last_topic_created_after;  ///< None if it is there from the start.
  std::vector<ActorId> broker_actors;
  ActorId controller;
  ActorId group_coordinator;
  ActorId transaction_coordinator;

  [[nodiscard]] std::uint32_t partitions() const {
    return input_partitions() + (has_output_topic ? num_partitions : 0);
  }
  [[nodiscard]] std::uint32_t first_topics() const { return topics - (last_topic_created_after ? 1 : 0); }
};

/// Of any process that makes requests, as brokers and coordinators also do.
struct NetworkConfig {
  Duration request_timeout;
  Duration retry_backoff;
  Duration retry_backoff_max;
};

inline const Bugs& bugs(const Context& ctx) { return ctx.settings<Bugs>(); }
inline const Cluster& cluster(const Context& ctx) { return ctx.settings<Cluster>(); }
inline const NetworkConfig& network_config(const Context& ctx) { return ctx.settings<NetworkConfig>(); }
inline ActorId address_of(const Context& ctx, BrokerId broker) { return cluster(ctx).broker_actors[broker.value]; }

}  // namespace weir::kafka
