#include "membership.hpp"

namespace weir::kafka {

void ConsumerGroupMember::on(Context& ctx, const Start& start) {
  self = outside_group(ctx);
  self.member = {ctx.self(), start.incarnation};
}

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
  ctx.send_keep_alive(
      heartbeats.open(ctx, coordinator.address(ctx), network_config(ctx).request_timeout),
      ConsumerGroupHeartbeat{self, owned, consumer_config(ctx).max_poll_interval, first_topics(cluster(ctx).topics)});
}

void ConsumerGroupMember::on(Context& ctx, const ConsumerGroupHeartbeatResponse& response) {
  heartbeats.answered(ctx);
  coordinator.on_error(ctx, response.error);
  if (response.error != Error::NONE && response.error != Error::UNRELEASED_INSTANCE_ID &&
      !is_of_coordinator(response.error)) {
    start_over(ctx, response.error != Error::FENCED_MEMBER_EPOCH);
    return;
  }
  ctx.keep_alive(consumer_config(ctx).heartbeat_interval, HeartbeatDue{});
  if (response.assignment && (response.member_epoch != self.generation || response.assignment != target)) {
    self.generation = response.member_epoch;
    target = *response.assignment;
    ctx.call(consumer, Reconcile{self, target, false, coordinator.broker});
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
  ctx.call(consumer, Reconcile{self, {}, true, coordinator.broker});
}

void ConsumerGroupMember::on(Context& ctx, const Resign& resign) {
  if (is_active) {
    tell(ctx, coordinator.address(ctx),
         ConsumerGroupHeartbeat{
             {self.group, self.member, consumer_config(ctx).is_static() ? leaving_for_now : leaving, self.instance}});
  }
  start_over(ctx, !resign.for_good);
}

void ConsumerGroupMember::on_connection_lost(Context& ctx, ConnectionId connection) {
  coordinator.channel.close_if(ctx, connection);
  if (heartbeats.fail_if(ctx, connection)) {
    coordinator.rediscover(ctx);
    ctx.keep_alive(consumer_config(ctx).heartbeat_interval, HeartbeatDue{});
  }
}

}  // namespace weir::kafka
