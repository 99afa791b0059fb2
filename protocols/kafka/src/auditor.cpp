#include "auditor.hpp"

namespace weir::kafka {
namespace {

constexpr std::chrono::seconds auditor_pause{1};

}  // namespace

// Under acks=0 an acknowledged record may still be on its way, and must not be taken for lost.
void Auditor::on(Context& ctx, const FinalRead& /*read*/) {
  const Options& option = options(ctx);
  const std::uint64_t bytes = std::uint64_t{option.records} * option.record_bytes;
  const Duration in_transit = (std::chrono::seconds(bytes / option.bytes_per_second) + (4 * option.latency) +
                               (2 * option.sync_time * option.records)) *
                              (option.acks == Acks::none ? option.producers : 0);
  when_idle(ctx, auditor_pause + in_transit, Settled{});
}

void Auditor::begin_partition(Context& ctx) const {
  if (partition.value == options(ctx).partitions()) {
    ctx.finish();
  } else {
    ctx.call(options(ctx).controller, Metadata{});
  }
}

void Auditor::try_again(Context& ctx) {
  channel.close(ctx);
  attempt = {};
  ctx.after(auditor_pause, Retry{});
}

void Auditor::lose(Context& ctx, ConnectionId connection) {
  if (channel.connection == connection) {
    try_again(ctx);
  }
}

std::uint32_t Auditor::end_of_phase(const Context& ctx) const {
  const Options& option = options(ctx);
  return partition.value < option.input_partitions() ? option.input_partitions() : option.partitions();
}

// It asks about the leader's later partitions too, so that an empty one costs no round of its own.
void Auditor::on(Context& ctx, const MetadataResponse& response) {
  attempt.leader = response.leaders[partition.value];
  const std::optional<BrokerId> leader = attempt.leader.leader;
  if (!leader) {
    try_again(ctx);
    return;
  }
  ListOffsets request{.read_committed = true};
  for (Partition later = partition; later.value < end_of_phase(ctx); ++later) {
    if (const LeaderAndEpoch& known = response.leaders[later.value];
        known.leader == leader && !std::ranges::binary_search(empty, later)) {
      request.partitions.push_back({later, known.epoch});
    }
  }
  channel.ask(ctx, address_of(ctx, *leader), std::move(request));
}

void Auditor::on(Context& ctx, const ListOffsetsResponse& response) {
  channel.close(ctx);
  const ListOffsetsResponse::Listed& own = response.partitions.front();
  if (own.error != Error::NONE) {
    try_again(ctx);
    return;
  }
  const std::ptrdiff_t known = std::ssize(empty);
  for (const ListOffsetsResponse::Listed& later : std::span(response.partitions).subspan(1)) {
    if (later.error == Error::NONE && later.log_end == Offset{}) {
      empty.push_back(later.partition);
    }
  }
  std::inplace_merge(empty.begin(), empty.begin() + known, empty.end());
  attempt.position = own.earliest;
  attempt.end = own.log_end;
  read_on(ctx);
}

void Auditor::on(Context& ctx, const FetchResponse& response) {
  channel.answered(ctx);
  for (const FetchedPartition& fetched : response.partitions) {
    if (fetched.error != Error::NONE) {
      try_again(ctx);
      return;
    }
    std::ranges::copy_if(fetched.batches, std::back_inserter(attempt.batches),
                         [&](const RecordBatch& batch) { return !is_aborted(batch, fetched.aborted); });
    attempt.position = fetched.batches.back().end();
  }
  read_on(ctx);
}

void Auditor::read_on(Context& ctx) {
  const Options& option = options(ctx);
  if (const auto [leader, epoch] = attempt.leader; leader && attempt.position < attempt.end) {
    channel.ask(ctx, address_of(ctx, *leader), Fetch{{{partition, attempt.position, epoch}}, std::nullopt, true},
                option.fetch_wait + option.request_timeout);
    return;
  }
  channel.close(ctx);
  report(ctx);
  attempt = {};
  ++partition;
  while (std::ranges::binary_search(empty, partition)) {
    ++partition;
  }
  if (partition.value == option.input_partitions() && !processors.empty()) {
    on(ctx, CheckProgress{});
  } else {
    begin_partition(ctx);
  }
}

void Auditor::report(Context& ctx) {
  for (const RecordBatch& batch : attempt.batches) {
    if (!batch.records) {
      continue;
    }
    ctx.report(facts::Found{*batch.records, position_of(batch.base), std::nullopt, log_of(partition)});
    if (partition.value < options(ctx).input_partitions() && !processors.empty()) {
      set_offset(goals, {partition, batch.end()});
    }
    // With no external sink, a record's effect is its committed output.
    for (const auto& [record, source, offset, leader_epoch] : batch.inputs) {
      if (options(ctx).sink == SinkKind::topic) {
        ctx.report(facts::Processed{record, log_of(source), position_of(offset)});
      }
    }
  }
}

void Auditor::on(Context& ctx, const CheckProgress& check) {
  behind = goals;
  reports = 0;
  for (const ActorId processor : processors) {
    ctx.call(processor, AskProgress{ctx.self()});
  }
  ctx.keep_alive(auditor_pause, check);
}

void Auditor::on(Context& ctx, const Progress& progress) {
  std::erase_if(behind, [&](const PartitionOffset& goal) {
    const PartitionOffset* const done = find_by(progress.done, &PartitionOffset::partition, goal.partition);
    return done != nullptr && done->offset >= goal.offset;
  });
  if (++reports == processors.size() && behind.empty()) {
    ctx.cancel(CheckProgress{});
    for (const ActorId processor : processors) {
      ctx.call(processor, LeaveDue{});
    }
    begin_partition(ctx);
  }
}

}  // namespace weir::kafka
