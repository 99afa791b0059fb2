#include "../messages/assignors.hpp"
#include "membership.hpp"

namespace weir::kafka {
namespace {

bool is_cooperative(const Context& ctx) { return consumer_config(ctx).assignor == Assignor::cooperative_sticky; }

Duration rebalance_request_timeout(const Context& ctx) {
  constexpr std::chrono::seconds margin{5};
  return std::max(network_config(ctx).request_timeout, consumer_config(ctx).max_poll_interval + margin);
}

}  // namespace

void ClassicMember::on(Context& ctx, const Subscribe& subscribe) {
  subscription.topics = subscribe.topics;
  must_rejoin = true;
  if (phase == Phase::outside) {
    join(ctx);
  } else if (phase == Phase::stable) {
    prepare(ctx);
  }
}

// An eager member gives everything up before it joins. Its subscription still says what it had, for a sticky assignor.
void ClassicMember::prepare(Context& ctx) {
  phase = Phase::preparing;
  ctx.call(consumer, Reconcile{{subscription.member, subscription.generation},
                               is_cooperative(ctx) ? subscription.owned : Partitions{}});
}

void ClassicMember::on(Context& ctx, const Reconciled& /*reconciled*/) {
  if (phase == Phase::preparing) {
    join(ctx);
  } else if (phase == Phase::applying && must_rejoin) {
    prepare(ctx);
  } else if (phase == Phase::applying) {
    phase = Phase::stable;
  }
}

void ClassicMember::fall_silent(Context& ctx) {
  ctx.cancel(HeartbeatDue{});
  ctx.cancel(Retry{});
  rebalance.close(ctx);
  if (heartbeats.busy) {
    heartbeats.close(ctx);
  }
}

void ClassicMember::join(Context& ctx) {
  fall_silent(ctx);
  phase = Phase::joining;
  must_rejoin = false;
  rebalance.ask(ctx, cluster(ctx).group_coordinator,
                JoinGroup{subscription, consumer_config(ctx).session_timeout, consumer_config(ctx).max_poll_interval},
                rebalance_request_timeout(ctx));
}

void ClassicMember::on(Context& ctx, const JoinGroupResponse& response) {
  if (response.error != Error::NONE) {
    rebalance.close(ctx);
    on_error(ctx, response.error);
    return;
  }
  // On another connection it could reach a restarted coordinator, to which this generation means another round.
  rebalance.answered(ctx);
  SyncGroup request{{subscription.member, response.generation}};
  std::vector<Partitions> assignments =
      assign(consumer_config(ctx).assignor, response.members, cluster(ctx).num_partitions);
  for (std::size_t index = 0; index < assignments.size(); ++index) {
    request.assignments.emplace_back(response.members[index].member, std::move(assignments[index]));
  }
  rebalance.ask(ctx, cluster(ctx).group_coordinator, std::move(request), rebalance_request_timeout(ctx));
}

void ClassicMember::on(Context& ctx, const SyncGroupResponse& response) {
  rebalance.close(ctx);
  if (response.error != Error::NONE) {
    on_error(ctx, response.error);
    return;
  }
  // What a cooperative member gives up now is handed out in a second round.
  must_rejoin = must_rejoin || (is_cooperative(ctx) && !std::ranges::includes(response.assignment, subscription.owned));
  subscription.owned = response.assignment;
  subscription.generation = response.generation;
  phase = Phase::applying;
  backoff = {};
  ctx.call(consumer, Reconcile{{subscription.member, subscription.generation}, subscription.owned});
  ctx.keep_alive(consumer_config(ctx).heartbeat_interval, HeartbeatDue{});
}

void ClassicMember::on(Context& ctx, const HeartbeatDue& /*due*/) {
  ctx.send_keep_alive(heartbeats.open(ctx, cluster(ctx).group_coordinator, network_config(ctx).request_timeout),
                      Heartbeat{{subscription.member, subscription.generation}});
}

void ClassicMember::on(Context& ctx, const HeartbeatResponse& response) {
  heartbeats.answered(ctx);
  ctx.keep_alive(consumer_config(ctx).heartbeat_interval, HeartbeatDue{});
  if (response.error != Error::NONE) {
    on_error(ctx, response.error);
  }
}

void ClassicMember::on_error(Context& ctx, Error error) {
  if (error != Error::REBALANCE_IN_PROGRESS) {
    start_over(ctx, error != Error::ILLEGAL_GENERATION);
  } else if (phase == Phase::joining) {
    ctx.after(backoff.next(ctx), Retry{});
  } else if (phase == Phase::stable) {
    prepare(ctx);
  } else if (phase == Phase::applying) {
    must_rejoin = true;
  }
}

void ClassicMember::start_over(Context& ctx, bool as_new_member) {
  fall_silent(ctx);
  subscription = {subscription.member, subscription.topics};
  if (as_new_member) {
    ++subscription.member.serial;
  }
  phase = Phase::preparing;
  ctx.call(consumer, Reconcile{{subscription.member}, {}, true});
}

void ClassicMember::on(Context& ctx, const Resign& resign) {
  // A static member only stops its heartbeats.
  if (phase != Phase::outside && !consumer_config(ctx).is_static()) {
    tell(ctx, cluster(ctx).group_coordinator, LeaveGroup{subscription.member});
  }
  if (resign.for_good) {
    fall_silent(ctx);
    phase = Phase::outside;
  } else {
    start_over(ctx, true);
  }
}

void ClassicMember::on_connection_lost(Context& ctx, ConnectionId connection) {
  if (const bool was_waiting = heartbeats.busy; heartbeats.close_if(ctx, connection) && was_waiting) {
    ctx.keep_alive(consumer_config(ctx).heartbeat_interval, HeartbeatDue{});
  } else if (rebalance.close_if(ctx, connection)) {
    ctx.after(backoff.next(ctx), Retry{});
  }
}

}  // namespace weir::kafka
