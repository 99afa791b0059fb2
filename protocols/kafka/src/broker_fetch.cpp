// Both ends of a fetch: the leader's answer, and the follower's asking.
#include "broker.hpp"

namespace weir::kafka {
namespace {

Offset readable_end(const Log& log, const Fetch& fetch) {
  if (fetch.replica) {
    return log.end();
  }
  return fetch.read_committed ? log.last_stable_offset() : log.high_watermark;
}

// KIP-320: a fetcher that has another epoch may be following another log.
Error fence_fetch(const Context& ctx, const Replica& replica, LeaderEpoch fetcher_epoch) {
  if (mistakes(ctx).unfenced_fetch) {
    return replica.check_epoch(replica.state.leader_epoch);
  }
  return replica.check_epoch(fetcher_epoch);
}

/// Gives the number of records. However small the limit, one batch is returned.
std::uint32_t read_batches(const Log& log, Offset offset, Offset end, std::uint32_t limit, FetchedPartition& fetched) {
  const std::span<const RecordBatch> batches = log.from(offset);
  std::uint32_t records = 0;
  auto beyond = batches.begin();
  for (; beyond != batches.end() && beyond->base < end && records < limit; ++beyond) {
    records += static_cast<std::uint32_t>(beyond->size());
  }
  fetched.batches.assign(batches.begin(), beyond);
  return records;
}

}  // namespace

void Broker::on(Context& ctx, const Metadata& /*request*/) const {
  MetadataResponse response;
  response.leaders.reserve(replicas.size());
  for (const Replica& replica : replicas) {
    response.leaders.push_back({replica.state.leader, replica.state.leader_epoch});
  }
  answer(ctx, ctx.connection(), std::move(response));
}

void Broker::on(Context& ctx, const ListOffsets& request) const {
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
  answer(ctx, ctx.connection(), std::move(response));
}

Error Broker::check(const Context& ctx, const Fetch& fetch, const PartitionFetch& wanted) const {
  const Replica& replica = replicas[wanted.partition.value];
  const Error error = fence_fetch(ctx, replica, wanted.current_leader_epoch);
  const bool is_out_of_range =
      wanted.offset < replica.log.start || (wanted.offset > replica.log.end() && wanted.last_fetched_epoch == no_epoch);
  return error == Error::NONE && !fetch.replica && is_out_of_range ? Error::OFFSET_OUT_OF_RANGE : error;
}

bool Broker::has_news(const Context& ctx, const Fetch& fetch) const {
  return std::ranges::any_of(fetch.partitions, [&](const PartitionFetch& wanted) {
    const Replica& replica = replicas[wanted.partition.value];
    return wanted.offset < readable_end(replica.log, fetch) || check(ctx, fetch, wanted) != Error::NONE ||
           replica.divergence(ctx, wanted);
  });
}

void Broker::on(Context& ctx, const Fetch& fetch) {
  bool has_changed = false;
  for (const PartitionFetch& wanted : fetch.partitions) {
    Replica& replica = replicas[wanted.partition.value];
    if (fetch.replica && check(ctx, fetch, wanted) == Error::NONE && !replica.divergence(ctx, wanted)) {
      const Offset high_watermark = replica.log.high_watermark;
      replica.count_fetch(ctx, peers, *fetch.replica, wanted.offset);
      has_changed = has_changed || replica.proposal || replica.log.high_watermark != high_watermark;
    }
  }
  if (has_changed) {
    arm_background_tasks(ctx);
    complete_delayed_operations(ctx);
  }
  if (has_news(ctx, fetch)) {
    respond(ctx, ctx.connection(), fetch);
    return;
  }
  const auto place = std::ranges::lower_bound(waiting_fetches, ctx.connection(), {}, &WaitingFetch::connection);
  waiting_fetches.insert(place, {ctx.connection(), fetch});
  ctx.backstop(fetch.replica ? options(ctx).replica_fetch_wait : options(ctx).fetch_wait,
               FetchWaitOver{ctx.connection()});
}

void Broker::on(Context& ctx, const FetchWaitOver& over) {
  const WaitingFetch* const waiting = find_by(waiting_fetches, &WaitingFetch::connection, over.connection);
  ctx.require(waiting != nullptr, "A fetch's timer runs only while it waits");
  respond(ctx, over.connection, waiting->fetch);
  erase_at(waiting_fetches, waiting);
}

void Broker::serve_fetches(Context& ctx) {
  std::erase_if(waiting_fetches, [&](const WaitingFetch& waiting) {
    if (!has_news(ctx, waiting.fetch)) {
      return false;
    }
    ctx.cancel(FetchWaitOver{waiting.connection});
    respond(ctx, waiting.connection, waiting.fetch);
    return true;
  });
}

void Broker::respond(Context& ctx, ConnectionId connection, const Fetch& fetch) const {
  const Options& option = options(ctx);
  FetchResponse response;
  for (const PartitionFetch& wanted : fetch.partitions) {
    const Replica& replica = replicas[wanted.partition.value];
    const Log& log = replica.log;
    if (const Error error = check(ctx, fetch, wanted); error != Error::NONE) {
      response.partitions.push_back({wanted.partition, error});
    } else if (const std::optional<EpochEnd> diverging = replica.divergence(ctx, wanted)) {
      response.partitions.push_back({.partition = wanted.partition, .diverging = diverging});
    } else if (const Offset end = readable_end(log, fetch); wanted.offset < end) {
      FetchedPartition& fetched =
          response.partitions.emplace_back(FetchedPartition{wanted.partition, error, log.high_watermark, log.start});
      const std::uint32_t limit =
          option.records_in(fetch.replica ? option.replica_fetch_bytes : option.partition_fetch_bytes);
      response.bytes += read_batches(log, wanted.offset, end, limit, fetched) * option.record_bytes;
      if (fetch.read_committed) {
        std::ranges::copy_if(log.aborted_near(wanted.offset, fetched.batches.back().end()),
                             std::back_inserter(fetched.aborted),
                             [&](const TransactionSpan& span) { return span.first < fetched.batches.back().end(); });
      }
    } else if (fetch.replica && (wanted.high_watermark != log.high_watermark || wanted.log_start < log.start)) {
      response.partitions.push_back({wanted.partition, error, log.high_watermark, log.start});
    }
  }
  ctx.send(connection, std::move(response));
}

void Broker::fetch_from(Context& ctx, BrokerId leader) {
  const Options& option = options(ctx);
  Channel& channel = fetchers[leader.value];
  if (channel.busy || ctx.is_armed(FetchBackoffOver{leader})) {
    return;
  }
  Fetch fetch{.replica = ReplicaState{peers.self, epoch}};
  for (const Replica& replica : replicas) {
    const Log& log = replica.log;
    if (replica.state.leader != leader || !option.hosts(peers.self, log.partition)) {
      continue;
    }
    if (!log.flushing.empty()) {
      return;
    }
    fetch.partitions.push_back(
        {log.partition, log.end(), replica.state.leader_epoch, log.last_epoch(), log.high_watermark, log.start});
  }
  if (!fetch.partitions.empty()) {
    channel.ask(ctx, address_of(ctx, leader), std::move(fetch), option.replica_fetch_wait + option.request_timeout);
  }
}

void Broker::on(Context& ctx, const FetchResponse& response) {
  Channel* const channel = find_by(fetchers, &Channel::connection, ctx.connection());
  ctx.require(channel != nullptr, "A fetch is answered on the connection that asked");
  const BrokerId leader{static_cast<std::uint8_t>(channel - fetchers.data())};
  channel->busy = false;  // The next fetch puts the timeout off.
  bool only_errors = !response.partitions.empty();
  for (const FetchedPartition& fetched : response.partitions) {
    if (fetched.error == Error::NONE) {
      replicas[fetched.partition.value].replicate(ctx, fetched);
      arm_background_tasks(ctx);
      only_errors = false;
    }
  }
  if (only_errors) {
    ctx.after(options(ctx).replica_fetch_backoff, FetchBackoffOver{leader});
  } else {
    fetch_from(ctx, leader);
  }
  if (!channel->busy) {
    ctx.cancel(RequestTimedOut{channel->connection});
  }
}

}  // namespace weir::kafka
