#include "broker.hpp"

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

Broker::Broker(BrokerId id, const Options& option)
    : peers{id}, replicas(option.partitions()), fetchers(option.brokers) {
  for (Partition partition; partition.value < replicas.size(); ++partition) {
    replicas[partition.value].log.partition = partition;
  }
}

void Broker::on(Context& ctx, const Start& start) {
  epoch = {start.incarnation};
  if (start.incarnation == 0) {
    on(ctx, first_image(options(ctx)));
    return;
  }
  const Checkpoint checkpoint = ctx.log_end(checkpoint_file) > Position{}
                                    ? ctx.read<Checkpoint>(checkpoint_file, Position{})
                                    : Checkpoint{std::vector<Checkpoint::Marks>(replicas.size())};
  was_clean = checkpoint.clean_shutdown;
  for (Replica& replica : replicas) {
    Log& log = replica.log;
    const Checkpoint::Marks& marks = checkpoint.logs[log.partition.value];
    log.snapshot = marks.snapshot;
    log.recover(ctx);
    log.start = std::min(marks.start, log.end());
    log.set_high_watermark(ctx, std::min(marks.high_watermark, log.end()));
  }
  write_checkpoint(ctx, replicas, false);
  heartbeat(ctx);
}

void Broker::on(Context& ctx, const Stop& /*stop*/) {
  for (Replica& replica : replicas) {
    replica.log.take_snapshot(ctx);
  }
  // A life that never registered vouches for no more than the one before it did.
  write_checkpoint(ctx, replicas, metadata_offset || was_clean);
  if (metadata_offset) {
    heartbeats.ask(ctx, options(ctx).controller, BrokerHeartbeat{peers.self, epoch, *metadata_offset, true});
  }
}

void Broker::heartbeat(Context& ctx) {
  const Options& option = options(ctx);
  if (metadata_offset) {
    heartbeats.ask(ctx, option.controller, BrokerHeartbeat{peers.self, epoch, *metadata_offset},
                   option.broker_session_timeout);
  } else {
    heartbeats.ask(ctx, option.controller, BrokerRegistration{peers.self, epoch, was_clean},
                   option.broker_session_timeout);
  }
}

void Broker::on(Context& ctx, const MetadataImage& image) {
  metadata_offset = image.offset;
  was_clean = false;
  peers.fenced = image.fenced;
  peers.epochs = image.broker_epochs;
  BrokerSet refetch;
  for (Replica& replica : replicas) {
    const PartitionState& news = image.partitions[replica.log.partition.value];
    if (news.leader_epoch > replica.state.leader_epoch && options(ctx).hosts(peers.self, replica.log.partition)) {
      for (const std::optional<BrokerId> leader : {replica.state.leader, news.leader}) {
        refetch = leader && leader != peers.self ? refetch.with(*leader) : refetch;
      }
    }
    replica.adopt(ctx, peers, news);
    replica.review(ctx, peers);
  }
  for (BrokerId leader; leader.value < fetchers.size(); ++leader) {
    if (refetch.contains(leader)) {
      fetchers[leader.value].close(ctx);
      ctx.cancel(FetchBackoffOver{leader});
      fetch_from(ctx, leader);
    }
  }
  heartbeat(ctx);
  complete_delayed_operations(ctx);
}

void Broker::send_proposals(Context& ctx) {
  if (alterations.busy) {
    return;
  }
  AlterPartition request;
  for (Replica& replica : replicas) {
    if (replica.proposal && !replica.proposal->sent) {
      replica.proposal->sent = true;
      request.changes.push_back(replica.proposal->change);
    }
  }
  if (!request.changes.empty()) {
    alterations.ask(ctx, options(ctx).controller, std::move(request));
  }
}

void Broker::on(Context& ctx, const AlterPartitionResponse& response) {
  alterations.close(ctx);
  for (const auto& [partition, error, state] : response.results) {
    Replica& replica = replicas[partition.value];
    // After a stale epoch the change may have been made all the same, so it stands until the next image.
    if (error == Error::NONE && state.leader_epoch == replica.state.leader_epoch) {
      replica.adopt(ctx, peers, state);
    } else if (error == Error::INELIGIBLE_REPLICA && state.partition_epoch == replica.state.partition_epoch) {
      replica.proposal.reset();
    }
    replica.review(ctx, peers);
  }
  complete_delayed_operations(ctx);
}

