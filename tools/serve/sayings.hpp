// What a producer says of its records: `ok weir-0-17` or `failed weir-0-17`, perhaps with more after it.
#pragma once

#include <optional>
#include <vector>
#include <weir/ids.hpp>

namespace weir::tools {

/// Takes a token such as `weir-0-17` off the front of the text. Its stream is one of the producers'.
std::optional<Records> take_token(std::string_view& text, std::span<const StreamId> producers);

/// Standard output is a terminal, so programs colour it.
std::string without_colours(std::string text, std::string_view in_their_place = "");

struct Saying {
  bool is_ok = false;
  Records records;

  bool operator==(const Saying&) const = default;
};

/// An SDK may log to standard output from a thread of its own, in the middle of the program's line. A `failed` that
/// went unheard would get a correct program accused, so such a line is put together again.
class SayingReader {
 public:
  SayingReader() = default;
  explicit SayingReader(std::vector<StreamId> producers) : producers_(std::move(producers)) {}

  std::optional<Saying> read(std::string_view line);

 private:
  std::vector<StreamId> producers_;
  bool waiting_is_ok_ = false;
  std::uint32_t lines_to_wait_ = 0;  ///< For the token of a line that was broken into.
};

}  // namespace weir::tools
