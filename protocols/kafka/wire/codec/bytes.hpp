// Kafka's numbers on the wire: big-endian integers, and varints.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace weir::kafka::api {

/// The bytes are not what the protocol allows, or a value does not fit its field.
struct Malformed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Each `take` removes what it returns from the front of `in`, or throws Malformed.

/// The size is signed because it comes off the wire.
[[gnu::always_inline]] inline std::string_view take_bytes(std::string_view& in, std::int64_t size) {
  if (size < 0 || size > std::ssize(in)) {
    throw Malformed("a length is negative or runs past the end");
  }
  const std::string_view front = in.substr(0, static_cast<std::size_t>(size));
  in.remove_prefix(front.size());
  return front;
}

template <class Integer>
[[gnu::always_inline]] inline Integer take(std::string_view& in) {
  std::uint64_t value = 0;
  for (const char byte : take_bytes(in, sizeof(Integer))) {
    value = value << 8 | static_cast<std::uint8_t>(byte);
  }
  return static_cast<Integer>(value);
}

inline std::uint64_t take_varint(std::string_view& in, int bits = 32) {
  std::uint64_t value = 0;
  for (int shift = 0; shift < bits; shift += 7) {
    const auto byte = take<std::uint8_t>(in);
    if (bits - shift < 7 && byte >> (bits - shift) != 0) {
      break;
    }
    value |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) {
      return value;
    }
  }
  throw Malformed("a varint is too long");
}

inline std::int64_t take_zigzag(std::string_view& in, int bits = 32) {
  const std::uint64_t value = take_varint(in, bits);
  return static_cast<std::int64_t>(value >> 1 ^ -(value & 1));
}

template <class Integer>
void put(std::string& out, Integer value) {
  for (std::size_t byte = sizeof(Integer); byte-- > 0;) {
    out += static_cast<char>(value >> 8 * byte);
  }
}

/// Fills in a length or a checksum, which is known only after what follows it.
inline void overwrite(std::string& out, std::size_t position, std::uint32_t value) {
  std::string bytes;
  put(bytes, value);
  out.replace(position, bytes.size(), bytes);
}

inline void put_varint(std::string& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) {
    out += static_cast<char>(value | 0x80);
  }
  out += static_cast<char>(value);
}

inline void put_zigzag(std::string& out, std::int64_t value) {
  put_varint(out, static_cast<std::uint64_t>(value << 1 ^ value >> 63));
}

}  // namespace weir::kafka::api
