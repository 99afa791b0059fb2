#include "assignors.hpp"

#include <queue>

namespace weir::kafka {
namespace {

/// For each partition, the index of its member.
using Owners = std::vector<std::optional<std::size_t>>;

struct Field {
  std::span<const Claim> claims;
  std::uint32_t per_topic;
  std::size_t partitions;

  [[nodiscard]] bool may_own(std::size_t member, std::size_t partition) const {
    return partition / per_topic < claims[member].topics;
  }
};

Owners by_range(const Field& field) {
  Owners owners;
  while (owners.size() < field.partitions) {
    std::vector<std::size_t> subscribers;
    for (std::size_t member = 0; member < field.claims.size(); ++member) {
      if (field.may_own(member, owners.size())) {
        subscribers.push_back(member);
      }
    }
    for (std::size_t rank = 0; rank < subscribers.size(); ++rank) {
      const std::size_t extra = rank < field.per_topic % subscribers.size() ? 1 : 0;
      owners.insert(owners.end(), (field.per_topic / subscribers.size()) + extra, subscribers[rank]);
    }
  }
  return owners;
}

Owners by_turns(const Field& field) {
  Owners owners;
  for (std::size_t turn = 0; owners.size() < field.partitions; ++turn) {
    if (const std::size_t member = turn % field.claims.size(); field.may_own(member, owners.size())) {
      owners.emplace_back(member);
    }
  }
  return owners;
}

// Of two claims to one partition, the later generation's counts.
Owners as_claimed(const Field& field) {
  Owners owners(field.partitions);
  for (std::size_t member = 0; member < field.claims.size(); ++member) {
    for (const Partition partition : field.claims[member].owned) {
      if (!field.may_own(member, partition.value)) {
        continue;
      }
      std::optional<std::size_t>& owner = owners[partition.value];
      if (!owner || field.claims[*owner].generation < field.claims[member].generation) {
        owner = member;
      }
    }
  }
  return owners;
}

Owners with_least_movement(const Field& field) {
  Owners owners = as_claimed(field);
  std::vector<std::size_t> loads;
  loads.reserve(field.claims.size());
  for (std::size_t member = 0; member < field.claims.size(); ++member) {
    loads.push_back(static_cast<std::size_t>(std::ranges::count(owners, std::optional(member))));
  }
  const auto least_loaded = [&](std::size_t partition) {
    std::size_t best = field.claims.size();
    for (std::size_t member = 0; member < field.claims.size(); ++member) {
      if (field.may_own(member, partition) && (best == field.claims.size() || loads[member] < loads[best])) {
        best = member;
      }
    }
    return best;
  };
  for (std::size_t partition = 0; partition < owners.size(); ++partition) {
    if (!owners[partition]) {
      ++loads[owners[partition].emplace(least_loaded(partition))];
    }
  }
  // Partitions of one topic are alike, so only each member's last one of each topic is a candidate.
  const std::size_t topics = field.partitions / field.per_topic;
  std::vector<std::priority_queue<std::size_t>> held(field.claims.size() * topics);
  const auto held_with = [&](std::size_t partition) -> std::priority_queue<std::size_t>& {
    return held[(owners[partition].value_or(0) * topics) + (partition / field.per_topic)];
  };
  for (std::size_t partition = 0; partition < owners.size(); ++partition) {
    held_with(partition).push(partition);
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
    ++loads[owners[moving].emplace(least_loaded(moving))];
    held_with(moving).push(moving);
  }
}

// A partition that changes hands goes to nobody until its owner has given it up and joined again.
Owners cooperatively(const Field& field) {
  const Owners claimed = as_claimed(field);
  Owners owners = with_least_movement(field);
  for (std::size_t partition = 0; partition < owners.size(); ++partition) {
    if (claimed[partition] && claimed[partition] != owners[partition]) {
      owners[partition].reset();
    }
  }
  return owners;
}

}  // namespace

std::vector<Partitions> assign(Assignor assignor, std::span<const Claim> claims, std::uint32_t partitions_per_topic) {
  if (claims.empty()) {
    return {};
  }
  const std::size_t topics = std::ranges::max_element(claims, {}, &Claim::topics)->topics;
  constexpr std::array strategies{by_range, by_turns, with_least_movement, cooperatively};
  const Owners owners =
      strategies.at(static_cast<std::size_t>(assignor))({claims, partitions_per_topic, topics * partitions_per_topic});
  std::vector<Partitions> assignments(claims.size());
  for (Partition partition; partition.value < owners.size(); ++partition) {
    if (const std::optional<std::size_t> owner = owners[partition.value]) {
      assignments[*owner].push_back(partition);
    }
  }
  return assignments;
}

}  // namespace weir::kafka
