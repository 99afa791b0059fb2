#include "workers.hpp"

#include "../workload/flows.hpp"

namespace weir::differential {

// Events of one type in one partition run one at a time; with parallel_users, those of one user do.
Job* Workers::first_clear(const Context& ctx, std::span<Job> jobs) const {
  const bool is_by_user = options(ctx).parallel_users;
  for (Job& job : jobs) {
    const Event& event = event_of(ctx, job.record);
    const auto holds_up = [&](const std::optional<Task>& task) {
      return task && task->record.partition == job.record.partition && event_of(ctx, task->record).type == event.type &&
             (!is_by_user || event_of(ctx, task->record).user == event.user);
    };
    if (!job.has_begun && std::ranges::none_of(tasks, holds_up)) {
      return &job;
    }
    if (!is_by_user) {
      break;
    }
  }
  return nullptr;
}

void Workers::begin(Context& ctx, Job& job) {
  const auto after = [&](std::uint32_t worker) { return static_cast<std::uint32_t>((worker + 1) % tasks.size()); };
  while (tasks[turn]) {
    turn = after(turn);
  }
  const std::uint32_t worker = std::exchange(turn, after(turn));
  const Event& event = event_of(ctx, job.record);
  const Duration time = event.cost * options(ctx).workload.slowness_percent[(server * tasks.size()) + worker] / 100;
  job.has_begun = true;
  tasks[worker] = {job.record};
  ctx.report(facts::Began{kafka::log_of(job.record.partition), kafka::position_of(job.record.offset)});
  ctx.note(FlowStep{event.flow, event.stage(), event.has_strayed});
  ctx.note(facts::Working{time});
  ctx.after(time, kafka::WorkDone{worker});
}

Workers::Task Workers::finish(Context& ctx, std::uint32_t worker) {
  ctx.require(tasks[worker].has_value(), "Only a busy worker finishes");
  const Task task = std::exchange(tasks[worker], std::nullopt).value_or(Task{});
  const Event& event = event_of(ctx, task.record);
  ctx.call(sink, kafka::Write{task.record});
  ctx.report(facts::Handled{kafka::log_of(task.record.partition), kafka::position_of(task.record.offset)});
  ctx.note(FlowStep{event.flow, event.stage(), event.has_strayed, true});
  return task;
}

// A worker cannot be stopped, but what it finishes then says nothing about what to commit.
void Workers::disown(Partition partition) {
  for (std::optional<Task>& task : tasks) {
    if (task && task->record.partition == partition) {
      task->is_stale = true;
    }
  }
}

void Workers::abort(Context& ctx) {
  for (std::uint32_t worker = 0; worker < tasks.size(); ++worker) {
    if (tasks[worker]) {
      tasks[worker].reset();
      ctx.reach(probes::terminated_at_work);
      ctx.cancel(kafka::WorkDone{worker});
    }
  }
}

Job* older_of(const Context& ctx, Job* one, Job* other) {
  if (one == nullptr || other == nullptr) {
    return one == nullptr ? other : one;
  }
  return event_of(ctx, other->record).time < event_of(ctx, one->record).time ? other : one;
}

void Valve::set(Context& ctx, ActorId consumer, Partition partition, bool shut) {
  if (is_shut != shut) {
    is_shut = shut;
    ctx.reach(probes::back_pressure);
    ctx.call(consumer, kafka::Pause{partition, shut});
  }
}

void report_stage(Context& ctx, const ConsumerRecord& record) {
  const Event& event = event_of(ctx, record);
  ctx.report(
      facts::Staged{kafka::log_of(record.partition), kafka::position_of(record.offset), event.stage(), event.time});
}

}  // namespace weir::differential
