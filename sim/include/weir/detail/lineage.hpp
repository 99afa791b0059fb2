#pragma once

#include <weir/detail/experiment.hpp>

namespace weir {

/// From this time on, chance goes by another seed. All that came before stays as it was.
struct Turn {
  Duration at{};
  std::uint64_t seed = 0;
  ActorId suspect;  ///< It is about to take a rare step, or has just taken one. Nobody, for a turn at the start.

  bool operator==(const Turn&) const = default;
};

/// All that decides a run: a seed, and how an exploration has departed from it.
struct Lineage {
  std::uint64_t seed = 0;
  std::vector<Pick> picks;
  std::vector<Turn> turns;  ///< The earliest first.

  /// The one that decides how the run ends.
  [[nodiscard]] std::uint64_t last_seed() const { return turns.empty() ? seed : turns.back().seed; }
  [[nodiscard]] bool is_a_branch() const { return !turns.empty() && turns.back().suspect; }
  bool operator==(const Lineage&) const = default;
};

}  // namespace weir
