#include "subscription_state.hpp"

#include <weir/kafka/detail/probes.hpp>

namespace weir::kafka {

OwnedPartition* SubscriptionState::find(Partition partition) {
  const auto place = std::ranges::lower_bound(owned, partition, {}, &OwnedPartition::partition);
  return place != owned.end() && place->partition == partition ? &*place : nullptr;
}

// What was fetched before a pause stays in the buffer until the partition is resumed.
std::ptrdiff_t SubscriptionState::set_paused_records_aside() {
  if (buffer.empty() || std::ranges::none_of(owned, &OwnedPartition::is_paused)) {
    return std::ssize(buffer);
  }
  const auto is_ready = [&](const ConsumerRecord& record) { return !find(record.partition)->is_paused; };
  return std::stable_partition(buffer.begin(), buffer.end(), is_ready) - buffer.begin();
}

Rebalanced SubscriptionState::reassign(Context& ctx, const Partitions& partitions, bool has_lost_all) {
  Rebalanced change;
  std::erase_if(owned, [&](const OwnedPartition& partition) {
    const bool goes = has_lost_all || !std::ranges::binary_search(partitions, partition.partition);
    if (goes) {
      ctx.reach(probes::partition_moves);
      change.revoked.push_back(partition.partition);
    }
    return goes;
  });
  std::erase_if(buffer, [&](const ConsumerRecord& record) { return contains(change.revoked, record.partition); });
  for (const Partition partition : partitions) {
    const auto place = std::ranges::lower_bound(owned, partition, {}, &OwnedPartition::partition);
    if (place == owned.end() || place->partition != partition) {
      owned.insert(place, OwnedPartition{partition});
      change.assigned.push_back(partition);
    }
  }
  return change;
}

void SubscriptionState::assign(PartitionOffset from) {
  std::erase_if(owned, [&](const OwnedPartition& one) { return one.partition == from.partition; });
  drop_records_of(from.partition);
  if (from.offset != unknown_offset) {
    owned.insert(std::ranges::lower_bound(owned, from.partition, {}, &OwnedPartition::partition),
                 {from.partition, OwnedPartition::Stage::fetching, from.offset});
  }
}

void SubscriptionState::rewind() {
  buffer.clear();
  for (OwnedPartition& partition : owned) {
    partition = {partition.partition};
  }
}

void SubscriptionState::drop_records_of(Partition partition) {
  std::erase_if(buffer, [&](const ConsumerRecord& record) { return record.partition == partition; });
}

}  // namespace weir::kafka
