// A produce request: verification of its transaction, the appends, and the wait for the replicas.
#include "broker.hpp"

namespace weir::kafka {

void Broker::on(Context& ctx, const Produce& request) {
  ctx.require(!request.batches.empty(), "A produce request has a batch");
  Session* session = find_by(sessions, &Session::connection, ctx.connection());
  if (session == nullptr) {
    const auto place = std::ranges::lower_bound(sessions, ctx.connection(), {}, &Session::connection);
    session = &*sessions.insert(place, Session{ctx.connection()});
  }
  session->requests.push_back(request);
  complete_delayed_operations(ctx);
}

void Broker::serve_sessions(Context& ctx) {
  for (Session& session : sessions) {
    serve(ctx, session);
  }
  std::erase_if(sessions, [](const Session& session) { return session.requests.empty(); });
}

void Broker::serve(Context& ctx, Session& session) {
  const Acks acks = options(ctx).acks;
  while (!session.requests.empty() && !session.verification.busy) {
    if (session.appends.empty()) {
      if (start_verification(ctx, session)) {
        return;
      }
      append_all(ctx, session, ctx.fails(produce_refused) ? Error::NOT_ENOUGH_REPLICAS : Error::NONE);
    }
    const bool is_marker = session.requests.front().batches.front().batch.is_marker();
    bool done = true;
    for (Append& append : session.appends) {
      done = complete(ctx, append, is_marker || acks == Acks::all) && done;
    }
    if (!done) {
      return;
    }
    ProduceResponse response;
    response.results.reserve(session.appends.size());
    for (const Append& append : session.appends) {
      response.results.push_back(append.result);
    }
    session.appends.clear();
    session.requests.erase(session.requests.begin());
    if (is_marker) {
      answer(ctx, session.connection, WriteTxnMarkersResponse{response.results.front().error});
    } else if (acks != Acks::none) {
      ctx.send(session.connection, std::move(response));
    } else if (std::ranges::any_of(response.results, [](const auto& result) { return result.error != Error::NONE; })) {
      // With no response to carry the error, closing is how the client learns to refresh its metadata.
      ctx.close(session.connection);
      session.requests.clear();
    }
  }
}

// KIP-890: the first write of a transaction is checked with its coordinator, which in version 2 also adds it.
bool Broker::start_verification(Context& ctx, Session& session) {
  const Options& option = options(ctx);
  const PooledVector<PartitionBatch>& batches = session.requests.front().batches;
  const RecordBatch& first = batches.front().batch;
  if (first.kind != BatchKind::transactional || (option.transaction_version < 2 && !option.partition_verification)) {
    return false;
  }
  AddPartitionsToTxn request{
      .producer = first.producer, .epoch = first.producer_epoch, .verify_only = option.transaction_version < 2};
  for (const auto& [partition, batch] : batches) {
    const Replica& replica = replicas[partition.value];
    const ProducerFence fence = replica.log.fence_of(batch.producer);
    session.guards.emplace_back(replica.state.leader_epoch, fence.markers);
    if (replica.leads && (!fence.in_transaction || fence.epoch < batch.producer_epoch)) {
      request.partitions.push_back(partition);
    }
  }
  if (request.partitions.empty()) {
    return false;
  }
  session.verification.ask(ctx, option.transaction_coordinator, std::move(request));
  return true;
}

void Broker::on(Context& ctx, const TxnResponse& verdict) {
  for (Session& session : sessions) {
    if (session.verification.lose(ctx, ctx.connection())) {
      append_all(ctx, session, verdict.error);
    }
  }
  complete_delayed_operations(ctx);
}

void Broker::append_all(Context& ctx, Session& session, Error verdict) {
  const PooledVector<PartitionBatch>& batches = session.requests.front().batches;
  for (std::size_t index = 0; index < batches.size(); ++index) {
    const auto& [partition, batch] = batches[index];
    Replica& replica = replicas[partition.value];
    const bool is_guarded = !session.guards.empty();
    ProduceResult result{partition, verdict};
    if (!replica.leads || (is_guarded && session.guards[index].first != replica.state.leader_epoch)) {
      result.error = Error::NOT_LEADER_OR_FOLLOWER;
    } else if (is_guarded && options(ctx).transaction_version < 2 &&
               session.guards[index].second != replica.log.fence_of(batch.producer).markers) {
      result.error = Error::INVALID_TXN_STATE;
    } else if ((batch.is_marker() || options(ctx).acks == Acks::all) && replica.is_under_min_isr(ctx)) {
      result.error = Error::NOT_ENOUGH_REPLICAS;
    } else if (verdict == Error::NONE) {
      result = replica.append(ctx, peers, batch);
      arm_background_tasks(ctx);
    }
    session.appends.push_back(
        {result, result.base + batch.size(), replica.state.leader_epoch, result.error != Error::NONE});
  }
  session.guards.clear();
}

bool Broker::complete(const Context& ctx, Append& append, bool awaits_replicas) const {
  const Replica& replica = replicas[append.result.partition.value];
  if (append.done) {
    return true;
  }
  if (replica.state.leader_epoch != append.leader_epoch) {
    append.result.error = Error::NOT_LEADER_OR_FOLLOWER;
  } else if ((awaits_replicas ? replica.log.high_watermark : replica.log.settled_end()) < append.end) {
    return false;
  } else if (awaits_replicas && replica.is_under_min_isr(ctx)) {
    append.result.error = Error::NOT_ENOUGH_REPLICAS_AFTER_APPEND;
  }
  append.done = true;
  return true;
}

}  // namespace weir::kafka
