// What every process knows, as from a bootstrap and its first metadata.
#pragma once

#include <weir/kafka/detail/partitions.hpp>
#include <weir/kafka/detail/probes.hpp>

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
  bool leader_ignores_new_partitions = false;
  bool position_outlives_topic = false;
  bool epoch_outlives_topic = false;
  bool reassignment_ignores_isr = false;
  bool retire_without_moving = false;
  bool offsets_age_from_commit = false;
  bool cleaner_ignores_aborts = false;
};

/// The topics that the modelled workload declares. Servers go by the metadata alone.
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
  [[nodiscard]] static Name name_of(std::uint32_t topic) { return first_free_name + topic; }
};

BOOST_DEFINE_FIXED_ENUM_CLASS(CoordinatorType, std::uint8_t, group, transaction)

inline Name internal_topic_of(CoordinatorType type) {
  return type == CoordinatorType::group ? offsets_topic : transaction_state_topic;
}

/// The actors of one broker's process.
struct BrokerActors {
  ActorId broker;
  ActorId group_coordinator;  ///< Nobody, if the run has no groups.
  ActorId transaction_coordinator;

  [[nodiscard]] ActorId coordinator(CoordinatorType type) const {
    return type == CoordinatorType::group ? group_coordinator : transaction_coordinator;
  }
};

struct Cluster : Topology {
  bool has_output_topic = false;
  bool has_compacted_input = false;
  bool is_served = false;
  bool has_changing_topics = false;  ///< Only then is there anything for a client's periodic refresh to find.
  BrokerSet spares;                  ///< Among `brokers`, but not in the cluster until an operator adds them.
  std::optional<Duration> last_topic_created_after;  ///< None if it is there from the start.
  std::vector<PartitionState> first_partitions;      ///< The declared topics', then the internal ones'.
  std::vector<BrokerActors> actors;                  ///< By broker.
  ActorId controller;
  /// Stands outside the cluster. It is told of each commit of offsets, and in a served run of each change to the
  /// topics.
  ActorId observer;

  /// Of the declared topics.
  [[nodiscard]] std::uint32_t partitions() const {
    return input_partitions() + (has_output_topic ? num_partitions : 0);
  }
  [[nodiscard]] bool is_output(Name topic) const { return has_output_topic && topic == name_of(topics); }
  [[nodiscard]] std::uint32_t first_topics() const { return topics - (last_topic_created_after ? 1 : 0); }
};

/// Of any process that makes requests, as brokers and coordinators also do.
struct NetworkConfig {
  Duration request_timeout;
  Duration retry_backoff;
  Duration retry_backoff_max;
  Duration metadata_max_age;
};

[[gnu::always_inline]] inline const Bugs& bugs(const Context& ctx) { return ctx.settings<Bugs>(); }
[[gnu::always_inline]] inline const Cluster& cluster(const Context& ctx) { return ctx.settings<Cluster>(); }
[[gnu::always_inline]] inline const NetworkConfig& network_config(const Context& ctx) {
  return ctx.settings<NetworkConfig>();
}
inline ActorId address_of(const Context& ctx, BrokerId broker) { return cluster(ctx).actors[broker.value].broker; }

}  // namespace weir::kafka
