#pragma once

#include "replica.hpp"

namespace weir::kafka {

struct CheckpointDue {};
struct FlushDue {};
struct BackgroundFlushed {};
/// What the logs held when this was armed has now outlived `retention.ms`.
struct RetentionDue {};

/// A broker's replicas, and the background tasks on their logs.
struct ReplicaManager {
  ReplicaManager(BrokerId self, const Cluster& layout);

  Peers peers;
  std::vector<Replica> replicas;  ///< By partition; one that is not hosted here has only its state.
  std::vector<Offset> expiring;   ///< By partition, while `RetentionDue` is armed.
  bool checkpoint_armed = false;

  Replica& operator[](Partition partition) { return replicas[partition.value]; }
  const Replica& operator[](Partition partition) const { return replicas[partition.value]; }

  /// Reads the logs and the checkpoint from the disk. True if the last shutdown was clean.
  bool recover(Context& ctx);
  void shut_down(Context& ctx, bool is_clean);
  /// Gives the leaders that it now has other partitions to fetch from.
  BrokerSet adopt(Context& ctx, const MetadataImage& image);

  [[nodiscard]] MetadataResponse leaders() const;
  [[nodiscard]] ListOffsetsResponse list(const ListOffsets& request) const;

  void arm_background_tasks(Context& ctx);
  void checkpoint(Context& ctx);
  void flush(Context& ctx) const;
  void delete_expired(Context& ctx);
};
BOOST_DESCRIBE_STRUCT(ReplicaManager, (), (peers, replicas, expiring, checkpoint_armed))

}  // namespace weir::kafka
