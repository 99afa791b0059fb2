#pragma once

#include <optional>
#include <vector>

namespace weir::tools {

/// One figure for each seed. A run may have had nothing to measure.
using Samples = std::vector<std::optional<double>>;

/// A mean with its 95% confidence interval, by Student's t. One sample gives no interval.
struct Estimate {
  double mean = 0;
  std::optional<std::pair<double, double>> interval;
  std::size_t seeds = 0;
};

std::optional<Estimate> mean_of(const Samples& samples);
/// Seed by seed, so that what the two cells have in common cancels.
std::optional<Estimate> paired_difference(const Samples& samples, const Samples& baseline);
/// The geometric mean. Nothing if a figure is 0.
std::optional<Estimate> paired_ratio(const Samples& samples, const Samples& baseline);

}  // namespace weir::tools
