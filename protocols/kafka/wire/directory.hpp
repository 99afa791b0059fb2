#pragma once

#include <map>
#include <weir/kafka/detail/partitions.hpp>

#include "codec/codec.hpp"
#include "name_table.hpp"

namespace weir::kafka {

using TopicSettings = std::map<std::string, std::string, std::less<>>;

/// Leads from a topic's name or id and an index to the cluster's number for the partition, and back. It follows the
/// controller, so it knows of a topic before any broker does.
class Directory {
 public:
  struct Topic {
    Name name;
    Partitions partitions;
    std::uint32_t replication_factor = 0;
    bool is_deleted = false;
  };

  explicit Directory(const NameTable& names) : names_(&names) {}

  void adopt(std::span<const PartitionState> states);

  /// A topic's id stands for its first partition, so one that is created anew has another.
  static api::Uuid id_of(Partition first);
  /// By its id, unless that is zero. Null if it does not exist.
  [[nodiscard]] const Topic* find(std::string_view name, const api::Uuid& id = {}) const;
  /// `unknown_partition` if it does not exist.
  template <class Item>
  [[nodiscard]] Partition find(const api::ByTopic<Item>& topic, std::int32_t index) const {
    return partition_of(find(topic.name, topic.id), index);
  }
  [[nodiscard]] const Topic& topic_of(Partition partition) const { return topics_.at(firsts_.at(partition.value)); }
  [[nodiscard]] std::int32_t index_of(Partition partition) const;
  /// Of those that exist, by name.
  [[nodiscard]] const std::map<Name, Partition>& first_partitions() const { return existing_; }

  /// Adds an item to the list, under the partition's topic, unless that is deleted.
  template <class Item>
  void add_to(std::vector<api::ByTopic<Item>>& list, Partition partition, Item item) const {
    const Topic& topic = topic_of(partition);
    if (topic.is_deleted) {
      return;
    }
    const api::Uuid id = id_of(topic.partitions.front());
    auto place = std::ranges::find(list.rbegin(), list.rend(), id, &api::ByTopic<Item>::id);
    (place != list.rend() ? *place : list.emplace_back(api::ByTopic<Item>{(*names_)[topic.name], id}))
        .partitions.push_back(std::move(item));
  }
  [[nodiscard]] std::vector<api::ByTopic<std::int32_t>> by_topic(const Partitions& partitions) const;

  /// Where a topic departs from the defaults. They go when it is deleted.
  TopicSettings& settings_of(Name topic) { return settings_[topic]; }

 private:
  static Partition partition_of(const Topic* topic, std::int32_t index);

  const NameTable* names_;
  std::map<Partition, Topic> topics_;  ///< By the first partition.
  std::map<Name, Partition> existing_;
  std::vector<Partition> firsts_;  ///< By partition.
  std::map<Name, TopicSettings> settings_;
};

bool is_valid_topic_name(std::string_view name);

}  // namespace weir::kafka
