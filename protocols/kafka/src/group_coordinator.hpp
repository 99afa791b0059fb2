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

  GroupCoordinator(ActorId consumer_offsets, const Options& option);

  ActorId topic;
  ClassicGroup classic;
  ConsumerGroup modern;
  GroupOffsets offsets;
  std::vector<Verification> verifications;

  void on(Context& ctx, const Start& start) const;
  void on(Context& ctx, const ClassicGroup& loaded);
  void on(Context& ctx, const ConsumerGroup& loaded);
  void on(Context& /*ctx*/, const GroupOffsets& loaded) { offsets = loaded; }

  void on(Context& ctx, const JoinGroup& request) { store_if(ctx, classic.join(ctx, request.claim)); }
  void on(Context& ctx, const SyncGroup& request) { store_if(ctx, classic.sync(ctx, request)); }
  void on(Context& ctx, const Heartbeat& request) const;
  void on(Context& ctx, const LeaveGroup& request) { store_if(ctx, classic.remove(ctx, request.member)); }
  void on(Context& ctx, const RebalanceTimedOut& /*timer*/) { store_if(ctx, classic.end_join_phase(ctx)); }
  void on(Context& ctx, const InitialDelayOver& /*timer*/) { store_if(ctx, classic.complete_if_joined(ctx)); }
  void on(Context& ctx, const OperatorStepsIn& /*timer*/) { classic.rebalance_by_hand(ctx); }
  void on(Context& ctx, const ConsumerGroupHeartbeat& request) { store_if(ctx, modern.heartbeat(ctx, request)); }
  void on(Context& ctx, const RevocationTimedOut& timer) { store_if(ctx, modern.remove(ctx, timer.member)); }
  void on(Context& ctx, const SessionExpired& timer);
  static void on(Context& ctx, const MatchPattern& /*due*/) { ctx.call(options(ctx).controller, Metadata{}); }
  void on(Context& ctx, const MetadataResponse& response);

  void on(Context& ctx, const OffsetCommit& request);
  void on(Context& ctx, const OffsetFetch& request) const;
  void on(Context& ctx, const TxnOffsetCommit& request);
  void on(Context& ctx, const TxnResponse& verdict) { on_verdict(ctx, ctx.connection(), verdict.error); }
  void on(Context& ctx, const WriteTxnMarkers& request);
  WEIR_KAFKA_LOSES_CONNECTIONS;

 private:
  void store_if(Context& ctx, bool has_changed) const;
  void store_offsets(Context& ctx) const;
  [[nodiscard]] Error check_commit(Context& ctx, const GroupMetadata& sender) const;
  void on_verdict(Context& ctx, ConnectionId connection, Error verdict);
  Error add_pending(Context& ctx, const TxnOffsetCommit& request);
};
BOOST_DESCRIBE_STRUCT(GroupCoordinator::Verification, (), (client, request, markers, channel))
BOOST_DESCRIBE_STRUCT(GroupCoordinator, (), (topic, classic, modern, offsets, verifications))

}  // namespace weir::kafka
