#include <weir/sweep/statistics.hpp>

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <numeric>

namespace weir::tools {
namespace {

template <class Combine>
Samples paired(const Samples& samples, const Samples& baseline, Combine combine) {
  Samples pairs;
  for (std::size_t seed = 0; seed < std::min(samples.size(), baseline.size()); ++seed) {
    if (samples[seed] && baseline[seed]) {
      pairs.emplace_back(combine(samples[seed].value_or(0), baseline[seed].value_or(0)));
    }
  }
  return pairs;
}

}  // namespace

std::optional<Estimate> mean_of(const Samples& samples) {
  std::vector<double> figures;
  for (const std::optional<double>& sample : samples) {
    if (sample) {
      figures.push_back(*sample);
    }
  }
  if (figures.empty()) {
    return std::nullopt;
  }
  const auto count = static_cast<double>(figures.size());
  // Summed from the first, so that equal figures give exactly that figure.
  const double mean =
      figures.front() + (std::transform_reduce(figures.begin(), figures.end(), 0.0, std::plus{},
                                               [&](double figure) { return figure - figures.front(); }) /
                         count);
  if (figures.size() == 1) {
    return Estimate{mean, std::nullopt, 1};
  }
  const double squares = std::accumulate(figures.begin(), figures.end(), 0.0, [&](double sum, double figure) {
    return sum + ((figure - mean) * (figure - mean));
  });
  const double margin = quantile(boost::math::students_t(count - 1), 0.975) * std::sqrt(squares / (count - 1) / count);
  return Estimate{mean, std::pair(mean - margin, mean + margin), figures.size()};
}

std::optional<Estimate> paired_difference(const Samples& samples, const Samples& baseline) {
  return mean_of(paired(samples, baseline, std::minus{}));
}

std::optional<Estimate> paired_ratio(const Samples& samples, const Samples& baseline) {
  const Samples logarithms = paired(samples, baseline, [](double one, double other) { return std::log(one / other); });
  const bool is_defined =
      std::ranges::all_of(logarithms, [](std::optional<double> one) { return std::isfinite(one.value_or(0)); });
  std::optional<Estimate> ratio = is_defined ? mean_of(logarithms) : std::nullopt;
  if (ratio) {
    ratio->mean = std::exp(ratio->mean);
    if (const auto interval = ratio->interval) {
      ratio->interval = {std::exp(interval->first), std::exp(interval->second)};
    }
  }
  return ratio;
}

}  // namespace weir::tools
