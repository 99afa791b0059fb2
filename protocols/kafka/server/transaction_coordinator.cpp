#include "transaction_coordinator.hpp"

namespace weir::kafka {
namespace {

constexpr std::uint32_t marker_bytes = 78;

void time_transaction(Context& ctx, const TransactionMetadata& entry) {
  ctx.timeout(entry.timeout, TransactionTimedOut{entry.producer}, entry.producer.client);
}

}  // namespace

void TransactionCoordinator::on(Context& ctx, const Start& start) {
  epoch = {start.incarnation};
  ctx.call(topic, Load{});
}

void TransactionCoordinator::on(Context& ctx, const TransactionMetadata& loaded) {
  TransactionMetadata& entry = entry_of(loaded.producer);
  entry = loaded;
  if (entry.state == TransactionState::Ongoing) {
    time_transaction(ctx, entry);
  } else if (entry.is_preparing()) {
    queue_markers(ctx, entry);
  }
}

TransactionMetadata& TransactionCoordinator::entry_of(ProducerId producer) {
  const auto place = std::ranges::lower_bound(transactions, producer, {}, &TransactionMetadata::producer);
  return place != transactions.end() && place->producer == producer ? *place : *transactions.insert(place, {producer});
}

void TransactionCoordinator::store(Context& ctx, const TransactionMetadata& entry) const {
  ctx.require(entry.partitions.empty() || entry.state == TransactionState::Ongoing || entry.is_preparing(),
              "Only an unfinished transaction has partitions");
  ctx.require(entry.is_preparing() || find_by(markers, &Marker::producer, entry.producer) == nullptr,
              "A transaction is complete only once all its markers are written");
  ctx.call(topic, Put{entry.producer.client.index, entry});
}

void TransactionCoordinator::on(Context& ctx, const InitProducerId& request) {
  TransactionMetadata& entry = entry_of(request.producer);
  if (entry.state == TransactionState::Ongoing) {
    fence(ctx, entry);
  }
  if (entry.is_preparing()) {
    answer(ctx, ctx.connection(), TxnResponse{Error::CONCURRENT_TRANSACTIONS});
    return;
  }
  entry = {.producer = entry.producer, .epoch = entry.epoch + 1, .timeout = request.transaction_timeout};
  store(ctx, entry);
  answer(ctx, ctx.connection(), TxnResponse{Error::NONE, entry.epoch});
}

void TransactionCoordinator::on(Context& ctx, const AddPartitionsToTxn& request) {
  answer(ctx, ctx.connection(), TxnResponse{add_partitions(ctx, request), request.epoch});
}

void TransactionCoordinator::on(Context& ctx, const AddOffsetsToTxn& request) {
  on(ctx, AddPartitionsToTxn{request.producer, request.epoch, {offsets_partition}});
}

Error TransactionCoordinator::add_partitions(Context& ctx, const AddPartitionsToTxn& request) {
  TransactionMetadata& entry = entry_of(request.producer);
  if (request.epoch != entry.epoch) {
    return Error::PRODUCER_FENCED;
  }
  if (entry.is_preparing()) {
    return Error::CONCURRENT_TRANSACTIONS;
  }
  for (const Partition partition : request.partitions) {
    if (contains(entry.partitions, partition)) {
      continue;
    }
    if (request.verify_only) {
      return Error::INVALID_TXN_STATE;
    }
    if (entry.state != TransactionState::Ongoing) {
      entry.state = TransactionState::Ongoing;
      time_transaction(ctx, entry);
    }
    entry.partitions.insert(std::ranges::upper_bound(entry.partitions, partition), partition);
    store(ctx, entry);
  }
  return Error::NONE;
}

void TransactionCoordinator::on(Context& ctx, const EndTxn& request) {
  TransactionMetadata& entry = entry_of(request.producer);
  const Error error = end_transaction(ctx, entry, request);
  answer(ctx, ctx.connection(), TxnResponse{error, error == Error::NONE ? entry.epoch : request.epoch});
}

// Version 2 raises the epoch at every decision, so an EndTxn can only end the transaction that it was sent for.
Error TransactionCoordinator::end_transaction(Context& ctx, TransactionMetadata& entry, const EndTxn& request) {
  const int bump = cluster(ctx).transaction_version >= 2 ? 1 : 0;
  const bool is_decided = entry.state != TransactionState::Ongoing && entry.state != TransactionState::Empty;
  if (is_decided && !entry.was_fenced && request.epoch + bump == entry.epoch) {
    if (entry.commits() != request.commit) {
      return Error::INVALID_TXN_STATE;
    }
    return entry.is_preparing() ? Error::CONCURRENT_TRANSACTIONS : Error::NONE;
  }
  if (request.epoch != entry.epoch) {
    return Error::PRODUCER_FENCED;
  }
  if (entry.is_preparing()) {
    return Error::CONCURRENT_TRANSACTIONS;
  }
  if (entry.state != TransactionState::Ongoing && (bump == 0 || request.commit)) {
    return Error::INVALID_TXN_STATE;
  }
  entry.epoch = entry.epoch + bump;
  prepare(ctx, entry, request.commit);
  return Error::NONE;
}

void TransactionCoordinator::on(Context& ctx, const TransactionTimedOut& timer) {
  ctx.reach(probes::transaction_timeout);
  fence(ctx, entry_of(timer.producer));
}

void TransactionCoordinator::fence(Context& ctx, TransactionMetadata& entry) {
  ++entry.epoch;
  entry.was_fenced = true;
  prepare(ctx, entry, false);
}

void TransactionCoordinator::prepare(Context& ctx, TransactionMetadata& entry, bool commit) {
  ctx.require(!entry.is_preparing(), "A transaction is decided once");
  ctx.cancel(TransactionTimedOut{entry.producer});
  entry.state = commit ? TransactionState::PrepareCommit : TransactionState::PrepareAbort;
  store(ctx, entry);
  queue_markers(ctx, entry);
}

void TransactionCoordinator::queue_markers(Context& ctx, TransactionMetadata& entry) {
  for (const Partition partition : entry.partitions) {
    markers.push_back({entry.producer, partition});
  }
  complete_if_written(ctx, entry);
  write_markers(ctx);
}

void TransactionCoordinator::complete_if_written(Context& ctx, TransactionMetadata& entry) {
  if (find_by(markers, &Marker::producer, entry.producer) == nullptr) {
    entry.state = entry.commits() ? TransactionState::CompleteCommit : TransactionState::CompleteAbort;
    entry.partitions.clear();
    store(ctx, entry);
  }
}

void TransactionCoordinator::write_markers(Context& ctx) {
  for (auto& [producer, partition, channel] : markers) {
    if (channel.busy) {
      continue;
    }
    ActorId server = cluster(ctx).group_coordinator;
    if (partition != offsets_partition) {
      const std::optional<BrokerId> leader = metadata.leader_of(ctx, partition);
      server = leader ? address_of(ctx, *leader) : ActorId{};
    }
    if (const TransactionMetadata& entry = entry_of(producer); server) {
      const RecordBatch marker{.producer = producer,
                               .producer_epoch = entry.epoch,
                               .coordinator_epoch = epoch,
                               .kind = entry.commits() ? BatchKind::commit_marker : BatchKind::abort_marker,
                               .bytes = marker_bytes};
      channel.ask(ctx, server, WriteTxnMarkers{{partition, marker}});
    }
  }
}

void TransactionCoordinator::on(Context& ctx, const WriteTxnMarkersResponse& response) {
  on_marker_result(ctx, ctx.connection(), response.error);
}

void TransactionCoordinator::on_connection_lost(Context& ctx, ConnectionId connection) {
  if (metadata.channel.close_if(ctx, connection)) {
    write_markers(ctx);
  } else {
    on_marker_result(ctx, connection, Error::NETWORK_EXCEPTION);
  }
}

void TransactionCoordinator::on_marker_result(Context& ctx, ConnectionId connection, Error error) {
  const auto marker = std::ranges::find(markers, connection, [](const Marker& one) { return one.channel.connection; });
  if (marker == markers.end()) {
    return;
  }
  marker->channel.close(ctx);
  if (error == Error::NONE || error == Error::INVALID_PRODUCER_EPOCH) {
    TransactionMetadata& entry = entry_of(marker->producer);
    markers.erase(marker);
    metadata.backoff = {};
    complete_if_written(ctx, entry);
  } else if (marker->partition != offsets_partition) {
    metadata.forget(marker->partition);
    metadata.refresh_soon(ctx);
  } else if (!ctx.is_armed(Retry{})) {
    ctx.after(metadata.backoff.next(ctx), Retry{});
  }
}

void TransactionCoordinator::on(Context& ctx, const MetadataResponse& response) {
  metadata.absorb(ctx, response);
  write_markers(ctx);
}

}  // namespace weir::kafka
