// A consumer's heartbeat thread, under each protocol. It tells the Consumer what to own.
#pragma once

#include <weir/kafka/detail/client_config.hpp>

#include "../messages/channel.hpp"
#include "../messages/group_requests.hpp"

namespace weir::kafka {

/// Joins the group, or joins again because more topics match.
struct Subscribe {
  std::uint32_t topics = 0;
};
BOOST_DESCRIBE_STRUCT(Subscribe, (), (topics))

/// Gives up the member's place. Unless it is for good, the next poll joins as a new member.
struct Resign {
  bool for_good = false;
};
BOOST_DESCRIBE_STRUCT(Resign, (), (for_good))

/// To the Consumer, which acts on it within a poll and answers `Reconciled`.
struct Reconcile {
  GroupMetadata group;
  Partitions partitions;
  bool lost = false;  ///< What it had may be another's by now, so there is nothing to commit.
};
BOOST_DESCRIBE_STRUCT(Reconcile, (), (group, partitions, lost))

struct Reconciled {};
struct HeartbeatDue {};

inline MemberId first_member_id(const Context& ctx, ActorId consumer, const Start& start) {
  return {.instance = consumer, .incarnation = start.incarnation, .is_static = consumer_config(ctx).is_static()};
}

struct ClassicMember {
  using Inputs = weir::Inputs<Subscribe, Resign, Reconciled, JoinGroupResponse, SyncGroupResponse, HeartbeatResponse,
                              HeartbeatDue, Retry, RequestTimedOut>;

  enum class Phase : std::uint8_t { outside, preparing, joining, applying, stable };
  BOOST_DESCRIBE_NESTED_ENUM(Phase, outside, preparing, joining, applying, stable)

  ActorId consumer;
  Subscription subscription;
  Phase phase = Phase::outside;
  bool must_rejoin = false;
  Channel rebalance;
  Channel heartbeats;
  Backoff backoff;

  void on(Context& ctx, const Start& start) { subscription.member = first_member_id(ctx, consumer, start); }
  void on(Context& ctx, const Subscribe& subscribe);
  void on(Context& ctx, const Resign& resign);
  void on(Context& ctx, const Reconciled& reconciled);
  void on(Context& ctx, const JoinGroupResponse& response);
  void on(Context& ctx, const SyncGroupResponse& response);
  void on(Context& ctx, const HeartbeatDue& due);
  void on(Context& ctx, const HeartbeatResponse& response);
  void on(Context& ctx, const Retry& /*retry*/) { join(ctx); }
  void on(Context& ctx, const Disconnected& /*end*/) { on_connection_lost(ctx, ctx.connection()); }
  void on(Context& ctx, const RequestTimedOut& timer) { on_connection_lost(ctx, timer.connection); }
  void on_connection_lost(Context& ctx, ConnectionId connection);

  void prepare(Context& ctx);
  void join(Context& ctx);
  void on_error(Context& ctx, Error error);
  void start_over(Context& ctx, bool as_new_member);
  void fall_silent(Context& ctx);
};
BOOST_DESCRIBE_STRUCT(ClassicMember, (), (consumer, subscription, phase, must_rejoin, rebalance, heartbeats, backoff))

struct ConsumerGroupMember {
  using Inputs =
      weir::Inputs<Subscribe, Resign, Reconciled, ConsumerGroupHeartbeatResponse, HeartbeatDue, RequestTimedOut>;

  ActorId consumer;
  GroupMetadata self;
  Partitions target;
  Partitions owned;
  bool is_active = false;
  Channel heartbeats;

  void on(Context& ctx, const Start& start) { self.member = first_member_id(ctx, consumer, start); }
  void on(Context& ctx, const Subscribe& subscribe);
  void on(Context& ctx, const Resign& resign);
  void on(Context& ctx, const Reconciled& reconciled);
  void on(Context& ctx, const HeartbeatDue& due);
  void on(Context& ctx, const ConsumerGroupHeartbeatResponse& response);
  void on(Context& ctx, const Disconnected& /*end*/) { on_connection_lost(ctx, ctx.connection()); }
  void on(Context& ctx, const RequestTimedOut& timer) { on_connection_lost(ctx, timer.connection); }
  void on_connection_lost(Context& ctx, ConnectionId connection);

  void start_over(Context& ctx, bool as_new_member);
};
BOOST_DESCRIBE_STRUCT(ConsumerGroupMember, (), (consumer, self, target, owned, is_active, heartbeats))

}  // namespace weir::kafka
