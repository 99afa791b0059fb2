// What an idempotent producer does when its sequences have gone wrong. A leader looks for a duplicate only within one
// epoch, so a batch that is stored already and then sent under a new one is stored twice.
#include "halts.hpp"
#include "producer.hpp"

namespace weir::kafka {

bool Producer::is_idempotent_librdkafka(const Context& ctx) const {
  return id.client && !is_transactional && options(ctx).library == Library::librdkafka;
}

// librdkafka takes a gap before its oldest batch for a bug, in itself or in the broker.
bool Producer::is_fatal(const Context& ctx, const Outbox& outbox, const Pending& batch) const {
  return is_idempotent_librdkafka(ctx) && batch.sequence <= outbox.acked_sequence;
}

void Producer::halt(Context& ctx) {
  state = State::halted;
  ctx.report(ProducerHalted{ctx.self()});
  fail_all(ctx);
  for (; !blocked.empty(); blocked.pop_back()) {
    refuse_send(ctx);
  }
}

// Only the batch that should be next shows a real gap. A later one was merely ahead of its turn.
void Producer::on_out_of_order(Context& ctx, const InFlight& sent, const Pending& batch) {
  if (mistakes(ctx).needless_epoch_bump) {
    state = State::draining;
    return;
  }
  const Outbox& outbox = outboxes[sent.partition.value];
  const bool is_next = outbox.unresolved ? batch.sequence == *outbox.unresolved
                                         : batch.sequence == outbox.acked_sequence && sent.epoch == outbox.epoch;
  if (is_next && state == State::sending) {
    ctx.reach(probes::epoch_bump);
    ++epoch;
    renumber(ctx, sent.partition);
  }
}

// librdkafka has one epoch for all partitions, and changes it only when no request is in flight.
void Producer::bump_epoch_once_drained(Context& ctx) {
  if (std::ranges::any_of(pipelines, [](const Pipeline& pipeline) { return pipeline.requests > 0; })) {
    return;
  }
  ctx.reach(probes::epoch_bump);
  ++epoch;
  for (Partition partition; partition.value < outboxes.size(); ++partition) {
    renumber(ctx, partition);
  }
  state = State::sending;
}

void Producer::renumber(Context& ctx, Partition partition) {
  Outbox& outbox = outboxes[partition.value];
  // No batch is ever in doubt under the real clients' rule, which sends them all again.
  for (std::size_t index = 0; index < outbox.batches.size();) {
    if (const Pending& batch = outbox.batches[index]; batch.is_in_doubt && !batch.in_flight) {
      finish(ctx, partition, batch, true);
    } else {
      ++index;
    }
  }
  outbox.epoch = epoch;
  outbox.unresolved.reset();
  outbox.next_sequence = outbox.acked_sequence = {};
  for (Pending& batch : outbox.batches) {
    if (batch.is_sealed) {
      batch.sequence = outbox.next_sequence;
      outbox.next_sequence = batch.sequence_end();
    }
  }
}

}  // namespace weir::kafka
