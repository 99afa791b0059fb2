#include "assignors.hpp"

#include <queue>
#include <set>

namespace weir::kafka {
namespace {

/// For each partition, the index of its member.
using Owners = std::vector<std::optional<std::size_t>>;

struct Problem {
  struct Topic {
    std::vector<std::size_t> partitions;
    std::vector<std::size_t> subscribers;
  };

  std::span<const Subscription> subscriptions;
  std::vector<Topic> topics;  ///< Those that have subscribers.
  std::vector<std::optional<std::size_t>> topic_of;

  Problem(std::span<const Subscription> all, std::span<const Name> names) : subscriptions(all), topic_of(names.size()) {
    std::map<Name, Topic> by_name;
    for (std::size_t member = 0; member < all.size(); ++member) {
      for (const Name name : std::set(all[member].topics.begin(), all[member].topics.end())) {
        by_name[name].subscribers.push_back(member);
      }
    }
    by_name.erase(Name{});
    for (std::size_t partition = 0; partition < names.size(); ++partition) {
      if (const auto topic = by_name.find(names[partition]); topic != by_name.end()) {
        topic->second.partitions.push_back(partition);
      }
    }
    for (auto& [name, topic] : by_name) {
      for (const std::size_t partition : topic.partitions) {
        topic_of[partition] = topics.size();
      }
      topics.push_back(std::move(topic));
    }
  }

  [[nodiscard]] bool may_own(std::size_t member, std::size_t partition) const {
    const std::optional<std::size_t> topic = partition < topic_of.size() ? topic_of[partition] : std::nullopt;
    return topic && std::ranges::binary_search(topics[*topic].subscribers, member);
  }
};

Owners by_range(const Problem& problem) {
  Owners owners(problem.topic_of.size());
  for (const auto& [partitions, subscribers] : problem.topics) {
    auto next = partitions.begin();
    for (std::size_t rank = 0; rank < subscribers.size(); ++rank) {
      const std::size_t extra = rank < partitions.size() % subscribers.size() ? 1 : 0;
      for (std::size_t left = (partitions.size() / subscribers.size()) + extra; left > 0; --left) {
        owners[*next++] = subscribers[rank];
      }
    }
  }
  return owners;
}

Owners by_turns(const Problem& problem) {
  Owners owners(problem.topic_of.size());
  std::size_t turn = 0;
  for (const Problem::Topic& topic : problem.topics) {
    for (const std::size_t partition : topic.partitions) {
      for (; !owners[partition]; ++turn) {
        if (const std::size_t member = turn % problem.subscriptions.size(); problem.may_own(member, partition)) {
          owners[partition] = member;
        }
      }
    }
  }
  return owners;
}

// Of two members that had one partition, the later generation's counts.
Owners as_claimed(const Problem& problem) {
  Owners owners(problem.topic_of.size());
  for (std::size_t member = 0; member < problem.subscriptions.size(); ++member) {
    for (const Partition partition : problem.subscriptions[member].owned) {
      if (!problem.may_own(member, partition.value)) {
        continue;
      }
      std::optional<std::size_t>& owner = owners[partition.value];
      if (!owner || problem.subscriptions[*owner].generation < problem.subscriptions[member].generation) {
        owner = member;
      }
    }
  }
  return owners;
}

Owners with_least_movement(const Problem& problem) {
  Owners owners = as_claimed(problem);
  std::vector<std::size_t> loads;
  loads.reserve(problem.subscriptions.size());
  for (std::size_t member = 0; member < problem.subscriptions.size(); ++member) {
    loads.push_back(static_cast<std::size_t>(std::ranges::count(owners, std::optional(member))));
  }
  const auto least_loaded = [&](std::size_t partition) {
    std::size_t best = problem.subscriptions.size();
    for (std::size_t member = 0; member < problem.subscriptions.size(); ++member) {
      if (problem.may_own(member, partition) && (best == problem.subscriptions.size() || loads[member] < loads[best])) {
        best = member;
      }
    }
    return best;
  };
  for (std::size_t partition = 0; partition < owners.size(); ++partition) {
    if (!owners[partition] && problem.topic_of[partition]) {
      const std::size_t member = least_loaded(partition);
      owners[partition] = member;
      ++loads[member];
    }
  }
  // Partitions of one topic are alike, so only each member's last one of each topic is a candidate.
  const std::size_t topics = problem.topics.size();
  std::vector<std::priority_queue<std::size_t>> held(problem.subscriptions.size() * topics);
  const auto held_with = [&](std::size_t partition) -> std::priority_queue<std::size_t>& {
    return held[(owners[partition].value_or(0) * topics) + problem.topic_of[partition].value_or(0)];
  };
  for (std::size_t partition = 0; partition < owners.size(); ++partition) {
    if (owners[partition]) {
      held_with(partition).push(partition);
    }
  }
  // Always from the most loaded, so that no partition moves twice.
  for (;;) {
    std::optional<std::pair<std::size_t, std::size_t>> heaviest;
    for (std::size_t index = 0; index < held.size(); ++index) {
      const std::size_t load = loads[index / topics];
      if (!held[index].empty() && load > loads[least_loaded(held[index].top())] + 1) {
        heaviest = std::max(heaviest, std::optional(std::pair(load, held[index].top())));
      }
    }
    if (!heaviest) {
      return owners;
    }
    const std::size_t moving = heaviest->second;
    held_with(moving).pop();
    --loads[owners[moving].value_or(0)];
    const std::size_t receiver = least_loaded(moving);
    owners[moving] = receiver;
    ++loads[receiver];
    held_with(moving).push(moving);
  }
}

// A partition that changes hands goes to nobody until its owner has given it up and joined again.
Owners cooperatively(const Problem& problem) {
  const Owners claimed = as_claimed(problem);
  Owners owners = with_least_movement(problem);
  for (std::size_t partition = 0; partition < owners.size(); ++partition) {
    if (claimed[partition] && claimed[partition] != owners[partition]) {
      owners[partition].reset();
    }
  }
  return owners;
}

}  // namespace

std::vector<Partitions> assign(Assignor assignor, std::span<const Subscription> subscriptions,
                               std::span<const Name> topics) {
  if (subscriptions.empty()) {
    return {};
  }

  constexpr std::array strategies{by_range, by_turns, with_least_movement, cooperatively};
  const Owners owners = strategies.at(static_cast<std::size_t>(assignor))({subscriptions, topics});
  std::vector<Partitions> assignments(subscriptions.size());
  for (Partition partition; partition.value < owners.size(); ++partition) {
    if (const std::optional<std::size_t> owner = owners[partition.value]) {
      assignments[*owner].push_back(partition);
    }
  }
  return assignments;
}

}  // namespace weir::kafka
