#include "batcher.hpp"

namespace weir::differential {

// It fetches ahead, so that a batch never waits for the network.
void Batcher::regulate(Context& ctx, Queue& queue) const {
  const Options& option = options(ctx);
  queue.valve.set(ctx, consumer, queue.partition,
                  queue.waiting.size() >= std::max(option.prefetch_records, option.batch_records));
}

void Batcher::take(Context& ctx, std::span<const ConsumerRecord> records) {
  for (const ConsumerRecord& record : records) {
    report_stage(ctx, record);
    auto queue = std::ranges::lower_bound(queues, record.partition, {}, &Queue::partition);
    queue = queue != queues.end() && queue->partition == record.partition ? queue
                                                                          : queues.insert(queue, {record.partition});
    ctx.report(Arrived{record.partition, queue->valve.is_shut});
    queue->waiting.push_back(record);
  }
  for (Queue& queue : records.empty() ? std::span<Queue>{} : queues) {
    regulate(ctx, queue);
  }
  advance(ctx);
}

void Batcher::on(Context& ctx, const Go& go) {
  if (phase != Phase::at_barrier || go.stage != stage) {
    return;
  }
  phase = Phase::working;
  for (Queue& queue : stage == 0 ? std::span(queues) : std::span<Queue>{}) {
    const auto end =
        queue.waiting.begin() + std::min<std::ptrdiff_t>(std::ssize(queue.waiting), options(ctx).batch_records);
    for (const ConsumerRecord& record : std::span(queue.waiting.begin(), end)) {
      queue.batch[event_of(ctx, record).stage()].push_back({record});
      queue.batch_end = record.offset + 1;
    }
    queue.waiting.erase(queue.waiting.begin(), end);
    regulate(ctx, queue);
  }
  advance(ctx);
}

Job* Batcher::next(Context& ctx, const Workers& workers) {
  Job* oldest = nullptr;
  for (Queue& queue : phase == Phase::working ? std::span(queues) : std::span<Queue>{}) {
    oldest = older_of(ctx, oldest, workers.first_clear(ctx, queue.batch[stage]));
  }
  return oldest;
}

void Batcher::finish(Context& ctx, const ConsumerRecord& record) {
  std::erase_if(find_by(queues, &Queue::partition, record.partition)->batch[stage],
                [&](const Job& job) { return job.record.offset == record.offset; });
  advance(ctx);
}

void Batcher::revoke(Context& ctx, Partition partition) {
  std::erase_if(queues, [&](const Queue& queue) { return queue.partition == partition; });
  advance(ctx);
}

void Batcher::advance(Context& ctx) {
  if (phase == Phase::working &&
      std::ranges::all_of(queues, [&](const Queue& queue) { return queue.batch[stage].empty(); })) {
    ++stage;
    arrive(ctx);
  }
  if (phase == Phase::idle && std::ranges::any_of(queues, [](const Queue& queue) { return !queue.waiting.empty(); })) {
    arrive(ctx);
  }
}

void Batcher::arrive(Context& ctx) {
  if (barrier) {
    ctx.call(barrier, Ready{stage});
  } else if (stage < event_types) {
    ctx.call(ctx.self(), Go{stage});
  }
  phase = stage < event_types ? Phase::at_barrier : Phase::idle;
  if (phase == Phase::idle) {
    stage = 0;
    for (Queue& queue : queues) {
      if (queue.batch_end) {
        ctx.call(consumer, kafka::StoreOffset{{queue.partition, *queue.batch_end}});
        queue.batch_end.reset();
      }
    }
  }
}

void Barrier::on(Context& ctx, const Ready& ready) {
  const ActorId server = ctx.sender();
  const bool was_awaited = std::erase(working, server) > 0;
  // A server that has restarted forgets where it stood.
  std::erase(finished, server);
  std::erase(joining, server);
  if (ready.stage == 0 || (was_awaited && ready.stage < event_types)) {
    std::vector<ActorId>& line = ready.stage == 0 ? joining : finished;
    line.insert(std::ranges::upper_bound(line, server), server);
  } else if (ready.stage < event_types) {
    ctx.call(server, Go{ready.stage});
  }
  open_soon(ctx);
}

void Barrier::open_soon(Context& ctx) const {
  if (!working.empty()) {
    return;
  }
  ctx.cancel(GiveUp{});
  if ((!finished.empty() || !joining.empty()) && !ctx.is_armed(Open{})) {
    ctx.after(options(ctx).barrier_round_trip, Open{});
  }
}

void Barrier::on(Context& ctx, const Open& /*open*/) {
  stage = finished.empty() ? 0 : stage + 1;
  working = std::exchange(stage == 0 ? joining : finished, {});
  for (const ActorId server : working) {
    ctx.call(server, Go{stage});
  }
  when_idle(ctx, options(ctx).barrier_patience, GiveUp{});
}

// Order within a partition needs only its own server's barrier, so one that is left behind goes on alone.
void Barrier::on(Context& ctx, const GiveUp& /*give_up*/) {
  ctx.reach(probes::barrier_gives_up);
  working.clear();
  open_soon(ctx);
}

}  // namespace weir::differential
