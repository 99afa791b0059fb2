// The messages with which an operator manages topics, their configuration, and groups.
#pragma once

#include "codec.hpp"

namespace weir::kafka::api {

struct CreateTopicsResponse;
struct DeleteTopicsResponse;
struct CreatePartitionsResponse;
struct DescribeConfigsResponse;
struct IncrementalAlterConfigsResponse;
struct ListGroupsResponse;
struct DescribeGroupsResponse;
struct ConsumerGroupDescribeResponse;
struct DeleteGroupsResponse;
struct OffsetDeleteResponse;

struct CreateTopicsRequest {
  static constexpr ApiInfo api{19, "CreateTopics", 2, 7, 5};
  using Response = CreateTopicsResponse;

  struct Assignment {
    std::int32_t index = 0;
    std::vector<std::int32_t> broker_ids;

    void fields(Codec& c) { c(index, broker_ids); }
  };
  struct Config {
    std::string name;
    NullableString value;

    void fields(Codec& c) { c(name, value); }
  };
  struct Topic {
    std::string name;
    std::int32_t num_partitions = 0;
    std::int16_t replication_factor = 0;
    std::vector<Assignment> assignments;
    std::vector<Config> configs;

    void fields(Codec& c) { c(name, num_partitions, replication_factor, assignments, configs); }
  };

  std::vector<Topic> topics;
  std::int32_t timeout_ms = 60'000;
  bool validate_only = false;

  void fields(Codec& c) { c(topics, timeout_ms, validate_only); }
};

struct CreateTopicsResponse {
  struct Config {
    std::string name;
    NullableString value;
    bool read_only = false;
    std::int8_t config_source = -1;
    bool is_sensitive = false;

    void fields(Codec& c) { c(name, value, read_only, config_source, is_sensitive); }
  };
  struct Topic {
    std::string name;
    Uuid id{};
    std::int16_t error = 0;
    NullableString error_message;
    std::int32_t num_partitions = -1;
    std::int16_t replication_factor = -1;
    std::optional<std::vector<Config>> configs = std::vector<Config>();

    void fields(Codec& c) {
      c(name);
      c.since(7, id);
      c(error, error_message);
      c.since(5, num_partitions, replication_factor, configs);
    }
  };

  std::vector<Topic> topics;

  void fields(Codec& c) {
    c.throttle_time();
    c(topics);
  }
};

struct DeleteTopicsRequest {
  static constexpr ApiInfo api{20, "DeleteTopics", 1, 6, 4};
  using Response = DeleteTopicsResponse;

  struct Topic {
    NullableString name;
    Uuid id{};

    void fields(Codec& c) { c(name, id); }
  };

  std::vector<Topic> topics;
  std::int32_t timeout_ms = 0;

  void fields(Codec& c) {
    c.version() < 6 ? bare_names(c) : c(topics);
    c(timeout_ms);
  }

  void bare_names(Codec& c) {
    std::vector<std::string> names;
    names.reserve(topics.size());
    for (const Topic& topic : topics) {
      names.push_back(topic.name.value_or(""));
    }
    c(names);
    topics.clear();
    for (std::string& name : names) {
      topics.push_back({std::move(name), {}});
    }
  }
};

struct DeleteTopicsResponse {
  struct Topic {
    NullableString name;
    Uuid id{};
    std::int16_t error = 0;
    NullableString error_message;

    void fields(Codec& c) {
      c.nullable_since(6, name);
      c.since(6, id);
      c(error);
      c.since(5, error_message);
    }
  };

  std::vector<Topic> topics;

  void fields(Codec& c) {
    c.throttle_time();
    c(topics);
  }
};

struct CreatePartitionsRequest {
  static constexpr ApiInfo api{37, "CreatePartitions", 0, 3, 2};
  using Response = CreatePartitionsResponse;

  struct Assignment {
    std::vector<std::int32_t> broker_ids;

    void fields(Codec& c) { c(broker_ids); }
  };
  struct Topic {
    std::string name;
    std::int32_t count = 0;
    std::optional<std::vector<Assignment>> assignments;

    void fields(Codec& c) { c(name, count, assignments); }
  };

  std::vector<Topic> topics;
  std::int32_t timeout_ms = 0;
  bool validate_only = false;