void Broker::on(Context& ctx, const FollowerLags& lags) {
  replicas[lags.partition.value].on_lag(ctx, peers, lags.follower);
  complete_delayed_operations(ctx);
}

void Broker::on(Context& ctx, const Flushed& flushed) {
  Replica& replica = replicas[flushed.partition.value];
  replica.log.on_flushed();
  if (replica.leads) {
    replica.review(ctx, peers);
    complete_delayed_operations(ctx);
  } else if (replica.state.leader) {
    fetch_from(ctx, *replica.state.leader);
  }
}

void Broker::complete_delayed_operations(Context& ctx) {
  serve_sessions(ctx);
  serve_fetches(ctx);
  send_proposals(ctx);
}

// Kafka's background tasks are periodic. Here a change arms them, so that an idle broker has nothing to do.
void Broker::arm_background_tasks(Context& ctx) {
  const Options& option = options(ctx);
  if (!checkpoint_armed) {
    checkpoint_armed = true;
    ctx.backstop(option.checkpoint_interval, CheckpointDue{});
  }
  if (option.flush_time && option.flush_scheduler_interval && !ctx.is_armed(FlushDue{})) {
    ctx.after(std::max(*option.flush_time, *option.flush_scheduler_interval), FlushDue{});
  }
  if (option.retention && expiring.empty()) {
    for (const Replica& replica : replicas) {
      expiring.push_back(replica.log.end());
    }
    ctx.after(*option.retention, RetentionDue{});
  }
}

void Broker::on(Context& ctx, const CheckpointDue& /*due*/) {
  checkpoint_armed = false;
  write_checkpoint(ctx, replicas, false);
}

void Broker::on(Context& ctx, const FlushDue& /*due*/) const {
  for (const Replica& replica : replicas) {
    if (!replica.log.batches.empty()) {
      ctx.sync(log_of(replica.log.partition), BackgroundFlushed{});
    }
  }
}

void Broker::on(Context& ctx, const RetentionDue& /*due*/) {
  const std::vector<Offset> expired = std::exchange(expiring, {});
  for (Replica& replica : replicas) {
    if (Log& log = replica.log; replica.leads && log.partition.value < options(ctx).input_partitions()) {
      log.delete_before(ctx, std::min(expired[log.partition.value], log.last_stable_offset()));
    }
  }
  if (std::ranges::any_of(replicas, [&](const Replica& replica) {
        return replica.leads && replica.log.end() > expired[replica.log.partition.value];
      })) {
    arm_background_tasks(ctx);
  }
}

void Broker::lose(Context& ctx, ConnectionId connection) {
  if (heartbeats.lose(ctx, connection)) {
    heartbeat(ctx);
  } else if (alterations.lose(ctx, connection)) {
    for (Replica& replica : replicas) {
      if (replica.proposal) {
        replica.proposal->sent = false;
      }
    }
    send_proposals(ctx);
  } else if (Session* const session = find_by(sessions, &Session::connection, connection)) {
    session->verification.close(ctx);
    erase_at(sessions, session);
  } else if (const WaitingFetch* const fetch = find_by(waiting_fetches, &WaitingFetch::connection, connection)) {
    ctx.cancel(FetchWaitOver{connection});
    erase_at(waiting_fetches, fetch);
  } else if (connection.opener != ctx.self()) {
    return;
  } else if (connection.acceptor == options(ctx).transaction_coordinator) {
    for (Session& verified : sessions) {
      if (verified.verification.lose(ctx, connection)) {
        append_all(ctx, verified, Error::NOT_ENOUGH_REPLICAS);
      }
    }
    complete_delayed_operations(ctx);
  } else {
    for (BrokerId leader; leader.value < fetchers.size(); ++leader) {
      if (fetchers[leader.value].lose(ctx, connection)) {
        ctx.after(options(ctx).replica_fetch_backoff, FetchBackoffOver{leader});
      }
    }
  }
}

}  // namespace weir::kafka
