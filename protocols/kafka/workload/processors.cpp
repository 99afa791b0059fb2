#include "applications.hpp"

namespace weir::kafka {
namespace {

void start_work(Context& ctx, std::uint32_t worker) {
  constexpr std::uint32_t slowest_factor = 4;
  const Duration usual =
      workload(ctx).processing_time * (workload(ctx).workers > 1 ? 1 + ctx.choose(slowest_factor) : 1);
  const Duration time = ctx.fails(slow_processing) ? usual + consumer_config(ctx).max_poll_interval : usual;
  ctx.note(facts::Working{time});
  ctx.after(time, WorkDone{worker});
}

void take_effect(Context& ctx, ActorId sink, const ConsumerRecord& record) {
  ctx.call(sink, Write{record});
  ctx.report(facts::Handled{log_of(record.partition), position_of(record.offset)});
}

// Work that has finished beyond unfinished work must not be committed yet.
bool holds_back_commit(const Context& ctx, const Processor::Job& job) {
  if (bugs(ctx).commit_across_gap) {
    return false;
  }
  return !job.is_done;
}

bool stores_by_hand(const Context& ctx) {
  return !consumer_config(ctx).auto_commit ||
         (library(ctx) == Library::librdkafka && !consumer_config(ctx).auto_offset_store);
}

}  // namespace

bool plan_life(Context& ctx, std::uint32_t rank, const Start& start) {
  ctx.note(facts::Staffed{ctx.self(), workload(ctx).workers});
  const Duration wait = start.incarnation == 0 ? workload(ctx).join_interval * rank : Duration{};
  if (const auto stay = workload(ctx).leave_after; stay && rank > 0 && rank + 1 == workload(ctx).consumers) {
    ctx.after(wait + *stay, LeaveDue{});
  }
  if (wait > Duration{}) {
    ctx.after(wait, JoinDue{});
  }
  return wait == Duration{};
}

void Processor::on(Context& ctx, const Start& start) {
  if (plan_life(ctx, rank, start)) {
    poll(ctx);
  }
}

void Processor::on(Context& ctx, const LeaveDue& /*due*/) {
  ctx.cancel(JoinDue{});
  ctx.call(consumer, Close{});
  phase = Phase::outside;
  std::erase_if(jobs, [](const Job& job) { return !job.worker; });
}

void Processor::poll(Context& ctx) {
  phase = Phase::polling;
  ctx.call(consumer, Poll{});
}

void Processor::store(Context& ctx, const ConsumerRecord& last) {
  ctx.call(consumer, StoreOffset{{last.partition, last.offset + 1}});
  has_stored = !consumer_config(ctx).auto_commit;
}

void Processor::on(Context& ctx, const Polled& polled) {
  for (auto record = polled.records.begin(); record != polled.records.end(); ++record) {
    jobs.push_back({*record});
    const bool ends_run = record + 1 == polled.records.end() || record[1].partition != record->partition;
    if (ends_run && consumer_config(ctx).commits_first()) {
      store(ctx, *record);
    }
  }
  phase = Phase::working;
  advance(ctx);
}

void Processor::on(Context& ctx, const CommitDone& done) {
  if (phase == Phase::outside) {
    return;
  }
  if (!consumer_config(ctx).commits_first()) {
    poll(ctx);
    return;
  }
  phase = Phase::working;
  if (done.error != Error::NONE) {
    std::erase_if(jobs, [](const Job& job) { return !job.worker; });
    ctx.call(consumer, Rewind{});
  }

  advance(ctx);
}

void Processor::commit(Context& ctx) {
  has_stored = false;
  phase = Phase::committing;
  ctx.call(consumer, CommitSync{});
}

void Processor::advance(Context& ctx) {
  if (consumer_config(ctx).commits_first() && (has_stored || phase == Phase::committing)) {
    if (has_stored) {
      commit(ctx);
    }
    return;
  }
  const auto is_waiting = [](const Job& job) { return !job.worker && !job.is_done; };
  auto waiting = std::ranges::find_if(jobs, is_waiting);
  for (std::uint32_t worker = 0; worker < workload(ctx).workers && waiting != jobs.end(); ++worker) {
    if (workload(ctx).workers == 1 ? !jobs.front().worker : find_by(jobs, &Job::worker, worker) == nullptr) {
      waiting->worker = worker;
      start_work(ctx, worker);
      waiting = std::find_if(waiting, jobs.end(), is_waiting);
    }
  }
  if (phase == Phase::working && (workload(ctx).workers == 1 ? jobs.empty() : waiting == jobs.end())) {
    if (has_stored) {
      commit(ctx);
    } else {
      poll(ctx);
    }
  }
}

std::optional<ConsumerRecord> Processor::take_finished_prefix(const Context& ctx, Partition partition) {
  std::optional<ConsumerRecord> last;
  bool has_gap = false;
  std::erase_if(jobs, [&](const Job& job) {
    if (job.record.partition != partition || job.is_stale) {
      return job.is_stale && job.is_done;
    }
    has_gap = has_gap || holds_back_commit(ctx, job);
    if (!job.is_done || has_gap) {
      return false;
    }
    last = job.record;
    return true;
  });
  return last;
}

void Processor::on(Context& ctx, const WorkDone& done) {
  Job& job = *find_by(jobs, &Job::worker, done.worker);
  const Partition partition = job.record.partition;
  take_effect(ctx, sink, job.record);
  job.worker.reset();
  job.is_done = true;
  const std::optional<ConsumerRecord> last = take_finished_prefix(ctx, partition);
  if (last && stores_by_hand(ctx) && !consumer_config(ctx).commits_first()) {
    store(ctx, *last);
  }
  advance(ctx);
}

void Processor::on(Context& ctx, const Rebalanced& change) {
  // A worker cannot be stopped, but what has not begun is the next owner's.
  std::erase_if(jobs, [&](const Job& job) {
    return !job.worker && contains(change.revoked, job.record.partition) && !consumer_config(ctx).commits_first();
  });
  for (Job& job : jobs) {
    job.is_stale = job.is_stale || contains(change.assigned, job.record.partition);
  }
  if (workload(ctx).sink == SinkKind::offsets) {
    for (const Partition partition : change.assigned) {
      ctx.call(sink, ResumeFromSink{partition, consumer});
    }
  }
}

void Processor::on(Context& ctx, const AskProgress& request) const {
  if (jobs.empty()) {
    ctx.call(consumer, request);
  }
}

void TransactionalProcessor::on(Context& ctx, const Start& start) const {
  if (plan_life(ctx, rank, start)) {
    ctx.call(consumer, Poll{});
  }
}

void TransactionalProcessor::on(Context& ctx, const Polled& polled) {
  records = polled.records;
  ending = {true, {}, polled.group};
  start_work(ctx, 0);
}

void TransactionalProcessor::on(Context& ctx, const WorkDone& /*done*/) {
  const ConsumerRecord record = records.front();
  records.erase(records.begin());
  take_effect(ctx, sink, record);
  ctx.call(producer,
           Send{cluster(ctx).partition_of(cluster(ctx).topics, record.partition.value % cluster(ctx).num_partitions),
                workload(ctx).record_bytes, record});
  set_offset(ending.offsets, {record.partition, record.offset + 1, record.leader_epoch});
  if (records.empty()) {
    ctx.call(producer, ending);
  } else {
    start_work(ctx, 0);
  }
}

void TransactionalProcessor::on(Context& ctx, const TransactionEnded& ended) {
  if (ended.committed) {
    for (const PartitionOffset& next : ending.offsets) {
      ctx.call(consumer, StoreOffset{next});
    }
  } else {
    // An abort does not rewind the consumer.
    ctx.call(consumer, Rewind{});
  }
  if (ended.group_error == Error::UNKNOWN_MEMBER_ID || ended.group_error == Error::GROUP_ID_NOT_FOUND ||
      ended.group_error == Error::FENCED_INSTANCE_ID) {
    ctx.call(consumer, Resubscribe{});
  }
  ending = {};
  ctx.call(consumer, Poll{});
}

void TransactionalProcessor::on(Context& ctx, const AskProgress& request) const {
  if (!ending.commit) {
    ctx.call(consumer, request);
  }
}

}  // namespace weir::kafka