  void fields(Codec& c) { c(topics, timeout_ms, validate_only); }
};

struct CreatePartitionsResponse {
  struct Topic {
    std::string name;
    std::int16_t error = 0;
    NullableString error_message;

    void fields(Codec& c) { c(name, error, error_message); }
  };

  std::vector<Topic> topics;

  void fields(Codec& c) {
    c.throttle_time();
    c(topics);
  }
};

struct DescribeConfigsRequest {
  static constexpr ApiInfo api{32, "DescribeConfigs", 1, 4, 4};
  using Response = DescribeConfigsResponse;

  struct Resource {
    std::int8_t resource_type = 0;  ///< 2 for a topic, 4 for a broker.
    std::string resource_name;
    std::optional<std::vector<std::string>> configuration_keys;  ///< Null asks for all.

    void fields(Codec& c) { c(resource_type, resource_name, configuration_keys); }
  };

  std::vector<Resource> resources;
  bool include_synonyms = false;

  void fields(Codec& c) {
    c(resources, include_synonyms);
    c.unused<bool>(3);  // Include documentation.
  }
};

struct DescribeConfigsResponse {
  struct Synonym {
    std::string name;
    NullableString value;
    std::int8_t source = 0;

    void fields(Codec& c) { c(name, value, source); }
  };
  struct Config {
    std::string name;
    NullableString value;
    bool read_only = false;
    std::int8_t config_source = -1;
    bool is_sensitive = false;
    std::vector<Synonym> synonyms;
    std::int8_t config_type = 0;

    void fields(Codec& c) {
      c(name, value, read_only, config_source, is_sensitive, synonyms);
      c.since(3, config_type);
      c.unused<NullableString>(3);  // Documentation.
    }
  };
  struct Resource {
    std::int16_t error = 0;
    NullableString error_message;
    std::int8_t resource_type = 0;
    std::string resource_name;
    std::vector<Config> configs;

    void fields(Codec& c) { c(error, error_message, resource_type, resource_name, configs); }
  };

  std::vector<Resource> resources;

  void fields(Codec& c) {
    c.throttle_time();
    c(resources);
  }
};

struct IncrementalAlterConfigsRequest {
  static constexpr ApiInfo api{44, "IncrementalAlterConfigs", 0, 1, 1};
  using Response = IncrementalAlterConfigsResponse;

  struct Config {
    std::string name;
    std::int8_t config_operation = 0;  ///< From 0: set, delete, append, subtract.
    NullableString value;

    void fields(Codec& c) { c(name, config_operation, value); }
  };
  struct Resource {
    std::int8_t resource_type = 0;
    std::string resource_name;
    std::vector<Config> configs;

    void fields(Codec& c) { c(resource_type, resource_name, configs); }
  };

  std::vector<Resource> resources;
  bool validate_only = false;

  void fields(Codec& c) { c(resources, validate_only); }
};

struct IncrementalAlterConfigsResponse {
  struct Resource {
    std::int16_t error = 0;
    NullableString error_message;
    std::int8_t resource_type = 0;
    std::string resource_name;

    void fields(Codec& c) { c(error, error_message, resource_type, resource_name); }
  };

  std::vector<Resource> resources;

  void fields(Codec& c) {
    c.throttle_time();
    c(resources);
  }
};

struct ListGroupsRequest {
  static constexpr ApiInfo api{16, "ListGroups", 0, 5, 3};
  using Response = ListGroupsResponse;

  std::vector<std::string> states_filter;
  std::vector<std::string> types_filter;

  void fields(Codec& c) {
    c.since(4, states_filter);
    c.since(5, types_filter);
  }
};

struct ListGroupsResponse {
  struct Group {
    std::string group_id;
    std::string protocol_type;
    std::string group_state;
    std::string group_type;

    void fields(Codec& c) {
      c(group_id, protocol_type);
      c.since(4, group_state);
      c.since(5, group_type);
    }
  };

  std::int16_t error = 0;
  std::vector<Group> groups;

  void fields(Codec& c) {
    c.throttle_time(1);
    c(error, groups);
  }
};

struct DescribeGroupsRequest {
  static constexpr ApiInfo api{15, "DescribeGroups", 0, 6, 5};
  using Response = DescribeGroupsResponse;

  std::vector<std::string> group_ids;

