// The messages between a consumer and its group's coordinator.
#pragma once

#include "codec.hpp"

namespace weir::kafka::api {

struct JoinGroupResponse;
struct SyncGroupResponse;
struct HeartbeatResponse;
struct LeaveGroupResponse;
struct ConsumerGroupHeartbeatResponse;
struct OffsetCommitResponse;
struct OffsetFetchResponse;

struct JoinGroupRequest {
  static constexpr ApiInfo api{11, "JoinGroup", 0, 9, 6};
  using Response = JoinGroupResponse;

  struct Protocol {
    std::string name;
    Bytes metadata;

    void fields(Codec& c) { c(name, metadata); }
  };

  std::string group_id;
  std::int32_t session_timeout_ms = 0;
  std::int32_t rebalance_timeout_ms = -1;
  std::string member_id;
  NullableString group_instance_id;
  std::string protocol_type;
  std::vector<Protocol> protocols;

  void fields(Codec& c) {
    c(group_id, session_timeout_ms);
    c.since(1, rebalance_timeout_ms);
    if (c.version() == 0) {
      rebalance_timeout_ms = session_timeout_ms;  // One timeout served for both.
    }
    c(member_id);
    c.since(5, group_instance_id);
    c(protocol_type, protocols);
    c.unused<NullableString>(8);  // Reason.
  }
};

struct JoinGroupResponse {
  struct Member {
    std::string member_id;
    NullableString group_instance_id;
    Bytes metadata;

    void fields(Codec& c) {
      c(member_id);
      c.since(5, group_instance_id);
      c(metadata);
    }
  };

  std::int16_t error = 0;
  std::int32_t generation_id = -1;
  NullableString protocol_type;
  NullableString protocol_name;
  std::string leader;
  bool skip_assignment = false;
  std::string member_id;
  std::vector<Member> members;

  void fields(Codec& c) {
    c.throttle_time(2);
    c(error, generation_id);
    c.since(7, protocol_type);
    c.nullable_since(7, protocol_name);
    c(leader);
    c.since(9, skip_assignment);
    c(member_id, members);
  }
};

struct SyncGroupRequest {
  static constexpr ApiInfo api{14, "SyncGroup", 0, 5, 4};
  using Response = SyncGroupResponse;

  struct Assignment {
    std::string member_id;
    Bytes assignment;

    void fields(Codec& c) { c(member_id, assignment); }
  };

  std::string group_id;
  std::int32_t generation_id = 0;
  std::string member_id;
  NullableString group_instance_id;
  NullableString protocol_type;
  NullableString protocol_name;
  std::vector<Assignment> assignments;

  void fields(Codec& c) {
    c(group_id, generation_id, member_id);
    c.since(3, group_instance_id);
    c.since(5, protocol_type, protocol_name);
    c(assignments);
  }
};

struct SyncGroupResponse {
  std::int16_t error = 0;
  NullableString protocol_type;
  NullableString protocol_name;
  Bytes assignment;

  void fields(Codec& c) {
    c.throttle_time(1);
    c(error);
    c.since(5, protocol_type, protocol_name);
    c(assignment);
  }
};

struct HeartbeatRequest {
  static constexpr ApiInfo api{12, "Heartbeat", 0, 4, 4};
  using Response = HeartbeatResponse;

  std::string group_id;
  std::int32_t generation_id = 0;
  std::string member_id;
  NullableString group_instance_id;

  void fields(Codec& c) {
    c(group_id, generation_id, member_id);
    c.since(3, group_instance_id);
  }
};

struct HeartbeatResponse {
  std::int16_t error = 0;

  void fields(Codec& c) {
    c.throttle_time(1);
    c(error);
  }
};

struct LeaveGroupRequest {
  static constexpr ApiInfo api{13, "LeaveGroup", 0, 5, 4};
  using Response = LeaveGroupResponse;

  struct Member {
    std::string member_id;
    NullableString group_instance_id;

    void fields(Codec& c) {
      c(member_id, group_instance_id);
      c.unused<NullableString>(5);  // Reason.
    }
  };

  std::string group_id;
  std::vector<Member> members;

  void fields(Codec& c) { c.version() < 3 ? c(group_id, only(members).member_id) : c(group_id, members); }
};

struct LeaveGroupResponse {
  struct Member {
    std::string member_id;
    NullableString group_instance_id;
    std::int16_t error = 0;

    void fields(Codec& c) { c(member_id, group_instance_id, error); }
  };

  std::int16_t error = 0;
  std::vector<Member> members;

