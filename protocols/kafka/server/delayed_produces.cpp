#include "delayed_produces.hpp"

namespace weir::kafka {
namespace {

void try_complete(const Context& ctx, const Replica& replica, Acks acks, ProduceSession::Append& append) {
  const bool awaits_replicas = acks == Acks::all;
  if (replica.state.leader_epoch != append.leader_epoch) {
    append.result.error = Error::NOT_LEADER_OR_FOLLOWER;
  } else if ((awaits_replicas ? replica.log.high_watermark : replica.log.settled_end()) < append.end) {
    return;
  } else if (awaits_replicas && replica.is_under_min_isr(ctx)) {
    append.result.error = Error::NOT_ENOUGH_REPLICAS_AFTER_APPEND;
  }
  append.done = true;
}

}  // namespace

void ProduceSession::serve(Context& ctx, ReplicaManager& manager) {
  while (!requests.empty() && !verification.busy) {
    if (appends.empty()) {
      if (start_verification(ctx, manager)) {
        return;
      }
      append_all(ctx, manager, ctx.fails(produce_refused) ? Error::NOT_ENOUGH_REPLICAS : Error::NONE);
    }
    for (Append& append : appends) {
      if (!append.done) {
        try_complete(ctx, manager[append.result.partition], requests.front().acks, append);
      }
    }
    if (!std::ranges::all_of(appends, &Append::done)) {
      return;
    }
    answer_first(ctx);
  }
}

void ProduceSession::answer_first(Context& ctx) {
  const Acks acks = requests.front().acks;
  const bool is_marker = requests.front().batches.front().batch.is_marker();
  ProduceResponse response;
  response.results.reserve(appends.size());
  for (const Append& append : appends) {
    response.results.push_back(append.result);
  }
  appends.clear();
  requests.erase(requests.begin());
  if (is_marker) {
    answer(ctx, connection, WriteTxnMarkersResponse{response.results.front().error});
  } else if (acks != Acks::none) {
    ctx.send(connection, std::move(response));
  } else if (std::ranges::any_of(response.results, [](const auto& result) { return result.error != Error::NONE; })) {
    // With no response to carry the error, closing is how the client learns to refresh its metadata.
    ctx.close(connection);
    requests.clear();
  }
}

// KIP-890: the first write of a transaction is checked with its coordinator, which in version 2 also adds it.
bool ProduceSession::start_verification(Context& ctx, const ReplicaManager& manager) {
  const PooledVector<PartitionBatch>& batches = requests.front().batches;
  const RecordBatch& first = batches.front().batch;
  if (first.kind != BatchKind::transactional ||
      (cluster(ctx).transaction_version < 2 && !broker_config(ctx).partition_verification)) {
    return false;
  }
  AddPartitionsToTxn request{
      .producer = first.producer, .epoch = first.producer_epoch, .verify_only = cluster(ctx).transaction_version < 2};
  for (const auto& [partition, batch] : batches) {
    const Replica& replica = manager[partition];
    const ProducerFence fence = replica.log.fence_of(batch.producer);
    guards.push_back({replica.state.leader_epoch, fence.markers});
    if (replica.leads && (!fence.in_transaction || fence.epoch < batch.producer_epoch)) {
      request.partitions.push_back(partition);
    }
  }
  if (request.partitions.empty()) {
    return false;
  }
  verification.ask(ctx, cluster(ctx).transaction_coordinator, std::move(request));
  return true;
}

void ProduceSession::append_all(Context& ctx, ReplicaManager& manager, Error verdict) {
  const PooledVector<PartitionBatch>& batches = requests.front().batches;
  for (std::size_t index = 0; index < batches.size(); ++index) {
    const auto& [partition, batch] = batches[index];
    Replica& replica = manager[partition];
    const bool is_guarded = !guards.empty();
    ProduceResult result{partition, verdict};
    if (!replica.leads || (is_guarded && guards[index].leader_epoch != replica.state.leader_epoch)) {
      result.error = Error::NOT_LEADER_OR_FOLLOWER;
    } else if (is_guarded && cluster(ctx).transaction_version < 2 &&
               guards[index].markers != replica.log.fence_of(batch.producer).markers) {
      result.error = Error::INVALID_TXN_STATE;
    } else if (requests.front().acks == Acks::all && replica.is_under_min_isr(ctx)) {
      result.error = Error::NOT_ENOUGH_REPLICAS;
    } else if (verdict == Error::NONE) {
      result = replica.append(ctx, manager.peers, batch);
      manager.arm_background_tasks(ctx);
    }
    appends.push_back({result, result.base + batch.size(), replica.state.leader_epoch, result.error != Error::NONE});
  }
  guards.clear();
}

void DelayedProduces::add(Context& ctx, const Produce& request) {
  ctx.require(!request.batches.empty(), "A produce request has a batch");
  auto session = std::ranges::lower_bound(sessions, ctx.connection(), {}, &ProduceSession::connection);
  if (session == sessions.end() || session->connection != ctx.connection()) {
    session = sessions.insert(session, {ctx.connection()});
  }
  session->requests.push_back(request);
}

void DelayedProduces::complete(Context& ctx, ReplicaManager& manager) {
  for (ProduceSession& session : sessions) {
    session.serve(ctx, manager);
  }
  std::erase_if(sessions, [](const ProduceSession& session) { return session.requests.empty(); });
}

bool DelayedProduces::on_verdict(Context& ctx, ReplicaManager& manager, ConnectionId connection, Error verdict) {
  for (ProduceSession& session : sessions) {
    if (session.verification.close_if(ctx, connection)) {
      session.append_all(ctx, manager, verdict);
      return true;
    }
  }
  return false;
}

void DelayedProduces::on_client_lost(Context& ctx, ConnectionId connection) {
  if (ProduceSession* const session = find_by(sessions, &ProduceSession::connection, connection)) {
    session->verification.close(ctx);
    erase_at(sessions, session);
  }
}

}  // namespace weir::kafka
