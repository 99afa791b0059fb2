// PartitionedConsumerChain: one partition's consumers, one for each type of event.
#pragma once

#include "../server/workers.hpp"
#include "commit_manager.hpp"

namespace weir::differential {

/// The Kafka consumer of each stage. The first is the group's member; the others fetch only in polling mode.
using Readers = std::array<ActorId, event_types>;

/// Nothing has arrived in the partition for a while.
struct Quiet {
  Partition partition;
};
BOOST_DESCRIBE_STRUCT(Quiet, (), (partition))

struct Chain {
  /// LimitedEventProcessor: it reads its inbox in order, keeps its own events and hands later types on.
  struct Stage {
    PooledVector<ConsumerRecord> inbox;
    PooledVector<Job> jobs;
    Offset next;  ///< It has been given all before this that concerns it.
    bool is_polling = false;
    Valve valve;

    [[nodiscard]] Offset position() const { return inbox.empty() ? next : inbox.front().offset; }
  };

  Partition partition;
  Readers readers;
  std::array<Stage, event_types> stages;
  CommitManager commits;
  Offset released;  ///< No safety distance need reach beyond this.
  bool is_draining = false;

  /// A record from this stage's own Kafka consumer.
  void take(Context& ctx, std::uint32_t stage, const ConsumerRecord& record);
  /// Moves records down the chain, as far as there is room.
  void flow(Context& ctx);
  /// The oldest job that may begin, or null.
  Job* next(Context& ctx, const Workers& workers);
  void finish(Context& ctx, const ConsumerRecord& record);

  void expect_more(Context& ctx) const;
  void fall_quiet(Context& ctx);
  /// Reads no further, so that all that it has begun can be committed.
  void drain(Context& ctx);
  void dissolve(Context& ctx) const;

 private:
  void read(Context& ctx, std::uint32_t stage);
  void hand_on(Context& ctx, std::uint32_t stage, const ConsumerRecord& record);
  void keep_up(Context& ctx, std::uint32_t stage);
  void release(Context& ctx, Offset end);
  [[nodiscard]] Offset checkpoint_before(const Context& ctx, std::uint32_t stage) const;
  [[nodiscard]] bool is_within_limit(const Context& ctx, std::uint32_t stage, const ConsumerRecord& record) const;
};
BOOST_DESCRIBE_STRUCT(Chain::Stage, (), (inbox, jobs, next, is_polling, valve))
BOOST_DESCRIBE_STRUCT(Chain, (), (partition, readers, stages, commits, released, is_draining))

}  // namespace weir::differential
