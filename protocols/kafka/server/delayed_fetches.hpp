#pragma once

#include "replica_manager.hpp"

namespace weir::kafka {

struct FetchWaitOver {
  ConnectionId connection;
};
BOOST_DESCRIBE_STRUCT(FetchWaitOver, (), (connection))

/// The leader's end of fetches. One that finds no news waits for some, as long as it has asked to.
struct DelayedFetches {
  struct Waiting {
    ConnectionId connection;
    Fetch fetch;
  };

  std::vector<Waiting> waiting;  ///< By client, and one client's by arrival.

  void answer_or_hold(Context& ctx, const ReplicaManager& manager, const Fetch& fetch);
  void complete(Context& ctx, const ReplicaManager& manager);
  void expire(Context& ctx, const ReplicaManager& manager, ConnectionId connection);
  void on_connection_lost(Context& ctx, ConnectionId connection);
};
BOOST_DESCRIBE_STRUCT(DelayedFetches::Waiting, (), (connection, fetch))
BOOST_DESCRIBE_STRUCT(DelayedFetches, (), (waiting))

/// Notes how far a follower has got. True if that moves a high watermark, or an ISR change is due.
bool count_follower_fetch(Context& ctx, ReplicaManager& manager, ReplicaState follower, const Fetch& fetch);

}  // namespace weir::kafka
