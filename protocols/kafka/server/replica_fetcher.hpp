#pragma once

#include "../messages/channel.hpp"
#include "replica_manager.hpp"

namespace weir::kafka {

struct FetchBackoffOver {
  BrokerId leader;
};
BOOST_DESCRIBE_STRUCT(FetchBackoffOver, (), (leader))

/// The follower's end of fetches: one at a time from each leader, for all the partitions that it leads.
struct ReplicaFetcher {
  ReplicaState self;
  std::vector<Channel> channels;  ///< By leader.

  void fetch_from(Context& ctx, const ReplicaManager& manager, BrokerId leader);
  /// What it has asked these leaders no longer holds.
  void start_over(Context& ctx, const ReplicaManager& manager, BrokerSet leaders);
  void on(Context& ctx, ReplicaManager& manager, const FetchResponse& response);
  void on_connection_lost(Context& ctx, ConnectionId connection);
};
BOOST_DESCRIBE_STRUCT(ReplicaFetcher, (), (self, channels))

}  // namespace weir::kafka
