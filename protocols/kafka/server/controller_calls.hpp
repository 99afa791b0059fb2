// What a broker's process gets from the controller on a client's behalf. These go past the simulated network: a real
// broker has a block of producer ids in hand, and Weir assumes that a forwarded request gets through.
#pragma once

#include <variant>

#include "../messages/admin_requests.hpp"
#include "../messages/transaction_requests.hpp"

namespace weir::kafka {

struct AllocateProducerId {
  ConnectionId client;
  InitProducerId request;
};
BOOST_DESCRIBE_STRUCT(AllocateProducerId, (), (client, request))

struct ProducerIdAllocated {
  AllocateProducerId asked;
  ProducerId id;
};
BOOST_DESCRIBE_STRUCT(ProducerIdAllocated, (), (asked, id))

struct Forwarded {
  ConnectionId client;  ///< None if nobody waits for the outcome.
  std::variant<CreateTopic, CreatePartitions, DeleteTopic, AlterTopicConfig> request;
};
BOOST_DESCRIBE_STRUCT(Forwarded, (), (client, request))

struct ForwardedResponse {
  ConnectionId client;
  AdminResponse response;
};
BOOST_DESCRIBE_STRUCT(ForwardedResponse, (), (client, response))

/// To the observer of a served cluster.
struct TopicsChanged {
  std::vector<PartitionState> partitions;
};
BOOST_DESCRIBE_STRUCT(TopicsChanged, (), (partitions))

}  // namespace weir::kafka
