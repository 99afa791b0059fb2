// The requests and responses of a group's coordinator.
#pragma once

#include <variant>

#include "transaction_requests.hpp"

namespace weir::kafka {

/// What a member asks for, and what it last had.
struct Subscription {
  std::vector<Name> topics;
  Partitions owned;
  Generation generation;

  bool operator==(const Subscription&) const = default;
};
BOOST_DESCRIBE_STRUCT(Subscription, (), (topics, owned, generation))

// To a classic group's coordinator these two are opaque. A real client's bytes go by a name.
using MemberMetadata = std::variant<Name, Subscription>;
using MemberAssignment = std::variant<Name, Partitions>;

struct JoinGroup {
  struct Protocol {
    Name name;
    MemberMetadata metadata;

    bool operator==(const Protocol&) const = default;
  };

  GroupMetadata sender;  ///< A new member has no id.
  std::vector<Protocol> protocols;
  Duration session_timeout{};
  Duration rebalance_timeout{};
  Name protocol_type = first_free_name;
  bool requires_member_id = true;  ///< From version 4, a new member is given its id first and then joins with it.
  Name client_id;
};
BOOST_DESCRIBE_STRUCT(JoinGroup::Protocol, (), (name, metadata))
BOOST_DESCRIBE_STRUCT(JoinGroup, (),
                      (sender, protocols, session_timeout, rebalance_timeout, protocol_type, requires_member_id,
                       client_id))

struct JoinGroupResponse {
  struct Member {
    MemberId id;
    Name instance;
    MemberMetadata metadata;
  };

  Error error = Error::NONE;
  MemberId member;
  Generation generation = no_generation;
  MemberId leader;
  Name protocol;
  std::vector<Member> members;   ///< For the leader alone.
  bool skip_assignment = false;  ///< A static leader has returned to a stable group (KIP-814).
};
BOOST_DESCRIBE_STRUCT(JoinGroupResponse::Member, (), (id, instance, metadata))
BOOST_DESCRIBE_STRUCT(JoinGroupResponse, (), (error, member, generation, leader, protocol, members, skip_assignment))

struct SyncGroup {
  GroupMetadata sender;
  std::vector<std::pair<MemberId, MemberAssignment>> assignments;
};
BOOST_DESCRIBE_STRUCT(SyncGroup, (), (sender, assignments))

struct SyncGroupResponse {
  Error error = Error::NONE;
  Generation generation;
  MemberAssignment assignment;
  Name protocol_type;
  Name protocol;
};
BOOST_DESCRIBE_STRUCT(SyncGroupResponse, (), (error, generation, assignment, protocol_type, protocol))

struct Heartbeat {
  GroupMetadata sender;
};
BOOST_DESCRIBE_STRUCT(Heartbeat, (), (sender))

struct HeartbeatResponse {
  Error error = Error::NONE;
};
BOOST_DESCRIBE_STRUCT(HeartbeatResponse, (), (error))

/// An operator may name a static member by its instance alone.
struct LeaveGroup {
  GroupMetadata leaver;
};
BOOST_DESCRIBE_STRUCT(LeaveGroup, (), (leaver))

struct DeleteGroup {
  Name group;
};
BOOST_DESCRIBE_STRUCT(DeleteGroup, (), (group))

/// The answer to those two.
struct GroupResponse {
  Error error = Error::NONE;
};
BOOST_DESCRIBE_STRUCT(GroupResponse, (), (error))

/// The epochs with which a member leaves under `group.protocol=consumer`.
constexpr Generation leaving{-1};
constexpr Generation leaving_for_now{-2};

/// What is absent has not changed.
struct ConsumerGroupHeartbeat {
  GroupMetadata sender;
  std::optional<Partitions> owned;
  std::optional<Duration> rebalance_timeout;
  std::optional<std::vector<Name>> topics;  ///< For a pattern, all that it matches.
  bool wants_range = false;                 ///< The server's assignor is `range`, not `uniform`.
  Name client_id;
};
BOOST_DESCRIBE_STRUCT(ConsumerGroupHeartbeat, (), (sender, owned, rebalance_timeout, topics, wants_range, client_id))

struct ConsumerGroupHeartbeatResponse {
  Error error = Error::NONE;
  Generation member_epoch;
  std::optional<Partitions> assignment;
};
BOOST_DESCRIBE_STRUCT(ConsumerGroupHeartbeatResponse, (), (error, member_epoch, assignment))

struct OffsetCommit {
  GroupMetadata sender;
  PartitionOffsets offsets;
};
BOOST_DESCRIBE_STRUCT(OffsetCommit, (), (sender, offsets))

struct TxnOffsetCommit {
  Transactor transactor;
  GroupMetadata sender;
  PartitionOffsets offsets;
  bool is_of_version_2 = false;
};
BOOST_DESCRIBE_STRUCT(TxnOffsetCommit, (), (transactor, sender, offsets, is_of_version_2))

struct OffsetDelete {
  Name group;
  Partitions partitions;
};
BOOST_DESCRIBE_STRUCT(OffsetDelete, (), (group, partitions))

/// The answer to those three.
struct OffsetCommitResponse {
  Error error = Error::NONE;
};
BOOST_DESCRIBE_STRUCT(OffsetCommitResponse, (), (error))

struct OffsetFetch {
  GroupMetadata sender;                  ///< Only under KIP-848 does it name a member.
  std::optional<Partitions> partitions;  ///< Absent: all that have a commit.
  bool require_stable = true;
};
BOOST_DESCRIBE_STRUCT(OffsetFetch, (), (sender, partitions, require_stable))

/// A partition with no commit has `unknown_offset`.
struct OffsetFetchResponse {
  Error error = Error::NONE;
  PartitionOffsets offsets;
  Partitions unstable;  ///< These get UNSTABLE_OFFSET_COMMIT in place of an offset.
};
BOOST_DESCRIBE_STRUCT(OffsetFetchResponse, (), (error, offsets, unstable))

/// To the cluster's observer, once the entry that holds them is replicated.
struct OffsetsCommitted {
  Name group;
  LeaderEpoch entry_epoch = no_epoch;
  Offset entry_end;
  PartitionOffsets offsets;

  /// Orders a group's commits. A coordinator that loads tells of them all again, and a deposed one may tell of one
  /// late.
  [[nodiscard]] std::pair<LeaderEpoch, Offset> place() const { return {entry_epoch, entry_end}; }
};
BOOST_DESCRIBE_STRUCT(OffsetsCommitted, (), (group, entry_epoch, entry_end, offsets))

}  // namespace weir::kafka
