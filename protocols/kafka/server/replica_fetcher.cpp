#include "replica_fetcher.hpp"

namespace weir::kafka {

void ReplicaFetcher::fetch_from(Context& ctx, const ReplicaManager& manager, BrokerId leader) {
  Channel& channel = channels[leader.value];
  if (channel.busy || ctx.is_armed(FetchBackoffOver{leader})) {
    return;
  }
  const BrokerConfig& config = broker_config(ctx);
  Fetch fetch{
      .replica = self, .partition_max_bytes = config.replica_fetch_bytes, .max_wait = config.replica_fetch_wait};
  for (const Replica& replica : manager.replicas) {
    const Log& log = replica.log;
    if (replica.state.leader != leader || !replica.state.replicas.members.contains(self.id)) {
      continue;
    }
    if (!log.flushing.empty()) {
      return;
    }
    fetch.partitions.push_back(
        {log.partition, log.end(), replica.state.leader_epoch, log.last_epoch(), log.high_watermark, log.start});
  }
  if (!fetch.partitions.empty()) {
    channel.ask(ctx, address_of(ctx, leader), std::move(fetch),
                config.replica_fetch_wait + network_config(ctx).request_timeout);
  }
}

void ReplicaFetcher::start_over(Context& ctx, const ReplicaManager& manager, BrokerSet leaders) {
  for (BrokerId leader; leader.value < channels.size(); ++leader) {
    if (leaders.contains(leader)) {
      channels[leader.value].close(ctx);
      ctx.cancel(FetchBackoffOver{leader});
      fetch_from(ctx, manager, leader);
    }
  }
}

void ReplicaFetcher::on(Context& ctx, ReplicaManager& manager, const FetchResponse& response) {
  Channel* const channel = find_by(channels, &Channel::connection, ctx.connection());
  ctx.require(channel != nullptr, "A fetch is answered on the connection that asked");
  const BrokerId leader{static_cast<std::uint8_t>(channel - channels.data())};
  channel->busy = false;  // The next fetch puts the timeout off.
  bool only_errors = !response.partitions.empty();
  for (const FetchedPartition& fetched : response.partitions) {
    if (fetched.error == Error::NONE) {
      manager[fetched.partition].replicate(ctx, fetched);
      manager.arm_background_tasks(ctx);
      only_errors = false;
    }
  }
  if (only_errors) {
    ctx.after(broker_config(ctx).replica_fetch_backoff, FetchBackoffOver{leader});
  } else {
    fetch_from(ctx, manager, leader);
  }
  if (!channel->busy) {
    ctx.cancel(RequestTimedOut{channel->connection});
  }
}

void ReplicaFetcher::on_connection_lost(Context& ctx, ConnectionId connection) {
  for (BrokerId leader; leader.value < channels.size(); ++leader) {
    if (channels[leader.value].close_if(ctx, connection)) {
      ctx.after(broker_config(ctx).replica_fetch_backoff, FetchBackoffOver{leader});
    }
  }
}

}  // namespace weir::kafka
