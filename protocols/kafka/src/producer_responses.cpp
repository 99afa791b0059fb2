#include "producer.hpp"

namespace weir::kafka {
namespace {

// A leader can be deposed after it has appended a batch, which its successor may keep.
bool leaves_doubt(const Context& ctx, Error error) {
  const bool may_follow_append =
      error == Error::NOT_LEADER_OR_FOLLOWER || error == Error::NOT_ENOUGH_REPLICAS_AFTER_APPEND;
  return error == Error::NETWORK_EXCEPTION || (may_follow_append && options(ctx).bump_resends == BumpResends::unstored);
}

bool minds_doubt(const Context& ctx, const Producer& producer) {
  if (mistakes(ctx).needless_epoch_bump) {
    return false;
  }
  return producer.id.client && !producer.is_transactional && options(ctx).bump_resends != BumpResends::all;
}

bool is_fatal_to_batch(Error error) {
  return error == Error::INVALID_PRODUCER_EPOCH || error == Error::PRODUCER_FENCED || error == Error::INVALID_TXN_STATE;
}

}  // namespace

Producer::Pending* Producer::find(Partition partition, std::uint32_t first_record) {
  auto& batches = outboxes[partition.value].batches;
  const auto found = std::ranges::find(batches, first_record, [](const Pending& one) { return one.records.first; });
  return found == batches.end() ? nullptr : &*found;
}

void Producer::on(Context& ctx, const ProduceResponse& response) {
  Pipeline& pipeline =
      *std::ranges::find(pipelines, ctx.connection(), [](const Pipeline& one) { return one.channel.connection; });
  for (std::size_t index = 0; index < response.results.size(); ++index) {
    conclude(ctx, pipeline.batches[index], response.results[index].error);
  }
  pipeline.batches.erase(pipeline.batches.begin(), pipeline.batches.begin() + std::ssize(response.results));
  if (--pipeline.requests == 0) {
    pipeline.channel.answered(ctx);
  } else {
    pipeline.channel.open(ctx, ctx.sender(), options(ctx).request_timeout);
  }
  drain(ctx);
}

void Producer::lose(Context& ctx, ConnectionId connection) {
  metadata.channel.lose(ctx, connection);
  for (BrokerId broker; broker.value < pipelines.size(); ++broker) {
    if (Pipeline& pipeline = pipelines[broker.value]; pipeline.channel.lose(ctx, connection)) {
      pipeline.requests = 0;
      metadata.forget(broker);
      for (const InFlight& sent : std::exchange(pipeline.batches, {})) {
        conclude(ctx, sent, Error::NETWORK_EXCEPTION);
      }
    }
  }
  drain(ctx);
}

void Producer::conclude(Context& ctx, const InFlight& sent, Error error) {
  Outbox& outbox = outboxes[sent.partition.value];
  Pending* const batch = find(sent.partition, sent.first_record);
  if (batch == nullptr) {
    return;  // It timed out meanwhile.
  }
  const bool is_renumbered = sent.epoch != outbox.epoch;
  if (error == Error::NONE) {
    if (id.client) {
      outbox.acked_sequence = std::max(outbox.acked_sequence, batch->sequence_end());
    }
    if (outbox.unresolved && batch->sequence >= *outbox.unresolved) {
      outbox.unresolved.reset();
    }
    outbox.backoff = metadata.backoff = {};
    finish(ctx, sent.partition, *batch, false);
    return;
  }
  const bool is_out_of_order = error == Error::OUT_OF_ORDER_SEQUENCE_NUMBER;
  if (is_out_of_order && is_fatal(ctx, outbox, *batch)) {
    halt(ctx);
    return;
  }
  const bool is_next = batch == outbox.batches.data() && batch->sequence == outbox.acked_sequence;
  const bool has_gap = is_out_of_order && is_transactional && is_next;
  batch->is_in_doubt = batch->is_in_doubt || (leaves_doubt(ctx, error) && minds_doubt(ctx, *this));
  if (batch->retries >= options(ctx).retries ||
      (is_renumbered ? batch->is_in_doubt : is_fatal_to_batch(error) || has_gap)) {
    finish(ctx, sent.partition, *batch, true);
    return;
  }
  retry(ctx, sent.partition, *batch, error);
  if (is_out_of_order && !is_transactional) {
    on_out_of_order(ctx, sent, *batch);
  }
}

void Producer::retry(Context& ctx, Partition partition, Pending& batch, Error error) {
  Outbox& outbox = outboxes[partition.value];
  ctx.reach(probes::retry);
  ctx.report(facts::Bounced{batch.records});
  batch.in_flight = false;
  batch.retries += options(ctx).retries == Options::endless_retries ? 0U : 1U;
  if (!id.client) {
    // Without sequences, a batch goes back to the head of the queue.
    std::rotate(outbox.batches.data(), &batch, &batch + 1);
  }
  if (error == Error::NOT_LEADER_OR_FOLLOWER || error == Error::NETWORK_EXCEPTION) {
    metadata.forget(partition);
  } else if (!std::exchange(outbox.backing_off, true)) {
    ctx.after(outbox.backoff.next(ctx), ProduceBackoffOver{partition});
  }
}

void Producer::on(Context& ctx, const DeliveryTimedOut& timer) {
  finish(ctx, timer.partition, *find(timer.partition, timer.first_record), true);
  drain(ctx);
}

void Producer::finish(Context& ctx, Partition partition, const Pending& batch, bool failed) {
  Outbox& outbox = outboxes[partition.value];
  const Records records = batch.records;
  if (failed) {
    ctx.reach(probes::delivery_failed);
    if (state == State::sending && is_idempotent_librdkafka(ctx)) {
      state = State::draining;
    }
    if (batch.is_sealed && id.client && batch.sequence_end() > outbox.acked_sequence) {
      outbox.unresolved = std::max(outbox.unresolved.value_or(Sequence{}), batch.sequence_end());
    }
  } else {
    ctx.report(facts::AckedRange{records});
  }
  for (Records record{records.stream, records.first}; record.first < records.end(); ++record.first) {
    failed ? ctx.report(facts::Failed{record}) : ctx.report(facts::Purged{record});
  }
  ctx.cancel(DeliveryTimedOut{partition, records.first});
  ctx.call(application, Completed{records.count, failed});
  buffered -= records.count;
  erase_at(outbox.batches, &batch);
}

void Producer::on(Context& ctx, const UseEpoch& use) {
  epoch = use.epoch;
  if (!blocked.empty()) {
    ctx.call(application, Completed{static_cast<std::uint32_t>(blocked.size()), true});
    blocked.clear();
  }
  fail_all(ctx);
}

void Producer::fail_all(Context& ctx) {
  for (Partition partition; partition.value < outboxes.size(); ++partition) {
    while (!outboxes[partition.value].batches.empty()) {
      finish(ctx, partition, outboxes[partition.value].batches.front(), true);
    }
    renumber(ctx, partition);
  }
}

}  // namespace weir::kafka
