#pragma once

#include <span>
#include <weir/detail/hash.hpp>
#include <weir/ids.hpp>

namespace weir::detail {

/// SplitMix64. Each user names its own stream, so a draw added in one place shifts no other.
class Random {
 public:
  explicit constexpr Random(std::uint64_t state) : state_(state) {}
  constexpr Random(std::uint64_t seed, std::uint64_t stream) : state_(scramble(scramble(seed) ^ stream)) {}

  [[gnu::always_inline]] constexpr std::uint64_t next() { return scramble(state_ += golden_ratio); }
  [[gnu::always_inline]] constexpr std::uint32_t below(std::uint32_t bound) {
    return static_cast<std::uint32_t>(((next() >> 32U) * bound) >> 32U);
  }
  constexpr bool one_in(std::uint32_t odds) { return below(odds) == 0; }

  /// Other numbers come until the opposite shift, and then the same as if there had been neither.
  constexpr void shift(std::uint64_t distance) { state_ += distance; }

  template <class Range>
  constexpr auto pick(const Range& range) {
    return range[below(static_cast<std::uint32_t>(std::size(range)))];
  }

  /// Between 2^least and 2^(most + 1) microseconds, each doubling as likely as the next.
  constexpr Duration any_magnitude(std::uint32_t least, std::uint32_t most) {
    const std::uint32_t floor = 1U << (least + below(most - least + 1));
    return Duration{std::int64_t{floor} + below(floor)};
  }

 private:
  std::uint64_t state_;
};

}  // namespace weir::detail
