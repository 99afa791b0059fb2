#pragma once

#include <cstdint>
#include <string_view>

namespace weir::detail {

constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;

/// SplitMix64's output function: a bijection in which every bit affects every other.
[[gnu::always_inline]] constexpr std::uint64_t scramble(std::uint64_t word) {
  word = (word ^ (word >> 30U)) * 0xbf58476d1ce4e5b9;
  word = (word ^ (word >> 27U)) * 0x94d049bb133111eb;
  return word ^ (word >> 31U);
}

/// Folds one word into a running digest. One multiplication, because every event pays for it.
constexpr std::uint64_t fold(std::uint64_t digest, std::uint64_t word) {
  const std::uint64_t product = (digest ^ word) * golden_ratio;
  return product ^ (product >> 32U);
}

constexpr std::uint64_t hash_text(std::string_view text) {
  std::uint64_t digest = text.size();
  for (const char letter : text) {
    digest = fold(digest, static_cast<unsigned char>(letter));
  }
  return scramble(digest);
}

}  // namespace weir::detail
