// The coordinator's side of a group, under each protocol.
#pragma once

#include <weir/kafka/detail/broker_config.hpp>

#include "../messages/channel.hpp"
#include "../messages/group_requests.hpp"

namespace weir::kafka {

struct SessionExpired {
  MemberId member;
};
BOOST_DESCRIBE_STRUCT(SessionExpired, (), (member))

struct RebalanceTimedOut {};
struct InitialDelayOver {};
struct OperatorStepsIn {};

struct RevocationTimedOut {
  MemberId member;
};
BOOST_DESCRIBE_STRUCT(RevocationTimedOut, (), (member))

BOOST_DEFINE_FIXED_ENUM_CLASS(GroupState, std::uint8_t, Empty, PreparingRebalance, CompletingRebalance, Stable)

struct ClassicGroup {
  struct Member {
    MemberId id;
    Subscription subscription;
    Partitions assignment;
    bool has_joined = false;
    ConnectionId waiting;  ///< For its JoinGroup while the group prepares, for its SyncGroup while it completes.
    Duration session_timeout{};
    Duration rebalance_timeout{};

    void renew_session(Context& ctx) const { ctx.timeout(session_timeout, SessionExpired{id}, id.instance); }
  };

  GroupState state = GroupState::Empty;
  Generation generation;
  MemberId leader;
  std::vector<Member> members;  ///< Sorted.

  // Those that give a bool say whether the group is now to be stored.
  bool join(Context& ctx, const JoinGroup& request);
  bool sync(Context& ctx, const SyncGroup& request);
  Error heartbeat(Context& ctx, const GroupMetadata& sender) const;
  bool remove(Context& ctx, MemberId member);
  bool end_join_phase(Context& ctx);
  bool complete_if_joined(Context& ctx);
  void forget(ConnectionId connection);
  /// After a restart of the coordinator.
  void resume(Context& ctx) const;
  void require_invariants(Context& ctx) const;
  void rebalance_by_hand(Context& ctx);
  [[nodiscard]] Error check_commit(const GroupMetadata& sender) const;

 private:
  [[nodiscard]] Error check(const GroupMetadata& sender) const;
  [[nodiscard]] Error check_known(MemberId member) const;
  [[nodiscard]] Duration longest(Duration Member::* timeout) const;
  void watch_for_stranding(Context& ctx) const;
  void time_rebalance(Context& ctx) const;
  [[nodiscard]] bool has_unowned_partitions(const Context& ctx) const;
  [[nodiscard]] bool needs_another_round(const Context& ctx) const;
  void send_join_response(Context& ctx, ConnectionId connection, MemberId member) const;
  void dismiss(Context& ctx, Member& member, Error error) const;
  void prepare_rebalance(Context& ctx);
  bool complete_join(Context& ctx);
};
BOOST_DESCRIBE_STRUCT(ClassicGroup::Member, (),
                      (id, subscription, assignment, has_joined, waiting, session_timeout, rebalance_timeout))
BOOST_DESCRIBE_STRUCT(ClassicGroup, (), (state, generation, leader, members))

/// KIP-848: the coordinator assigns, and each member moves toward its target at its own pace.
struct ConsumerGroup {
  struct Member {
    MemberId id;
    Generation epoch;
    Generation previous_epoch;
    Partitions target;
    Partitions assigned;
    Partitions revoking;
    bool has_left = false;  ///< A static member, whose place is kept for its return.
    Duration rebalance_timeout{};
  };

  Generation epoch;
  std::uint32_t topics = 0;
  std::vector<Member> members;  ///< Sorted.

  /// Answers on the current connection, and says whether the group is now to be stored.
  bool heartbeat(Context& ctx, const ConsumerGroupHeartbeat& request);
  bool remove(Context& ctx, MemberId member);
  void retarget(const Context& ctx);
  /// After a restart of the coordinator.
  void resume(Context& ctx) const;
  void require_invariants(Context& ctx) const;
  [[nodiscard]] Error check_commit(const GroupMetadata& sender) const;

 private:
  Error admit(Context& ctx, MemberId id);
  bool reconcile(Context& ctx, Member& member, const ConsumerGroupHeartbeat& request);
};
BOOST_DESCRIBE_STRUCT(ConsumerGroup::Member, (),
                      (id, epoch, previous_epoch, target, assigned, revoking, has_left, rebalance_timeout))
BOOST_DESCRIBE_STRUCT(ConsumerGroup, (), (epoch, topics, members))

}  // namespace weir::kafka
