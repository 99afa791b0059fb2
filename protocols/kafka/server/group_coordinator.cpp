#include "group_coordinator.hpp"

namespace weir::kafka {
namespace {

constexpr std::uint32_t group_key = 0;
constexpr std::uint32_t offsets_key = 1;

}  // namespace

void GroupOffsets::commit(Context& ctx, const PartitionOffsets& offsets) {
  for (const PartitionOffset& entry : offsets) {
    set_offset(committed, entry);
    ctx.report(facts::Committed{log_of(entry.partition), position_of(entry.offset)});
  }
}

GroupOffsets::Pending& GroupOffsets::of(ProducerId producer) {
  const auto place = std::ranges::lower_bound(pending, producer, {}, &Pending::producer);
  return place != pending.end() && place->producer == producer ? *place : *pending.insert(place, {producer});
}

void GroupCoordinator::on(Context& ctx, const ClassicGroup& loaded) {
  classic = loaded;
  classic.resume(ctx);
}

void GroupCoordinator::on(Context& ctx, const ConsumerGroup& loaded) {
  modern = loaded;
  watch_for_topics(ctx);
  modern.resume(ctx);
}

void GroupCoordinator::on(Context& ctx, const ConsumerGroupHeartbeat& request) {
  watch_for_topics(ctx);
  store_modern_if(ctx, modern.heartbeat(ctx, request));
}

// Under `group.protocol=consumer` it is the coordinator that matches a pattern with the topics.
void GroupCoordinator::watch_for_topics(Context& ctx) const {
  if (modern.topics < cluster(ctx).topics && !ctx.is_armed(MatchPattern{})) {
    ctx.keep_alive(broker_config(ctx).group_consumer_heartbeat_interval, MatchPattern{});
  }
}

void GroupCoordinator::store_classic_if(Context& ctx, bool has_changed) const {
  classic.require_invariants(ctx);
  if (has_changed) {
    ctx.call(topic, Put{group_key, classic});
  }
}

void GroupCoordinator::store_modern_if(Context& ctx, bool has_changed) const {
  if (has_changed) {
    modern.require_invariants(ctx);
    ctx.call(topic, Put{group_key, modern});
  }
}

void GroupCoordinator::store_offsets(Context& ctx) const { ctx.call(topic, Put{offsets_key, offsets}); }

void GroupCoordinator::on(Context& ctx, const Heartbeat& request) const {
  ctx.send_keep_alive(ctx.connection(), HeartbeatResponse{classic.heartbeat(ctx, request.sender)});
}

void GroupCoordinator::on(Context& ctx, const SessionExpired& timer) {
  ctx.reach(probes::eviction);
  store_classic_if(ctx, classic.remove(ctx, timer.member));
  store_modern_if(ctx, modern.remove(ctx, timer.member));
}

void GroupCoordinator::on(Context& ctx, const MetadataResponse& response) {
  if (response.leaders[cluster(ctx).partition_of(cluster(ctx).topics - 1, 0).value].epoch == no_epoch) {
    watch_for_topics(ctx);
  } else if (modern.topics != cluster(ctx).topics) {
    modern.topics = cluster(ctx).topics;
    ctx.reach(probes::topic_matched);
    modern.retarget(ctx);
    store_modern_if(ctx, true);
  }
}

Error GroupCoordinator::check_commit(Context& ctx, const GroupMetadata& sender) const {
  const Error error = modern.members.empty() ? classic.check_commit(sender) : modern.check_commit(sender);
  if (error != Error::NONE) {
    ctx.reach(probes::commit_refused);
  }
  return error;
}

void GroupCoordinator::on(Context& ctx, const OffsetCommit& request) {
  const Error error = check_commit(ctx, request.sender);
  if (error == Error::NONE) {
    offsets.commit(ctx, request.offsets);
    store_offsets(ctx);
  }
  answer(ctx, ctx.connection(), OffsetCommitResponse{error});
}

// KIP-447: an open transaction may yet move the offset, so a new owner must wait for it.
bool GroupCoordinator::is_unstable(const Context& ctx, Partition partition) const {
  if (bugs(ctx).offset_fetch_ignores_pending) {
    return false;
  }
  return std::ranges::any_of(offsets.pending, [&](const GroupOffsets::Pending& pending) {
    return find_by(pending.offsets, &PartitionOffset::partition, partition) != nullptr;
  });
}

void GroupCoordinator::on(Context& ctx, const OffsetFetch& request) const {
  OffsetFetchResponse response;
  for (const Partition partition : request.partitions) {
    if (is_unstable(ctx, partition)) {
      ctx.reach(probes::unstable_offsets);
      response.error = Error::UNSTABLE_OFFSET_COMMIT;
      continue;
    }
    const PartitionOffset* const committed = find_by(offsets.committed, &PartitionOffset::partition, partition);
    response.offsets.push_back(committed != nullptr ? *committed : PartitionOffset{partition, unknown_offset});
  }
  answer(ctx, ctx.connection(), std::move(response));
}

void GroupCoordinator::on(Context& ctx, const TxnOffsetCommit& request) {
  if (cluster(ctx).transaction_version < 2 && !broker_config(ctx).partition_verification) {
    answer(ctx, ctx.connection(), OffsetCommitResponse{add_pending(ctx, request)});
    return;
  }
  Verification& verification =
      verifications.emplace_back(Verification{ctx.connection(), request, offsets.of(request.producer).fence.markers});
  verification.channel.ask(ctx, cluster(ctx).transaction_coordinator,
                           AddPartitionsToTxn{.producer = request.producer,
                                              .epoch = request.epoch,
                                              .partitions = {offsets_partition},
                                              .verify_only = cluster(ctx).transaction_version < 2});
}

void GroupCoordinator::on_verdict(Context& ctx, ConnectionId connection, Error verdict) {
  const auto verification =
      std::ranges::find(verifications, connection, [](const Verification& one) { return one.channel.connection; });
  if (verification == verifications.end()) {
    return;
  }
  verification->channel.close(ctx);
  const TxnOffsetCommit& request = verification->request;
  if (verdict == Error::NONE) {
    const bool has_ended =
        cluster(ctx).transaction_version < 2 && verification->markers != offsets.of(request.producer).fence.markers;
    verdict = has_ended ? Error::INVALID_TXN_STATE : add_pending(ctx, request);
  }
  answer(ctx, verification->client, OffsetCommitResponse{verdict});
  verifications.erase(verification);
}

// KIP-447: the generation fences a zombie that has a transactional id of its own.
Error GroupCoordinator::check_transactional_commit(Context& ctx, const GroupMetadata& sender) const {
  if (bugs(ctx).transaction_ignores_generation) {
    return Error::NONE;
  }
  return check_commit(ctx, sender);
}

Error GroupCoordinator::add_pending(Context& ctx, const TxnOffsetCommit& request) {
  GroupOffsets::Pending& pending = offsets.of(request.producer);
  if (request.epoch < pending.fence.epoch) {
    return Error::INVALID_PRODUCER_EPOCH;
  }
  const Error error = check_transactional_commit(ctx, request.sender);
  if (error == Error::NONE) {
    pending.fence.epoch = request.epoch;
    pending.fence.in_transaction = true;
    for (const PartitionOffset& entry : request.offsets) {
      set_offset(pending.offsets, entry);
    }
    store_offsets(ctx);
  }
  return error;
}

void GroupCoordinator::on(Context& ctx, const WriteTxnMarkers& request) {
  const RecordBatch& marker = request.marker.batch;
  GroupOffsets::Pending& pending = offsets.of(marker.producer);
  const Error error = pending.fence.check_marker(ctx, marker);
  if (error == Error::NONE) {
    pending.fence.apply_marker(marker);
    if (marker.kind == BatchKind::commit_marker) {
      offsets.commit(ctx, pending.offsets);
    }
    pending.offsets.clear();
    store_offsets(ctx);
  }
  answer(ctx, ctx.connection(), WriteTxnMarkersResponse{error});
}

void GroupCoordinator::on_connection_lost(Context& ctx, ConnectionId connection) {
  classic.forget(connection);
  if (Verification* const verification = find_by(verifications, &Verification::client, connection)) {
    verification->client = {};
  }
  on_verdict(ctx, connection, Error::NETWORK_EXCEPTION);
}

}  // namespace weir::kafka
