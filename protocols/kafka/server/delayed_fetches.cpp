#include "delayed_fetches.hpp"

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
  if (bugs(ctx).unfenced_fetch) {
    return replica.check_epoch(replica.state.leader_epoch);
  }
  return replica.check_epoch(fetcher_epoch);
}

Error check_fetch(const Context& ctx, const Replica& replica, const Fetch& fetch, const PartitionFetch& wanted) {
  if (const Error error = fence_fetch(ctx, replica, wanted.current_leader_epoch); error != Error::NONE) {
    return error;
  }
  const bool is_out_of_range =
      wanted.offset < replica.log.start || (wanted.offset > replica.log.end() && wanted.last_fetched_epoch == no_epoch);
  return !fetch.replica && is_out_of_range ? Error::OFFSET_OUT_OF_RANGE : Error::NONE;
}

bool has_news(const Context& ctx, const ReplicaManager& manager, const Fetch& fetch) {
  return std::ranges::any_of(fetch.partitions, [&](const PartitionFetch& wanted) {
    const Replica& replica = manager[wanted.partition];
    return wanted.offset < readable_end(replica.log, fetch) ||
           check_fetch(ctx, replica, fetch, wanted) != Error::NONE || replica.divergence(ctx, wanted);
  });
}

/// Gives the bytes that it has read. However small the limit, that is one batch at least (KIP-74).
std::uint32_t read_batches(const Log& log, const Fetch& fetch, Offset offset, FetchedPartition& fetched) {
  const std::span<const RecordBatch> batches = log.from(offset);
  const Offset end = readable_end(log, fetch);
  std::uint32_t bytes = batches.front().bytes;
  auto beyond = batches.begin() + 1;
  for (; beyond != batches.end() && beyond->base < end && bytes + beyond->bytes <= fetch.partition_max_bytes;
       ++beyond) {
    bytes += beyond->bytes;
  }
  fetched.batches.assign(batches.begin(), beyond);
  if (fetch.read_committed) {
    const Offset last = fetched.batches.back().end();
    std::ranges::copy_if(log.aborted_near(offset, last), std::back_inserter(fetched.aborted),
                         [&](const TransactionSpan& span) { return span.first < last; });
  }
  return bytes;
}

void respond(Context& ctx, const ReplicaManager& manager, ConnectionId connection, const Fetch& fetch) {
  FetchResponse response;
  for (const PartitionFetch& wanted : fetch.partitions) {
    const Replica& replica = manager[wanted.partition];
    const Log& log = replica.log;
    if (const Error error = check_fetch(ctx, replica, fetch, wanted); error != Error::NONE) {
      response.partitions.push_back({wanted.partition, error});
    } else if (const std::optional<EpochEnd> diverging = replica.divergence(ctx, wanted)) {
      response.partitions.push_back({.partition = wanted.partition, .diverging = diverging});
    } else if (wanted.offset < readable_end(log, fetch)) {
      response.partitions.push_back({wanted.partition, error, log.high_watermark, log.start});
      response.bytes += read_batches(log, fetch, wanted.offset, response.partitions.back());
    } else if (fetch.replica && (wanted.high_watermark != log.high_watermark || wanted.log_start < log.start)) {
      response.partitions.push_back({wanted.partition, error, log.high_watermark, log.start});
    }
  }
  ctx.send(connection, std::move(response));
}

}  // namespace

bool count_follower_fetch(Context& ctx, ReplicaManager& manager, ReplicaState follower, const Fetch& fetch) {
  bool has_changed = false;
  for (const PartitionFetch& wanted : fetch.partitions) {
    Replica& replica = manager[wanted.partition];
    if (check_fetch(ctx, replica, fetch, wanted) == Error::NONE && !replica.divergence(ctx, wanted)) {
      const Offset high_watermark = replica.log.high_watermark;
      replica.count_fetch(ctx, manager.peers, follower, wanted.offset);
      has_changed = has_changed || replica.proposal || replica.log.high_watermark != high_watermark;
    }
  }
  return has_changed;
}

void DelayedFetches::answer_or_hold(Context& ctx, const ReplicaManager& manager, const Fetch& fetch) {
  if (has_news(ctx, manager, fetch)) {
    respond(ctx, manager, ctx.connection(), fetch);
    return;
  }
  waiting.insert(std::ranges::lower_bound(waiting, ctx.connection(), {}, &Waiting::connection),
                 {ctx.connection(), fetch});
  ctx.backstop(fetch.max_wait, FetchWaitOver{ctx.connection()});
}

void DelayedFetches::complete(Context& ctx, const ReplicaManager& manager) {
  std::erase_if(waiting, [&](const Waiting& held) {
    if (!has_news(ctx, manager, held.fetch)) {
      return false;
    }
    ctx.cancel(FetchWaitOver{held.connection});
    respond(ctx, manager, held.connection, held.fetch);
    return true;
  });
}

void DelayedFetches::expire(Context& ctx, const ReplicaManager& manager, ConnectionId connection) {
  const Waiting* const held = find_by(waiting, &Waiting::connection, connection);
  ctx.require(held != nullptr, "A fetch's timer runs only while it waits");
  respond(ctx, manager, connection, held->fetch);
  erase_at(waiting, held);
}

void DelayedFetches::on_connection_lost(Context& ctx, ConnectionId connection) {
  if (const Waiting* const held = find_by(waiting, &Waiting::connection, connection)) {
    ctx.cancel(FetchWaitOver{connection});
    erase_at(waiting, held);
  }
}

}  // namespace weir::kafka
