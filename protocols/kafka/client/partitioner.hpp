#pragma once

#include <cstdint>
#include <string_view>

namespace weir::kafka {

/// The Java client's hash of a key.
std::uint32_t murmur2(std::string_view key);

inline std::uint32_t partition_for_key(std::string_view key, std::uint32_t partitions) {
  return (murmur2(key) & 0x7fffffffU) % partitions;
}

}  // namespace weir::kafka
