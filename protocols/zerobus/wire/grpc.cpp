#include "grpc.hpp"

#include <fmt/format.h>

#include <boost/endian/conversion.hpp>
#include <weir/detail/input_codec.hpp>

namespace weir::zerobus {
namespace {

/// Whether the message is compressed, then its length.
constexpr std::size_t prefix_bytes = 5;

}  // namespace

void MessageReader::add(std::string_view bytes) {
  buffer_.erase(0, std::exchange(taken_, 0));
  buffer_ += bytes;
}

std::optional<std::string_view> MessageReader::next() {
  const std::string_view rest = std::string_view(buffer_).substr(taken_);
  if (rest.size() < prefix_bytes) {
    return std::nullopt;
  }
  if (rest.front() != 0) {
    throw Refusal(rest.front() == 1 ? Status::unimplemented : Status::internal, "a message must not be compressed");
  }
  const std::size_t size = boost::endian::load_big_u32(reinterpret_cast<const unsigned char*>(rest.data()) + 1);
  if (size > longest_message) {
    throw Refusal(Status::out_of_range,
                  fmt::format("a message of {} bytes is beyond the limit of {}", size, longest_message));
  }
  if (rest.size() < prefix_bytes + size) {
    return std::nullopt;
  }
  taken_ += prefix_bytes + size;
  return rest.substr(prefix_bytes, size);
}

std::string framed(std::string_view message) {
  std::string frame(prefix_bytes, '\0');
  boost::endian::store_big_u32(reinterpret_cast<unsigned char*>(frame.data()) + 1,
                               static_cast<std::uint32_t>(message.size()));
  return frame.append(message);
}

http::Headers status_trailers(Status status, std::string_view message) {
  http::Headers trailers{{"grpc-status", std::to_string(grpc_code(status))}};
  if (!message.empty()) {
    trailers["grpc-message"] = detail::percent_encoded(message);
  }
  return trailers;
}

}  // namespace weir::zerobus
