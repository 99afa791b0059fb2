#include "group_shard.hpp"

namespace weir::kafka {

bool Group::is_empty() const {
  return std::visit([](const auto& one) { return one.members.empty(); }, membership);
}

Group* GroupShard::find(Name id) {
  const auto place = std::ranges::lower_bound(groups, id, {}, &Group::id);
  return place != groups.end() && place->id == id ? &*place : nullptr;
}

Group& GroupShard::find_or_create(Name id) {
  const auto place = std::ranges::lower_bound(groups, id, {}, &Group::id);
  return place != groups.end() && place->id == id ? *place : *groups.insert(place, {id, ClassicGroup{id}});
}

GroupShard::Transaction& GroupShard::transaction_of(ProducerId producer) {
  const auto place = std::ranges::lower_bound(transactions, producer, {}, &Transaction::producer);
  return place != transactions.end() && place->producer == producer ? *place : *transactions.insert(place, {producer});
}

// Counting for each requester apart keeps the order in which they have asked out of the state.
MemberId GroupShard::next_member_id(ActorId requester) {
  const auto place = std::ranges::lower_bound(last_ids, requester, {}, &MemberId::requester);
  if (place == last_ids.end() || place->requester != requester) {
    return *last_ids.insert(place, {requester, log.status.epoch.value});
  }
  ++place->serial;
  return *place;
}

void GroupShard::apply(const StoredOffsets& stored, LeaderEpoch entry_epoch) {
  // One marker can complete several commits of a group.
  auto told = std::ranges::lower_bound(unreplicated, log.end, {}, &OffsetsCommitted::entry_end);
  told = std::ranges::find(told, unreplicated.end(), stored.group, &OffsetsCommitted::group);
  if (told == unreplicated.end()) {
    told = unreplicated.insert(told, {stored.group, entry_epoch, log.end});
  }
  PartitionOffsets& offsets = find_or_create(stored.group).offsets;
  for (const PartitionOffset& entry : stored.offsets) {
    set_offset(offsets, entry);
    set_offset(told->offsets, entry);
  }
  std::erase_if(offsets, [](const PartitionOffset& entry) { return entry.offset == unknown_offset; });
}

void GroupShard::replay(const RecordBatch& batch) {
  if (batch.kind != BatchKind::plain) {
    Transaction& transaction = transaction_of(batch.producer);
    transaction.epoch = batch.producer_epoch;
    if (!batch.is_marker()) {
      transaction.pending.push_back(batch.content.as<StoredOffsets>());
      return;
    }
    ++transaction.markers;
    for (const StoredOffsets& stored : std::exchange(transaction.pending, {})) {
      if (batch.kind == BatchKind::commit_marker) {
        apply(stored, batch.leader_epoch);
      }
    }
  } else if (const auto* const stored = batch.content.get_if<StoredOffsets>()) {
    apply(*stored, batch.leader_epoch);
  } else if (const auto* const classic = batch.content.get_if<ClassicGroup>()) {
    find_or_create(classic->id).membership = *classic;
  } else if (const auto* const modern = batch.content.get_if<ConsumerGroup>()) {
    find_or_create(modern->id).membership = *modern;
  } else {
    erase_at(groups, &find_or_create(batch.content.as<GroupTombstone>().group));
  }
}

void GroupShard::write(Context& ctx, RecordBatch batch) {
  batch.leader_epoch = log.status.epoch;
  log.append(ctx, batch);
  replay(batch);
}

void GroupShard::resume(Context& ctx) {
  for (const Group& group : groups) {
    std::visit([&](const auto& one) { one.resume(ctx); }, group.membership);
  }
}

void GroupShard::stop(Context& ctx) {
  for (Group& group : groups) {
    std::visit([&](auto& one) { one.stop(ctx); }, group.membership);
  }
}

void GroupShard::advance(Context& ctx) {
  const auto first_later =
      std::ranges::upper_bound(unreplicated, log.status.high_watermark, {}, &OffsetsCommitted::entry_end);
  for (OffsetsCommitted& commit : std::span(unreplicated.begin(), first_later)) {
    ctx.call(cluster(ctx).observer, std::move(commit));
  }
  unreplicated.erase(unreplicated.begin(), first_later);
  for (Group& group : groups) {
    if (auto* const modern = std::get_if<ConsumerGroup>(&group.membership)) {
      modern->remove_overdue(ctx, log);
    }
  }
}

Error GroupShard::check_commit(Context& ctx, const GroupMetadata& sender, bool is_transactional) {
  Error error = sender.generation < Generation{} ? Error::NONE : Error::GROUP_ID_NOT_FOUND;
  if (const Group* const group = find(sender.group)) {
    error = std::visit([&](const auto& one) { return one.check_commit(sender, is_transactional); }, group->membership);
  }
  if (error != Error::NONE) {
    ctx.reach(probes::commit_refused);
  }
  return error;
}

Error GroupShard::commit(Context& ctx, const OffsetCommit& request) {
  if (const Error error = check_commit(ctx, request.sender, false); error != Error::NONE) {
    return error;
  }
  if (!log.can_write()) {
    return Error::COORDINATOR_NOT_AVAILABLE;
  }
  write(ctx, {.content = StoredOffsets{request.sender.group, request.offsets}});
  return Error::NONE;
}

Error GroupShard::commit(Context& ctx, const TxnOffsetCommit& request) {
  const Transactor& transactor = request.transactor;
  if (transactor.epoch < transaction_of(transactor.producer).epoch) {
    return Error::INVALID_PRODUCER_EPOCH;
  }
  // KIP-447: the generation fences a zombie that has a transactional id of its own.
  Error error = Error::NONE;
  if (!bugs(ctx).transaction_ignores_generation) {
    error = check_commit(ctx, request.sender, true);
  }
  if (error != Error::NONE || !log.can_write()) {
    return error != Error::NONE ? error : Error::COORDINATOR_NOT_AVAILABLE;
  }
  write(ctx, {.producer = transactor.producer,
              .producer_epoch = transactor.epoch,
              .kind = BatchKind::transactional,
              .content = StoredOffsets{request.sender.group, request.offsets}});
  return Error::NONE;
}

// KIP-447: an open transaction may yet move the offset, so a new owner must wait for it.
bool GroupShard::is_unstable(const Context& ctx, Name group, Partition partition) const {
  if (bugs(ctx).offset_fetch_ignores_pending) {
    return false;
  }
  const auto moves_it = [&](const StoredOffsets& stored) {
    return stored.group == group && find_by(stored.offsets, &PartitionOffset::partition, partition) != nullptr;
  };
  return std::ranges::any_of(transactions,
                             [&](const Transaction& one) { return std::ranges::any_of(one.pending, moves_it); });
}

OffsetFetchResponse GroupShard::fetch(Context& ctx, const OffsetFetch& request) {
  const GroupMetadata& sender = request.sender;
  const auto* const modern = sender.member ? find_as<ConsumerGroup>(sender.group) : nullptr;
  OffsetFetchResponse response{modern != nullptr ? modern->check_member(sender) : Error::NONE};
  if (response.error != Error::NONE) {
    return response;
  }
  const Group* const group = find(sender.group);
  const std::span committed = group != nullptr ? std::span(group->offsets) : std::span<const PartitionOffset>{};
  Partitions wanted = request.partitions.value_or(Partitions{});
  if (!request.partitions) {
    std::ranges::transform(committed, std::back_inserter(wanted), &PartitionOffset::partition);
  }
  for (const Partition partition : wanted) {
    if (request.require_stable && is_unstable(ctx, sender.group, partition)) {
      ctx.reach(probes::unstable_offsets);
      response.unstable.push_back(partition);
      continue;
    }
    const auto found = std::ranges::lower_bound(committed, partition, {}, &PartitionOffset::partition);
    const bool has_commit = found != committed.end() && found->partition == partition;
    response.offsets.push_back(has_commit ? *found : PartitionOffset{partition, unknown_offset});
  }
  return response;
}

Error GroupShard::delete_offsets(Context& ctx, const OffsetDelete& request) {
  const Group* const group = find(request.group);
  if (group == nullptr || !group->is_empty()) {
    return group == nullptr ? Error::GROUP_ID_NOT_FOUND : Error::NON_EMPTY_GROUP;
  }
  if (!log.can_write()) {
    return Error::COORDINATOR_NOT_AVAILABLE;
  }
  StoredOffsets tombstones{request.group};
  for (const Partition partition : request.partitions) {
    tombstones.offsets.push_back({partition, unknown_offset});
  }
  write(ctx, {.content = std::move(tombstones)});
  return Error::NONE;
}

Error GroupShard::delete_group(Context& ctx, Name id) {
  OffsetDelete all{id};
  if (const Group* const group = find(id)) {
    std::ranges::transform(group->offsets, std::back_inserter(all.partitions), &PartitionOffset::partition);
  }
  const Error error = delete_offsets(ctx, all);
  if (error == Error::NONE) {
    std::visit([&](auto& one) { one.stop(ctx); }, find(id)->membership);
    write(ctx, {.content = GroupTombstone{id}});
  }
  return error;
}

}  // namespace weir::kafka
