#pragma once

#include <weir/formats/flags.hpp>

namespace weir::tools {

struct Seeds {
  std::uint64_t first = 1;
  std::uint64_t count = 1;
};

/// One of several processes that share out the seeds.
struct Shard {
  std::uint64_t index = 0;
  std::uint64_t count = 1;

  /// Consecutive seeds, so that shards in their order are the campaign in its order. Throws InputError.
  [[nodiscard]] Seeds slice_of(Seeds all) const;
};

constexpr std::uint64_t max_shards = 1'000'000;

/// "I/N"; or "auto" and "auto/N", which ask the environment. Throws InputError.
Shard parse_shard(const Sourced& text);
/// Its rank among several that mpirun or srun started together, or else 0 of 1.
Shard place_in_launch();
Flag shard_flag(std::optional<Shard>& shard);

}  // namespace weir::tools
