#include "channel.hpp"

namespace weir::kafka {

ConnectionId Channel::open(Context& ctx, ActorId server, Duration timeout) {
  if (!connection) {
    connection = ctx.connect(server);
  }
  busy = true;
  ctx.backstop(timeout, RequestTimedOut{connection}, connection);
  return connection;
}

void Channel::answered(Context& ctx) {
  if (busy) {
    busy = false;
    ctx.cancel(RequestTimedOut{connection});
  }
}

void Channel::close(Context& ctx) {
  if (connection) {
    answered(ctx);
    ctx.close(connection);
    connection = {};
  }
}

bool Channel::close_if(Context& ctx, ConnectionId ended) {
  if (connection != ended) {
    return false;
  }
  close(ctx);
  return true;
}

Duration Backoff::next(const Context& ctx) {
  const Duration pause = network_config(ctx).retry_backoff * (std::int64_t{1} << doublings);
  if (pause < network_config(ctx).retry_backoff_max && pause > Duration::zero()) {
    ++doublings;
  }
  return std::min(pause, network_config(ctx).retry_backoff_max);
}

PartitionState first_state(const Cluster& layout, Partition partition) {
  PartitionState state{layout.replica_of(partition, 0), LeaderEpoch{0}};
  for (std::uint32_t index = 0; index < layout.replication_factor; ++index) {
    state.isr = state.isr.with(layout.replica_of(partition, index));
  }
  return state;
}

MetadataImage first_image(const Cluster& layout) {
  MetadataImage image{.broker_epochs = std::vector<BrokerEpoch>(layout.brokers)};
  image.partitions.reserve(layout.partitions());
  for (Partition partition; partition.value < layout.partitions(); ++partition) {
    const std::uint32_t topic = layout.topic_of(partition);
    const bool exists = topic < layout.first_topics() || topic >= layout.topics;
    image.partitions.push_back(exists ? first_state(layout, partition) : PartitionState{});
  }
  return image;
}

MetadataCache::MetadataCache(const Cluster& layout) {
  leaders.reserve(layout.partitions());
  for (const PartitionState& state : first_image(layout).partitions) {
    leaders.push_back({state.leader, state.leader_epoch});
  }
}

std::uint32_t MetadataCache::input_topics(const Cluster& layout) const {
  return epoch_of(layout.partition_of(layout.topics - 1, 0)) == no_epoch ? layout.topics - 1 : layout.topics;
}

void MetadataCache::forget(BrokerId broker) {
  for (LeaderAndEpoch& known : leaders) {
    if (known.leader == broker) {
      known.leader.reset();
    }
  }
}

void MetadataCache::refresh_soon(Context& ctx) {
  if (!channel.busy && !ctx.is_armed(RefreshMetadata{})) {
    ctx.after(backoff.next(ctx), RefreshMetadata{});
  }
}

void MetadataCache::refresh(Context& ctx) {
  if (!channel.busy) {
    const std::vector<ActorId>& brokers = cluster(ctx).broker_actors;
    channel.ask(ctx, brokers[ctx.choose(static_cast<std::uint32_t>(brokers.size()))], Metadata{});
  }
}

void MetadataCache::absorb(Context& ctx, const MetadataResponse& response) {
  channel.close(ctx);
  for (std::size_t index = 0; index < leaders.size(); ++index) {
    const LeaderAndEpoch& heard = response.leaders[index];
    if (heard.epoch > leaders[index].epoch) {
      backoff = {};
    }
    if (heard.epoch >= leaders[index].epoch) {
      leaders[index] = heard;
    }
  }
}

}  // namespace weir::kafka
