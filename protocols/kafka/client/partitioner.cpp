#include "partitioner.hpp"

namespace weir::kafka {

std::uint32_t murmur2(std::string_view key) {
  constexpr std::uint32_t seed = 0x9747b28c;
  constexpr std::uint32_t multiplier = 0x5bd1e995;
  const auto little_endian = [](std::string_view bytes) {
    std::uint32_t word = 0;
    for (std::size_t index = bytes.size(); index-- > 0;) {
      word = (word << 8U) | static_cast<unsigned char>(bytes[index]);
    }
    return word;
  };
  std::uint32_t hash = seed ^ static_cast<std::uint32_t>(key.size());
  for (; key.size() >= 4; key.remove_prefix(4)) {
    const std::uint32_t word = little_endian(key.substr(0, 4)) * multiplier;
    hash = (hash * multiplier) ^ ((word ^ (word >> 24U)) * multiplier);
  }
  hash = key.empty() ? hash : (hash ^ little_endian(key)) * multiplier;
  hash = (hash ^ (hash >> 13U)) * multiplier;
  return hash ^ (hash >> 15U);
}

}  // namespace weir::kafka
