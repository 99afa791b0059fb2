// The requests that a broker forwards to the controller.
#pragma once

#include <weir/kafka/detail/partitions.hpp>

namespace weir::kafka {

struct CreateTopic {
  Name topic;
  std::optional<std::int32_t> partitions;  ///< What is absent is the brokers' default.
  std::optional<std::int32_t> replication_factor;
  std::vector<Replicas> assignment;  ///< In place of those two.
  TopicConfig config;
  bool validate_only = false;
};
BOOST_DESCRIBE_STRUCT(CreateTopic, (), (topic, partitions, replication_factor, assignment, config, validate_only))

struct CreatePartitions {
  Name topic;
  std::int32_t count = 0;  ///< With those that it has.
  std::vector<Replicas> assignment;
  bool validate_only = false;
};
BOOST_DESCRIBE_STRUCT(CreatePartitions, (), (topic, count, assignment, validate_only))

struct DeleteTopic {
  Name topic;
};
BOOST_DESCRIBE_STRUCT(DeleteTopic, (), (topic))

struct AlterTopicConfig {
  Name topic;
  TopicConfig config;
};
BOOST_DESCRIBE_STRUCT(AlterTopicConfig, (), (topic, config))

struct AdminResponse {
  Error error = Error::NONE;
};
BOOST_DESCRIBE_STRUCT(AdminResponse, (), (error))

}  // namespace weir::kafka
