// Each producer and each consumer has its own.
#pragma once

#include <weir/kafka/detail/cluster.hpp>

namespace weir::kafka {

BOOST_DEFINE_FIXED_ENUM_CLASS(Library, std::uint8_t, java, librdkafka)
BOOST_DEFINE_FIXED_ENUM_CLASS(InFlightScope, std::uint8_t, partition, connection)
BOOST_DEFINE_FIXED_ENUM_CLASS(BumpResends, std::uint8_t, refused, all, unstored)
BOOST_DEFINE_FIXED_ENUM_CLASS(GroupProtocol, std::uint8_t, classic, consumer)
BOOST_DEFINE_FIXED_ENUM_CLASS(Assignor, std::uint8_t, range, roundrobin, sticky, cooperative_sticky)
BOOST_DEFINE_FIXED_ENUM_CLASS(InstanceId, std::uint8_t, unset, each)
BOOST_DEFINE_FIXED_ENUM_CLASS(OffsetReset, std::uint8_t, earliest, latest, none)
BOOST_DEFINE_FIXED_ENUM_CLASS(Isolation, std::uint8_t, read_uncommitted, read_committed)
BOOST_DEFINE_FIXED_ENUM_CLASS(TopicChoice, std::uint8_t, topics, pattern)
BOOST_DEFINE_FIXED_ENUM_CLASS(CommitStyle, std::uint8_t, before, after, transaction)

/// The one group of the modelled consumers.
constexpr Name modelled_group = first_free_name;

/// A `transactional.id` or a `group.instance.id` that is this client's own.
inline Name name_after(ActorId client) { return first_free_name + client.index; }

struct ProducerConfig {
  /// Of one producer and partition. With idempotence no more may be in flight.
  static constexpr std::uint32_t batches_a_leader_remembers = 5;
  static constexpr std::uint32_t endless_retries = std::numeric_limits<std::int32_t>::max();

  Acks acks;
  bool idempotence;
  std::uint32_t retries;
  std::uint32_t max_in_flight;
  Duration delivery_timeout;
  Duration linger;
  std::uint32_t batch_size;
  std::uint64_t buffer_memory;
  Duration transaction_timeout;
  InFlightScope in_flight_scope;
  BumpResends bump_resends;

  /// With a limit of one, Java holds a partition back until its batch is settled. librdkafka only limits each
  /// connection.
  [[nodiscard]] bool sends_in_turn(Library library) const {
    return max_in_flight == 1 && (library == Library::java || in_flight_scope == InFlightScope::partition);
  }
};

/// With how its application subscribes and commits.
struct ConsumerConfig {
  GroupProtocol group_protocol;
  Assignor assignor;
  InstanceId instance_id;
  Duration session_timeout;
  Duration heartbeat_interval;
  Duration max_poll_interval;
  std::uint32_t max_poll_records;
  bool auto_commit;
  Duration auto_commit_interval;
  bool auto_offset_store;
  OffsetReset offset_reset;
  Isolation isolation;
  Duration fetch_wait;
  std::uint32_t partition_fetch_bytes;
  TopicChoice subscription;
  CommitStyle commit;

  [[nodiscard]] bool commits_first() const { return !auto_commit && commit == CommitStyle::before; }
  [[nodiscard]] bool is_static() const { return instance_id == InstanceId::each; }
};

inline Library library(const Context& ctx) { return ctx.settings<Library>(); }
[[gnu::always_inline]] inline const ProducerConfig& producer_config(const Context& ctx) {
  return ctx.settings<ProducerConfig>();
}
[[gnu::always_inline]] inline const ConsumerConfig& consumer_config(const Context& ctx) {
  return ctx.settings<ConsumerConfig>();
}

}  // namespace weir::kafka
