#include "readers.hpp"

#include <weir/programs/facts.hpp>

namespace weir::kafka {
namespace {

constexpr std::chrono::milliseconds check_interval{500};
constexpr std::chrono::seconds time_to_fetch_again{2};

}  // namespace

void Readers::start(Context& ctx) {
  for (Partition partition; partition.value < cluster(ctx).num_partitions; ++partition) {
    readings_.try_emplace(partition);
  }
  // A group's mistakes also need members that live through a rebalance.
  exposes_consumers_ = consumers_.size() < 2 || ctx.choose(2) == 1;
  if (!consumers_.empty()) {
    ctx.keep_alive(check_interval, CheckDue{});
  }
}

void Readers::on(Context& ctx, ActorId program, const Fetch& fetch, const FetchResponse& response) {
  for (std::size_t index = 0; index < response.partitions.size(); ++index) {
    const FetchedPartition& fetched = response.partitions[index];
    const Offset offset = fetch.partitions.at(index).offset;
    if (fetched.error != Error::NONE || fetched.diverging) {
      continue;
    }
    Reading& reading = readings_[fetched.partition];
    std::optional<Offset>& first = is_consumer(program) ? reading.first_of_consumers : reading.first_of_others;
    first = first.value_or(offset);
    const bool is_at_end = offset >= fetched.high_watermark;
    reading.at_end_until = is_at_end ? ctx.now() + fetch.max_wait + time_to_fetch_again : Duration{};
    for (const RecordBatch& batch : fetched.batches) {
      reading.records_end = batch.records && !is_aborted(batch, fetched.aborted) ? batch.end() : reading.records_end;
    }
  }
}

void Readers::on(Context& ctx, const OffsetsCommitted& commit) {
  auto& last = last_commits_.try_emplace(commit.group, no_epoch, Offset{}).first->second;
  if (commit.place() <= last) {
    return;
  }
  last = commit.place();
  for (const PartitionOffset& next : commit.offsets) {
    if (next.offset != unknown_offset) {
      readings_[next.partition].committed = next.offset;
      ctx.report(programs::Committed{names_[commit.group], log_of(next.partition), next.offset.value});
    }
  }
}

// A wrong yes would cut a slow consumer short and then accuse it, while a wrong no only costs time. What a pipeline has
// in hand cannot be seen at all.
void Readers::check(Context& ctx, bool is_any_held_up) {
  const auto is_done = [&](const auto& entry) {
    const Reading& reading = entry.second;
    return ctx.now() < reading.at_end_until && !reading.first_of_others &&
           reading.committed.value_or(Offset{}) >= reading.records_end;
  };
  // One check may just happen to meet a heartbeat.
  const bool waits = std::exchange(was_held_up_, is_any_held_up) && is_any_held_up;
  const bool is_now = !waits && std::ranges::all_of(readings_, is_done);
  if (std::exchange(is_caught_up_, is_now) != is_now) {
    ctx.call(workload_, programs::CaughtUp{is_now});
  }
  ctx.keep_alive(check_interval, CheckDue{});
}

// Where no consumer has read a partition itself, a pipeline has read it for them.
void Readers::finish(Context& ctx) const {
  ctx.cancel(CheckDue{});
  for (const auto& [partition, reading] : readings_) {
    const Offset start = reading.first_of_consumers.value_or(reading.first_of_others.value_or(Offset{}));
    ctx.report(programs::Subscribed{log_of(partition), position_of(start)});
  }
}

}  // namespace weir::kafka
