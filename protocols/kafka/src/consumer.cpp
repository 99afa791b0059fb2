#include "consumer.hpp"

namespace weir::kafka {

Consumer::Owned* Consumer::find_owned(Partition partition) {
  const auto place = std::ranges::lower_bound(owned, partition, {}, &Owned::partition);
  return place != owned.end() && place->partition == partition ? &*place : nullptr;
}

void Consumer::on(Context& ctx, const Poll& /*poll*/) {
  const Options& option = options(ctx);
  if (life == Life::unsubscribed) {
    life = Life::subscribed;
    topics = metadata.input_topics(option);
    ctx.call(membership, Subscribe{topics});
    if (option.subscription == Subscription::pattern && option.group_protocol == GroupProtocol::classic) {
      on(ctx, MetadataAged{});
    }
  }
  is_polling = true;
  ctx.cancel(PollTimedOut{});
  // Java's auto commit covers what earlier polls returned.
  if (option.auto_commit && option.library == Library::java) {
    store_consumed(ctx);
  }
  drive(ctx);
}

void Consumer::on(Context& ctx, const Reconcile& reconcile) {
  const bool was_lost = pending && pending->lost;
  pending = reconcile;
  pending->lost = pending->lost || was_lost;
  for (const Partition partition : reconcile.partitions) {
    ctx.report(facts::Assigned{ctx.self(), log_of(partition), reconcile.group.generation.value});
  }
  drive(ctx);
}

void Consumer::on(Context& ctx, const PollTimedOut& /*timer*/) const {
  ctx.reach(probes::poll_timeout);
  ctx.call(membership, Resign{});
}

void Consumer::drive(Context& ctx) {
  if (life != Life::subscribed) {
    return;
  }
  if (is_polling && pending && !pending->lost) {
    group = pending->group;
  }
  const bool is_last_chance = is_polling && pending && !pending->lost && !has_tried_last_commit;
  const bool may_auto_commit = commit_is_due && (is_polling || options(ctx).library == Library::librdkafka);
  if (!commits.busy && (application_commits || is_last_chance || may_auto_commit)) {
    has_tried_last_commit = has_tried_last_commit || is_last_chance;
    commit(ctx);
  }
  if (!is_polling || (pending && commits.busy)) {
    return;
  }
  if (pending) {
    apply(ctx, Reconcile(*pending));
  }
  const std::ptrdiff_t ready = set_paused_records_aside();
  const std::ptrdiff_t count = std::min<std::ptrdiff_t>(ready, options(ctx).max_poll_records);
  if (count > 0) {
    deliver(ctx, count);
  }
  find_positions(ctx);
  if (count == ready) {
    fetch(ctx);
  }
}

// What was fetched before a pause stays in the buffer until the partition is resumed.
std::ptrdiff_t Consumer::set_paused_records_aside() {
  if (buffer.empty() || std::ranges::none_of(owned, &Owned::is_paused)) {
    return std::ssize(buffer);
  }
  const auto is_ready = [&](const ConsumerRecord& record) { return !find_owned(record.partition)->is_paused; };
  return std::stable_partition(buffer.begin(), buffer.end(), is_ready) - buffer.begin();
}

void Consumer::apply(Context& ctx, const Reconcile& target) {
  Rebalanced change;
  std::erase_if(owned, [&](const Owned& partition) {
    const bool goes = target.lost || !std::ranges::binary_search(target.partitions, partition.partition);
    if (goes) {
      ctx.reach(probes::partition_moves);
      change.revoked.push_back(partition.partition);
    }
    return goes;
  });
  std::erase_if(buffer, [&](const ConsumerRecord& record) { return contains(change.revoked, record.partition); });
  for (const Partition partition : target.partitions) {
    const auto place = std::ranges::lower_bound(owned, partition, {}, &Owned::partition);
    if (place == owned.end() || place->partition != partition) {
      owned.insert(place, Owned{partition});
      change.assigned.push_back(partition);
    }
  }
  group = target.group;
  pending.reset();
  has_tried_last_commit = false;
  if (!change.revoked.empty() || !change.assigned.empty()) {
    abandon_fetches(ctx);
    ctx.call(application, std::move(change));
  }
  ctx.call(membership, Reconciled{});
}

void Consumer::deliver(Context& ctx, std::ptrdiff_t count) {
  const Options& option = options(ctx);
  const auto end = buffer.begin() + count;
  Polled polled{{buffer.begin(), end}, group};
  buffer.erase(buffer.begin(), end);
  for (const auto& [record, partition, offset, leader_epoch] : polled.records) {
    ctx.report(
        facts::Read{record, log_of(partition), position_of(offset), option.isolation == Isolation::read_committed});
  }
  if (option.library == Library::librdkafka && option.auto_offset_store && option.auto_commit) {
    store_consumed(ctx);
  }
  is_polling = false;
  if (membership) {
    ctx.backstop(option.max_poll_interval, PollTimedOut{});
  }
  ctx.call(application, std::move(polled));
}

void Consumer::on(Context& ctx, const Close& /*close*/) {
  if (std::exchange(life, Life::closed) != Life::subscribed) {
    return;
  }
  if (PartitionOffsets offsets = uncommitted(); !offsets.empty() && !commits.busy) {
    tell(ctx, options(ctx).group_coordinator, OffsetCommit{group, std::move(offsets)});
  }
  if (membership) {
    ctx.call(membership, Resign{true});
  }
  ctx.cancel(PollTimedOut{});
  ctx.cancel(MetadataAged{});
  abandon_fetches(ctx);
  owned.clear();
  buffer.clear();
}

void Consumer::on(Context& ctx, const AskProgress& request) const {
  Progress progress;
  for (const Owned& partition : owned) {
    const Offset settled = options(ctx).commits_periodically() ? partition.committed : partition.stored;
    if (partition.stage == Stage::fetching && settled != unknown_offset) {
      // A worker that finishes after a reset commits its old offset, and no later record may come to mend that.
      const bool has_only_moved = partition.last_epoch == no_epoch && partition.stored == settled;
      progress.done.push_back({partition.partition, has_only_moved ? partition.position : settled});
    }
  }
  ctx.call(request.auditor, std::move(progress));
}

void Consumer::lose(Context& ctx, ConnectionId connection) {
  if (commits.connection == connection) {
    on(ctx, OffsetCommitResponse{Error::NETWORK_EXCEPTION});
    return;
  }
  for (BrokerId broker; broker.value < fetchers.size(); ++broker) {
    if (fetchers[broker.value].lose(ctx, connection) ||
        (connection.acceptor == address_of(ctx, broker) && lookups.lose(ctx, connection))) {
      metadata.forget(broker);
    }
  }
  if (lookups.lose(ctx, connection)) {
    ctx.after(metadata.backoff.next(ctx), Retry{});
  }
  metadata.channel.lose(ctx, connection);
  drive(ctx);
}

}  // namespace weir::kafka
