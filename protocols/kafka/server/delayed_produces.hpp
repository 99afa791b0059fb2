#pragma once

#include "coordinator_log.hpp"
#include "replica_manager.hpp"

namespace weir::kafka {

struct ProduceTimedOut {
  ConnectionId connection;
};
BOOST_DESCRIBE_STRUCT(ProduceTimedOut, (), (connection))

struct VerifyAgain {
  ConnectionId connection;
};
BOOST_DESCRIBE_STRUCT(VerifyAgain, (), (connection))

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
  Duration backed_off{};  ///< So far, for the first request.
  bool backs_off = false;
  PooledVector<Guard> guards;

  void serve(Context& ctx, ReplicaManager& manager);
  void on_verdict(Context& ctx, ReplicaManager& manager, Error verdict);

 private:
  void append_all(Context& ctx, ReplicaManager& manager, Error verdict);
  /// True if it has asked for a verdict, or has refused the request for want of anyone to ask.
  bool start_verification(Context& ctx, ReplicaManager& manager);
  Error check_append(const Context& ctx, const Replica& replica, std::size_t index) const;
  void answer_first(Context& ctx);
};
BOOST_DESCRIBE_STRUCT(ProduceSession::Append, (), (result, end, leader_epoch, done))
BOOST_DESCRIBE_STRUCT(ProduceSession::Guard, (), (leader_epoch, markers))
BOOST_DESCRIBE_STRUCT(ProduceSession, (), (connection, requests, appends, verification, backed_off, backs_off, guards))

/// Produce requests that wait: for their turn, for their transaction's coordinator, or for the replicas.
struct DelayedProduces {
  std::vector<ProduceSession> sessions;  ///< By client, and one client's by arrival.

  void add(Context& ctx, const Produce& request);
  void complete(Context& ctx, ReplicaManager& manager);
  /// False if no verification was asked for on that connection.
  bool on_verdict(Context& ctx, ReplicaManager& manager, ConnectionId connection, Error verdict);
  void verify_again(Context& ctx, ConnectionId connection);
  void expire(Context& ctx, ConnectionId connection);
  void on_client_lost(Context& ctx, ConnectionId connection);
  ProduceSession& session_of_timer(Context& ctx, ConnectionId connection);
};
BOOST_DESCRIBE_STRUCT(DelayedProduces, (), (sessions))

}  // namespace weir::kafka
