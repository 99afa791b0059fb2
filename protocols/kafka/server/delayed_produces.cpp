#include "delayed_produces.hpp"

#include "client_order.hpp"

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

// An old client would take an error of the coordinator's for fatal, so it gets one that it retries.
Error produce_error_for(Error verdict, bool is_of_version_2) {
  if (verdict == Error::NETWORK_EXCEPTION || is_of_coordinator(verdict) ||
      (verdict == Error::CONCURRENT_TRANSACTIONS && !is_of_version_2)) {
    return Error::NOT_ENOUGH_REPLICAS;
  }
  return verdict == Error::PRODUCER_FENCED ? Error::INVALID_PRODUCER_EPOCH : verdict;
}

}  // namespace

void ProduceSession::serve(Context& ctx, ReplicaManager& manager) {
  while (!requests.empty() && !verification.busy && !backs_off) {
    if (appends.empty()) {
      if (start_verification(ctx, manager)) {
        continue;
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
  if (requests.front().timeout > Duration{}) {
    ctx.cancel(ProduceTimedOut{connection});
  }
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
bool ProduceSession::start_verification(Context& ctx, ReplicaManager& manager) {
  const Produce& produce = requests.front();
  const RecordBatch& first = produce.batches.front().batch;
  if (first.kind != BatchKind::transactional ||
      (!first.is_of_version_2 && !broker_config(ctx).partition_verification)) {
    return false;
  }
  AddPartitionsToTxn request{.sender = {produce.transactional_id, first.producer, first.producer_epoch},
                             .verify_only = !first.is_of_version_2};
  for (const auto& [partition, batch] : produce.batches) {
    const Replica& replica = manager.look_up(partition);
    const ProducerFence fence = replica.log.fence_of(batch.producer);
    guards.push_back({replica.state.leader_epoch, fence.markers});
    if (replica.leads &&
        (fence.epoch == batch.producer_epoch ? !fence.in_transaction : fence.epoch < batch.producer_epoch)) {
      request.partitions.push_back(partition);
      manager[partition].note_unverified(batch);
    }
  }
  if (request.partitions.empty()) {
    return false;
  }
  if (const ActorId coordinator = coordinator_of(ctx, manager.metadata().partitions,
                                                 {CoordinatorType::transaction, produce.transactional_id})) {
    verification.ask(ctx, coordinator, std::move(request));
  } else {
    append_all(ctx, manager, Error::NOT_ENOUGH_REPLICAS);
  }
  return true;
}

// KAFKA-18654: the last transaction's markers are usually only moments away, and a client would back off for longer.
void ProduceSession::on_verdict(Context& ctx, ReplicaManager& manager, Error verdict) {
  const BrokerConfig& config = broker_config(ctx);
  const bool is_of_version_2 = requests.front().batches.front().batch.is_of_version_2;
  if (verdict != Error::CONCURRENT_TRANSACTIONS || !is_of_version_2 || backed_off >= config.verification_backoff_max) {
    append_all(ctx, manager, produce_error_for(verdict, is_of_version_2));
    return;
  }
  guards.clear();
  backs_off = true;
  backed_off += config.verification_backoff;
  ctx.after(config.verification_backoff, VerifyAgain{connection});
}

Error ProduceSession::check_append(const Context& ctx, const Replica& replica, std::size_t index) const {
  const RecordBatch& batch = requests.front().batches[index].batch;
  if (const Error error = batch.is_marker() ? replica.check_epoch(no_epoch) : replica.check_client(no_epoch);
      error != Error::NONE) {
    return error;
  }
  if (!guards.empty() && guards[index].leader_epoch != replica.state.leader_epoch) {
    return Error::NOT_LEADER_OR_FOLLOWER;
  }
  if (!guards.empty() && !batch.is_of_version_2 &&
      guards[index].markers != replica.log.fence_of(batch.producer).markers) {
    return Error::INVALID_TXN_STATE;
  }
  return requests.front().acks == Acks::all && replica.is_under_min_isr(ctx) ? Error::NOT_ENOUGH_REPLICAS : Error::NONE;
}

void ProduceSession::append_all(Context& ctx, ReplicaManager& manager, Error verdict) {
  const Produce& request = requests.front();
  for (std::size_t index = 0; index < request.batches.size(); ++index) {
    const auto& [partition, batch] = request.batches[index];
    const Replica& replica = manager.look_up(partition);
    ProduceResult result{partition, check_append(ctx, replica, index)};
    result.error = result.error == Error::NONE ? verdict : result.error;
    if (result.error == Error::NONE) {
      result = manager[partition].append(ctx, manager.peers, batch);
      manager.arm_background_tasks(ctx);
    }
    appends.push_back({result, result.base + batch.size(), replica.state.leader_epoch, result.error != Error::NONE});
  }
  guards.clear();
  backed_off = {};
  if (request.timeout > Duration{}) {
    ctx.backstop(request.timeout, ProduceTimedOut{connection});
  }
}

void DelayedProduces::add(Context& ctx, const Produce& request) {
  if (request.batches.empty()) {
    ctx.close(ctx.connection());
    on_client_lost(ctx, ctx.connection());
    return;
  }
  ProduceSession* session = find_by(sessions, &ProduceSession::connection, ctx.connection());
  if (session == nullptr) {
    session = &*sessions.insert(place_among(ctx, sessions), {ctx.connection()});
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
      session.on_verdict(ctx, manager, verdict);
      return true;
    }
  }
  return false;
}

ProduceSession& DelayedProduces::session_of_timer(Context& ctx, ConnectionId connection) {
  ProduceSession* const session = find_by(sessions, &ProduceSession::connection, connection);
  ctx.require(session != nullptr, "A produce request's timers run only while it waits");
  return *session;
}

void DelayedProduces::verify_again(Context& ctx, ConnectionId connection) {
  session_of_timer(ctx, connection).backs_off = false;
}

void DelayedProduces::expire(Context& ctx, ConnectionId connection) {
  for (ProduceSession::Append& append : session_of_timer(ctx, connection).appends) {
    append.result.error = append.done ? append.result.error : Error::REQUEST_TIMED_OUT;
    append.done = true;
  }
}

void DelayedProduces::on_client_lost(Context& ctx, ConnectionId connection) {
  if (ProduceSession* const session = find_by(sessions, &ProduceSession::connection, connection)) {
    session->verification.close(ctx);
    ctx.cancel(ProduceTimedOut{connection});
    ctx.cancel(VerifyAgain{connection});
    erase_at(sessions, session);
  }
}

}  // namespace weir::kafka