  void fields(Codec& c) {
    if (c.version() < 3 && error == 0 && !members.empty()) {
      error = members.front().error;  // One code speaks for the group and for its one member.
    }
    c.throttle_time(1);
    c(error);
    c.since(3, members);
  }
};

/// What is null has not changed since the last heartbeat.
struct ConsumerGroupHeartbeatRequest {
  static constexpr ApiInfo api{68, "ConsumerGroupHeartbeat", 0, 1, 0, 0};
  using Response = ConsumerGroupHeartbeatResponse;

  std::string group_id;
  std::string member_id;
  std::int32_t member_epoch = 0;
  NullableString instance_id;
  std::int32_t rebalance_timeout_ms = -1;
  std::optional<std::vector<std::string>> subscribed_topic_names;
  NullableString subscribed_topic_regex;
  NullableString server_assignor;
  std::optional<std::vector<ByTopic<std::int32_t>>> topic_partitions;

  void fields(Codec& c) {
    c(group_id, member_id, member_epoch, instance_id);
    c.unused<NullableString>();  // Rack.
    c(rebalance_timeout_ms, subscribed_topic_names);
    c.since(1, subscribed_topic_regex);
    c(server_assignor, topic_partitions);
  }
};

struct ConsumerGroupHeartbeatResponse {
  struct Assignment {
    std::vector<ByTopic<std::int32_t>> topic_partitions;

    void fields(Codec& c) { c(topic_partitions); }
  };

  std::int16_t error = 0;
  NullableString error_message;
  NullableString member_id;
  std::int32_t member_epoch = 0;
  std::int32_t heartbeat_interval_ms = 0;
  std::optional<Assignment> assignment;

  void fields(Codec& c) {
    c.throttle_time();
    c(error, error_message, member_id, member_epoch, heartbeat_interval_ms, assignment);
  }
};

struct OffsetCommitRequest {
  static constexpr ApiInfo api{8, "OffsetCommit", 2, 10, 8, 10};
  using Response = OffsetCommitResponse;

  struct Partition {
    std::int32_t index = 0;
    std::int64_t committed_offset = 0;
    std::int32_t committed_leader_epoch = -1;
    NullableString committed_metadata;

    void fields(Codec& c) {
      c(index, committed_offset);
      c.since(6, committed_leader_epoch);
      c(committed_metadata);
    }
  };

  std::string group_id;
  std::int32_t generation_id_or_member_epoch = -1;
  std::string member_id;
  NullableString group_instance_id;
  std::vector<ByTopic<Partition>> topics;

  void fields(Codec& c) {
    c(group_id, generation_id_or_member_epoch, member_id);
    c.since(7, group_instance_id);
    if (c.version() <= 4) {
      c.unused<std::int64_t>(2, -1);  // Retention time.
    }
    c(topics);
  }
};

struct OffsetCommitResponse {
  std::vector<ByTopic<PartitionError>> topics;

  void fields(Codec& c) {
    c.throttle_time(3);
    c(topics);
  }
};

struct OffsetFetchRequest {
  static constexpr ApiInfo api{9, "OffsetFetch", 1, 10, 6, 10};
  using Response = OffsetFetchResponse;

  struct Group {
    std::string group_id;
    NullableString member_id;
    std::int32_t member_epoch = -1;
    std::optional<std::vector<ByTopic<std::int32_t>>> topics;  ///< Null asks for all.

    void fields(Codec& c) {
      c(group_id);
      c.since(9, member_id, member_epoch);
      c.nullable_since(2, topics);
    }
  };

  std::vector<Group> groups;
  bool require_stable = false;

  void fields(Codec& c) {
    c.version() < 8 ? only(groups).fields(c) : c(groups);
    c.since(7, require_stable);
  }
};

struct OffsetFetchResponse {
  struct Partition {
    std::int32_t index = 0;
    std::int16_t error = 0;
    std::int64_t committed_offset = 0;
    std::int32_t committed_leader_epoch = -1;
    NullableString metadata = "";

    void fields(Codec& c) {
      c(index, committed_offset);
      c.since(5, committed_leader_epoch);
      c(metadata, error);
    }
  };
  struct Group {
    std::string group_id;
    std::vector<ByTopic<Partition>> topics;
    std::int16_t error = 0;  ///< Version 1 can say it only through the partitions in `topics`, so list them.

    void fields(Codec& c) {
      if (c.version() < 2 && error != 0) {
        for (ByTopic<Partition>& topic : topics) {
          for (Partition& partition : topic.partitions) {
            partition.error = error;
          }
        }
      }
      c.since(8, group_id);
      c(topics);
      c.since(2, error);
    }
  };

  std::vector<Group> groups;

  void fields(Codec& c) {
    c.throttle_time(3);
    c.version() < 8 ? only(groups).fields(c) : c(groups);
  }
};

}  // namespace weir::kafka::api
