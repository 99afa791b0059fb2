// Undoes the compression of a batch's records.
#pragma once

#include "bytes.hpp"

namespace weir::kafka::api {

/// By their numbers in a batch's attributes.
enum class Compression : std::uint8_t { none, gzip, snappy, lz4, zstd };

/// For one batch. Kafka streams and needs no limit; here a few kilobytes could otherwise claim all memory.
inline constexpr std::size_t most_decompressed_bytes = std::size_t{256} << 20;

struct TooLarge : Malformed {
  using Malformed::Malformed;
};

/// Throws TooLarge past the limit, and Malformed for anything else.
std::string decompress(Compression compression, std::string_view bytes, std::size_t limit = most_decompressed_bytes);

}  // namespace weir::kafka::api
