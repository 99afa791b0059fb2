// The messages that write, read and trim a partition's log.
#pragma once

#include "codec.hpp"

namespace weir::kafka::api {

struct ProduceResponse;
struct FetchResponse;
struct ListOffsetsResponse;
struct OffsetForLeaderEpochResponse;
struct DeleteRecordsResponse;

struct ProduceRequest {
  static constexpr ApiInfo api{0, "Produce", 3, 13, 9, 13};
  using Response = ProduceResponse;

  struct Partition {
    std::int32_t index = 0;
    Bytes records;

    void fields(Codec& c) { c(index, records); }
  };

  NullableString transactional_id;
  std::int16_t acks = 0;
  std::int32_t timeout_ms = 0;
  std::vector<ByTopic<Partition>> topics;

  void fields(Codec& c) { c(transactional_id, acks, timeout_ms, topics); }
};

struct ProduceResponse {
  struct RecordError {
    std::int32_t batch_index = 0;
    NullableString message;

    void fields(Codec& c) { c(batch_index, message); }
  };
  struct Partition {
    std::int32_t index = 0;
    std::int16_t error = 0;
    std::int64_t base_offset = 0;
    std::int64_t log_append_time_ms = -1;
    std::int64_t log_start_offset = -1;
    std::vector<RecordError> record_errors;
    NullableString error_message;

    void fields(Codec& c) {
      c(index, error, base_offset, log_append_time_ms);
      c.since(5, log_start_offset);
      c.since(8, record_errors, error_message);
    }
  };

  std::vector<ByTopic<Partition>> topics;

  void fields(Codec& c) {
    c(topics);
    c.throttle_time();
  }
};

struct FetchRequest {
  static constexpr ApiInfo api{1, "Fetch", 4, 18, 12, 13};
  using Response = FetchResponse;

  struct ReplicaState {
    std::int32_t replica_id = -1;
    std::int64_t replica_epoch = -1;

    void fields(Codec& c) { c(replica_id, replica_epoch); }
  };
  struct Partition {
    std::int32_t index = 0;
    std::int32_t current_leader_epoch = -1;
    std::int64_t fetch_offset = 0;
    std::int32_t last_fetched_epoch = -1;
    std::int32_t partition_max_bytes = 0;

    void fields(Codec& c) {
      c(index);
      c.since(9, current_leader_epoch);
      c(fetch_offset);
      c.since(12, last_fetched_epoch);
      c.unused<std::int64_t>(5, -1);  // A follower's log start offset.
      c(partition_max_bytes);
    }
  };

  ReplicaState replica_state;
  std::int32_t max_wait_ms = 0;
  std::int32_t min_bytes = 0;
  std::int32_t max_bytes = std::numeric_limits<std::int32_t>::max();
  std::int8_t isolation_level = 0;  ///< 1 to read only what is committed.
  std::vector<ByTopic<Partition>> topics;

  void fields(Codec& c) {
    c.until(14, replica_state.replica_id);
    c(max_wait_ms, min_bytes, max_bytes, isolation_level);
    c.unused<std::int32_t>(7);      // Session id.
    c.unused<std::int32_t>(7, -1);  // Session epoch.
    c(topics);
    c.unused<std::vector<ByTopic<std::int32_t>>>(7);  // What the session should forget.
    c.unused<std::string>(11);                        // Rack.
    c.tagged(15, 1, replica_state, replica_state.replica_id != -1);
  }
};

struct FetchResponse {
  struct EpochEndOffset {
    std::int32_t epoch = -1;
    std::int64_t end_offset = -1;

    void fields(Codec& c) { c(epoch, end_offset); }
  };
  struct AbortedTransaction {
    std::int64_t producer_id = 0;
    std::int64_t first_offset = 0;

    void fields(Codec& c) { c(producer_id, first_offset); }
  };
  struct Partition {
    std::int32_t index = 0;
    std::int16_t error = 0;
    std::int64_t high_watermark = 0;
    std::int64_t last_stable_offset = -1;
    std::int64_t log_start_offset = -1;
    EpochEndOffset diverging_epoch;
    std::optional<std::vector<AbortedTransaction>> aborted_transactions;
    Bytes records;

