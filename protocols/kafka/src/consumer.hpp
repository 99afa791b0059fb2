// KafkaConsumer: the poll loop's view of the group, positions, fetching and commits.
#pragma once

#include "membership.hpp"

namespace weir::kafka {

// What an application says to its consumer, and hears back.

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
  ActorId auditor;
};
BOOST_DESCRIBE_STRUCT(AskProgress, (), (auditor))

/// The offsets up to which a consumer has committed its partitions.
struct Progress {
  PartitionOffsets done;
};
BOOST_DESCRIBE_STRUCT(Progress, (), (done))

struct CommitDue {};
struct PollTimedOut {};
struct MetadataAged {};

struct Consumer {
  using Inputs =
      weir::Inputs<Poll, StoreOffset, CommitSync, Seek, Pause, Assign, Rewind, Resubscribe, Close, AskProgress,
                   Reconcile, OffsetCommitResponse, OffsetFetchResponse, ListOffsetsResponse, FetchResponse,
                   MetadataResponse, CommitDue, PollTimedOut, MetadataAged, RefreshMetadata, Retry, RequestTimedOut>;

  enum class Stage : std::uint8_t { needs_committed, needs_reset, fetching, stuck };
  BOOST_DESCRIBE_NESTED_ENUM(Stage, needs_committed, needs_reset, fetching, stuck)
  enum class Life : std::uint8_t { unsubscribed, subscribed, closed };
  BOOST_DESCRIBE_NESTED_ENUM(Life, unsubscribed, subscribed, closed)

  struct Owned {
    Partition partition;
    Stage stage = Stage::needs_committed;
    Offset position;  ///< Where the next fetch begins.
    LeaderEpoch last_epoch = no_epoch;
    Offset stored = unknown_offset;
    Offset committed = unknown_offset;
    bool is_paused = false;

    [[nodiscard]] bool wants_records() const { return stage == Stage::fetching && !is_paused; }
  };

  /// Without a `member` it is outside the group.
  Consumer(ActorId owner, ActorId member, const Options& option)
      : application(owner),
        membership(member),
        life(member ? Life::unsubscribed : Life::subscribed),
        metadata(option),
        fetchers(option.brokers) {}

  ActorId application;
  ActorId membership;
  Life life;
  std::uint32_t topics = 0;  ///< How many its subscription names.
  GroupMetadata group;
  std::vector<Owned> owned;  ///< Sorted.
  PooledVector<ConsumerRecord> buffer;
  std::optional<Reconcile> pending;
  bool has_tried_last_commit = false;  ///< Before acting on `pending`.
  bool is_polling = false;
  bool application_commits = false;
  bool application_waits = false;  ///< For the commit in flight.
  bool commit_is_due = false;
  PartitionOffsets committing;
  PartitionOffsets strays;  ///< Stored for partitions that it does not own, which only a mistake allows.
  MetadataCache metadata;
  Channel commits;
  Channel lookups;
  std::vector<Channel> fetchers;  ///< By broker.

  // consumer.cpp: the poll loop and rebalances.
  void on(Context& ctx, const Poll& poll);
  void on(Context& ctx, const Reconcile& reconcile);
  void on(Context& ctx, const PollTimedOut& timer) const;
  void on(Context& ctx, const Resubscribe& /*request*/) const { ctx.call(membership, Resign{}); }
  void on(Context& ctx, const Close& close);
  void on(Context& ctx, const Stop& /*stop*/) { on(ctx, Close{}); }
  void on(Context& ctx, const AskProgress& request) const;
  void on(Context& ctx, const Retry& /*retry*/) { drive(ctx); }
  WEIR_KAFKA_LOSES_CONNECTIONS;

  // consumer_commits.cpp
  void on(Context& ctx, const StoreOffset& store);
  void on(Context& ctx, const CommitSync& commit);
  void on(Context& ctx, const CommitDue& due);
  void on(Context& ctx, const OffsetCommitResponse& response);

  // consumer_fetches.cpp
  void on(Context& ctx, const Seek& seek);
  void on(Context& ctx, const Pause& pause);
  void on(Context& ctx, const Assign& assign);
  void on(Context& ctx, const Rewind& rewind);
  void on(Context& ctx, const OffsetFetchResponse& response);
  void on(Context& ctx, const ListOffsetsResponse& response);
  void on(Context& ctx, const FetchResponse& response);
  void on(Context& ctx, const MetadataResponse& response);
  void on(Context& ctx, const RefreshMetadata& /*due*/) { metadata.refresh(ctx); }
  void on(Context& ctx, const MetadataAged& aged);

 private:
  void drive(Context& ctx);
  void apply(Context& ctx, const Reconcile& target);
  /// Gives the number of the others, which then come first.
  std::ptrdiff_t set_paused_records_aside();
  void deliver(Context& ctx, std::ptrdiff_t count);

  void store(Context& ctx, Owned& partition, Offset offset);
  void store_consumed(Context& ctx);
  [[nodiscard]] PartitionOffsets uncommitted() const;
  void commit(Context& ctx);
  void schedule_commit(Context& ctx, bool after_refusal = false) const;

  void move_to(Context& ctx, Owned& partition, Offset offset);
  void abandon_fetches(Context& ctx);
  void abandon_fetch_of(Context& ctx, Partition partition);
  void find_positions(Context& ctx);
  void reset_position(Context& ctx, const ListOffsetsResponse::Listed& listed);
  /// Null if it is not its own.
  Owned* find_owned(Partition partition);
  void fetch(Context& ctx);
  void absorb(Context& ctx, Owned& partition, const FetchedPartition& fetched);
};
BOOST_DESCRIBE_STRUCT(Consumer::Owned, (), (partition, stage, position, last_epoch, stored, committed, is_paused))
BOOST_DESCRIBE_STRUCT(Consumer, (),
                      (application, membership, life, topics, group, owned, buffer, pending, has_tried_last_commit,
                       is_polling, application_commits, application_waits, commit_is_due, committing, strays, metadata,
                       commits, lookups, fetchers))

}  // namespace weir::kafka
