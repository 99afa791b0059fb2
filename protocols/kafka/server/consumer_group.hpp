#pragma once

#include "coordinator_log.hpp"
#include "group_timers.hpp"

namespace weir::kafka {

/// KIP-848: the coordinator assigns, and each member moves toward its target at its own pace. Every change is stored.
struct ConsumerGroup {
  struct Grant {
    Partition partition;
    Generation epoch;
  };

  struct Member {
    MemberId id;
    Name instance;
    Name client_id;
    std::vector<Name> topics;
    Generation epoch;
    Generation previous_epoch;
    Partitions target;
    Partitions assigned;
    Partitions revoking;
    std::vector<Grant> grants;  ///< Since when it has had each of those two.
    bool has_left = false;      ///< A static member, whose place is kept for its return.
    Duration rebalance_timeout{};
  };

  Name id;
  Generation epoch{1};
  bool wants_range = false;
  std::uint32_t topic_changes = 0;  ///< Those that the targets reflect.
  std::vector<Member> members;      ///< Sorted.
  std::vector<MemberId> overdue;    ///< To be removed as soon as that can be written.

  void heartbeat(Context& ctx, CoordinatorLog& log, std::span<const PartitionState> partitions,
                 const ConsumerGroupHeartbeat& request);
  void expire(Context& ctx, CoordinatorLog& log, MemberId member);
  void remove_overdue(Context& ctx, CoordinatorLog& log);
  [[nodiscard]] Error check_member(const GroupMetadata& sender) const;
  [[nodiscard]] Error check_commit(const GroupMetadata& sender, const PartitionOffsets& offsets,
                                   bool is_transactional) const;
  void resume(Context& ctx) const;
  void stop(Context& ctx) const;

 private:
  [[nodiscard]] Error check_heartbeat(const ConsumerGroupHeartbeat& request) const;
  void renew_session(Context& ctx, MemberId member) const;
  void cancel_timers(Context& ctx, MemberId member) const;
  Member& admit(Context& ctx, const GroupMetadata& sender);
  void leave(Context& ctx, const GroupMetadata& sender);
  void remove(Context& ctx, MemberId member);
  void mark_targets_stale();
  bool update(Member& member, const ConsumerGroupHeartbeat& request);
  bool retarget(Context& ctx, std::span<const PartitionState> partitions);
  bool reconcile(Context& ctx, Member& member, const ConsumerGroupHeartbeat& request);
  void store(Context& ctx, CoordinatorLog& log) const;
};
BOOST_DESCRIBE_STRUCT(ConsumerGroup::Grant, (), (partition, epoch))
BOOST_DESCRIBE_STRUCT(ConsumerGroup::Member, (),
                      (id, instance, client_id, topics, epoch, previous_epoch, target, assigned, revoking, grants,
                       has_left, rebalance_timeout))
BOOST_DESCRIBE_STRUCT(ConsumerGroup, (), (id, epoch, wants_range, topic_changes, members, overdue))

}  // namespace weir::kafka
