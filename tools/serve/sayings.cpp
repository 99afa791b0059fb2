#include "sayings.hpp"

#include <fnmatch.h>

#include <charconv>
#include <weir/detail/spelling.hpp>

namespace weir::tools {
namespace {

constexpr std::uint32_t most_lines_between = 8;

bool take_number(std::string_view& text, std::string_view prefix, std::uint32_t& number) {
  if (!text.starts_with(prefix)) {
    return false;
  }
  const auto [end, error] = std::from_chars(text.data() + prefix.size(), text.data() + text.size(), number);
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return error == std::errc{};
}

// A log's line begins with its date, whose digits would run on from the token's.
std::string_view before_any_date(std::string_view line) {
  constexpr std::size_t date_size = 11;
  for (std::size_t at = 0; at + date_size <= line.size(); ++at) {
    if (line[at + 4] == '-' && line[at + 7] == '-' &&
        fnmatch("2[0-9][0-9][0-9]-[01][0-9]-[0-3][0-9][T ]", std::string(line.substr(at, date_size)).c_str(), 0) == 0) {
      return line.substr(0, at);
    }
  }
  return line;
}

}  // namespace

std::optional<Records> take_token(std::string_view& text, std::span<const StreamId> producers) {
  std::uint32_t rank = 0;
  std::uint32_t number = 0;
  const bool is_token = take_number(text, "weir-", rank) && take_number(text, "-", number) && rank < producers.size();
  return is_token ? std::optional(Records{producers[rank], number}) : std::nullopt;
}

std::string without_colours(std::string text, std::string_view in_their_place) {
  for (std::size_t at = 0; (at = text.find("\x1b[", at)) != std::string::npos;) {
    const std::size_t end = text.find_first_not_of("0123456789;?", at + 2);
    text.replace(at, end == std::string::npos ? end : end + 1 - at, in_their_place);
  }
  return text;
}

std::optional<Saying> SayingReader::read(std::string_view line) {
  const std::string plain = without_colours(std::string(line), " ");
  const std::string_view own = before_any_date(plain);
  std::string_view rest = detail::trim(own);
  const std::string_view word = rest.substr(0, rest.find_first_of(" \t"));
  const bool has_word = word == "ok" || word == "failed";
  const bool was_waiting = lines_to_wait_ > 0;
  lines_to_wait_ -= was_waiting ? 1 : 0;
  if (has_word) {
    rest = detail::trim(rest.substr(word.size()));
    waiting_is_ok_ = word == "ok";
    lines_to_wait_ = rest.empty() && own.size() < plain.size() ? most_lines_between : 0;
  }
  const std::optional<Records> record = has_word || was_waiting ? take_token(rest, producers_) : std::nullopt;
  if (!record || (!has_word && !rest.empty())) {
    return std::nullopt;
  }
  lines_to_wait_ = 0;
  return Saying{waiting_is_ok_, *record};
}

}  // namespace weir::tools
