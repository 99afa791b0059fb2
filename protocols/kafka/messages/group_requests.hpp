// The requests and responses of a group's coordinator.
#pragma once

#include <weir/kafka/detail/types.hpp>

namespace weir::kafka {

/// What a member asks for: the first `topics` input topics, and what it last had of them.
struct Subscription {
  MemberId member;
  std::uint32_t topics = 0;
  Partitions owned;
  Generation generation;

  bool operator==(const Subscription&) const = default;
};
BOOST_DESCRIBE_STRUCT(Subscription, (), (member, topics, owned, generation))

struct JoinGroup {
  Subscription subscription;
  Duration session_timeout{};
  Duration rebalance_timeout{};
};
BOOST_DESCRIBE_STRUCT(JoinGroup, (), (subscription, session_timeout, rebalance_timeout))

struct JoinGroupResponse {
  Error error = Error::NONE;
  Generation generation;
  std::vector<Subscription> members;  ///< For the leader alone.
};
BOOST_DESCRIBE_STRUCT(JoinGroupResponse, (), (error, generation, members))

struct SyncGroup {
  GroupMetadata sender;
  std::vector<std::pair<MemberId, Partitions>> assignments;
};
BOOST_DESCRIBE_STRUCT(SyncGroup, (), (sender, assignments))

struct SyncGroupResponse {
  Error error = Error::NONE;
  Generation generation;
  Partitions assignment;
};
BOOST_DESCRIBE_STRUCT(SyncGroupResponse, (), (error, generation, assignment))

struct Heartbeat {
  GroupMetadata sender;
};
BOOST_DESCRIBE_STRUCT(Heartbeat, (), (sender))

struct HeartbeatResponse {
  Error error = Error::NONE;
};
BOOST_DESCRIBE_STRUCT(HeartbeatResponse, (), (error))

struct LeaveGroup {
  MemberId member;
};
BOOST_DESCRIBE_STRUCT(LeaveGroup, (), (member))

/// The epochs with which a member leaves under `group.protocol=consumer`.
constexpr Generation leaving{-1};
constexpr Generation leaving_for_now{-2};

struct ConsumerGroupHeartbeat {
  GroupMetadata sender;
  Partitions owned;
  Duration rebalance_timeout{};
};
BOOST_DESCRIBE_STRUCT(ConsumerGroupHeartbeat, (), (sender, owned, rebalance_timeout))

struct ConsumerGroupHeartbeatResponse {
  Error error = Error::NONE;
  Generation member_epoch;
  Partitions assignment;
};
BOOST_DESCRIBE_STRUCT(ConsumerGroupHeartbeatResponse, (), (error, member_epoch, assignment))

struct OffsetCommit {
  GroupMetadata sender;
  PartitionOffsets offsets;
};
BOOST_DESCRIBE_STRUCT(OffsetCommit, (), (sender, offsets))

struct TxnOffsetCommit {
  ProducerId producer;
  ProducerEpoch epoch;
  GroupMetadata sender;
  PartitionOffsets offsets;
};
BOOST_DESCRIBE_STRUCT(TxnOffsetCommit, (), (producer, epoch, sender, offsets))

struct OffsetCommitResponse {
  Error error = Error::NONE;
};
BOOST_DESCRIBE_STRUCT(OffsetCommitResponse, (), (error))

struct OffsetFetch {
  Partitions partitions;
};
BOOST_DESCRIBE_STRUCT(OffsetFetch, (), (partitions))

/// A partition with no commit has `unknown_offset`.
struct OffsetFetchResponse {
  Error error = Error::NONE;
  PartitionOffsets offsets;
};
BOOST_DESCRIBE_STRUCT(OffsetFetchResponse, (), (error, offsets))

}  // namespace weir::kafka
