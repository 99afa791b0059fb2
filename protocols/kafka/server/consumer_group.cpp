#include "consumer_group.hpp"

#include "../messages/assignors.hpp"

namespace weir::kafka {
namespace {

/// Rises with each partition that is created or deleted, and is never 0.
std::uint32_t count_topic_changes(std::span<const PartitionState> partitions) {
  std::uint32_t changes = 1;
  for (const PartitionState& state : partitions) {
    if (state.leader_epoch != no_epoch) {
      changes += state.exists() ? 1U : 2U;
    }
  }
  return changes;
}

}  // namespace

void ConsumerGroup::renew_session(Context& ctx, MemberId member) const {
  ctx.timeout(broker_config(ctx).group_consumer_session_timeout, SessionExpired{id, member}, member.requester);
}

void ConsumerGroup::cancel_timers(Context& ctx, MemberId member) const {
  ctx.cancel(SessionExpired{id, member});
  ctx.cancel(RevocationTimedOut{id, member});
}

void ConsumerGroup::resume(Context& ctx) const {
  for (const Member& member : members) {
    renew_session(ctx, member.id);
    if (!member.revoking.empty()) {
      ctx.backstop(member.rebalance_timeout, RevocationTimedOut{id, member.id});
    }
  }
}

void ConsumerGroup::stop(Context& ctx) const {
  for (const Member& member : members) {
    cancel_timers(ctx, member.id);
  }
}

void ConsumerGroup::store(Context& ctx, CoordinatorLog& log) const {
  Partitions held;
  for (const Member& member : members) {
    ctx.require(member.epoch <= epoch, "No member is ahead of its group's epoch");
    held.insert(held.end(), member.assigned.begin(), member.assigned.end());
    held.insert(held.end(), member.revoking.begin(), member.revoking.end());
  }
  std::ranges::sort(held);
  ctx.require(std::ranges::adjacent_find(held) == held.end(),
              "A partition is with one member until that has given it up");
  log.append(ctx, {.content = *this});
}

Error ConsumerGroup::check_member(const GroupMetadata& sender) const {
  const Member* const member = find_by(members, &Member::id, sender.member);
  if (member == nullptr) {
    return Error::UNKNOWN_MEMBER_ID;
  }
  return member->epoch == sender.generation && !member->has_left ? Error::NONE : Error::STALE_MEMBER_EPOCH;
}

Error ConsumerGroup::check_commit(const GroupMetadata& sender, const PartitionOffsets& offsets,
                                  bool is_transactional) const {
  const bool may_be_outside = members.empty() || (is_transactional && !sender.member);
  if (may_be_outside && sender.generation < Generation{}) {
    return Error::NONE;
  }
  // KIP-1251: an earlier epoch will do for partitions that the member has had ever since.
  const Member* const member = find_by(members, &Member::id, sender.member);
  const auto has_held = [&](const PartitionOffset& offset) {
    const Grant* const grant = find_by(member->grants, &Grant::partition, offset.partition);
    return grant != nullptr && grant->epoch <= sender.generation;
  };
  const bool is_behind = member != nullptr && !member->has_left && sender.generation < member->epoch;
  return is_behind && std::ranges::all_of(offsets, has_held) ? Error::NONE : check_member(sender);
}

// The targets follow at the next heartbeat.
void ConsumerGroup::mark_targets_stale() {
  ++epoch;
  topic_changes = 0;
}

bool ConsumerGroup::retarget(Context& ctx, std::span<const PartitionState> partitions) {
  const std::uint32_t changes = count_topic_changes(partitions);
  if (changes <= topic_changes) {
    return false;
  }
  bool has_changed = topic_changes == 0;
  std::vector<Name> topics;
  topics.reserve(partitions.size());
  for (const PartitionState& state : partitions) {
    topics.push_back(state.exists() ? state.topic : Name{});
  }
  std::vector<Subscription> subscriptions;
  subscriptions.reserve(members.size());
  for (const Member& member : members) {
    subscriptions.push_back({member.topics, member.target});
  }
  std::vector<Partitions> targets = assign(wants_range ? Assignor::range : Assignor::sticky, subscriptions, topics);
  for (std::size_t index = 0; index < members.size(); ++index) {
    has_changed = has_changed || members[index].target != targets[index];
    members[index].target = std::move(targets[index]);
  }
  if (has_changed && topic_changes != 0) {
    ctx.reach(probes::topic_matched);
    ++epoch;
  }
  topic_changes = changes;
  return has_changed;
}

void ConsumerGroup::remove(Context& ctx, MemberId member) {
  cancel_timers(ctx, member);
  std::erase_if(members, [&](const Member& one) { return one.id == member; });
  mark_targets_stale();
}

void ConsumerGroup::expire(Context& ctx, CoordinatorLog& log, MemberId member) {
  overdue.push_back(member);
  remove_overdue(ctx, log);
}

void ConsumerGroup::remove_overdue(Context& ctx, CoordinatorLog& log) {
  if (overdue.empty() || !log.can_write()) {
    return;
  }
  for (const MemberId member : std::exchange(overdue, {})) {
    remove(ctx, member);
  }
  store(ctx, log);
}

void ConsumerGroup::leave(Context& ctx, const GroupMetadata& sender) {
  Member& member = *find_by(members, &Member::id, sender.member);
  if (sender.generation != leaving_for_now || member.instance == Name{}) {
    remove(ctx, member.id);
    return;
  }
  ctx.cancel(RevocationTimedOut{id, member.id});
  member.revoking.clear();
  member.has_left = true;
}

ConsumerGroup::Member& ConsumerGroup::admit(Context& ctx, const GroupMetadata& sender) {
  Member newcomer{sender.member, sender.instance};
  if (Member* const former =
          sender.instance == Name{} ? nullptr : find_by(members, &Member::instance, sender.instance)) {
    ctx.reach(probes::static_return);
    cancel_timers(ctx, former->id);
    newcomer.topics = std::move(former->topics);
    newcomer.target = std::move(former->target);
    newcomer.assigned = std::move(former->assigned);
    for (const Partition partition : newcomer.assigned) {
      newcomer.grants.push_back({partition, {}});
    }
    erase_at(members, former);
  }
  return *members.insert(std::ranges::upper_bound(members, sender.member, {}, &Member::id), std::move(newcomer));
}

bool ConsumerGroup::update(Member& member, const ConsumerGroupHeartbeat& request) {
  const bool has_other_timeout = request.rebalance_timeout && member.rebalance_timeout != request.rebalance_timeout;
  member.rebalance_timeout = request.rebalance_timeout.value_or(member.rebalance_timeout);
  if (request.sender.generation == Generation{}) {
    member.client_id = request.client_id;
    wants_range = request.wants_range;
  }
  if (request.topics && member.topics != request.topics) {
    member.topics = *request.topics;
    mark_targets_stale();
  }
  return has_other_timeout;
}

bool ConsumerGroup::reconcile(Context& ctx, Member& member, const ConsumerGroupHeartbeat& request) {
  const auto still_owns = [&](Partition partition) { return !request.owned || contains(*request.owned, partition); };
  if (std::ranges::any_of(member.revoking, still_owns)) {
    return false;
  }
  bool has_changed = !member.revoking.empty();
  member.revoking.clear();
  std::erase_if(member.assigned, [&](Partition partition) {
    if (!contains(member.target, partition)) {
      member.revoking.push_back(partition);
    }
    return !contains(member.target, partition);
  });
  // One that joins has nothing in hand to give up.
  if (request.sender.generation == Generation{} || std::ranges::none_of(member.revoking, still_owns)) {
    member.revoking.clear();
  }
  std::erase_if(member.grants, [&](const Grant& grant) {
    return !contains(member.assigned, grant.partition) && !contains(member.revoking, grant.partition);
  });
  if (!member.revoking.empty()) {
    ctx.backstop(member.rebalance_timeout, RevocationTimedOut{id, member.id});
    return true;
  }
  if (member.epoch != epoch) {
    ctx.cancel(RevocationTimedOut{id, member.id});
    member.previous_epoch = member.epoch;
    member.epoch = epoch;
    has_changed = true;
  }
  for (const Partition partition : member.target) {
    const auto holds = [&](const Member& other) {
      return contains(other.assigned, partition) || contains(other.revoking, partition);
    };
    if (!contains(member.assigned, partition) && std::ranges::none_of(members, holds)) {
      member.assigned.insert(std::ranges::upper_bound(member.assigned, partition), partition);
      member.grants.push_back({partition, epoch});
      has_changed = true;
    }
  }
  return has_changed;
}

Error ConsumerGroup::check_heartbeat(const ConsumerGroupHeartbeat& request) const {
  const auto& [group, sender, claimed, instance] = request.sender;
  const bool joins = claimed == Generation{};
  if (!sender || claimed < leaving_for_now || (joins && (!request.rebalance_timeout || !request.topics))) {
    return Error::INVALID_REQUEST;
  }
  const Member* const holder = instance == Name{} ? nullptr : find_by(members, &Member::instance, instance);
  if (holder != nullptr && holder->id != sender && !joins) {
    return Error::FENCED_INSTANCE_ID;
  }
  if (joins) {
    return holder == nullptr || holder->has_left ? Error::NONE : Error::UNRELEASED_INSTANCE_ID;
  }
  const Member* const member = find_by(members, &Member::id, sender);
  if (member == nullptr || (member->has_left && claimed > Generation{})) {
    return member == nullptr ? Error::UNKNOWN_MEMBER_ID : Error::FENCED_MEMBER_EPOCH;
  }
  // The previous epoch will do if the response that raised it may have been lost.
  const auto is_assigned = [&](Partition partition) { return contains(member->assigned, partition); };
  const bool is_just_behind =
      claimed == member->previous_epoch && request.owned && std::ranges::all_of(*request.owned, is_assigned);
  return claimed < Generation{} || claimed == member->epoch || is_just_behind ? Error::NONE
                                                                              : Error::FENCED_MEMBER_EPOCH;
}

void ConsumerGroup::heartbeat(Context& ctx, CoordinatorLog& log, std::span<const PartitionState> partitions,
                              const ConsumerGroupHeartbeat& request) {
  const GroupMetadata& sender = request.sender;
  Member* member = find_by(members, &Member::id, sender.member);
  Error error = check_heartbeat(request);
  if (error == Error::NONE && member != nullptr) {
    renew_session(ctx, member->id);
  }
  error = error == Error::NONE && !log.can_write() ? Error::COORDINATOR_NOT_AVAILABLE : error;
  if (error != Error::NONE) {
    ctx.send_keep_alive(ctx.connection(), ConsumerGroupHeartbeatResponse{error});
    return;
  }
  if (sender.generation < Generation{}) {
    leave(ctx, sender);
    store(ctx, log);
    log.answer(ctx, ctx.connection(), ConsumerGroupHeartbeatResponse{error, sender.generation});
    return;
  }
  if (member == nullptr || (member->has_left && member->instance == sender.instance)) {
    member = &admit(ctx, sender);
    renew_session(ctx, member->id);
  }
  const Partitions before = member->assigned;
  const bool is_updated = update(*member, request);
  const bool is_retargeted = retarget(ctx, partitions);
  if (reconcile(ctx, *member, request) || is_updated || is_retargeted) {
    store(ctx, log);
  }
  // A member sends all its fields after any error, and may then have missed its assignment.
  const bool is_full = request.owned && request.rebalance_timeout && request.topics;
  const bool has_news = is_full || sender.generation == Generation{} || member->assigned != before;
  log.answer(
      ctx, ctx.connection(),
      ConsumerGroupHeartbeatResponse{error, member->epoch, has_news ? std::optional(member->assigned) : std::nullopt});
}

}  // namespace weir::kafka
