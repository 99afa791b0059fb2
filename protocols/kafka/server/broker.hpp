#pragma once

#include "controller_channels.hpp"
#include "delayed_fetches.hpp"
#include "delayed_produces.hpp"
#include "replica_fetcher.hpp"

namespace weir::kafka {

/// Leads each input to the part that it is for.
struct Broker {
  using Inputs =
      weir::Inputs<MetadataImage, BrokerHeartbeatResponse, AlterPartitionResponse, Metadata, Produce, WriteTxnMarkers,
                   TxnResponse, Fetch, ListOffsets, FetchResponse, FetchWaitOver, FetchBackoffOver, FollowerLags,
                   Flushed, CheckpointDue, FlushDue, BackgroundFlushed, RetentionDue, RequestTimedOut>;

  Broker(BrokerId id, const Cluster& layout)
      : manager(id, layout), lifecycle{{id}}, fetcher{{id}, std::vector<Channel>(layout.brokers)} {}

  ReplicaManager manager;
  BrokerLifecycle lifecycle;
  AlterPartitionManager alterations;
  ReplicaFetcher fetcher;
  DelayedProduces produces;
  DelayedFetches fetches;

  void on(Context& ctx, const Start& start);
  void on(Context& ctx, const Stop& stop);
  void on(Context& ctx, const Disconnected& /*end*/) { on_connection_lost(ctx, ctx.connection()); }
  void on(Context& ctx, const RequestTimedOut& timer) { on_connection_lost(ctx, timer.connection); }

  // Requests.
  void on(Context& ctx, const Metadata& /*request*/) const { answer(ctx, ctx.connection(), manager.leaders()); }
  void on(Context& ctx, const ListOffsets& request) const { answer(ctx, ctx.connection(), manager.list(request)); }
  void on(Context& ctx, const Produce& request);
  void on(Context& ctx, const WriteTxnMarkers& request) { on(ctx, Produce{{request.marker}, Acks::all}); }
  void on(Context& ctx, const Fetch& fetch);

  // Answers to its own.
  void on(Context& ctx, const MetadataImage& image);
  void on(Context& ctx, const BrokerHeartbeatResponse& /*response*/) { lifecycle.heartbeat(ctx); }
  void on(Context& ctx, const AlterPartitionResponse& response);
  void on(Context& ctx, const TxnResponse& verdict) { on_verdict(ctx, ctx.connection(), verdict.error); }
  void on(Context& ctx, const FetchResponse& response) { fetcher.on(ctx, manager, response); }

  // Timers and the disk.
  void on(Context& ctx, const FetchWaitOver& over) { fetches.expire(ctx, manager, over.connection); }
  void on(Context& ctx, const FetchBackoffOver& over) { fetcher.fetch_from(ctx, manager, over.leader); }
  void on(Context& ctx, const FollowerLags& lags);
  void on(Context& ctx, const Flushed& flushed);
  void on(Context& ctx, const CheckpointDue& /*due*/) { manager.checkpoint(ctx); }
  void on(Context& ctx, const FlushDue& /*due*/) const { manager.flush(ctx); }
  static void on(Context& /*ctx*/, const BackgroundFlushed& /*done*/) {}
  void on(Context& ctx, const RetentionDue& /*due*/) { manager.delete_expired(ctx); }

 private:
  void on_connection_lost(Context& ctx, ConnectionId connection);
  void on_verdict(Context& ctx, ConnectionId connection, Error verdict);
  /// After any change to a log or an ISR: answers what was waiting for it.
  void complete_delayed_operations(Context& ctx);
};
BOOST_DESCRIBE_STRUCT(Broker, (), (manager, lifecycle, alterations, fetcher, produces, fetches))

}  // namespace weir::kafka
