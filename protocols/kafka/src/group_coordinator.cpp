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

GroupCoordinator::GroupCoordinator(ActorId consumer_offsets, const Options& option)
    : topic(consumer_offsets), modern{.topics = option.first_topics()} {
  // A group that never resets cannot start unless an operator has given it offsets.
  for (Partition partition; option.offset_reset == OffsetReset::none && partition.value < option.input_partitions();
       ++partition) {
    offsets.committed.push_back({partition, Offset{}});
  }
}

void GroupCoordinator::on(Context& ctx, const Start& /*start*/) const {
  ctx.call(topic, Load{});
  if (options(ctx).group_protocol == GroupProtocol::consumer && modern.topics < options(ctx).topics) {
    ctx.keep_alive(options(ctx).heartbeat_interval, MatchPattern{});
  }
}

void GroupCoordinator::on(Context& ctx, const ClassicGroup& loaded) {
  classic = loaded;
  classic.watch_for_stranding(ctx);
  for (const ClassicGroup::Member& member : classic.members) {
    renew_session(ctx, member.id);
  }
}

void GroupCoordinator::on(Context& ctx, const ConsumerGroup& loaded) {
  modern = loaded;
  for (const ConsumerGroup::Member& member : modern.members) {
    renew_session(ctx, member.id);
    if (!member.revoking.empty()) {
      ctx.backstop(options(ctx).max_poll_interval, RevocationTimedOut{member.id});
    }
  }
}

void GroupCoordinator::store_if(Context& ctx, bool has_changed) const {
  if (has_changed) {
    ctx.call(topic,
             Put{group_key, options(ctx).group_protocol == GroupProtocol::classic ? Value(classic) : Value(modern)});
  }
}

void GroupCoordinator::store_offsets(Context& ctx) const { ctx.call(topic, Put{offsets_key, offsets}); }

void GroupCoordinator::on(Context& ctx, const Heartbeat& request) const {
  ctx.send_keep_alive(ctx.connection(), HeartbeatResponse{classic.heartbeat(ctx, request.sender)});
}

void GroupCoordinator::on(Context& ctx, const SessionExpired& timer) {
  ctx.reach(probes::eviction);
  store_if(ctx, classic.remove(ctx, timer.member) || modern.remove(ctx, timer.member));
}

void GroupCoordinator::on(Context& ctx, const MetadataResponse& response) {
  const Options& option = options(ctx);
  if (response.leaders[option.partition_of(option.topics - 1, 0).value].epoch == no_epoch) {
    ctx.keep_alive(option.heartbeat_interval, MatchPattern{});
  } else if (std::exchange(modern.topics, option.topics) != option.topics) {
    ctx.reach(probes::topic_matched);
    modern.retarget(ctx);
    store_if(ctx, true);
  }
}

Error GroupCoordinator::check_commit(Context& ctx, const GroupMetadata& sender) const {
  const Error error = options(ctx).group_protocol == GroupProtocol::classic ? classic.check_commit(ctx, sender)
                                                                            : modern.check_commit(sender);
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

void GroupCoordinator::on(Context& ctx, const OffsetFetch& request) const {
  OffsetFetchResponse response;
  for (const Partition partition : request.partitions) {
    const auto covers = [&](const GroupOffsets::Pending& pending) {
      return find_by(pending.offsets, &PartitionOffset::partition, partition) != nullptr;
    };
    if (std::ranges::any_of(offsets.pending, covers) && !mistakes(ctx).offset_fetch_ignores_pending) {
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
  const Options& option = options(ctx);
  if (option.transaction_version < 2 && !option.partition_verification) {
    answer(ctx, ctx.connection(), OffsetCommitResponse{add_pending(ctx, request)});
    return;
  }
  Verification& verification =
      verifications.emplace_back(Verification{ctx.connection(), request, offsets.of(request.producer).fence.markers});
  verification.channel.ask(
      ctx, option.transaction_coordinator,
      AddPartitionsToTxn{request.producer, request.epoch, {offsets_partition}, option.transaction_version < 2});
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
        options(ctx).transaction_version < 2 && verification->markers != offsets.of(request.producer).fence.markers;
    verdict = has_ended ? Error::INVALID_TXN_STATE : add_pending(ctx, request);
  }
  answer(ctx, verification->client, OffsetCommitResponse{verdict});
  verifications.erase(verification);
}

// KIP-447: the generation fences a zombie that has a transactional id of its own.
Error GroupCoordinator::add_pending(Context& ctx, const TxnOffsetCommit& request) {
  GroupOffsets::Pending& pending = offsets.of(request.producer);
  if (request.epoch < pending.fence.epoch) {
    return Error::INVALID_PRODUCER_EPOCH;
  }
  const Error error = mistakes(ctx).transaction_ignores_generation ? Error::NONE : check_commit(ctx, request.sender);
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
    if (const PartitionOffsets decided = std::exchange(pending.offsets, {}); marker.kind == BatchKind::commit_marker) {
      offsets.commit(ctx, decided);
    }
    store_offsets(ctx);
  }
  answer(ctx, ctx.connection(), WriteTxnMarkersResponse{error});
}

void GroupCoordinator::lose(Context& ctx, ConnectionId connection) {
  classic.forget(connection);
  if (Verification* const verification = find_by(verifications, &Verification::client, connection)) {
    verification->client = {};
  }
  on_verdict(ctx, connection, Error::NETWORK_EXCEPTION);
}

}  // namespace weir::kafka
