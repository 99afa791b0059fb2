// A coordinator keeps its state in a partition of an internal topic, which the broker beside it leads.
#pragma once

#include <weir/kafka/detail/broker_config.hpp>
#include "../messages/channel.hpp"
#include "../messages/group_requests.hpp"

namespace weir::kafka {

/// From a broker to its coordinator, whenever any of this changes.
struct LeaderStatus {
  Partition partition;
  LeaderEpoch epoch = no_epoch;  ///< None while the broker does not lead it.
  Offset end;
  Offset high_watermark;
  bool has_min_isr = false;

  bool operator==(const LeaderStatus&) const = default;
};
BOOST_DESCRIBE_STRUCT(LeaderStatus, (), (partition, epoch, end, high_watermark, has_min_isr))

/// From a coordinator to its broker.
struct AppendEntry {
  Partition partition;
  RecordBatch batch;
};
BOOST_DESCRIBE_STRUCT(AppendEntry, (), (partition, batch))

struct WriteTimedOut {
  ConnectionId connection;
};
BOOST_DESCRIBE_STRUCT(WriteTimedOut, (), (connection))

using CoordinatorResponse =
    std::variant<JoinGroupResponse, SyncGroupResponse, GroupResponse, ConsumerGroupHeartbeatResponse,
                 OffsetCommitResponse, OffsetFetchResponse, TxnResponse>;

/// A change takes effect when it is written, but no client hears of it until it is replicated.
struct CoordinatorLog {
  struct Deferred {
    ConnectionId connection;
    Offset until;
    CoordinatorResponse response;
  };

  ActorId broker;
  LeaderStatus status;
  Offset end;  ///< Of what the coordinator has read or written.
  bool is_loading = true;
  std::vector<Deferred> deferred;

  [[nodiscard]] bool can_write() const { return status.has_min_isr; }
  [[nodiscard]] bool is_replicated(Offset offset) const { return offset <= status.high_watermark; }
  /// The next batch that it has not seen: each one while it loads, and after that the transactions' markers.
  std::optional<RecordBatch> read_next(Context& ctx);
  void append(Context& ctx, RecordBatch batch);

  /// Sends the response once all that has been written so far is replicated.
  void answer(Context& ctx, ConnectionId connection, CoordinatorResponse response);
  void answer_those_due(Context& ctx);
  void fail(Context& ctx, ConnectionId connection, Error error);
  void fail_all(Context& ctx, Error error);
  void forget(Context& ctx, ConnectionId connection);
};
BOOST_DESCRIBE_STRUCT(CoordinatorLog::Deferred, (), (connection, until, response))
BOOST_DESCRIBE_STRUCT(CoordinatorLog, (), (broker, status, end, is_loading, deferred))

/// Nobody, if that partition of the internal topic has no leader.
ActorId coordinator_of(const Context& ctx, std::span<const PartitionState> partitions, FindCoordinator wanted);

}  // namespace weir::kafka
