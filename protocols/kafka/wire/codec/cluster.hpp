// The messages with which a client connects and finds its way about.
#pragma once

#include "codec.hpp"

namespace weir::kafka::api {

struct ApiVersionsResponse;
struct MetadataResponse;
struct DescribeClusterResponse;
struct FindCoordinatorResponse;
struct SaslHandshakeResponse;
struct SaslAuthenticateResponse;

struct ApiVersionsRequest {
  static constexpr ApiInfo api{18, "ApiVersions", 0, 4, 3};
  using Response = ApiVersionsResponse;

  std::string client_software_name;
  std::string client_software_version;

  void fields(Codec& c) { c.since(3, client_software_name, client_software_version); }
};

struct ApiVersionsResponse {
  struct Api {
    std::int16_t key = 0;
    std::int16_t min_version = 0;
    std::int16_t max_version = 0;

    void fields(Codec& c) { c(key, min_version, max_version); }
  };
  struct SupportedFeature {
    std::string name;
    std::int16_t min_version = 0;
    std::int16_t max_version = 0;

    void fields(Codec& c) { c(name, min_version, max_version); }
  };
  struct FinalizedFeature {
    std::string name;
    std::int16_t max_version_level = 0;
    std::int16_t min_version_level = 0;

    void fields(Codec& c) { c(name, max_version_level, min_version_level); }
  };

  std::int16_t error = 0;
  std::vector<Api> api_keys;
  std::vector<SupportedFeature> supported_features;
  std::int64_t finalized_features_epoch = -1;
  std::vector<FinalizedFeature> finalized_features;

  void fields(Codec& c) {
    c(error, api_keys);
    c.throttle_time(1);
    c.tagged(3, 0, supported_features, !supported_features.empty());
    c.tagged(3, 1, finalized_features_epoch, finalized_features_epoch != -1);
    c.tagged(3, 2, finalized_features, !finalized_features.empty());
  }
};

struct MetadataRequest {
  static constexpr ApiInfo api{3, "Metadata", 0, 13, 9};
  using Response = MetadataResponse;

  struct Topic {
    NullableString name;
    Uuid id{};

    void fields(Codec& c) {
      c.since(10, id);
      c.nullable_since(10, name);
    }
  };

  std::optional<std::vector<Topic>> topics;  ///< Null asks for all.
  bool allow_auto_topic_creation = true;

  void fields(Codec& c) {
    c.nullable_since(1, topics);
    if (c.version() == 0 && topics && topics->empty()) {
      topics.reset();  // Version 0 has no other way to ask for all.
    }
    c.since(4, allow_auto_topic_creation);
    if (c.version() <= 10) {
      c.unused<bool>(8);  // Include the cluster's authorized operations.
    }
    c.unused<bool>(8);  // Include the topics'.
  }
};

struct MetadataResponse {
  struct Broker {
    std::int32_t node_id = 0;
    std::string host;
    std::int32_t port = 0;

    void fields(Codec& c) {
      c(node_id, host, port);
      c.unused<NullableString>(1);  // Rack.
    }
  };
  struct Partition {
    std::int32_t index = 0;
    std::int16_t error = 0;
    std::int32_t leader_id = 0;
    std::int32_t leader_epoch = -1;
    std::vector<std::int32_t> replica_nodes;
    std::vector<std::int32_t> isr_nodes;
    std::vector<std::int32_t> offline_replicas;

    void fields(Codec& c) {
      c(error, index, leader_id);
      c.since(7, leader_epoch);
      c(replica_nodes, isr_nodes);
      c.since(5, offline_replicas);
    }
  };
  struct Topic {
    std::int16_t error = 0;
    NullableString name;
    Uuid id{};
    bool is_internal = false;
    std::vector<Partition> partitions;

    void fields(Codec& c) {
      c(error);
      c.nullable_since(12, name);
      c.since(10, id);
      c.since(1, is_internal);
      c(partitions);
      c.authorized_operations(8);
    }
  };

