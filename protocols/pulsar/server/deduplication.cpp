#include "deduplication.hpp"

namespace weir::pulsar {
namespace {

// A first copy that is only on its way to the bookies may yet fail.
bool is_persisted(const Context& ctx, const Deduplication::Sequences& known, const Batch& batch) {
  if (bugs(ctx).pushed_counts_as_persisted) {
    return true;
  }
  return batch.sequence <= known.highest_persisted;
}

}  // namespace

Deduplication::Sequences& Deduplication::of(ProducerName producer) {
  const auto place = std::ranges::lower_bound(producers, producer, {}, &Sequences::producer);
  return place != producers.end() && place->producer == producer ? *place : *producers.insert(place, {producer});
}

void Deduplication::load(Context& ctx, const ManagedLedger& ledger) {
  if (!broker_config(ctx).deduplication) {
    return;
  }
  for (const auto& [producer, sequence] : ledger.info.snapshot.persisted) {
    ctx.reach(probes::snapshot_loaded);
    of(producer).highest_persisted = sequence;
  }
  for (const Entry& entry : ledger.from(ledger.info.snapshot.end)) {
    of(entry.batch.producer).highest_persisted = entry.batch.highest_sequence();
  }
  reset_pushed();
  for (const Sequences& known : producers) {
    ctx.backstop(broker_config(ctx).producer_inactivity, ProducerInactive{ledger.partition, known.producer});
  }
}

SequenceId Deduplication::last_sequence(ProducerName producer) const {
  const Sequences* const known = find_by(producers, &Sequences::producer, producer);
  return known != nullptr ? known->highest_pushed : no_sequence;
}

Deduplication::Verdict Deduplication::admit(Context& ctx, const Batch& batch) {
  if (!broker_config(ctx).deduplication) {
    return Verdict::is_new;
  }
  Sequences& known = of(batch.producer);
  if (batch.sequence > known.highest_pushed) {
    known.highest_pushed = batch.highest_sequence();
    return Verdict::is_new;
  }
  if (is_persisted(ctx, known, batch)) {
    ctx.reach(probes::duplicate_dropped);
    return Verdict::is_duplicate;
  }
  ctx.reach(probes::duplicate_unknown);
  return Verdict::is_unknown;
}

void Deduplication::on_persisted(Context& ctx, ManagedLedger& ledger, const Batch& batch) {
  if (!broker_config(ctx).deduplication) {
    return;
  }
  of(batch.producer).highest_persisted = batch.highest_sequence();
  ++entries_since_snapshot;
  if (entries_since_snapshot >= broker_config(ctx).snapshot_entries) {
    snapshot(ctx, ledger);
  } else if (entries_since_snapshot == 1) {
    ctx.backstop(broker_config(ctx).snapshot_interval,
                 BackgroundTask{ledger.partition, BackgroundTask::Kind::snapshot});
  }
}

void Deduplication::reset_pushed() {
  for (Sequences& known : producers) {
    known.highest_pushed = known.highest_persisted;
  }
}

void Deduplication::snapshot(Context& ctx, ManagedLedger& ledger) {
  ctx.cancel(BackgroundTask{ledger.partition, BackgroundTask::Kind::snapshot});
  entries_since_snapshot = 0;
  ledger.info.snapshot = {ledger.end()};
  for (const Sequences& known : producers) {
    ledger.info.snapshot.persisted.emplace_back(known.producer, known.highest_persisted);
  }
  ledger.persist(ctx);
}

}  // namespace weir::pulsar
