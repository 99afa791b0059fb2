// A broker's two conversations with the controller.
#pragma once

#include "../messages/channel.hpp"
#include "replica_manager.hpp"

namespace weir::kafka {

/// Registration, heartbeats and the controlled shutdown.
struct BrokerLifecycle {
  ReplicaState self;
  bool was_clean = false;
  std::optional<MetadataOffset> metadata_offset;  ///< None until it has registered.
  bool has_been_unfenced = false;
  Channel channel;

  void heartbeat(Context& ctx);
  void on_image(Context& ctx, const MetadataImage& image);
  /// A life that never registered vouches for no more than the one before it did.
  [[nodiscard]] bool can_stop_cleanly() const { return metadata_offset || was_clean; }
  void ask_to_shut_down(Context& ctx);
  void on_connection_lost(Context& ctx, ConnectionId connection);
};
BOOST_DESCRIBE_STRUCT(BrokerLifecycle, (), (self, was_clean, metadata_offset, has_been_unfenced, channel))

/// Takes the leaders' ISR changes to the controller, one request at a time.
struct AlterPartitionManager {
  Channel channel;

  void send_proposals(Context& ctx, ReplicaManager& manager);
  void on(Context& ctx, ReplicaManager& manager, const AlterPartitionResponse& response);
  void on_connection_lost(Context& ctx, ReplicaManager& manager, ConnectionId connection);
};
BOOST_DESCRIBE_STRUCT(AlterPartitionManager, (), (channel))

}  // namespace weir::kafka
