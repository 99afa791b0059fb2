#include "directory.hpp"

namespace weir::kafka {

void Directory::adopt(std::span<const PartitionState> states) {
  for (Partition partition; partition.value < states.size(); ++partition) {
    const PartitionState& state = states[partition.value];
    if (partition.value == firsts_.size()) {
      Topic& topic = topics_[firsts_.emplace_back(existing_.try_emplace(state.topic, partition).first->second)];
      topic.name = state.topic;
      topic.partitions.push_back(partition);
      topic.replication_factor = state.replicas.members.size();
    } else if (const auto first = topics_.find(partition);
               first != topics_.end() && state.is_deleted() && !std::exchange(first->second.is_deleted, true)) {
      existing_.erase(state.topic);
      settings_.erase(state.topic);
    }
  }
}

api::Uuid Directory::id_of(Partition first) {
  api::Uuid id{'w', 'e', 'i', 'r'};
  id.end()[-2] = static_cast<std::uint8_t>(first.value >> 8U);
  id.back() = static_cast<std::uint8_t>(first.value);
  return id;
}

const Directory::Topic* Directory::find(std::string_view name, const api::Uuid& id) const {
  if (id == api::Uuid{}) {
    const auto found = existing_.find(names_->find(name));
    return found != existing_.end() ? &topics_.at(found->second) : nullptr;
  }
  const auto found = topics_.find({static_cast<std::uint16_t>((id.end()[-2] << 8U) | id.back())});
  return found != topics_.end() && id_of(found->first) == id && !found->second.is_deleted ? &found->second : nullptr;
}

Partition Directory::partition_of(const Topic* topic, std::int32_t index) {
  return topic != nullptr && index >= 0 && index < std::ssize(topic->partitions)
             ? topic->partitions[static_cast<std::size_t>(index)]
             : unknown_partition;
}

std::int32_t Directory::index_of(Partition partition) const {
  const Partitions& all = topic_of(partition).partitions;
  return static_cast<std::int32_t>(std::ranges::lower_bound(all, partition) - all.begin());
}

std::vector<api::ByTopic<std::int32_t>> Directory::by_topic(const Partitions& partitions) const {
  std::vector<api::ByTopic<std::int32_t>> list;
  for (const Partition partition : partitions) {
    add_to(list, partition, index_of(partition));
  }
  return list;
}

bool is_valid_topic_name(std::string_view name) {
  constexpr std::size_t longest = 249;
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
  return !name.empty() && name.size() <= longest && name != "." && name != ".." &&
         name.find_first_not_of(allowed) == std::string_view::npos;
}

}  // namespace weir::kafka
