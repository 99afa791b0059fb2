#include "chain.hpp"

namespace weir::differential {
namespace {

Offset first_to_poll(const Context& ctx, const ConsumerRecord& overflow) {
  if (bugs(ctx).poll_after_overflow) {
    return overflow.offset + 1;
  }
  return overflow.offset;
}

Offset checkpoint_of(const Context& ctx, const Chain::Stage& stage) {
  if (bugs(ctx).read_is_checkpoint) {
    return stage.position();
  }
  return stage.jobs.empty() ? stage.position() : stage.jobs.front().record.offset;
}

}  // namespace

void Chain::take(Context& ctx, std::uint32_t stage, const ConsumerRecord& record) {
  Stage& consumer = stages[stage];
  if (record.offset < consumer.next) {
    return;
  }
  const bool is_wanted = stage == 0 ? commits.admit(ctx, record) : consumer.is_polling;
  if (!is_wanted) {
    return;
  }
  consumer.next = record.offset + 1;
  if (event_of(ctx, record).stage() >= stage) {
    consumer.inbox.push_back(record);
  }
}

void Chain::flow(Context& ctx) {
  if (!is_draining) {
    read(ctx, 0);
  }
  Stage& head = stages.front();
  const bool was_shut = head.valve.is_shut;
  head.valve.set(ctx, readers.front(), partition, is_draining || head.inbox.size() >= options(ctx).prefetch_records);
  if (was_shut && !head.valve.is_shut) {
    expect_more(ctx);
  }
  for (std::uint32_t stage = 1; stage < event_types; ++stage) {
    read(ctx, stage);
    keep_up(ctx, stage);
  }
}

void Chain::read(Context& ctx, std::uint32_t stage) {
  Stage& consumer = stages[stage];
  auto record = consumer.inbox.begin();
  for (; record != consumer.inbox.end(); ++record) {
    if (event_of(ctx, *record).stage() > stage) {
      hand_on(ctx, stage + 1, *record);
    } else if (consumer.jobs.size() < options(ctx).queue_records) {
      consumer.jobs.push_back({*record});
    } else {
      break;
    }
  }
  consumer.inbox.erase(consumer.inbox.begin(), record);
}

void Chain::hand_on(Context& ctx, std::uint32_t stage, const ConsumerRecord& record) {
  Stage& successor = stages[stage];
  if (successor.is_polling) {
    return;
  }
  if (record.offset < successor.next) {
    ctx.reach(probes::seam_overlaps);
  } else if (successor.inbox.size() < options(ctx).handoff_records) {
    successor.inbox.push_back(record);
    successor.next = record.offset + 1;
    // It reads alongside, so the buffer fills only if it is stuck.
    read(ctx, stage);
  } else {
    ctx.reach(probes::polling);
    successor.is_polling = true;
    successor.next = first_to_poll(ctx, record);
    ctx.call(readers[stage], kafka::Assign{{partition, successor.next}});
    ctx.call(readers[stage], kafka::Poll{});
  }
}

// Polling ends once the consumer has everything that its predecessor has read, and room for more.
void Chain::keep_up(Context& ctx, std::uint32_t stage) {
  Stage& consumer = stages[stage];
  const Offset handed_through = stages[stage - 1].position();
  const bool is_full = consumer.inbox.size() >= options(ctx).handoff_records;
  if (!consumer.is_polling) {
    consumer.next = std::max(consumer.next, handed_through);
  } else if (consumer.next >= handed_through && !is_full) {
    ctx.reach(probes::back_to_hand_off);
    consumer.is_polling = false;
    consumer.valve = {};
    ctx.call(readers[stage], kafka::Assign{{partition, kafka::unknown_offset}});
  } else {
    consumer.valve.set(ctx, readers[stage], partition, is_full);
  }
}

void Chain::dissolve(Context& ctx) const {
  ctx.cancel(Quiet{partition});
  for (std::uint32_t stage = 1; stage < event_types; ++stage) {
    if (stages[stage].is_polling) {
      ctx.call(readers[stage], kafka::Assign{{partition, kafka::unknown_offset}});
    }
  }
}

Offset Chain::checkpoint_before(const Context& ctx, std::uint32_t stage) const {
  Offset checkpoint = stages.front().position();
  for (const Stage& earlier : std::span(stages).first(stage)) {
    checkpoint = std::min(checkpoint, checkpoint_of(ctx, earlier));
  }
  return checkpoint;
}

bool Chain::is_within_limit(const Context& ctx, std::uint32_t stage, const ConsumerRecord& record) const {
  const Options& option = options(ctx);
  const Offset checkpoint = checkpoint_before(ctx, stage);
  return stage == 0 || (record.offset < released && released <= checkpoint) ||
         (std::cmp_greater(checkpoint - record.offset, option.safety_offsets) &&
          commits.watermark_before(checkpoint) - event_of(ctx, record).time >= option.safety_time);
}

Job* Chain::next(Context& ctx, const Workers& workers) {
  Job* oldest = nullptr;
  for (std::uint32_t stage = 0; stage < event_types; ++stage) {
    Job* const job = workers.first_clear(ctx, stages[stage].jobs);
    if (job != nullptr && !is_within_limit(ctx, stage, job->record)) {
      ctx.reach(probes::held_back);
    } else {
      oldest = older_of(ctx, oldest, job);
    }
  }
  return oldest;
}

void Chain::finish(Context& ctx, const ConsumerRecord& record) {
  std::erase_if(stages[event_of(ctx, record).stage()].jobs,
                [&](const Job& job) { return job.record.offset == record.offset; });
  if (const std::optional<Offset> position = commits.finish(ctx, record.offset)) {
    ctx.call(readers.front(), kafka::StoreOffset{{partition, *position}});
    if (is_draining) {
      ctx.reach(probes::drained);
      ctx.call(readers.front(), kafka::CommitSync{});
    }
  }
  flow(ctx);
}

void Chain::expect_more(Context& ctx) const {
  const Options& option = options(ctx);
  if (option.safety_offsets > 0 || option.safety_time > Duration{}) {
    ctx.after(option.quiet_time, Quiet{partition});
  }
}

// A partition that is paused only seems quiet.
void Chain::fall_quiet(Context& ctx) {
  if (bugs(ctx).tail_is_never_released) {
    return;
  }
  if (!stages.front().valve.is_shut) {
    ctx.reach(probes::tail_released);
    release(ctx, stages.front().next);
  }
}

void Chain::drain(Context& ctx) {
  is_draining = true;
  release(ctx, stages.front().position());
  ctx.call(readers.front(), kafka::CommitSync{});
  flow(ctx);
}

void Chain::release(Context& ctx, Offset end) {
  released = end;
  ctx.report(facts::Released{kafka::log_of(partition), kafka::position_of(end)});
}

}  // namespace weir::differential
