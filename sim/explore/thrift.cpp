#include "thrift.hpp"

namespace weir::detail {
namespace {

/// A value's odds fall with this power of its mean cost.
constexpr auto powers = std::to_array<std::uint32_t>({0, 0, 0, 1, 1, 2, 2, 4});
/// In mean costs. One run in a thousand is a hundred times as long.
constexpr std::uint64_t dearest_run = 4;
constexpr std::uint64_t weight_of_the_cheapest = 1U << 16U;

}  // namespace

Thrift::Thrift(const Experiment& experiment) : open_(experiment.open_settings()) {
  std::ranges::transform(open_, std::back_inserter(bills_), [](Pick open) { return std::vector<Bill>(open.index); });
}

std::vector<Pick> Thrift::draw(Random& random) const {
  const std::uint32_t power = random.pick(powers);
  const auto cost_of = [usual = mean_cost()](const Bill& bill) { return bill.mean(usual); };
  std::vector<Pick> picks = open_;
  std::vector<std::uint64_t> sums;
  for (std::size_t setting = 0; setting < picks.size(); ++setting) {
    const std::uint64_t least = cost_of(std::ranges::min(bills_[setting], {}, cost_of));
    sums.clear();
    for (const Bill& bill : bills_[setting]) {
      std::uint64_t weight = weight_of_the_cheapest;
      for (std::uint32_t left = power; left > 0; --left) {
        weight = weight * least / cost_of(bill);
      }
      sums.push_back((sums.empty() ? 0 : sums.back()) + weight);
    }
    picks[setting].index = static_cast<std::uint32_t>(draw_by_weight(random, sums));
  }
  return picks;
}

void Thrift::learn(std::span<const Pick> picks, std::uint64_t cost) {
  // A corpus may be of a protocol that had other settings.
  if (!std::ranges::equal(picks, open_,
                          [](Pick one, Pick open) { return one.setting == open.setting && one.index < open.index; })) {
    return;
  }
  cost = all_.runs < Bill::prior_runs ? cost : std::min(cost, dearest_run * mean_cost());
  all_.add(cost);
  for (std::size_t setting = 0; setting < picks.size(); ++setting) {
    bills_[setting][picks[setting].index].add(cost);
  }
}

}  // namespace weir::detail