    void fields(Codec& c) {
      c(index, error, high_watermark, last_stable_offset);
      c.since(5, log_start_offset);
      c(aborted_transactions);
      c.unused<std::int32_t>(11, -1);  // Preferred read replica.
      c(records);
      c.tagged(12, 0, diverging_epoch, diverging_epoch.epoch != -1 || diverging_epoch.end_offset != -1);
    }
  };

  std::int16_t error = 0;
  std::vector<ByTopic<Partition>> topics;

  void fields(Codec& c) {
    c.throttle_time();
    c.since(7, error);
    c.unused<std::int32_t>(7);  // Session id: zero declines a session, so every fetch names all that it wants.
    c(topics);
  }
};

struct ListOffsetsRequest {
  static constexpr ApiInfo api{2, "ListOffsets", 1, 10, 6};
  using Response = ListOffsetsResponse;

  struct Partition {
    std::int32_t index = 0;
    std::int32_t current_leader_epoch = -1;
    std::int64_t timestamp = 0;

    void fields(Codec& c) {
      c(index);
      c.since(4, current_leader_epoch);
      c(timestamp);
    }
  };

  std::int32_t replica_id = 0;
  std::int8_t isolation_level = 0;
  std::vector<ByTopic<Partition>> topics;

  void fields(Codec& c) {
    c(replica_id);
    c.since(2, isolation_level);
    c(topics);
    c.unused<std::int32_t>(10);  // How long to wait for remote storage.
  }
};

struct ListOffsetsResponse {
  struct Partition {
    std::int32_t index = 0;
    std::int16_t error = 0;
    std::int64_t timestamp = -1;
    std::int64_t offset = -1;
    std::int32_t leader_epoch = -1;

    void fields(Codec& c) {
      c(index, error, timestamp, offset);
      c.since(4, leader_epoch);
    }
  };

  std::vector<ByTopic<Partition>> topics;

  void fields(Codec& c) {
    c.throttle_time(2);
    c(topics);
  }
};

struct OffsetForLeaderEpochRequest {
  static constexpr ApiInfo api{23, "OffsetForLeaderEpoch", 2, 4, 4};
  using Response = OffsetForLeaderEpochResponse;

  struct Partition {
    std::int32_t index = 0;
    std::int32_t current_leader_epoch = -1;
    std::int32_t leader_epoch = 0;

    void fields(Codec& c) { c(index, current_leader_epoch, leader_epoch); }
  };

  std::int32_t replica_id = -2;
  std::vector<ByTopic<Partition>> topics;

  void fields(Codec& c) {
    c.since(3, replica_id);
    c(topics);
  }
};

struct OffsetForLeaderEpochResponse {
  struct Partition {
    std::int32_t index = 0;
    std::int16_t error = 0;
    std::int32_t leader_epoch = -1;
    std::int64_t end_offset = -1;

    void fields(Codec& c) { c(error, index, leader_epoch, end_offset); }
  };

  std::vector<ByTopic<Partition>> topics;

  void fields(Codec& c) {
    c.throttle_time();
    c(topics);
  }
};

struct DeleteRecordsRequest {
  static constexpr ApiInfo api{21, "DeleteRecords", 0, 2, 2};
  using Response = DeleteRecordsResponse;

  struct Partition {
    std::int32_t index = 0;
    std::int64_t offset = 0;

    void fields(Codec& c) { c(index, offset); }
  };

  std::vector<ByTopic<Partition>> topics;
  std::int32_t timeout_ms = 0;

  void fields(Codec& c) { c(topics, timeout_ms); }
};

struct DeleteRecordsResponse {
  struct Partition {
    std::int32_t index = 0;
    std::int16_t error = 0;
    std::int64_t low_watermark = 0;

    void fields(Codec& c) { c(index, low_watermark, error); }
  };

  std::vector<ByTopic<Partition>> topics;

  void fields(Codec& c) {
    c.throttle_time();
    c(topics);
  }
};

}  // namespace weir::kafka::api
