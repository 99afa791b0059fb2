#include "input_aim.hpp"

namespace weir::detail {
namespace {

constexpr auto shot_totals = std::to_array<std::uint32_t>({0, 32, 32, 32});
constexpr auto odds_of_a_type = std::to_array<std::uint32_t>({1, 2, 4});
constexpr auto delay_percents = std::to_array<std::uint32_t>({0, 50, 100});
constexpr auto longest_delays = std::to_array<std::uint32_t>({18, 21, 23, 25});  // Magnitudes: 0.5 s to 67 s.
constexpr std::uint32_t shortest_delay = 13;                                     // 8 ms
/// They lengthen with each input, which spreads the shots evenly over the magnitudes of a type's count.
constexpr std::uint32_t first_odds = 5;

}  // namespace

InputAim::InputAim(std::uint64_t seed)
    : random_(seed, hash_text("inputs")),
      seed_(seed),
      shots_left_(random_.pick(shot_totals)),
      type_odds_(random_.pick(odds_of_a_type)),
      delay_percent_(random_.pick(delay_percents)),
      longest_magnitude_(random_.pick(longest_delays)) {}

std::optional<InputAim::Shot> InputAim::on_input(const Type& type) {
  const auto [entry, is_new] = odds_.try_emplace(&type);
  std::uint32_t& odds = entry->second;
  if (is_new && Random(seed_, hash_text(type.name)).one_in(type_odds_)) {
    odds = first_odds;
  }
  if (odds == 0) {
    return std::nullopt;
  }
  if (!random_.one_in(odds++)) {
    return std::nullopt;
  }
  --shots_left_;
  if (random_.below(100) < delay_percent_) {
    const std::uint32_t least = random_.one_in(2) ? shortest_delay : longest_magnitude_ - 3;
    return Shot{.delay = random_.any_magnitude(least, longest_magnitude_)};
  }
  const std::array afters{Duration{}, Duration{1}, Duration{1}, random_.any_magnitude(0, soon_magnitude)};
  return Shot{random_.pick(afters)};
}

}  // namespace weir::detail
