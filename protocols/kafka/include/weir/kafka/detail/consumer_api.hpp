// What an application says to its consumer, and hears back.
#pragma once

#include <weir/kafka/detail/client_config.hpp>

namespace weir::kafka {

/// Blocks until there are records. Rebalances happen meanwhile.
struct Poll {};

struct Polled {
  PooledVector<ConsumerRecord> records;
  GroupMetadata group;
};
BOOST_DESCRIBE_STRUCT(Polled, (), (records, group))

/// The rebalance listener.
struct Rebalanced {
  Partitions revoked;
  Partitions assigned;
};
BOOST_DESCRIBE_STRUCT(Rebalanced, (), (revoked, assigned))

/// Marks an offset as the one to commit.
struct StoreOffset {
  PartitionOffset next;
};
BOOST_DESCRIBE_STRUCT(StoreOffset, (), (next))

/// One attempt to commit what is stored.
struct CommitSync {};

struct CommitDone {
  Error error = Error::NONE;
};
BOOST_DESCRIBE_STRUCT(CommitDone, (), (error))

struct Seek {
  PartitionOffset to;
};
BOOST_DESCRIBE_STRUCT(Seek, (), (to))

/// Stops fetching and delivering a partition, or goes on with it.
struct Pause {
  Partition partition;
  bool is_paused = true;
};
BOOST_DESCRIBE_STRUCT(Pause, (), (partition, is_paused))

/// For a consumer outside the group: reads this partition too, from this offset; with `unknown_offset`, no longer.
struct Assign {
  PartitionOffset from;
};
BOOST_DESCRIBE_STRUCT(Assign, (), (from))

/// Goes back to the committed offsets.
struct Rewind {};
/// Unsubscribes and subscribes, so that whatever it sent under its old member id can do no harm.
struct Resubscribe {};
struct Close {};

/// From the read-back, through an application that has no work in hand.
struct AskProgress {
  ActorId reader;
};
BOOST_DESCRIBE_STRUCT(AskProgress, (), (reader))

/// The offsets up to which a consumer has committed its partitions.
struct Progress {
  PartitionOffsets done;
};
BOOST_DESCRIBE_STRUCT(Progress, (), (done))

}  // namespace weir::kafka
