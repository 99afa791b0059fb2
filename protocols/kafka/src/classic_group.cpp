#include "groups.hpp"
#include "halts.hpp"

namespace weir::kafka {

Error ClassicGroup::check_known(const Context& ctx, MemberId member) const {
  if (find_by(members, &Member::id, member) != nullptr) {
    return Error::NONE;
  }
  const auto replaces = [&](const Member& other) { return other.id.instance == member.instance; };
  return options(ctx).is_static() && std::ranges::any_of(members, replaces) ? Error::FENCED_INSTANCE_ID
                                                                            : Error::UNKNOWN_MEMBER_ID;
}

Error ClassicGroup::check(const Context& ctx, const GroupMetadata& sender) const {
  const Error error = check_known(ctx, sender.member);
  return error == Error::NONE && sender.generation != generation ? Error::ILLEGAL_GENERATION : error;
}

// Neither ownership of the partitions nor the order of offsets is checked.
Error ClassicGroup::check_commit(const Context& ctx, const GroupMetadata& sender) const {
  const Error error = check(ctx, sender);
  return error == Error::NONE && state == GroupState::CompletingRebalance ? Error::REBALANCE_IN_PROGRESS : error;
}

Error ClassicGroup::heartbeat(Context& ctx, const GroupMetadata& sender) const {
  if (const Error error = check(ctx, sender); error != Error::NONE) {
    return error;
  }
  if (!find_by(members, &Member::id, sender.member)->has_joined) {
    renew_session(ctx, sender.member);
  }
  return state == GroupState::PreparingRebalance ? Error::REBALANCE_IN_PROGRESS : Error::NONE;
}

void ClassicGroup::dismiss(Context& ctx, Member& member, Error error) const {
  if (state == GroupState::PreparingRebalance) {
    answer(ctx, std::exchange(member.waiting, {}), JoinGroupResponse{error});
  } else if (member.waiting) {
    answer(ctx, std::exchange(member.waiting, {}), SyncGroupResponse{error});
    renew_session(ctx, member.id);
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
    std::ranges::transform(members, std::back_inserter(response.members), &Member::claim);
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
    topics = std::max(topics, member.claim.topics);
  }
  return owned < std::size_t{topics} * options(ctx).num_partitions;
}

// Between cooperative rounds a partition has no owner, and only the member that gave it up asks for the second round.
bool ClassicGroup::needs_another_round(const Context& ctx) const {
  if (mistakes(ctx).static_return_strands) {
    return false;
  }
  return has_unowned_partitions(ctx);
}

// By then a member that was going to ask has asked, or has been evicted.
void ClassicGroup::watch_for_stranding(Context& ctx) const {
  const Options& option = options(ctx);
  if (option.is_static() && option.mistakes.static_return_strands && has_unowned_partitions(ctx)) {
    ctx.backstop(2 * (option.max_poll_interval + option.session_timeout), OperatorStepsIn{});
  }
}

void ClassicGroup::rebalance_by_hand(Context& ctx) {
  ctx.report(PartitionStranded{});
  prepare_rebalance(ctx);
}

bool ClassicGroup::join(Context& ctx, const Claim& claim) {
  if (const Error error = check_known(ctx, claim.member); error != Error::NONE && claim.generation != Generation{}) {
    answer(ctx, ctx.connection(), JoinGroupResponse{error});
    return false;
  }
  const auto is_same = [&](const Member& member) {
    return member.id == claim.member || (options(ctx).is_static() && member.id.instance == claim.member.instance);
  };
  auto member = std::ranges::find_if(members, is_same);
  bool keeps_generation = false;
  const bool is_replacement = member != members.end() && member->id != claim.member;
  if (member == members.end()) {
    member = members.insert(std::ranges::upper_bound(members, claim.member, {}, &Member::id), Member{claim.member});
  } else if (is_replacement) {
    dismiss(ctx, *member, Error::FENCED_INSTANCE_ID);
    ctx.cancel(SessionExpired{member->id});
    leader = leader == member->id ? claim.member : leader;
    member->id = member->claim.member = claim.member;
    member->claim.topics = claim.topics;
    keeps_generation = state == GroupState::Stable && !needs_another_round(ctx);
  } else {
    dismiss(ctx, *member, Error::REBALANCE_IN_PROGRESS);
    keeps_generation =
        member->claim == claim && !needs_another_round(ctx) && state == GroupState::Stable && claim.member != leader;
    keeps_generation = keeps_generation || (member->claim == claim && state == GroupState::CompletingRebalance);
  }
  if (keeps_generation) {
    if (is_replacement) {
      ctx.reach(probes::static_return);
      watch_for_stranding(ctx);
    }
    renew_session(ctx, claim.member);
    send_join_response(ctx, ctx.connection(), claim.member);
    return is_replacement;
  }
  prepare_rebalance(ctx);
  ctx.cancel(SessionExpired{claim.member});
  *member = {claim.member, claim, {}, true, ctx.connection()};
  return complete_if_joined(ctx);
}

void ClassicGroup::prepare_rebalance(Context& ctx) {
  const Options& option = options(ctx);
  if (state == GroupState::PreparingRebalance) {
    return;
  }
  for (Member& member : members) {
    dismiss(ctx, member, Error::REBALANCE_IN_PROGRESS);
    member.assignment.clear();
    if (!ctx.is_armed(SessionExpired{member.id})) {
      renew_session(ctx, member.id);
    }
  }
  if (std::exchange(state, GroupState::PreparingRebalance) == GroupState::Empty &&
      option.initial_rebalance_delay > Duration{}) {
    ctx.after(option.initial_rebalance_delay, InitialDelayOver{});
  }
  ctx.cancel(OperatorStepsIn{});
  ctx.backstop(option.max_poll_interval, RebalanceTimedOut{});
}

bool ClassicGroup::complete_if_joined(Context& ctx) {
  return state == GroupState::PreparingRebalance && std::ranges::all_of(members, &Member::has_joined) &&
         !ctx.is_armed(InitialDelayOver{}) && complete_join(ctx);
}

// Static absentees stay until their sessions expire.
bool ClassicGroup::end_join_phase(Context& ctx) {
  std::erase_if(members, [&](const Member& member) {
    const bool is_dropped = !member.has_joined && !options(ctx).is_static();
    if (is_dropped) {
      ctx.cancel(SessionExpired{member.id});
    }
    return is_dropped;
  });
  if (!members.empty() && std::ranges::none_of(members, &Member::has_joined)) {
    ctx.backstop(options(ctx).max_poll_interval, RebalanceTimedOut{});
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
    if (std::exchange(member.has_joined, false)) {
      send_join_response(ctx, std::exchange(member.waiting, {}), member.id);
      renew_session(ctx, member.id);
    }
  }
  return members.empty();
}

bool ClassicGroup::sync(Context& ctx, const SyncGroup& request) {
  Error error = check(ctx, request.sender);
  error = error == Error::NONE && state == GroupState::PreparingRebalance ? Error::REBALANCE_IN_PROGRESS : error;
  if (error != Error::NONE) {
    answer(ctx, ctx.connection(), SyncGroupResponse{error});
    return false;
  }
  Member& sender = *find_by(members, &Member::id, request.sender.member);
  if (state == GroupState::Stable) {
    renew_session(ctx, sender.id);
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
      renew_session(ctx, member.id);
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
