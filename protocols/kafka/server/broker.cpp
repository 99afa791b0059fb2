#include "broker.hpp"

namespace weir::kafka {

void Broker::on(Context& ctx, const Start& start) {
  lifecycle.self.epoch = {start.incarnation};
  fetcher.self = lifecycle.self;
  if (start.incarnation == 0) {
    on(ctx, first_image(cluster(ctx)));
    return;
  }
  lifecycle.was_clean = manager.recover(ctx);
  lifecycle.heartbeat(ctx);
}

void Broker::on(Context& ctx, const Stop& /*stop*/) {
  manager.shut_down(ctx, lifecycle.can_stop_cleanly());
  lifecycle.ask_to_shut_down(ctx);
}

void Broker::on(Context& ctx, const Produce& request) {
  produces.add(ctx, request);
  complete_delayed_operations(ctx);
}

void Broker::on(Context& ctx, const Fetch& fetch) {
  const bool has_changed = fetch.replica && count_follower_fetch(ctx, manager, *fetch.replica, fetch);
  if (has_changed) {
    manager.arm_background_tasks(ctx);
    complete_delayed_operations(ctx);
  }
  fetches.answer_or_hold(ctx, manager, fetch);
}

void Broker::on(Context& ctx, const MetadataImage& image) {
  const BrokerSet changed_leaders = manager.adopt(ctx, image);
  fetcher.start_over(ctx, manager, changed_leaders);
  lifecycle.on_image(ctx, image.offset);
  complete_delayed_operations(ctx);
}

void Broker::on(Context& ctx, const AlterPartitionResponse& response) {
  alterations.on(ctx, manager, response);
  complete_delayed_operations(ctx);
}

void Broker::on(Context& ctx, const FollowerLags& lags) {
  manager[lags.partition].on_lag(ctx, manager.peers, lags.follower);
  complete_delayed_operations(ctx);
}

void Broker::on(Context& ctx, const Flushed& flushed) {
  Replica& replica = manager[flushed.partition];
  replica.log.on_flushed();
  if (replica.leads) {
    replica.review(ctx, manager.peers);
    complete_delayed_operations(ctx);
  } else if (replica.state.leader) {
    fetcher.fetch_from(ctx, manager, *replica.state.leader);
  }
}

void Broker::on_verdict(Context& ctx, ConnectionId connection, Error verdict) {
  if (produces.on_verdict(ctx, manager, connection, verdict)) {
    complete_delayed_operations(ctx);
  }
}

// Each part knows its own connections, and passes over the others.
void Broker::on_connection_lost(Context& ctx, ConnectionId connection) {
  produces.on_client_lost(ctx, connection);
  fetches.on_connection_lost(ctx, connection);
  fetcher.on_connection_lost(ctx, connection);
  on_verdict(ctx, connection, Error::NOT_ENOUGH_REPLICAS);
  alterations.on_connection_lost(ctx, manager, connection);
  lifecycle.on_connection_lost(ctx, connection);
}

void Broker::complete_delayed_operations(Context& ctx) {
  produces.complete(ctx, manager);
  fetches.complete(ctx, manager);
  alterations.send_proposals(ctx, manager);
}

}  // namespace weir::kafka
