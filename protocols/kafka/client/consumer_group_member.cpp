#include "membership.hpp"

namespace weir::kafka {

void ConsumerGroupMember::on(Context& ctx, const Subscribe& /*subscribe*/) { on(ctx, Reconciled{}); }

void ConsumerGroupMember::on(Context& ctx, const Reconciled& /*reconciled*/) {
  const bool has_news = !is_active || owned != target;
  is_active = true;
  owned = target;
  if (has_news && !heartbeats.busy) {
    ctx.cancel(HeartbeatDue{});
    on(ctx, HeartbeatDue{});
  }
}

void ConsumerGroupMember::on(Context& ctx, const HeartbeatDue& /*due*/) {
  ctx.send_keep_alive(heartbeats.open(ctx, cluster(ctx).group_coordinator, network_config(ctx).request_timeout),
                      ConsumerGroupHeartbeat{self, owned, consumer_config(ctx).max_poll_interval});
}

void ConsumerGroupMember::on(Context& ctx, const ConsumerGroupHeartbeatResponse& response) {
  heartbeats.answered(ctx);
  if (response.error == Error::UNKNOWN_MEMBER_ID || response.error == Error::FENCED_MEMBER_EPOCH) {
    start_over(ctx, response.error == Error::UNKNOWN_MEMBER_ID);
    return;
  }
  ctx.keep_alive(consumer_config(ctx).heartbeat_interval, HeartbeatDue{});
  if (response.error == Error::NONE && (response.member_epoch != self.generation || response.assignment != target)) {
    self.generation = response.member_epoch;
    target = response.assignment;
    ctx.call(consumer, Reconcile{self, target});
  }
}

void ConsumerGroupMember::start_over(Context& ctx, bool as_new_member) {
  ctx.cancel(HeartbeatDue{});
  heartbeats.close(ctx);
  is_active = false;
  target.clear();
  self.generation = {};
  if (as_new_member) {
    ++self.member.serial;
  }
  ctx.call(consumer, Reconcile{self, {}, true});
}

void ConsumerGroupMember::on(Context& ctx, const Resign& resign) {
  if (is_active) {
    tell(ctx, cluster(ctx).group_coordinator,
         ConsumerGroupHeartbeat{{self.member, consumer_config(ctx).is_static() ? leaving_for_now : leaving}});
  }
  start_over(ctx, !resign.for_good);
}

void ConsumerGroupMember::on_connection_lost(Context& ctx, ConnectionId connection) {
  if (const bool was_waiting = heartbeats.busy; heartbeats.close_if(ctx, connection) && was_waiting) {
    ctx.keep_alive(consumer_config(ctx).heartbeat_interval, HeartbeatDue{});
  }
}

}  // namespace weir::kafka
