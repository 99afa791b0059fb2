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
  Peers peers;
  std::vector<Replica> replicas;  ///< By partition; one that is not hosted here has only its state.
  std::vector<Offset> expiring;   ///< By partition, while `RetentionDue` is armed.
  bool checkpoint_armed = false;

  Replica& operator[](Partition partition) { return replicas[partition.value]; }
  const Replica& operator[](Partition partition) const { return replicas[partition.value]; }
  /// For a number that came in a request. One that this broker has not heard of has a replica that does not exist.
  [[nodiscard]] const Replica& look_up(Partition partition) const {
    static const Replica unknown;
    return partition.value < replicas.size() ? replicas[partition.value] : unknown;
  }

  /// Reads the logs and the checkpoint from the disk. True if the last shutdown was clean.
  bool recover(Context& ctx);
  void shut_down(Context& ctx, bool is_clean) const;
  /// Gives the leaders that it now has other partitions to fetch from.
  BrokerSet adopt(Context& ctx, const MetadataImage& image);

  [[nodiscard]] MetadataResponse metadata() const;
  [[nodiscard]] ListOffsetsResponse list(const ListOffsets& request) const;
  [[nodiscard]] OffsetForLeaderEpochResponse find_epochs(const Context& ctx, const OffsetForLeaderEpoch& request) const;
  DeleteRecordsResponse delete_records(Context& ctx, const DeleteRecords& request);

  void arm_background_tasks(Context& ctx);
  void checkpoint(Context& ctx);
  void flush(Context& ctx) const;
  void delete_expired(Context& ctx);

 private:
  /// Adds the next partition, with what the disk has of it.
  Log& open_log(Context& ctx);
};
BOOST_DESCRIBE_STRUCT(ReplicaManager, (), (peers, replicas, expiring, checkpoint_armed))

}  // namespace weir::kafka
