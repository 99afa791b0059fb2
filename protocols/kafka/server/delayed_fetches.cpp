#include "delayed_fetches.hpp"

#include "client_order.hpp"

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
  const Error error = fetch.replica ? fence_fetch(ctx, replica, wanted.current_leader_epoch)
                                    : replica.check_client(wanted.current_leader_epoch);
  if (error != Error::NONE) {
    return error;
  }
  // The fetcher has heard of a reassignment first.
  if (fetch.replica && !replica.state.replicas.members.contains(fetch.replica->id)) {
    return Error::UNKNOWN_LEADER_EPOCH;
  }
  const bool is_out_of_range = wanted.offset < replica.log.start ||
                               wanted.last_fetched_epoch > replica.state.leader_epoch ||
                               (wanted.offset > replica.log.end() && wanted.last_fetched_epoch == no_epoch);
  return !fetch.replica && is_out_of_range ? Error::OFFSET_OUT_OF_RANGE : Error::NONE;
}

/// Counts no further than it needs to.
std::uint64_t bytes_from(const Log& log, Offset offset, Offset end, std::uint32_t enough) {
  std::uint64_t bytes = 0;
  for (const RecordBatch& batch : log.from(offset)) {
    if (batch.base >= end || bytes >= enough) {
      break;
    }
    bytes += batch.bytes;
  }
  return bytes;
}

bool has_news(const Context& ctx, const ReplicaManager& manager, const Fetch& fetch) {
  std::uint64_t bytes = 0;
  for (const PartitionFetch& wanted : fetch.partitions) {
    const Replica& replica = manager.look_up(wanted.partition);
    if (const Offset end = readable_end(replica.log, fetch); wanted.offset < end) {
      bytes += fetch.min_bytes > 1 ? bytes_from(replica.log, wanted.offset, end, fetch.min_bytes) : 1;
    }
    if (bytes >= fetch.min_bytes || check_fetch(ctx, replica, fetch, wanted) != Error::NONE ||
        replica.divergence(ctx, fetch, wanted)) {
      return true;
    }
  }
  return !fetch.has_session && fetch.partitions.empty();
}

/// Gives the bytes that it has read. However small the limits, a response has one batch at least (KIP-74).
std::uint32_t read_batches(const Log& log, const Fetch& fetch, Offset offset, std::uint32_t bytes_so_far,
                           FetchedPartition& fetched) {
  const std::span<const RecordBatch> batches = log.from(offset);
  const Offset end = readable_end(log, fetch);
  std::uint32_t bytes = batches.front().bytes;
  const std::uint32_t room = fetch.max_bytes - std::min(fetch.max_bytes, bytes_so_far);
  if (bytes > room && bytes_so_far > 0) {
    return 0;
  }
  const std::uint64_t limit = std::min(room, fetch.partition_max_bytes);
  auto beyond = batches.begin() + 1;
  for (; beyond != batches.end() && beyond->base < end && (bytes == 0 || std::uint64_t{bytes} + beyond->bytes <= limit);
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
    const Replica& replica = manager.look_up(wanted.partition);
    const Log& log = replica.log;
    const bool has_records = wanted.offset < readable_end(log, fetch);
    const bool has_marks = fetch.replica ? wanted.high_watermark != log.high_watermark || wanted.log_start < log.start
                                         : !fetch.has_session;
    if (const Error error = check_fetch(ctx, replica, fetch, wanted); error != Error::NONE) {
      response.partitions.push_back({wanted.partition, error});
    } else if (const std::optional<EpochEnd> diverging = replica.divergence(ctx, fetch, wanted)) {
      response.partitions.push_back({.partition = wanted.partition, .diverging = diverging});
    } else if (has_records || has_marks) {
      FetchedPartition& fetched =
          response.partitions.emplace_back(FetchedPartition{wanted.partition, error, log.high_watermark, log.start});
      fetched.last_stable_offset = fetch.replica ? Offset{} : log.last_stable_offset();
      response.bytes += has_records ? read_batches(log, fetch, wanted.offset, response.bytes, fetched) : 0;
    }
  }
  ctx.send(connection, std::move(response));
}

}  // namespace

bool count_follower_fetch(Context& ctx, ReplicaManager& manager, ReplicaState follower, const Fetch& fetch) {
  bool has_changed = false;
  for (const PartitionFetch& wanted : fetch.partitions) {
    const Replica& known = manager.look_up(wanted.partition);
    if (check_fetch(ctx, known, fetch, wanted) == Error::NONE && !known.divergence(ctx, fetch, wanted)) {
      Replica& replica = manager[wanted.partition];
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
  waiting.insert(place_among(ctx, waiting), {ctx.connection(), fetch});
  ctx.backstop(std::max(fetch.max_wait, Duration{}), FetchWaitOver{ctx.connection()});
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
