#pragma once

#include "applications.hpp"

namespace weir::kafka {

struct Settled {};
struct CheckProgress {};

/// The final read-back, as a read-committed client: the input topics, then a wait for the group to finish
/// them and close, then the output topic.
struct ReadBack {
  using Inputs = weir::Inputs<Settled, Retry, MetadataResponse, ListOffsetsResponse, FetchResponse, CheckProgress,
                              Progress, RequestTimedOut>;

  /// One attempt at a partition. It starts again if the leader changes, so it reports nothing until the end.
  struct Attempt {
    LeaderAndEpoch leader;
    Offset position;
    Offset end;
    std::vector<RecordBatch> batches;
  };

  std::vector<ActorId> processors;
  Partition partition;
  Attempt attempt;
  Channel channel;
  Partitions empty;         ///< Later partitions that a leader has called empty, sorted.
  PartitionOffsets goals;   ///< The offset after each input partition's last record.
  PartitionOffsets behind;  ///< The goals that this round of reports has not met.
  std::uint32_t reports = 0;

  static void on(Context& ctx, const FinalRead& read);
  void on(Context& ctx, const Settled& /*settled*/) const { begin_partition(ctx); }
  void on(Context& ctx, const Retry& /*retry*/) const { begin_partition(ctx); }
  void on(Context& ctx, const MetadataResponse& response);
  void on(Context& ctx, const ListOffsetsResponse& response);
  void on(Context& ctx, const FetchResponse& response);
  void on(Context& ctx, const CheckProgress& check);
  void on(Context& ctx, const Progress& progress);
  void on(Context& ctx, const Disconnected& /*end*/) { on_connection_lost(ctx, ctx.connection()); }
  void on(Context& ctx, const RequestTimedOut& timer) { on_connection_lost(ctx, timer.connection); }
  void on_connection_lost(Context& ctx, ConnectionId connection);

  void begin_partition(Context& ctx) const;
  /// The input topics are read before the group has finished, and the output topic after.
  [[nodiscard]] std::uint32_t end_of_phase(const Context& ctx) const;
  void read_on(Context& ctx);
  void report(Context& ctx);
  void try_again(Context& ctx);
};
BOOST_DESCRIBE_STRUCT(ReadBack::Attempt, (), (leader, position, end, batches))
BOOST_DESCRIBE_STRUCT(ReadBack, (), (processors, partition, attempt, channel, empty, goals, behind, reports))

}  // namespace weir::kafka
