// gRPC's framing of messages and statuses.
#pragma once

#include "codec.hpp"
#include "http/http.hpp"

namespace weir::zerobus {

constexpr std::size_t longest_message = std::size_t{10} << 20U;

/// Takes a call's bytes as they come, and gives its messages.
class MessageReader {
 public:
  void add(std::string_view bytes);
  /// It is valid until the next `add`. Throws Refusal as soon as its first bytes show that it cannot be taken.
  std::optional<std::string_view> next();
  [[nodiscard]] bool is_within_a_message() const { return taken_ < buffer_.size(); }

 private:
  std::string buffer_;
  std::size_t taken_ = 0;
};

std::string framed(std::string_view message);
http::Headers status_trailers(Status status, std::string_view message);

}  // namespace weir::zerobus
