// Every style of commit comes to the same: something stores offsets, and something else commits them.
#include "consumer.hpp"

namespace weir::kafka {

void Consumer::on(Context& ctx, const StoreOffset& store) {
  if (Owned* const partition = find_owned(store.next.partition)) {
    this->store(ctx, *partition, store.next.offset);
  } else if (mistakes(ctx).store_outlives_assignment) {
    set_offset(strays, store.next);
  }
}

void Consumer::store(Context& ctx, Owned& partition, Offset offset) {
  partition.stored = offset;
  // A transaction has committed the offset itself by the time that it is stored.
  if (options(ctx).commit == CommitStyle::transaction) {
    partition.committed = offset;
  }
  schedule_commit(ctx);
}

void Consumer::store_consumed(Context& ctx) {
  for (Owned& partition : owned) {
    if (partition.stage == Stage::fetching) {
      const ConsumerRecord* const next = find_by(buffer, &ConsumerRecord::partition, partition.partition);
      partition.stored = next != nullptr ? next->offset : partition.position;
    }
  }
  schedule_commit(ctx);
}

PartitionOffsets Consumer::uncommitted() const {
  PartitionOffsets offsets;
  for (const Owned& partition : owned) {
    if (partition.stored != unknown_offset && partition.stored != partition.committed) {
      offsets.push_back({partition.partition, partition.stored, metadata.epoch_of(partition.partition)});
    }
  }
  return offsets;
}

// Without auto commit, this stands for the application's loop, which commits after an empty poll too.
void Consumer::schedule_commit(Context& ctx, bool after_refusal) const {
  const auto is_dirty = [](const Owned& one) { return one.stored != unknown_offset && one.stored != one.committed; };
  if (commit_is_due || commits.busy || std::ranges::none_of(owned, is_dirty) || ctx.is_armed(CommitDue{})) {
    return;
  }
  if (!options(ctx).commits_periodically()) {
    return;
  }
  // Under the checker, refusals without a pause would keep the coordinator's timeouts from ever being free.
  if (after_refusal) {
    when_idle(ctx, options(ctx).auto_commit_interval, CommitDue{});
  } else {
    ctx.after(options(ctx).auto_commit_interval, CommitDue{});
  }
}

void Consumer::on(Context& ctx, const CommitDue& /*due*/) {
  commit_is_due = true;
  drive(ctx);
}

void Consumer::on(Context& ctx, const CommitSync& /*commit*/) {
  application_commits = true;
  drive(ctx);
}

void Consumer::commit(Context& ctx) {
  ctx.cancel(CommitDue{});
  commit_is_due = false;
  committing = uncommitted();
  application_waits = std::exchange(application_commits, false);
  if (!committing.empty()) {
    commits.ask(ctx, options(ctx).group_coordinator, OffsetCommit{group, committing});
  } else if (std::exchange(application_waits, false)) {
    ctx.call(application, CommitDone{});
  }
}

void Consumer::on(Context& ctx, const OffsetCommitResponse& response) {
  commits.close(ctx);
  for (const auto& [partition, offset, leader_epoch] : std::exchange(committing, {})) {
    Owned* const entry = find_owned(partition);
    if (entry != nullptr && (response.error == Error::NONE || response.error == Error::NETWORK_EXCEPTION)) {
      entry->committed = response.error == Error::NONE ? offset : unknown_offset;
    }
  }
  // A commit with no answer may yet land, and would then undo later ones. So none follows under this member id.
  const bool resigns = response.error == Error::NETWORK_EXCEPTION && options(ctx).commits_first();
  if (std::exchange(application_waits, false) || (resigns && std::exchange(application_commits, false))) {
    ctx.call(application, CommitDone{response.error});
  }
  if (resigns && life == Life::subscribed) {
    on(ctx, Resubscribe{});
    return;
  }
  schedule_commit(ctx, response.error != Error::NONE);
  drive(ctx);
}

}  // namespace weir::kafka
