// How a classic group gets from one generation to the next.
#include <functional>
#include <map>
#include "classic_group.hpp"

namespace weir::kafka {
namespace {

void update_member(ClassicGroup::Member& member, const JoinGroup& request) {
  member.client_id = request.client_id;
  member.protocols = request.protocols;
  member.session_timeout = request.session_timeout;
  member.rebalance_timeout = request.rebalance_timeout;
}

}  // namespace

bool ClassicGroup::is_supported_by_all(Name name) const {
  return std::ranges::all_of(members, [&](const Member& member) { return member.metadata_for(name) != nullptr; });
}

Error ClassicGroup::check_join(const Context& ctx, const JoinGroup& request) const {
  const BrokerConfig& config = broker_config(ctx);
  if (request.session_timeout < config.min_session_timeout || request.session_timeout > config.max_session_timeout) {
    return Error::INVALID_SESSION_TIMEOUT;
  }
  const bool has_type = members.empty() ? request.protocol_type != Name{} : request.protocol_type == protocol_type;
  const auto is_shared = [&](const JoinGroup::Protocol& one) { return is_supported_by_all(one.name); };
  if (!has_type || std::ranges::none_of(request.protocols, is_shared)) {
    return Error::INCONSISTENT_GROUP_PROTOCOL;
  }
  const bool is_pending = request.sender.instance == Name{} && contains(pending, request.sender.member);
  return !request.sender.member || is_pending ? Error::NONE : check_known(request.sender);
}

// Each member votes for the first of its protocols that all of them have.
Name ClassicGroup::elect_protocol() const {
  std::map<Name, std::uint32_t> votes;
  for (const Member& member : members) {
    const auto choice = std::ranges::find_if(
        member.protocols, std::bind_front(&ClassicGroup::is_supported_by_all, this), &JoinGroup::Protocol::name);
    ++votes[choice->name];
  }
  const auto winner = std::ranges::max_element(votes, {}, [](const auto& tally) { return tally.second; });
  return winner == votes.end() ? Name{} : winner->first;
}

JoinGroupResponse ClassicGroup::join_response(MemberId member) const {
  JoinGroupResponse response{Error::NONE, member, generation, leader, protocol};
  if (member == leader) {
    response.skip_assignment = state == GroupState::Stable;
    for (const Member& one : members) {
      response.members.push_back({one.id, one.instance, *one.metadata_for(protocol)});
    }
  }
  return response;
}

void ClassicGroup::join(Context& ctx, CoordinatorLog& log, const JoinGroup& request, MemberId new_id) {
  const GroupMetadata& sender = request.sender;
  if (const Error error = check_join(ctx, request); error != Error::NONE) {
    answer(ctx, ctx.connection(), JoinGroupResponse{error, sender.member});
    return;
  }
  if (Member* const known = find_by(members, &Member::id, sender.member)) {
    rejoin(ctx, log, *known, request);
    return;
  }
  const bool is_static = sender.instance != Name{};
  if (Member* const former = is_static ? find_by(members, &Member::instance, sender.instance) : nullptr) {
    replace(ctx, log, *former, request, new_id);
    return;
  }
  if (!sender.member && !is_static && request.requires_member_id) {
    pending.insert(std::ranges::upper_bound(pending, new_id), new_id);
    ctx.timeout(request.session_timeout, SessionExpired{id, new_id}, new_id.requester);
    answer(ctx, ctx.connection(), JoinGroupResponse{Error::MEMBER_ID_REQUIRED, new_id});
    return;
  }
  Member newcomer{sender.member ? sender.member : new_id, sender.instance};
  update_member(newcomer, request);
  std::erase(pending, newcomer.id);
  protocol_type = request.protocol_type;
  const auto place = std::ranges::upper_bound(members, newcomer.id, {}, &Member::id);
  await_rebalance(ctx, log, *members.insert(place, std::move(newcomer)));
}

// A member that only missed the response gets it again. But a leader asks in order to assign anew.
void ClassicGroup::rejoin(Context& ctx, CoordinatorLog& log, Member& member, const JoinGroup& request) {
  const bool is_settled_follower = state == GroupState::Stable && member.id != leader && !needs_another_round(ctx);
  if (member.protocols == request.protocols && (is_settled_follower || state == GroupState::CompletingRebalance)) {
    answer(ctx, ctx.connection(), join_response(member.id));
    return;
  }
  dismiss(ctx, member, Error::REBALANCE_IN_PROGRESS);
  update_member(member, request);
  await_rebalance(ctx, log, member);
}

// KIP-345: a static member takes its former self's place and assignment, without a rebalance if the group is stable.
void ClassicGroup::replace(Context& ctx, CoordinatorLog& log, Member& former, const JoinGroup& request,
                           MemberId new_id) {
  if (state == GroupState::Stable && !log.can_write()) {
    answer(ctx, ctx.connection(), JoinGroupResponse{Error::COORDINATOR_NOT_AVAILABLE});
    return;
  }
  dismiss(ctx, former, Error::FENCED_INSTANCE_ID);
  ctx.cancel(SessionExpired{id, former.id});
  leader = leader == former.id ? new_id : leader;
  former.id = new_id;
  update_member(former, request);
  std::ranges::sort(members, {}, &Member::id);
  Member& member = *find_by(members, &Member::id, new_id);
  if (state != GroupState::Stable || elect_protocol() != protocol || needs_another_round(ctx)) {
    await_rebalance(ctx, log, member);
    return;
  }
  ctx.reach(probes::static_return);
  watch_for_stranding(ctx);
  renew_session(ctx, member);
  store(ctx, log);
  log.answer(ctx, ctx.connection(), join_response(new_id));
}

void ClassicGroup::await_rebalance(Context& ctx, CoordinatorLog& log, Member& member) {
  const bool is_first = state == GroupState::Empty;
  prepare_rebalance(ctx);
  ctx.cancel(SessionExpired{id, member.id});
  member.has_joined = true;
  member.waiting = ctx.connection();
  // The first rebalance waits for its delay alone, and not for pending members.
  is_first && !ctx.is_armed(InitialDelayOver{id}) ? complete_join(ctx, log) : complete_if_joined(ctx, log);
}

void ClassicGroup::prepare_rebalance(Context& ctx) {
  if (state == GroupState::PreparingRebalance) {
    return;
  }
  for (Member& member : members) {
    dismiss(ctx, member, Error::REBALANCE_IN_PROGRESS);
    member.assignment = {};
    member.must_sync = false;
    if (!ctx.is_armed(SessionExpired{id, member.id})) {
      renew_session(ctx, member);
    }
  }
  if (const Duration delay = broker_config(ctx).initial_rebalance_delay;
      state == GroupState::Empty && delay > Duration{}) {
    ctx.after(delay, InitialDelayOver{id});
  }
  state = GroupState::PreparingRebalance;
  ctx.cancel(OperatorStepsIn{id});
  time_rebalance(ctx);
}

// A rebalance waits as long as the most patient member has asked.
void ClassicGroup::time_rebalance(Context& ctx) const {
  ctx.backstop(longest(&Member::rebalance_timeout), RebalanceTimedOut{id});
}

void ClassicGroup::complete_if_joined(Context& ctx, CoordinatorLog& log) {
  if (state == GroupState::PreparingRebalance && std::ranges::all_of(members, &Member::has_joined) && pending.empty() &&
      !ctx.is_armed(InitialDelayOver{id})) {
    complete_join(ctx, log);
  }
}

// Static members that have not joined stay until their sessions expire.
void ClassicGroup::on_rebalance_timeout(Context& ctx, CoordinatorLog& log) {
  const bool awaits_joins = state == GroupState::PreparingRebalance;
  std::erase_if(members, [&](const Member& member) {
    const bool is_dropped = awaits_joins ? !member.has_joined && !member.is_static() : member.must_sync;
    if (is_dropped) {
      ctx.cancel(SessionExpired{id, member.id});
    }
    return is_dropped;
  });
  if (!awaits_joins) {
    prepare_rebalance(ctx);
    complete_if_joined(ctx, log);
  } else if (!members.empty() && std::ranges::none_of(members, &Member::has_joined)) {
    time_rebalance(ctx);
  } else {
    complete_join(ctx, log);
  }
}

void ClassicGroup::complete_join(Context& ctx, CoordinatorLog& log) {
  ctx.cancel(InitialDelayOver{id});
  ++generation;
  protocol = elect_protocol();
  if (members.empty()) {
    ctx.cancel(RebalanceTimedOut{id});
    state = GroupState::Empty;
    leader = {};
    if (log.can_write()) {
      store(ctx, log);
    }
    return;
  }
  state = GroupState::CompletingRebalance;
  time_rebalance(ctx);
  if (const Member* const former = find_by(members, &Member::id, leader); former == nullptr || !former->has_joined) {
    leader = find_by(members, &Member::has_joined, true)->id;
  }
  for (Member& member : members) {
    member.must_sync = true;
    if (member.has_joined) {
      member.has_joined = false;
      answer(ctx, std::exchange(member.waiting, {}), join_response(member.id));
      renew_session(ctx, member);
    }
  }
}

}  // namespace weir::kafka
