#include "ledger.hpp"

#include <weir/programs/facts.hpp>

#include "feeder.hpp"

namespace weir::kafka {

Produce Ledger::enter(Context& ctx, const ProduceBatches& request) {
  Produce produce{.acks = request.acks, .transactional_id = request.transactional_id, .timeout = request.timeout};
  for (const ProduceBatches::Batch& batch : request.batches) {
    const Records handle{{ctx.self(), 0, batch.payload}, 0, batch.records};
    entries_[{batch.partition, batch.payload}] = {batch.runs, unknown_offset, request.acks == Acks::none};
    for (const RecordRun& run : batch.runs) {
      ctx.report(programs::Carried{ctx.sender(), 0, {handle.stream, run.delta, run.originals.count}, run.originals});
    }
    if (batch.producer.requester) {
      unacknowledged_[{batch.partition, batch.producer, batch.epoch}][batch.sequence] = batch.payload;
    }
    produce.bytes += batch.bytes;
    produce.batches.push_back({batch.partition,
                               {.records = handle,
                                .producer = batch.producer,
                                .producer_epoch = batch.epoch,
                                .sequence = batch.sequence,
                                .kind = batch.is_transactional ? BatchKind::transactional : BatchKind::plain,
                                .is_of_version_2 = batch.is_transactional && request.is_of_version_2,
                                .bytes = batch.bytes,
                                .max_timestamp = batch.max_timestamp}});
  }
  return produce;
}

void Ledger::cover(Context& ctx, std::span<const RecordRun> runs) const {
  for (const RecordRun& run : runs) {
    ctx.report(programs::Covered{run.originals});
    ctx.call(workload_, programs::Covered{run.originals});
  }
}

void Ledger::imply_earlier(Context& ctx, const ProduceBatches::Batch& acknowledged) {
  auto& payloads = unacknowledged_[{acknowledged.partition, acknowledged.producer, acknowledged.epoch}];
  payloads.erase(acknowledged.sequence);
  for (; !payloads.empty() && payloads.begin()->first < acknowledged.sequence; payloads.erase(payloads.begin())) {
    for (const RecordRun& run : entries_.at({acknowledged.partition, payloads.begin()->second}).runs) {
      ctx.report(programs::Implied{run.originals});
    }
  }
}

void Ledger::acknowledge(Context& ctx, const ProduceBatches& request, const ProduceResponse& response) {
  for (std::size_t index = 0; index < request.batches.size(); ++index) {
    const ProduceBatches::Batch& batch = request.batches[index];
    if (response.results[index].error != Error::NONE) {
      continue;
    }
    entries_[{batch.partition, batch.payload}].base = response.results[index].base;
    imply_earlier(ctx, batch);
    if (batch.is_transactional) {
      std::ranges::copy(batch.runs, std::back_inserter(uncommitted_[{batch.producer, batch.epoch}]));
    } else {
      cover(ctx, batch.runs);
    }
  }
}

void Ledger::commit(Context& ctx, const Transactor& sender) {
  if (const auto transaction = uncommitted_.extract({sender.producer, sender.epoch})) {
    cover(ctx, transaction.mapped());
  }
}

// Nothing says where a batch without an ack was stored, so any deletion may have taken it.
void Ledger::excuse_before(Context& ctx, Partition partition, Offset start) const {
  if (modelled_producer_ && partition.value < cluster(ctx).num_partitions) {
    const Records fed{{.number = partition.value}};
    const std::uint32_t records = ctx.settings<detail::ProgramOptions>().records;
    for (std::uint32_t delta = 0; delta < start.value && Feeder::token_of(fed, delta, cluster(ctx)) < records;
         ++delta) {
      ctx.report(
          programs::Excused{{detail::token_stream(modelled_producer_, 0), Feeder::token_of(fed, delta, cluster(ctx))}});
    }
  }
  const auto end = entries_.lower_bound({partition + 1, 0});
  for (auto place = entries_.lower_bound({partition, 0}); place != end; ++place) {
    const auto& [runs, base, wants_no_ack] = place->second;
    for (const auto& [delta, originals] : runs) {
      const std::int64_t gone = wants_no_ack ? originals.count : start - (base + delta);
      if (gone > 0 && (wants_no_ack || base != unknown_offset)) {
        const auto count = static_cast<std::uint32_t>(std::min<std::int64_t>(gone, originals.count));
        ctx.report(programs::Excused{{originals.stream, originals.first, count}});
      }
    }
  }
}

void Ledger::excuse_deleted(Context& ctx, std::span<const PartitionState> partitions) const {
  constexpr Offset all{std::numeric_limits<std::int32_t>::max()};
  for (Partition partition; partition.value < partitions.size(); ++partition) {
    if (partitions[partition.value].is_deleted()) {
      excuse_before(ctx, partition, all);
    }
  }
}

void Ledger::on(Context& ctx, const PartitionRead& read) const {
  const LogId log = log_of(read.partition);
  if (read.start > Offset{}) {
    excuse_before(ctx, read.partition, read.start);
  }
  for (const RecordBatch& batch : read.batches) {
    const Records held = batch.records.value_or(Records{.count = 0});
    if (held.stream.owner == ctx.self()) {
      for (const auto& [delta, originals] : entries_.at({read.partition, held.stream.number}).runs) {
        ctx.report(programs::Stored{originals, position_of(batch.base + delta), log});
      }
      continue;
    }
    for (std::uint32_t delta = 0; delta < held.count; ++delta) {
      const Records token{detail::token_stream(modelled_producer_, 0), Feeder::token_of(held, delta, cluster(ctx))};
      ctx.report(programs::Stored{token, position_of(batch.base + delta), log});
    }
  }
}

}  // namespace weir::kafka
