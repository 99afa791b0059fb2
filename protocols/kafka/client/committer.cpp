#include "committer.hpp"

namespace weir::kafka {

bool commits_periodically(const Context& ctx) {
  const ConsumerConfig& config = consumer_config(ctx);
  return !config.auto_commit || library(ctx) == Library::java || config.auto_commit_interval > Duration{};
}

void Committer::store(Context& ctx, SubscriptionState& state, PartitionOffset next) {
  OwnedPartition* const partition = state.find(next.partition);
  if (partition == nullptr) {
    if (bugs(ctx).store_outlives_assignment) {
      set_offset(strays, next);
    }
    return;
  }
  partition->stored = next.offset;
  // A transaction has committed the offset itself by the time that it is stored.
  if (consumer_config(ctx).commit == CommitStyle::transaction) {
    partition->committed = next.offset;
  }
  schedule(ctx, state);
}

void Committer::store_consumed(Context& ctx, SubscriptionState& state) const {
  for (OwnedPartition& partition : state.owned) {
    if (partition.stage == OwnedPartition::Stage::fetching) {
      const ConsumerRecord* const next = find_by(state.buffer, &ConsumerRecord::partition, partition.partition);
      partition.stored = next != nullptr ? next->offset : partition.position;
    }
  }
  schedule(ctx, state);
}

void Committer::store_stray(Context& ctx, SubscriptionState& state, Partition partition) {
  if (const PartitionOffset* const stray = find_by(strays, &PartitionOffset::partition, partition)) {
    store(ctx, state, *stray);
    erase_at(strays, stray);
  }
}

// Without auto commit, this stands for the application's loop, which commits after an empty poll too.
void Committer::schedule(Context& ctx, const SubscriptionState& state, bool after_refusal) const {
  if (is_due || channel.busy || std::ranges::none_of(state.owned, &OwnedPartition::has_uncommitted) ||
      ctx.is_armed(CommitDue{}) || !commits_periodically(ctx)) {
    return;
  }
  // Under the checker, refusals without a pause would keep the coordinator's timeouts from ever being free.
  if (after_refusal) {
    when_idle(ctx, consumer_config(ctx).auto_commit_interval, CommitDue{});
  } else {
    ctx.after(consumer_config(ctx).auto_commit_interval, CommitDue{});
  }
}

void Committer::commit(Context& ctx, const GroupMetadata& group, PartitionOffsets offsets) {
  ctx.cancel(CommitDue{});
  is_due = false;
  in_flight = std::move(offsets);
  if (!in_flight.empty()) {
    channel.ask(ctx, coordinator.address(ctx), OffsetCommit{group, in_flight});
  } else if (application_commits) {
    ctx.call(application, CommitDone{});
  }
  application_waits = application_commits && !in_flight.empty();
  application_commits = false;
}

bool Committer::on(Context& ctx, SubscriptionState& state, const OffsetCommitResponse& response) {
  channel.answered(ctx);
  coordinator.on_error(ctx, response.error);
  const bool is_in_doubt = response.error == Error::NETWORK_EXCEPTION || is_of_coordinator(response.error);
  for (const PartitionOffset& sent : in_flight) {
    OwnedPartition* const entry = state.find(sent.partition);
    if (entry != nullptr && (response.error == Error::NONE || is_in_doubt)) {
      entry->committed = is_in_doubt ? unknown_offset : sent.offset;
    }
  }
  in_flight.clear();
  // A commit with no answer may yet land, and would then undo later ones. So none follows under this member id.
  const bool resigns = is_in_doubt && consumer_config(ctx).commits_first();
  if (application_waits) {
    application_waits = false;
    ctx.call(application, CommitDone{response.error});
  } else if (resigns && application_commits) {
    application_commits = false;
    ctx.call(application, CommitDone{response.error});
  }
  return !resigns;
}

}  // namespace weir::kafka
