// The messages with which a producer gets its id and runs transactions.
#pragma once

#include "codec.hpp"

namespace weir::kafka::api {

struct InitProducerIdResponse;
struct AddPartitionsToTxnResponse;
struct AddOffsetsToTxnResponse;
struct EndTxnResponse;
struct TxnOffsetCommitResponse;

struct InitProducerIdRequest {
  static constexpr ApiInfo api{22, "InitProducerId", 0, 5, 2};
  using Response = InitProducerIdResponse;

  NullableString transactional_id;
  std::int32_t transaction_timeout_ms = 0;
  std::int64_t producer_id = -1;
  std::int16_t producer_epoch = -1;

  void fields(Codec& c) {
    c(transactional_id, transaction_timeout_ms);
    c.since(3, producer_id, producer_epoch);
  }
};

struct InitProducerIdResponse {
  std::int16_t error = 0;
  std::int64_t producer_id = -1;
  std::int16_t producer_epoch = 0;

  void fields(Codec& c) {
    c.throttle_time();
    c(error, producer_id, producer_epoch);
  }
};

/// Later versions pass only between brokers.
struct AddPartitionsToTxnRequest {
  static constexpr ApiInfo api{24, "AddPartitionsToTxn", 0, 3, 3};
  using Response = AddPartitionsToTxnResponse;

  std::string transactional_id;
  std::int64_t producer_id = 0;
  std::int16_t producer_epoch = 0;
  std::vector<ByTopic<std::int32_t>> topics;

  void fields(Codec& c) { c(transactional_id, producer_id, producer_epoch, topics); }
};

struct AddPartitionsToTxnResponse {
  std::vector<ByTopic<PartitionError>> topics;

  void fields(Codec& c) {
    c.throttle_time();
    c(topics);
  }
};

struct AddOffsetsToTxnRequest {
  static constexpr ApiInfo api{25, "AddOffsetsToTxn", 0, 4, 3};
  using Response = AddOffsetsToTxnResponse;

  std::string transactional_id;
  std::int64_t producer_id = 0;
  std::int16_t producer_epoch = 0;
  std::string group_id;

  void fields(Codec& c) { c(transactional_id, producer_id, producer_epoch, group_id); }
};

struct AddOffsetsToTxnResponse {
  std::int16_t error = 0;

  void fields(Codec& c) {
    c.throttle_time();
    c(error);
  }
};

struct EndTxnRequest {
  static constexpr ApiInfo api{26, "EndTxn", 0, 5, 3};
  using Response = EndTxnResponse;

  std::string transactional_id;
  std::int64_t producer_id = 0;
  std::int16_t producer_epoch = 0;
  bool committed = false;

  void fields(Codec& c) { c(transactional_id, producer_id, producer_epoch, committed); }
};

struct EndTxnResponse {
  std::int16_t error = 0;
  std::int64_t producer_id = -1;
  std::int16_t producer_epoch = -1;

  void fields(Codec& c) {
    c.throttle_time();
    c(error);
    c.since(5, producer_id, producer_epoch);
  }
};

struct TxnOffsetCommitRequest {
  static constexpr ApiInfo api{28, "TxnOffsetCommit", 0, 5, 3};
  using Response = TxnOffsetCommitResponse;

  struct Partition {
    std::int32_t index = 0;
    std::int64_t committed_offset = 0;
    std::int32_t committed_leader_epoch = -1;
    NullableString committed_metadata;

    void fields(Codec& c) {
      c(index, committed_offset);
      c.since(2, committed_leader_epoch);
      c(committed_metadata);
    }
  };

  std::string transactional_id;
  std::string group_id;
  std::int64_t producer_id = 0;
  std::int16_t producer_epoch = 0;
  std::int32_t generation_id_or_member_epoch = -1;
  std::string member_id;
  NullableString group_instance_id;
  std::vector<ByTopic<Partition>> topics;

  void fields(Codec& c) {
    c(transactional_id, group_id, producer_id, producer_epoch);
    c.since(3, generation_id_or_member_epoch, member_id, group_instance_id);
    c(topics);
  }
};

struct TxnOffsetCommitResponse {
  std::vector<ByTopic<PartitionError>> topics;

  void fields(Codec& c) {
    c.throttle_time();
    c(topics);
  }
};

}  // namespace weir::kafka::api
