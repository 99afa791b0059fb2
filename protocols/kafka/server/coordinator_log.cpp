#include "coordinator_log.hpp"

namespace weir::kafka {
namespace {

constexpr std::uint32_t entry_bytes = 200;

void send_response(Context& ctx, ConnectionId connection, CoordinatorResponse response) {
  std::visit(
      [&]<class Response>(Response& held) {
        if constexpr (std::is_same_v<Response, ConsumerGroupHeartbeatResponse>) {
          ctx.send_keep_alive(connection, std::move(held));
        } else {
          ctx.send(connection, std::move(held));
        }
      },
      response);
}

}  // namespace

// Each batch of an internal topic takes one offset, so that is also its position on the disk.
std::optional<RecordBatch> CoordinatorLog::read_next(Context& ctx) {
  return end < status.end ? std::optional(ctx.read<RecordBatch>(log_of(status.partition), position_of(end++)))
                          : std::nullopt;
}

void CoordinatorLog::append(Context& ctx, RecordBatch batch) {
  ctx.require(can_write() && !is_loading, "A coordinator writes only once loaded, and with enough replicas in sync");
  batch.base = end++;
  batch.leader_epoch = status.epoch;
  batch.bytes = entry_bytes;
  ctx.call(broker, AppendEntry{status.partition, std::move(batch)});
}

void CoordinatorLog::answer(Context& ctx, ConnectionId connection, CoordinatorResponse response) {
  if (!connection) {
    return;
  }
  if (is_replicated(end)) {
    send_response(ctx, connection, std::move(response));
    return;
  }
  deferred.push_back({connection, end, std::move(response)});
  ctx.backstop(broker_config(ctx).commit_timeout, WriteTimedOut{connection});
}

void CoordinatorLog::answer_those_due(Context& ctx) {
  while (!deferred.empty() && is_replicated(deferred.front().until)) {
    ctx.cancel(WriteTimedOut{deferred.front().connection});
    send_response(ctx, deferred.front().connection, std::move(deferred.front().response));
    deferred.erase(deferred.begin());
  }
}

void CoordinatorLog::fail(Context& ctx, ConnectionId connection, Error error) {
  if (Deferred* const waiting = find_by(deferred, &Deferred::connection, connection)) {
    std::visit([&](auto& response) { response = {error}; }, waiting->response);
    send_response(ctx, connection, std::move(waiting->response));
    forget(ctx, connection);
  }
}

void CoordinatorLog::fail_all(Context& ctx, Error error) {
  while (!deferred.empty()) {
    fail(ctx, deferred.front().connection, error);
  }
}

void CoordinatorLog::forget(Context& ctx, ConnectionId connection) {
  if (std::erase_if(deferred, [&](const Deferred& one) { return one.connection == connection; }) > 0) {
    ctx.cancel(WriteTimedOut{connection});
  }
}

ActorId coordinator_of(const Context& ctx, std::span<const PartitionState> partitions, FindCoordinator wanted) {
  const Partition partition = partition_for(partitions, internal_topic_of(wanted.type), wanted.key);
  const std::optional<BrokerId> leader =
      partition == unknown_partition ? std::nullopt : partitions[partition.value].leader;
  return leader ? cluster(ctx).actors[leader->value].coordinator(wanted.type) : ActorId{};
}

}  // namespace weir::kafka
