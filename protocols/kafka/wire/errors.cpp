#include "errors.hpp"

namespace weir::kafka {

std::int16_t code_of(Error error) {
  // clang-format off
  switch (error) {
    case Error::NONE: return 0;
    case Error::OFFSET_OUT_OF_RANGE: return 1;
    case Error::UNKNOWN_TOPIC_OR_PARTITION: return 3;
    case Error::NOT_LEADER_OR_FOLLOWER: return 6;
    case Error::REQUEST_TIMED_OUT: return 7;
    case Error::NETWORK_EXCEPTION: return 13;
    case Error::COORDINATOR_LOAD_IN_PROGRESS: return 14;
    case Error::COORDINATOR_NOT_AVAILABLE: return 15;
    case Error::NOT_COORDINATOR: return 16;
    case Error::INVALID_TOPIC_EXCEPTION: return 17;
    case Error::NOT_ENOUGH_REPLICAS: return 19;
    case Error::NOT_ENOUGH_REPLICAS_AFTER_APPEND: return 20;
    case Error::ILLEGAL_GENERATION: return 22;
    case Error::INCONSISTENT_GROUP_PROTOCOL: return 23;
    case Error::INVALID_GROUP_ID: return 24;
    case Error::UNKNOWN_MEMBER_ID: return 25;
    case Error::INVALID_SESSION_TIMEOUT: return 26;
    case Error::REBALANCE_IN_PROGRESS: return 27;
    case Error::TOPIC_ALREADY_EXISTS: return 36;
    case Error::INVALID_PARTITIONS: return 37;
    case Error::INVALID_REPLICATION_FACTOR: return 38;
    case Error::INVALID_REPLICA_ASSIGNMENT: return 39;
    case Error::INVALID_REQUEST: return 42;
    case Error::POLICY_VIOLATION: return 44;
    case Error::OUT_OF_ORDER_SEQUENCE_NUMBER: return 45;
    case Error::INVALID_PRODUCER_EPOCH: return 47;
    case Error::INVALID_TXN_STATE: return 48;
    case Error::INVALID_PRODUCER_ID_MAPPING: return 49;
    case Error::INVALID_TRANSACTION_TIMEOUT: return 50;
    case Error::CONCURRENT_TRANSACTIONS: return 51;
    case Error::TRANSACTION_COORDINATOR_FENCED: return 52;
    case Error::NON_EMPTY_GROUP: return 68;
    case Error::GROUP_ID_NOT_FOUND: return 69;
    case Error::FENCED_LEADER_EPOCH: return 74;
    case Error::UNKNOWN_LEADER_EPOCH: return 75;
    case Error::OFFSET_NOT_AVAILABLE: return 78;
    case Error::MEMBER_ID_REQUIRED: return 79;
    case Error::FENCED_INSTANCE_ID: return 82;
    case Error::UNSTABLE_OFFSET_COMMIT: return 88;
    case Error::PRODUCER_FENCED: return 90;
    case Error::INVALID_UPDATE_VERSION: return 95;
    case Error::INELIGIBLE_REPLICA: return 107;
    case Error::FENCED_MEMBER_EPOCH: return 110;
    case Error::UNRELEASED_INSTANCE_ID: return 111;
    case Error::STALE_MEMBER_EPOCH: return 113;
    case Error::TRANSACTION_ABORTABLE: return 120;
  }
  // clang-format on
  return -1;
}

}  // namespace weir::kafka
