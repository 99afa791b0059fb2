#pragma once

#include "groups.hpp"
#include "internal_topic.hpp"
#include "log.hpp"

namespace weir::kafka {

/// The offsets in `__consumer_offsets`. Those of a transaction are pending until its marker.
struct GroupOffsets {
  struct Pending {
    ProducerId producer;
    ProducerFence fence;
    PartitionOffsets offsets;
  };

  PartitionOffsets committed;
  std::vector<Pending> pending;  ///< Sorted.

  void commit(Context& ctx, const PartitionOffsets& offsets);
  Pending& of(ProducerId producer);
};
BOOST_DESCRIBE_STRUCT(GroupOffsets::Pending, (), (producer, fence, offsets))
BOOST_DESCRIBE_STRUCT(GroupOffsets, (), (committed, pending))

struct MatchPattern {};

struct GroupCoordinator {
  using Inputs = weir::Inputs<ClassicGroup, ConsumerGroup, GroupOffsets, JoinGroup, SyncGroup, Heartbeat, LeaveGroup,
                              ConsumerGroupHeartbeat, OffsetCommit, OffsetFetch, TxnOffsetCommit, TxnResponse,
                              WriteTxnMarkers, SessionExpired, RebalanceTimedOut, InitialDelayOver, RevocationTimedOut,
                              OperatorStepsIn, MatchPattern, MetadataResponse, RequestTimedOut>;

  struct Verification {
    ConnectionId client;
    TxnOffsetCommit request;
    std::uint32_t markers = 0;
    Channel channel;
  };

  /// `given` are offsets that an operator has set before the run.
  GroupCoordinator(ActorId consumer_offsets, const Cluster& layout, PartitionOffsets given)
      : topic(consumer_offsets), modern{.topics = layout.first_topics()}, offsets{std::move(given)} {}

  ActorId topic;
  ClassicGroup classic;
  ConsumerGroup modern;
  GroupOffsets offsets;
  std::vector<Verification> verifications;

  void on(Context& ctx, const Start& /*start*/) const { ctx.call(topic, Load{}); }
  void on(Context& ctx, const ClassicGroup& loaded);
  void on(Context& ctx, const ConsumerGroup& loaded);
  void on(Context& /*ctx*/, const GroupOffsets& loaded) { offsets = loaded; }

  void on(Context& ctx, const JoinGroup& request) { store_classic_if(ctx, classic.join(ctx, request)); }
  void on(Context& ctx, const SyncGroup& request) { store_classic_if(ctx, classic.sync(ctx, request)); }
  void on(Context& ctx, const Heartbeat& request) const;
  void on(Context& ctx, const LeaveGroup& request) { store_classic_if(ctx, classic.remove(ctx, request.member)); }
  void on(Context& ctx, const RebalanceTimedOut& /*timer*/) { store_classic_if(ctx, classic.end_join_phase(ctx)); }
  void on(Context& ctx, const InitialDelayOver& /*timer*/) { store_classic_if(ctx, classic.complete_if_joined(ctx)); }
  void on(Context& ctx, const OperatorStepsIn& /*timer*/) { classic.rebalance_by_hand(ctx); }
  void on(Context& ctx, const ConsumerGroupHeartbeat& request);
  void on(Context& ctx, const RevocationTimedOut& timer) { store_modern_if(ctx, modern.remove(ctx, timer.member)); }
  void on(Context& ctx, const SessionExpired& timer);
  static void on(Context& ctx, const MatchPattern& /*due*/) { ctx.call(cluster(ctx).controller, Metadata{}); }
  void on(Context& ctx, const MetadataResponse& response);

  void on(Context& ctx, const OffsetCommit& request);
  void on(Context& ctx, const OffsetFetch& request) const;
  void on(Context& ctx, const TxnOffsetCommit& request);
  void on(Context& ctx, const TxnResponse& verdict) { on_verdict(ctx, ctx.connection(), verdict.error); }
  void on(Context& ctx, const WriteTxnMarkers& request);
  void on(Context& ctx, const Disconnected& /*end*/) { on_connection_lost(ctx, ctx.connection()); }
  void on(Context& ctx, const RequestTimedOut& timer) { on_connection_lost(ctx, timer.connection); }
  void on_connection_lost(Context& ctx, ConnectionId connection);

 private:
  void store_classic_if(Context& ctx, bool has_changed) const;
  void store_modern_if(Context& ctx, bool has_changed) const;
  void watch_for_topics(Context& ctx) const;
  [[nodiscard]] bool is_unstable(const Context& ctx, Partition partition) const;
  [[nodiscard]] Error check_transactional_commit(Context& ctx, const GroupMetadata& sender) const;
  void store_offsets(Context& ctx) const;
  [[nodiscard]] Error check_commit(Context& ctx, const GroupMetadata& sender) const;
  void on_verdict(Context& ctx, ConnectionId connection, Error verdict);
  Error add_pending(Context& ctx, const TxnOffsetCommit& request);
};
BOOST_DESCRIBE_STRUCT(GroupCoordinator::Verification, (), (client, request, markers, channel))
BOOST_DESCRIBE_STRUCT(GroupCoordinator, (), (topic, classic, modern, offsets, verifications))

}  // namespace weir::kafka
