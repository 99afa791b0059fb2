#pragma once

#include "channel.hpp"
#include "replica.hpp"

namespace weir::kafka {

struct FetchWaitOver {
  ConnectionId connection;
};
BOOST_DESCRIBE_STRUCT(FetchWaitOver, (), (connection))

struct FetchBackoffOver {
  BrokerId leader;
};
BOOST_DESCRIBE_STRUCT(FetchBackoffOver, (), (leader))

struct CheckpointDue {};
struct FlushDue {};
struct BackgroundFlushed {};

/// What the logs held when this was armed has now outlived `retention.ms`.
struct RetentionDue {};

struct Broker {
  using Inputs =
      weir::Inputs<MetadataImage, BrokerHeartbeatResponse, AlterPartitionResponse, Metadata, Produce, WriteTxnMarkers,
                   TxnResponse, Fetch, ListOffsets, FetchResponse, FetchWaitOver, FetchBackoffOver, FollowerLags,
                   Flushed, CheckpointDue, FlushDue, BackgroundFlushed, RetentionDue, RequestTimedOut>;

  struct Append {
    ProduceResult result;
    Offset end;
    LeaderEpoch leader_epoch;
    bool done = false;
  };
  /// A connection with produce requests. Only the first is being served, so responses keep their order.
  struct Session {
    ConnectionId connection;
    PooledVector<Produce> requests;
    PooledVector<Append> appends;
    Channel verification;
    PooledVector<std::pair<LeaderEpoch, std::uint32_t>> guards;  ///< Each batch's epoch and markers, when verified.
  };
  struct WaitingFetch {
    ConnectionId connection;
    Fetch fetch;
  };

  Broker(BrokerId id, const Options& option);

  Peers peers;
  BrokerEpoch epoch;
  bool was_clean = false;
  std::optional<MetadataOffset> metadata_offset;  ///< None until it has registered.
  std::vector<Replica> replicas;                  ///< By partition; one that is not hosted here has only its state.
  Channel heartbeats;
  Channel alterations;
  std::vector<Channel> fetchers;  ///< By leader.
  std::vector<Session> sessions;
  std::vector<WaitingFetch> waiting_fetches;
  std::vector<Offset> expiring;  ///< By partition, while `RetentionDue` is armed.
  bool checkpoint_armed = false;

  // broker.cpp: its life, the controller, and the background tasks.
  void on(Context& ctx, const Start& start);
  void on(Context& ctx, const Stop& stop);
  void on(Context& ctx, const MetadataImage& image);
  void on(Context& ctx, const BrokerHeartbeatResponse& /*response*/) { heartbeat(ctx); }
  void on(Context& ctx, const AlterPartitionResponse& response);
  void on(Context& ctx, const FollowerLags& lags);
  void on(Context& ctx, const Flushed& flushed);
  void on(Context& ctx, const CheckpointDue& due);
  void on(Context& ctx, const FlushDue& due) const;
  static void on(Context& /*ctx*/, const BackgroundFlushed& /*done*/) {}
  void on(Context& ctx, const RetentionDue& due);
  WEIR_KAFKA_LOSES_CONNECTIONS;

  // broker_produce.cpp
  void on(Context& ctx, const Produce& request);
  void on(Context& ctx, const WriteTxnMarkers& request) { on(ctx, Produce{{request.marker}}); }
  void on(Context& ctx, const TxnResponse& verdict);

  // broker_fetch.cpp: serving readers, and following leaders.
  void on(Context& ctx, const Metadata& request) const;
  void on(Context& ctx, const ListOffsets& request) const;
  void on(Context& ctx, const Fetch& fetch);
  void on(Context& ctx, const FetchWaitOver& over);
  void on(Context& ctx, const FetchResponse& response);
  void on(Context& ctx, const FetchBackoffOver& over) { fetch_from(ctx, over.leader); }

 private:
  void heartbeat(Context& ctx);
  void send_proposals(Context& ctx);
  void arm_background_tasks(Context& ctx);
  /// After any change to a log or an ISR: answers what was waiting for it.
  void complete_delayed_operations(Context& ctx);

  void serve_sessions(Context& ctx);
  void serve(Context& ctx, Session& session);
  bool start_verification(Context& ctx, Session& session);
  void append_all(Context& ctx, Session& session, Error verdict);
  bool complete(const Context& ctx, Append& append, bool awaits_replicas) const;

  [[nodiscard]] Error check(const Context& ctx, const Fetch& fetch, const PartitionFetch& wanted) const;
  [[nodiscard]] bool has_news(const Context& ctx, const Fetch& fetch) const;
  void respond(Context& ctx, ConnectionId connection, const Fetch& fetch) const;
  void serve_fetches(Context& ctx);
  void fetch_from(Context& ctx, BrokerId leader);
};
BOOST_DESCRIBE_STRUCT(Broker::Append, (), (result, end, leader_epoch, done))
BOOST_DESCRIBE_STRUCT(Broker::Session, (), (connection, requests, appends, verification, guards))
BOOST_DESCRIBE_STRUCT(Broker::WaitingFetch, (), (connection, fetch))
BOOST_DESCRIBE_STRUCT(Broker, (),
                      (peers, epoch, was_clean, metadata_offset, replicas, heartbeats, alterations, fetchers, sessions,
                       waiting_fetches, expiring, checkpoint_armed))

}  // namespace weir::kafka
