#pragma once

#include <weir/detail/campaign.hpp>

#include "thrift.hpp"

namespace weir::detail {

/// Chooses an exploration's runs by what the earlier ones showed. For each behaviour it keeps one run that showed it,
/// most likely a cheap one. It goes back to the rare ones, and lets chance take another turn there.
class Guide {
 public:
  Guide(const Experiment& experiment, std::uint64_t seed);

  std::vector<Lineage> choose(std::size_t count);
  /// Runs have to be told in the order of their choice.
  void learn(const Lineage& lineage, std::span<const Sighting> sightings, const RunResult& run);
  /// So far, with the runs that it keeps.
  [[nodiscard]] Exploration findings() const;

 private:
  struct Kept {
    Lineage lineage;
    std::uint64_t cost = 0;
  };
  struct Behaviour {
    std::uint64_t first_run = 0;
    std::uint64_t runs = 0;    ///< That showed it.
    std::uint64_t visits = 0;  ///< Runs that branched from it.
    std::uint64_t claims = 0;  ///< The sum of those runs' claims to be kept.
    std::shared_ptr<const Kept> kept;
    Sighting sighting;  ///< In that run.
  };

  /// A failure file has to hold it, and so has a JSON number.
  std::uint64_t new_seed() { return random_.next() >> 32U; }
  Lineage branch_from(Behaviour& behaviour);

  Random random_;
  Thrift thrift_;
  std::uint64_t runs_ = 0;
  std::array<Bill, 3> bills_;  ///< By the origin of the runs.
  std::vector<Behaviour> behaviours_;
  boost::unordered_flat_map<std::uint64_t, std::size_t> index_;  ///< Only ever looked up.
};

}  // namespace weir::detail
