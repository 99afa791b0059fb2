#pragma once

#include <weir/kafka/detail/consumer_api.hpp>

namespace weir::kafka {

/// Where a consumer stands in one of its partitions.
struct OwnedPartition {
  enum class Stage : std::uint8_t { needs_committed, needs_reset, fetching, stuck };
  BOOST_DESCRIBE_NESTED_ENUM(Stage, needs_committed, needs_reset, fetching, stuck)

  Partition partition;
  Stage stage = Stage::needs_committed;
  Offset position;  ///< Where the next fetch begins.
  LeaderEpoch last_epoch = no_epoch;
  Offset stored = unknown_offset;
  Offset committed = unknown_offset;
  bool is_paused = false;

  [[nodiscard]] bool wants_records() const { return stage == Stage::fetching && !is_paused; }
  [[nodiscard]] bool has_uncommitted() const { return stored != unknown_offset && stored != committed; }
};
BOOST_DESCRIBE_STRUCT(OwnedPartition, (), (partition, stage, position, last_epoch, stored, committed, is_paused))

/// A consumer's partitions, and the records of them that it has fetched but not yet returned.
struct SubscriptionState {
  std::vector<OwnedPartition> owned;  ///< Sorted.
  PooledVector<ConsumerRecord> buffer;

  /// Null if it is not its own.
  OwnedPartition* find(Partition partition);
  /// Owns these from now on. After a loss, even those that it had begin anew.
  Rebalanced reassign(Context& ctx, const Partitions& partitions, bool has_lost_all);
  void assign(PartitionOffset from);
  void rewind();
  void drop_records_of(Partition partition);
  /// Gives the number of the others, which then come first.
  std::ptrdiff_t set_paused_records_aside();
};
BOOST_DESCRIBE_STRUCT(SubscriptionState, (), (owned, buffer))

}  // namespace weir::kafka
