#include "../messages/halts.hpp"
#include "groups.hpp"

namespace weir::kafka {

namespace {

bool is_same_instance(MemberId one, MemberId other) { return one.is_static && one.instance == other.instance; }

}  // namespace

void ClassicGroup::require_invariants(Context& ctx) const {
  const bool has_leader = find_by(members, &Member::id, leader) != nullptr;
  ctx.require(state != GroupState::Empty || members.empty(), "An empty group has no members");
  ctx.require(state < GroupState::CompletingRebalance || has_leader, "A generation's leader is one of its members");
}

void ClassicGroup::resume(Context& ctx) const {
  watch_for_stranding(ctx);
  for (const Member& member : members) {
    member.renew_session(ctx);
  }
}

Duration ClassicGroup::longest(Duration Member::* timeout) const {
  Duration most{};
  for (const Member& member : members) {
    most = std::max(most, member.*timeout);
  }
  return most;
}

// A rebalance waits as long as the most patient member has asked.
void ClassicGroup::time_rebalance(Context& ctx) const {
  if (!members.empty()) {
    ctx.backstop(longest(&Member::rebalance_timeout), RebalanceTimedOut{});
  }
}

Error ClassicGroup::check_known(MemberId member) const {
  if (find_by(members, &Member::id, member) != nullptr) {
    return Error::NONE;
  }
  const auto replaces = [&](const Member& other) { return is_same_instance(other.id, member); };
  return std::ranges::any_of(members, replaces) ? Error::FENCED_INSTANCE_ID : Error::UNKNOWN_MEMBER_ID;
}

Error ClassicGroup::check(const GroupMetadata& sender) const {
  const Error error = check_known(sender.member);
  return error == Error::NONE && sender.generation != generation ? Error::ILLEGAL_GENERATION : error;
}

// Neither ownership of the partitions nor the order of offsets is checked.
Error ClassicGroup::check_commit(const GroupMetadata& sender) const {
  const Error error = check(sender);
  return error == Error::NONE && state == GroupState::CompletingRebalance ? Error::REBALANCE_IN_PROGRESS : error;
}

Error ClassicGroup::heartbeat(Context& ctx, const GroupMetadata& sender) const {
  if (const Error error = check(sender); error != Error::NONE) {
    return error;
  }
  if (const Member& member = *find_by(members, &Member::id, sender.member); !member.has_joined) {
    member.renew_session(ctx);
  }
  return state == GroupState::PreparingRebalance ? Error::REBALANCE_IN_PROGRESS : Error::NONE;
}

void ClassicGroup::dismiss(Context& ctx, Member& member, Error error) const {
  if (state == GroupState::PreparingRebalance) {
    answer(ctx, std::exchange(member.waiting, {}), JoinGroupResponse{error});
  } else if (member.waiting) {
    answer(ctx, std::exchange(member.waiting, {}), SyncGroupResponse{error});
    member.renew_session(ctx);
  }
}

void ClassicGroup::forget(ConnectionId connection) {
  if (Member* const member = find_by(members, &Member::waiting, connection)) {
    member->waiting = {};
  }
}

// The connection stays open for the member's SyncGroup.
void ClassicGroup::send_join_response(Context& ctx, ConnectionId connection, MemberId member) const {
  JoinGroupResponse response{Error::NONE, generation};
  if (member == leader && state == GroupState::CompletingRebalance) {
    std::ranges::transform(members, std::back_inserter(response.members), &Member::subscription);
  }
  if (connection) {
    ctx.send(connection, std::move(response));
  }
}

bool ClassicGroup::has_unowned_partitions(const Context& ctx) const {
  std::size_t owned = 0;
  std::uint32_t topics = 0;
  for (const Member& member : members) {
    owned += member.assignment.size();
    topics = std::max(topics, member.subscription.topics);
  }
  return owned < std::size_t{topics} * cluster(ctx).num_partitions;
}

// Between cooperative rounds a partition has no owner, and only the member that gave it up asks for the second round.
bool ClassicGroup::needs_another_round(const Context& ctx) const {
  if (bugs(ctx).static_return_strands) {
    return false;
  }
  return has_unowned_partitions(ctx);
}

// By then a member that was going to ask has asked, or has been evicted.
void ClassicGroup::watch_for_stranding(Context& ctx) const {
  if (!bugs(ctx).static_return_strands) {
    return;
  }
  const auto is_static = [](const Member& member) { return member.id.is_static; };
  if (std::ranges::any_of(members, is_static) && has_unowned_partitions(ctx)) {
    ctx.backstop(2 * (longest(&Member::rebalance_timeout) + longest(&Member::session_timeout)), OperatorStepsIn{});
  }
}

void ClassicGroup::rebalance_by_hand(Context& ctx) {
  ctx.report(PartitionStranded{});
  prepare_rebalance(ctx);
}

bool ClassicGroup::join(Context& ctx, const JoinGroup& request) {
  const Subscription& subscription = request.subscription;
  if (const Error error = check_known(subscription.member);
      error != Error::NONE && subscription.generation != Generation{}) {
    answer(ctx, ctx.connection(), JoinGroupResponse{error});
    return false;
  }
  const auto is_same = [&](const Member& member) {
    return member.id == subscription.member || is_same_instance(member.id, subscription.member);
  };
  auto member = std::ranges::find_if(members, is_same);
  bool keeps_generation = false;
  const bool is_replacement = member != members.end() && member->id != subscription.member;
  if (member == members.end()) {
    member = members.insert(std::ranges::upper_bound(members, subscription.member, {}, &Member::id),
                            Member{subscription.member});
  } else if (is_replacement) {
    dismiss(ctx, *member, Error::FENCED_INSTANCE_ID);
    ctx.cancel(SessionExpired{member->id});
    leader = leader == member->id ? subscription.member : leader;
    member->id = subscription.member;
    member->subscription.member = subscription.member;
    member->subscription.topics = subscription.topics;
    keeps_generation = state == GroupState::Stable && !needs_another_round(ctx);
  } else {
    dismiss(ctx, *member, Error::REBALANCE_IN_PROGRESS);
    keeps_generation = member->subscription == subscription && !needs_another_round(ctx) &&
                       state == GroupState::Stable && subscription.member != leader;
    keeps_generation =
        keeps_generation || (member->subscription == subscription && state == GroupState::CompletingRebalance);
  }
  member->session_timeout = request.session_timeout;
  member->rebalance_timeout = request.rebalance_timeout;
  if (keeps_generation) {
    if (is_replacement) {
      ctx.reach(probes::static_return);
      watch_for_stranding(ctx);
    }
    member->renew_session(ctx);
    send_join_response(ctx, ctx.connection(), subscription.member);
    return is_replacement;
  }
  prepare_rebalance(ctx);
  ctx.cancel(SessionExpired{subscription.member});
  member->subscription = subscription;
  member->assignment.clear();
  member->has_joined = true;
  member->waiting = ctx.connection();
  return complete_if_joined(ctx);
}

void ClassicGroup::prepare_rebalance(Context& ctx) {
  if (state == GroupState::PreparingRebalance) {
    return;
  }
  for (Member& member : members) {
    dismiss(ctx, member, Error::REBALANCE_IN_PROGRESS);
    member.assignment.clear();
    if (!ctx.is_armed(SessionExpired{member.id})) {
      member.renew_session(ctx);
    }
  }
  if (const Duration delay = broker_config(ctx).initial_rebalance_delay;
      state == GroupState::Empty && delay > Duration{}) {
    ctx.after(delay, InitialDelayOver{});
  }
  state = GroupState::PreparingRebalance;
  ctx.cancel(OperatorStepsIn{});
  time_rebalance(ctx);
}

bool ClassicGroup::complete_if_joined(Context& ctx) {
  if (state != GroupState::PreparingRebalance || !std::ranges::all_of(members, &Member::has_joined) ||
      ctx.is_armed(InitialDelayOver{})) {
    return false;
  }
  return complete_join(ctx);
}

// Static absentees stay until their sessions expire.
bool ClassicGroup::end_join_phase(Context& ctx) {
  std::erase_if(members, [&](const Member& member) {
    const bool is_dropped = !member.has_joined && !member.id.is_static;
    if (is_dropped) {
      ctx.cancel(SessionExpired{member.id});
    }
    return is_dropped;
  });
  if (!members.empty() && std::ranges::none_of(members, &Member::has_joined)) {
    time_rebalance(ctx);
    return false;
  }
  return complete_join(ctx);
}

bool ClassicGroup::complete_join(Context& ctx) {
  ctx.cancel(RebalanceTimedOut{});
  ctx.cancel(InitialDelayOver{});
  ++generation;
  state = members.empty() ? GroupState::Empty : GroupState::CompletingRebalance;
  const Member* const first = find_by(members, &Member::has_joined, true);
  leader = first != nullptr ? first->id : MemberId{};
  for (Member& member : members) {
    if (member.has_joined) {
      member.has_joined = false;
      send_join_response(ctx, std::exchange(member.waiting, {}), member.id);
      member.renew_session(ctx);
    }
  }
  return members.empty();
}

bool ClassicGroup::sync(Context& ctx, const SyncGroup& request) {
  Error error = check(request.sender);
  error = error == Error::NONE && state == GroupState::PreparingRebalance ? Error::REBALANCE_IN_PROGRESS : error;
  if (error != Error::NONE) {
    answer(ctx, ctx.connection(), SyncGroupResponse{error});
    return false;
  }
  Member& sender = *find_by(members, &Member::id, request.sender.member);
  if (state == GroupState::Stable) {
    sender.renew_session(ctx);
    answer(ctx, ctx.connection(), SyncGroupResponse{error, generation, sender.assignment});
    return false;
  }
  dismiss(ctx, sender, Error::REBALANCE_IN_PROGRESS);
  sender.waiting = ctx.connection();
  ctx.cancel(SessionExpired{sender.id});
  if (sender.id != leader) {
    return false;
  }
  state = GroupState::Stable;
  for (Member& member : members) {
    if (const auto* const entry = find_by(request.assignments, &std::pair<MemberId, Partitions>::first, member.id)) {
      member.assignment = entry->second;
    }
    answer(ctx, std::exchange(member.waiting, {}), SyncGroupResponse{error, generation, member.assignment});
    if (!ctx.is_armed(SessionExpired{member.id})) {
      member.renew_session(ctx);
    }
  }
  return true;
}

bool ClassicGroup::remove(Context& ctx, MemberId member) {
  Member* const leaver = find_by(members, &Member::id, member);
  if (leaver == nullptr) {
    return false;
  }
  dismiss(ctx, *leaver, Error::UNKNOWN_MEMBER_ID);
  ctx.cancel(SessionExpired{member});
  erase_at(members, leaver);
  prepare_rebalance(ctx);
  return complete_if_joined(ctx);
}

}  // namespace weir::kafka
