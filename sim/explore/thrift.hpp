#pragma once

#include <weir/detail/experiment.hpp>
#include <weir/detail/random.hpp>

namespace weir::detail {

/// An index, with odds in proportion to its weight. These are the running sums of the weights, and the last is not 0.
inline std::size_t draw_by_weight(Random& random, std::span<const std::uint64_t> sums) {
  return static_cast<std::size_t>(std::ranges::upper_bound(sums, random.next() % sums.back()) - sums.begin());
}

/// What some runs have cost.
struct Bill {
  /// It starts with so many runs of a usual cost, so that its first few do not condemn it.
  static constexpr std::uint64_t prior_runs = 5;

  std::uint64_t runs = 0;
  std::uint64_t cost = 0;

  void add(std::uint64_t run) { *this = {runs + 1, cost + run}; }
  [[nodiscard]] std::uint64_t mean(std::uint64_t usual) const {
    return 1 + ((cost + (prior_runs * usual)) / (runs + prior_runs));
  }
};

/// Learns which values of the open settings make runs cheap, since the short runs of a failing protocol fail more often
/// for each event than the long ones.
class Thrift {
 public:
  explicit Thrift(const Experiment& experiment);

  /// A value for each. Some draws mind the cost more than others, and some not at all.
  std::vector<Pick> draw(Random& random) const;
  void learn(std::span<const Pick> picks, std::uint64_t cost);

 private:
  [[nodiscard]] std::uint64_t mean_cost() const { return 1 + (all_.cost / std::max<std::uint64_t>(all_.runs, 1)); }

  std::vector<Pick> open_;
  std::vector<std::vector<Bill>> bills_;  ///< By setting, then value.
  Bill all_;
};

}  // namespace weir::detail
