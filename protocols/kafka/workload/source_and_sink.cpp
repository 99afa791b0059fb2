#include "../client/partitioner.hpp"
#include "applications.hpp"

namespace weir::kafka {
namespace {

Partition destination_of(const Workload& work, const Cluster& layout, std::uint32_t record) {
  if (!work.destinations.empty()) {
    return work.destinations[record];
  }
  const std::uint32_t turn = record / layout.topics;
  const std::uint32_t index = work.keys
                                  ? partition_for_key("key-" + std::to_string(turn % *work.keys), layout.num_partitions)
                                  : turn % layout.num_partitions;
  return layout.partition_of(record % layout.topics, index);
}

void wait_for_writes(Context& ctx) { when_idle(ctx, workload(ctx).sink_patience, SinkQuiet{}); }

}  // namespace

void Source::on(Context& ctx, const Start& start) {
  if (start.incarnation == 0 && workload(ctx).produce_after > Duration{}) {
    ctx.after(workload(ctx).produce_after, NextRecord{});
  } else {
    on(ctx, NextRecord{});
  }
}

void Source::on(Context& ctx, const NextRecord& /*next*/) {
  if (sent == workload(ctx).records) {
    ctx.finish();
    return;
  }
  ctx.call(producer, Send{destination_of(workload(ctx), cluster(ctx), sent), workload(ctx).record_bytes});
  ++sent;
  is_sending = true;
}

void Source::on(Context& ctx, const Accepted& /*accepted*/) {
  if (!is_sending) {
    return;
  }
  is_sending = false;
  if (workload(ctx).transactional_id == TransactionalId::unset) {
    if (sent < workload(ctx).records) {
      pace(ctx);
    }
  } else if (sent % workload(ctx).transaction_records == 0 || sent == workload(ctx).records) {
    ctx.call(producer, EndTransaction{!workload(ctx).aborts || ctx.choose(2) == 0});
  } else {
    pace(ctx);
  }
}

void Source::pace(Context& ctx) {
  if (workload(ctx).produce_interval == Duration{} || sent == workload(ctx).records) {
    on(ctx, NextRecord{});
  } else {
    ctx.after(workload(ctx).produce_interval, NextRecord{});
  }
}

void Source::on(Context& ctx, const Completed& completion) {
  completed += completion.records;
  if (completed == workload(ctx).records) {
    ctx.finish();
  }
}

void Sink::on(Context& ctx, const Start& /*start*/) { wait_for_writes(ctx); }

void Sink::on(Context& ctx, const Write& write) {
  const auto& [record, partition, offset, leader_epoch] = write.record;
  const bool is_new = seen.first_missing(record).has_value();
  bool takes_effect = workload(ctx).sink == SinkKind::plain || (workload(ctx).sink == SinkKind::idempotent && is_new);
  if (workload(ctx).sink == SinkKind::offsets) {
    const PartitionOffset* const next = find_by(offsets, &PartitionOffset::partition, partition);
    takes_effect = next == nullptr || offset >= next->offset;
    if (takes_effect) {
      set_offset(offsets, {partition, offset + 1});
    }
  }
  if (takes_effect) {
    ctx.report(facts::Processed{record, log_of(partition), position_of(offset)});
  }
  if (!is_new) {
    return;
  }
  seen.insert(record);
  ++distinct;
  if (distinct < workload(ctx).producers * workload(ctx).records) {
    wait_for_writes(ctx);
  } else {
    ctx.cancel(SinkQuiet{});
    ctx.finish();
  }
}

void Sink::on(Context& ctx, const ResumeFromSink& request) const {
  const PartitionOffset* const next = find_by(offsets, &PartitionOffset::partition, request.partition);
  ctx.call(request.consumer, Seek{next != nullptr ? *next : PartitionOffset{request.partition}});
}

}  // namespace weir::kafka
