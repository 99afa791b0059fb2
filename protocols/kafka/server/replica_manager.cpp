#include "replica_manager.hpp"

namespace weir::kafka {
namespace {

constexpr LogId checkpoint_file{std::numeric_limits<std::uint32_t>::max()};

struct Checkpoint {
  struct Marks {
    Offset start;
    Offset high_watermark;
    Offset snapshot;
  };

  std::vector<Marks> logs;
  bool clean_shutdown = false;
};
BOOST_DESCRIBE_STRUCT(Checkpoint::Marks, (), (start, high_watermark, snapshot))
BOOST_DESCRIBE_STRUCT(Checkpoint, (), (logs, clean_shutdown))

void write_checkpoint(Context& ctx, const std::vector<Replica>& replicas, bool clean_shutdown) {
  Checkpoint checkpoint{.clean_shutdown = clean_shutdown};
  checkpoint.logs.reserve(replicas.size());
  for (const Replica& replica : replicas) {
    checkpoint.logs.push_back({replica.log.start, replica.log.high_watermark, replica.log.snapshot});
  }
  ctx.truncate(checkpoint_file, Position{});
  ctx.append(checkpoint_file, std::move(checkpoint));
}

}  // namespace

ReplicaManager::ReplicaManager(BrokerId self, const Cluster& layout) : peers{self}, replicas(layout.partitions()) {
  for (Partition partition; partition.value < replicas.size(); ++partition) {
    replicas[partition.value].log.partition = partition;
  }
}

bool ReplicaManager::recover(Context& ctx) {
  const Checkpoint stored = ctx.log_end(checkpoint_file) > Position{}
                                ? ctx.read<Checkpoint>(checkpoint_file, Position{})
                                : Checkpoint{std::vector<Checkpoint::Marks>(replicas.size())};
  for (Replica& replica : replicas) {
    Log& log = replica.log;
    const Checkpoint::Marks& marks = stored.logs[log.partition.value];
    log.snapshot = marks.snapshot;
    log.recover(ctx);
    log.start = std::min(marks.start, log.end());
    log.set_high_watermark(ctx, std::min(marks.high_watermark, log.end()));
  }
  write_checkpoint(ctx, replicas, false);
  return stored.clean_shutdown;
}

void ReplicaManager::shut_down(Context& ctx, bool is_clean) {
  for (Replica& replica : replicas) {
    replica.log.take_snapshot(ctx);
  }
  write_checkpoint(ctx, replicas, is_clean);
}

BrokerSet ReplicaManager::adopt(Context& ctx, const MetadataImage& image) {
  peers.fenced = image.fenced;
  peers.epochs = image.broker_epochs;
  BrokerSet refetch;
  for (Replica& replica : replicas) {
    const PartitionState& news = image.partitions[replica.log.partition.value];
    if (news.leader_epoch > replica.state.leader_epoch && cluster(ctx).hosts(peers.self, replica.log.partition)) {
      for (const std::optional<BrokerId> leader : {replica.state.leader, news.leader}) {
        if (leader && leader != peers.self) {
          refetch = refetch.with(*leader);
        }
      }
    }
    replica.adopt(ctx, peers, news);
    replica.review(ctx, peers);
  }
  return refetch;
}

MetadataResponse ReplicaManager::leaders() const {
  MetadataResponse response;
  response.leaders.reserve(replicas.size());
  for (const Replica& replica : replicas) {
    response.leaders.push_back({replica.state.leader, replica.state.leader_epoch});
  }
  return response;
}

ListOffsetsResponse ReplicaManager::list(const ListOffsets& request) const {
  ListOffsetsResponse response;
  for (const auto& [partition, current_leader_epoch] : request.partitions) {
    const Replica& replica = replicas[partition.value];
    const Log& log = replica.log;
    Error error = replica.check_epoch(current_leader_epoch);
    if (error == Error::NONE && log.high_watermark < replica.epoch_start) {
      error = Error::OFFSET_NOT_AVAILABLE;  // KIP-207
    }
    const Offset latest = std::max(log.start, request.read_committed ? log.last_stable_offset() : log.high_watermark);
    using Listed = ListOffsetsResponse::Listed;
    response.partitions.push_back(error == Error::NONE ? Listed{partition, error, log.start, latest, log.end()}
                                                       : Listed{partition, error});
  }
  return response;
}

// Kafka's background tasks are periodic. Here a change arms them, so that an idle broker has nothing to do.
void ReplicaManager::arm_background_tasks(Context& ctx) {
  const auto& config = broker_config(ctx);
  if (!checkpoint_armed) {
    checkpoint_armed = true;
    ctx.backstop(config.checkpoint_interval, CheckpointDue{});
  }
  if (config.flush_time && config.flush_scheduler_interval && !ctx.is_armed(FlushDue{})) {
    ctx.after(std::max(*config.flush_time, *config.flush_scheduler_interval), FlushDue{});
  }
  if (config.retention && expiring.empty()) {
    for (const Replica& replica : replicas) {
      expiring.push_back(replica.log.end());
    }
    ctx.after(*config.retention, RetentionDue{});
  }
}

void ReplicaManager::checkpoint(Context& ctx) {
  checkpoint_armed = false;
  write_checkpoint(ctx, replicas, false);
}

void ReplicaManager::flush(Context& ctx) const {
  for (const Replica& replica : replicas) {
    if (!replica.log.batches.empty()) {
      ctx.sync(log_of(replica.log.partition), BackgroundFlushed{});
    }
  }
}

void ReplicaManager::delete_expired(Context& ctx) {
  const std::vector<Offset> expired = std::exchange(expiring, {});
  for (Replica& replica : replicas) {
    if (Log& log = replica.log; replica.leads && log.partition.value < cluster(ctx).input_partitions()) {
      log.delete_before(ctx, std::min(expired[log.partition.value], log.last_stable_offset()));
    }
  }
  if (std::ranges::any_of(replicas, [&](const Replica& replica) {
        return replica.leads && replica.log.end() > expired[replica.log.partition.value];
      })) {
    arm_background_tasks(ctx);
  }
}

}  // namespace weir::kafka
