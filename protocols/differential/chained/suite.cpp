#include "suite.hpp"

namespace weir::differential {

Chain& Suite::chain_of(Partition partition) {
  const auto place = std::ranges::lower_bound(chains, partition, {}, &Chain::partition);
  return place != chains.end() && place->partition == partition
             ? *place
             : *chains.insert(place, {.partition = partition, .readers = readers, .is_draining = is_draining});
}

void Suite::flow(Context& ctx) {
  for (Chain& chain : chains) {
    chain.flow(ctx);
  }
}

void Suite::take(Context& ctx, std::span<const ConsumerRecord> records) {
  const auto stage = static_cast<std::uint32_t>(std::ranges::find(readers, ctx.sender()) - readers.begin());
  for (const ConsumerRecord& record : records) {
    ctx.report(Arrived{record.partition, chain_of(record.partition).stages[stage].valve.is_shut});
    if (stage > 0) {
      chain_of(record.partition).take(ctx, stage, record);
      continue;
    }
    report_stage(ctx, record);
    chain_of(record.partition).commits.seen = record.offset + 1;
    arrivals.push_back({record});
  }
  if (stage > 0) {
    flow(ctx);
  } else if (!ctx.is_armed(Register{})) {
    ctx.after(options(ctx).registration_time, Register{});
  }
}

void Suite::on(Context& ctx, const Register& /*due*/) {
  for (const auto& [record, is_stale] : std::exchange(arrivals, {})) {
    if (!is_stale) {
      chain_of(record.partition).take(ctx, 0, record);
      chain_of(record.partition).expect_more(ctx);
    } else if (bugs(ctx).stale_work_stays) {
      chain_of(record.partition).commits.admit(ctx, record);
    }
  }
  flow(ctx);
}

Job* Suite::next(Context& ctx, const Workers& workers) {
  Job* oldest = nullptr;
  for (Chain& chain : chains) {
    oldest = older_of(ctx, oldest, chain.next(ctx, workers));
  }
  return oldest;
}

void Suite::revoke(Context& ctx, Partition partition) {
  for (Arrival& arrival : arrivals) {
    arrival.is_stale = arrival.is_stale || arrival.record.partition == partition;
  }
  if (const Chain* const chain = find_by(chains, &Chain::partition, partition)) {
    chain->dissolve(ctx);
    erase_at(chains, chain);
  }
}

void Suite::hear_notice(Context& ctx) {
  is_draining = options(ctx).flow_control == FlowControl::adaptive;
  if (is_draining) {
    for (Chain& chain : chains) {
      chain.drain(ctx);
    }
  }
}

bool Suite::is_idle() const {
  const auto is_empty = [](const Chain::Stage& stage) {
    return stage.inbox.empty() && stage.jobs.empty() && !stage.is_polling;
  };
  return arrivals.empty() &&
         std::ranges::all_of(chains, [&](const Chain& chain) { return std::ranges::all_of(chain.stages, is_empty); });
}

}  // namespace weir::differential
