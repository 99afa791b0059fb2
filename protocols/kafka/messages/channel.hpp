// What every client of a broker or a coordinator needs: requests with timeouts, backoff, and metadata.
#pragma once

#include <weir/kafka/detail/cluster.hpp>
#include "requests.hpp"

namespace weir::kafka {

struct RequestTimedOut {
  ConnectionId connection;
};
BOOST_DESCRIBE_STRUCT(RequestTimedOut, (), (connection))

/// A connection that is opened on demand. A timeout closes it, so the request may still arrive later.
struct Channel {
  ConnectionId connection;
  bool busy = false;

  template <class Request>
  void ask(Context& ctx, ActorId server, Request request, Duration timeout) {
    ctx.send(open(ctx, server, timeout), std::move(request));
  }
  template <class Request>
  void ask(Context& ctx, ActorId server, Request request) {
    ask(ctx, server, std::move(request), network_config(ctx).request_timeout);
  }
  ConnectionId open(Context& ctx, ActorId server, Duration timeout);
  /// The response has come, and the connection stays for the next request.
  void answered(Context& ctx);
  void close(Context& ctx);
  /// If the connection that ended or timed out is this one, closes it and says so.
  bool close_if(Context& ctx, ConnectionId ended);
};
BOOST_DESCRIBE_STRUCT(Channel, (), (connection, busy))

/// For a request that has a connection to itself, as the rare ones do.
template <class Response>
void answer(Context& ctx, ConnectionId connection, Response response) {
  if (connection) {
    ctx.send(connection, std::move(response));
    ctx.close(connection);
  }
}

/// Sends a request whose answer nobody waits for.
template <class Request>
void tell(Context& ctx, ActorId server, Request request) {
  answer(ctx, ctx.connect(server), std::move(request));
}

/// From `retry.backoff.ms`, doubling up to `retry.backoff.max.ms`.
struct Backoff {
  std::uint8_t doublings = 0;

  Duration next(const Context& ctx);
};
BOOST_DESCRIBE_STRUCT(Backoff, (), (doublings))

/// A backoff is over.
struct Retry {};
struct RefreshMetadata {};

/// The leaders as a client last heard of them. It starts from those that the cluster started with.
struct MetadataCache {
  std::vector<LeaderAndEpoch> leaders;
  Channel channel;
  Backoff backoff;

  explicit MetadataCache(const Cluster& layout);

  /// If the leader is not known, asks for metadata after a backoff.
  std::optional<BrokerId> leader_of(Context& ctx, Partition partition) {
    const std::optional<BrokerId> leader = leaders[partition.value].leader;
    if (!leader) {
      refresh_soon(ctx);
    }
    return leader;
  }
  [[nodiscard]] LeaderEpoch epoch_of(Partition partition) const { return leaders[partition.value].epoch; }
  [[nodiscard]] std::uint32_t input_topics(const Cluster& layout) const;
  void forget(Partition partition) { leaders[partition.value].leader.reset(); }
  void forget(BrokerId broker);
  void refresh_soon(Context& ctx);
  void refresh(Context& ctx);
  void absorb(Context& ctx, const MetadataResponse& response);
};
BOOST_DESCRIBE_STRUCT(MetadataCache, (), (leaders, channel, backoff))

/// The cluster as it starts: every broker registered, and every replica in sync.
MetadataImage first_image(const Cluster& layout);
PartitionState first_state(const Cluster& layout, Partition partition);

}  // namespace weir::kafka