  void fields(Codec& c) {
    c(group_ids);
    c.unused<bool>(3);  // Include authorized operations.
  }
};

struct DescribeGroupsResponse {
  struct Member {
    std::string member_id;
    NullableString group_instance_id;
    std::string client_id;
    std::string client_host;
    Bytes member_metadata;
    Bytes member_assignment;

    void fields(Codec& c) {
      c(member_id);
      c.since(4, group_instance_id);
      c(client_id, client_host, member_metadata, member_assignment);
    }
  };
  struct Group {
    std::int16_t error = 0;
    NullableString error_message;
    std::string group_id;
    std::string group_state;
    std::string protocol_type;
    std::string protocol_data;  ///< The chosen protocol's name.
    std::vector<Member> members;

    void fields(Codec& c) {
      c(error);
      c.since(6, error_message);
      c(group_id, group_state, protocol_type, protocol_data, members);
      c.authorized_operations(3);
    }
  };

  std::vector<Group> groups;

  void fields(Codec& c) {
    c.throttle_time(1);
    c(groups);
  }
};

struct ConsumerGroupDescribeRequest {
  static constexpr ApiInfo api{69, "ConsumerGroupDescribe", 0, 1, 0};
  using Response = ConsumerGroupDescribeResponse;

  std::vector<std::string> group_ids;

  void fields(Codec& c) {
    c(group_ids);
    c.unused<bool>();  // Include authorized operations.
  }
};

struct ConsumerGroupDescribeResponse {
  /// Not a ByTopic, as it carries both the name and the id.
  struct Topic {
    std::string name;
    Uuid id{};
    std::vector<std::int32_t> partitions;

    void fields(Codec& c) { c(id, name, partitions); }
  };
  struct Assignment {
    std::vector<Topic> topic_partitions;

    void fields(Codec& c) { c(topic_partitions); }
  };
  struct Member {
    std::string member_id;
    NullableString instance_id;
    std::int32_t member_epoch = 0;
    std::string client_id;
    std::string client_host;
    std::vector<std::string> subscribed_topic_names;
    NullableString subscribed_topic_regex;
    Assignment assignment;
    Assignment target_assignment;
    std::int8_t member_type = -1;  ///< 0 if it speaks the classic protocol, 1 if the consumer protocol.

    void fields(Codec& c) {
      c(member_id, instance_id);
      c.unused<NullableString>();  // Rack.
      c(member_epoch, client_id, client_host, subscribed_topic_names, subscribed_topic_regex);
      c(assignment, target_assignment);
      c.since(1, member_type);
    }
  };
  struct Group {
    std::int16_t error = 0;
    NullableString error_message;
    std::string group_id;
    std::string group_state;
    std::int32_t group_epoch = 0;
    std::int32_t assignment_epoch = 0;
    std::string assignor_name;
    std::vector<Member> members;

    void fields(Codec& c) {
      c(error, error_message, group_id, group_state, group_epoch, assignment_epoch, assignor_name, members);
      c.authorized_operations();
    }
  };

  std::vector<Group> groups;

  void fields(Codec& c) {
    c.throttle_time();
    c(groups);
  }
};

struct DeleteGroupsRequest {
  static constexpr ApiInfo api{42, "DeleteGroups", 0, 2, 2};
  using Response = DeleteGroupsResponse;

  std::vector<std::string> group_ids;

  void fields(Codec& c) { c(group_ids); }
};

struct DeleteGroupsResponse {
  struct Group {
    std::string group_id;
    std::int16_t error = 0;

    void fields(Codec& c) { c(group_id, error); }
  };

  std::vector<Group> groups;

  void fields(Codec& c) {
    c.throttle_time();
    c(groups);
  }
};

struct OffsetDeleteRequest {
  static constexpr ApiInfo api{47, "OffsetDelete", 0, 0, ApiInfo::never};
  using Response = OffsetDeleteResponse;

  std::string group_id;
  std::vector<ByTopic<std::int32_t>> topics;

  void fields(Codec& c) { c(group_id, topics); }
};

struct OffsetDeleteResponse {
  std::int16_t error = 0;
  std::vector<ByTopic<PartitionError>> topics;

  void fields(Codec& c) {
    c(error);
    c.throttle_time();
    c(topics);
  }
};

}  // namespace weir::kafka::api
