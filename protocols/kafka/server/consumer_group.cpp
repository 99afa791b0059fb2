#include "../messages/assignors.hpp"
#include "groups.hpp"

namespace weir::kafka {

namespace {

void renew_session(Context& ctx, MemberId member) {
  ctx.timeout(broker_config(ctx).group_consumer_session_timeout, SessionExpired{member}, member.instance);
}

}  // namespace

void ConsumerGroup::require_invariants(Context& ctx) const {
  Partitions held;
  for (const Member& member : members) {
    ctx.require(member.epoch <= epoch, "No member is ahead of its group's epoch");
    held.insert(held.end(), member.assigned.begin(), member.assigned.end());
    held.insert(held.end(), member.revoking.begin(), member.revoking.end());
  }
  std::ranges::sort(held);
  ctx.require(std::ranges::adjacent_find(held) == held.end(),
              "A partition is with one member until that has given it up");
}

void ConsumerGroup::resume(Context& ctx) const {
  for (const Member& member : members) {
    renew_session(ctx, member.id);
    if (!member.revoking.empty()) {
      ctx.backstop(member.rebalance_timeout, RevocationTimedOut{member.id});
    }
  }
}

Error ConsumerGroup::check_commit(const GroupMetadata& sender) const {
  const Member* const member = find_by(members, &Member::id, sender.member);
  if (member == nullptr || member->has_left) {
    return Error::UNKNOWN_MEMBER_ID;
  }
  return member->epoch == sender.generation ? Error::NONE : Error::STALE_MEMBER_EPOCH;
}

void ConsumerGroup::retarget(const Context& ctx) {
  ++epoch;
  std::vector<Subscription> subscriptions;
  subscriptions.reserve(members.size());
  for (const Member& member : members) {
    subscriptions.push_back({member.id, topics, member.target});
  }
  std::vector<Partitions> targets = assign(Assignor::sticky, subscriptions, cluster(ctx).num_partitions);
  for (std::size_t index = 0; index < members.size(); ++index) {
    members[index].target = std::move(targets[index]);
  }
}

bool ConsumerGroup::remove(Context& ctx, MemberId member) {
  const Member* const leaver = find_by(members, &Member::id, member);
  if (leaver != nullptr) {
    ctx.cancel(SessionExpired{member});
    ctx.cancel(RevocationTimedOut{member});
    erase_at(members, leaver);
    retarget(ctx);
  }
  return leaver != nullptr;
}

Error ConsumerGroup::admit(Context& ctx, MemberId id) {
  const auto predecessor = std::ranges::find(members, id.instance, [](const Member& one) { return one.id.instance; });
  if (!id.is_static || predecessor == members.end()) {
    members.insert(std::ranges::upper_bound(members, id, {}, &Member::id), Member{id});
    retarget(ctx);
    return Error::NONE;
  }
  if (!predecessor->has_left) {
    return Error::UNRELEASED_INSTANCE_ID;
  }
  ctx.reach(probes::static_return);
  ctx.cancel(SessionExpired{predecessor->id});
  *predecessor = {.id = id, .target = predecessor->target, .assigned = predecessor->assigned};
  return Error::NONE;
}

bool ConsumerGroup::reconcile(Context& ctx, Member& member, const ConsumerGroupHeartbeat& request) {
  const auto still_owns = [&](Partition partition) { return contains(request.owned, partition); };
  if (!member.revoking.empty() &&
      (request.sender.generation != member.epoch || std::ranges::any_of(member.revoking, still_owns))) {
    return false;
  }
  bool has_changed = !member.revoking.empty();
  member.revoking.clear();
  std::erase_if(member.assigned, [&](Partition partition) {
    // One that takes a static member's place has nothing in hand to give up.
    if (!contains(member.target, partition) && member.epoch != Generation{}) {
      member.revoking.push_back(partition);
    }
    return !contains(member.target, partition);
  });
  if (!member.revoking.empty()) {
    ctx.backstop(member.rebalance_timeout, RevocationTimedOut{member.id});
    return true;
  }
  if (member.epoch != epoch) {
    ctx.cancel(RevocationTimedOut{member.id});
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
      has_changed = true;
    }
  }
  return has_changed;
}

bool ConsumerGroup::heartbeat(Context& ctx, const ConsumerGroupHeartbeat& request) {
  const auto [id, claimed] = request.sender;
  Member* member = find_by(members, &Member::id, id);
  if (claimed == leaving_for_now && member != nullptr) {
    ctx.cancel(RevocationTimedOut{id});
    member->revoking.clear();
    member->has_left = true;
    return true;
  }
  if (claimed < Generation{}) {
    return remove(ctx, id);
  }
  Error error = member == nullptr || member->has_left ? Error::UNKNOWN_MEMBER_ID : Error::NONE;
  if (member == nullptr && claimed == Generation{}) {
    error = admit(ctx, id);
    member = find_by(members, &Member::id, id);
  }
  // The previous epoch will do if the response that raised it may have been lost.
  if (error == Error::NONE && claimed != Generation{} && claimed != member->epoch &&
      (claimed != member->previous_epoch || !std::ranges::includes(member->assigned, request.owned))) {
    error = Error::FENCED_MEMBER_EPOCH;
  }
  if (error != Error::NONE) {
    ctx.send_keep_alive(ctx.connection(), ConsumerGroupHeartbeatResponse{error});
    return false;
  }
  renew_session(ctx, id);
  member->rebalance_timeout = request.rebalance_timeout;
  const bool has_changed = reconcile(ctx, *member, request);
  ctx.send_keep_alive(ctx.connection(), ConsumerGroupHeartbeatResponse{error, member->epoch, member->assigned});
  return has_changed;
}

}  // namespace weir::kafka