  std::vector<Broker> brokers;
  NullableString cluster_id;
  std::int32_t controller_id = -1;
  std::vector<Topic> topics;
  std::int16_t error = 0;

  void fields(Codec& c) {
    c.throttle_time(3);
    c(brokers);
    c.since(2, cluster_id);
    c.since(1, controller_id);
    c(topics);
    if (c.version() <= 10) {
      c.authorized_operations(8);
    }
    c.since(13, error);
  }
};

struct DescribeClusterRequest {
  static constexpr ApiInfo api{60, "DescribeCluster", 0, 2, 0};
  using Response = DescribeClusterResponse;

  std::int8_t endpoint_type = 1;  ///< 1 for brokers, 2 for controllers.
  bool include_fenced_brokers = false;

  void fields(Codec& c) {
    c.unused<bool>();  // Include authorized operations.
    c.since(1, endpoint_type);
    c.since(2, include_fenced_brokers);
  }
};

struct DescribeClusterResponse {
  struct Broker {
    std::int32_t broker_id = 0;
    std::string host;
    std::int32_t port = 0;
    bool is_fenced = false;

    void fields(Codec& c) {
      c(broker_id, host, port);
      c.unused<NullableString>();  // Rack.
      c.since(2, is_fenced);
    }
  };

  std::int16_t error = 0;
  NullableString error_message;
  std::int8_t endpoint_type = 1;
  std::string cluster_id;
  std::int32_t controller_id = -1;
  std::vector<Broker> brokers;

  void fields(Codec& c) {
    c.throttle_time();
    c(error, error_message);
    c.since(1, endpoint_type);
    c(cluster_id, controller_id, brokers);
    c.authorized_operations();
  }
};

struct FindCoordinatorRequest {
  static constexpr ApiInfo api{10, "FindCoordinator", 0, 6, 3};
  using Response = FindCoordinatorResponse;

  std::int8_t key_type = 0;  ///< 0 for a group, 1 for a transactional id.
  std::vector<std::string> coordinator_keys;

  void fields(Codec& c) {
    if (c.version() < 4) {
      c(only(coordinator_keys));
    }
    c.since(1, key_type);
    c.since(4, coordinator_keys);
  }
};

struct FindCoordinatorResponse {
  struct Coordinator {
    std::string key;
    std::int32_t node_id = 0;
    std::string host;
    std::int32_t port = 0;
    std::int16_t error = 0;
    NullableString error_message;

    void fields(Codec& c) { c(key, node_id, host, port, error, error_message); }
  };

  std::vector<Coordinator> coordinators;

  void fields(Codec& c) {
    c.throttle_time(1);
    c.since(4, coordinators);
    if (c.version() < 4) {
      Coordinator& one = only(coordinators);
      c(one.error);
      c.since(1, one.error_message);
      c(one.node_id, one.host, one.port);
    }
  }
};

struct SaslHandshakeRequest {
  static constexpr ApiInfo api{17, "SaslHandshake", 0, 1, ApiInfo::never};
  using Response = SaslHandshakeResponse;

  std::string mechanism;

  void fields(Codec& c) { c(mechanism); }
};

struct SaslHandshakeResponse {
  std::int16_t error = 0;
  std::vector<std::string> mechanisms;

  void fields(Codec& c) { c(error, mechanisms); }
};

struct SaslAuthenticateRequest {
  static constexpr ApiInfo api{36, "SaslAuthenticate", 0, 2, 2};
  using Response = SaslAuthenticateResponse;

  Bytes auth_bytes;

  void fields(Codec& c) { c(auth_bytes); }
};

struct SaslAuthenticateResponse {
  std::int16_t error = 0;
  NullableString error_message;
  Bytes auth_bytes;
  std::int64_t session_lifetime_ms = 0;

  void fields(Codec& c) {
    c(error, error_message, auth_bytes);
    c.since(1, session_lifetime_ms);
  }
};

}  // namespace weir::kafka::api
