#pragma once

#include "../messages/cluster.hpp"

namespace weir::pulsar {

// clang-format off
BOOST_DEFINE_FIXED_ENUM_CLASS(QuotaPolicy, std::uint8_t, producer_request_hold, producer_exception, consumer_backlog_eviction)
// clang-format on

/// What a client chooses reaches a broker only in its commands.
struct BrokerConfig {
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
  std::optional<Duration> retention_time;
  std::optional<std::uint32_t> retention_megabytes;
  Duration retention_check{};
  Duration ttl{};
  Duration expiry_check{};
  std::optional<std::uint64_t> backlog_quota;
  QuotaPolicy quota_policy = QuotaPolicy::producer_request_hold;
  Duration quota_check{};

  [[nodiscard]] bool evicts() const { return backlog_quota && quota_policy == QuotaPolicy::consumer_backlog_eviction; }
  /// Whether a policy may acknowledge messages for the subscription.
  [[nodiscard]] bool expires() const { return ttl > Duration{} || evicts(); }
};

inline const BrokerConfig& broker_config(const Context& ctx) { return ctx.settings<BrokerConfig>(); }

}  // namespace weir::pulsar
