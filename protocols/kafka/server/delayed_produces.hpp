#pragma once

#include "../messages/channel.hpp"
#include "replica_manager.hpp"

namespace weir::kafka {

/// A connection with produce requests. Only the first is being served, so responses keep their order.
struct ProduceSession {
  struct Append {
    ProduceResult result;
    Offset end;
    LeaderEpoch leader_epoch;
    bool done = false;
  };
  /// What a batch's partition was like when its transaction was verified.
  struct Guard {
    LeaderEpoch leader_epoch;
    std::uint32_t markers = 0;
  };

  ConnectionId connection;
  PooledVector<Produce> requests;
  PooledVector<Append> appends;
  Channel verification;
  PooledVector<Guard> guards;

  void serve(Context& ctx, ReplicaManager& manager);
  void append_all(Context& ctx, ReplicaManager& manager, Error verdict);

 private:
  bool start_verification(Context& ctx, const ReplicaManager& manager);
  void answer_first(Context& ctx);
};
BOOST_DESCRIBE_STRUCT(ProduceSession::Append, (), (result, end, leader_epoch, done))
BOOST_DESCRIBE_STRUCT(ProduceSession::Guard, (), (leader_epoch, markers))
BOOST_DESCRIBE_STRUCT(ProduceSession, (), (connection, requests, appends, verification, guards))

/// Produce requests that wait: for their turn, for their transaction's coordinator, or for the replicas.
struct DelayedProduces {
  std::vector<ProduceSession> sessions;  ///< Sorted.

  void add(Context& ctx, const Produce& request);
  void complete(Context& ctx, ReplicaManager& manager);
  /// False if no verification was asked for on that connection.
  bool on_verdict(Context& ctx, ReplicaManager& manager, ConnectionId connection, Error verdict);
  void on_client_lost(Context& ctx, ConnectionId connection);
};
BOOST_DESCRIBE_STRUCT(DelayedProduces, (), (sessions))

}  // namespace weir::kafka
