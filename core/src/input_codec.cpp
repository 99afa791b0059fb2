#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <weir/detail/input_codec.hpp>
#include <weir/detail/spelling.hpp>
#include <weir/errors.hpp>

namespace weir::detail {
namespace {

constexpr std::string_view empty_word = "%";

template <class Integer>
Integer number_in(std::string_view digits, Integer least, Integer most) {
  Integer number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error != std::errc{} || end != digits.data() + digits.size() || number < least || number > most) {
    throw InputError(fmt::format("'{}' is not a number from {} to {}", digits, least, most));
  }
  return number;
}

}  // namespace

std::string_view InputReader::word() {
  if (rest_.empty()) {
    throw InputError("this input lacks a field");
  }
  const std::string_view word = rest_.substr(0, rest_.find(' '));
  rest_ = trim(rest_.substr(word.size()));
  return word;
}

std::int64_t InputReader::number(std::int64_t least, std::int64_t most) { return number_in(word(), least, most); }

std::uint64_t InputReader::unsigned_number(std::uint64_t most) { return number_in(word(), std::uint64_t{0}, most); }

// Only elements without fields take no room on the line, and a damaged count of those must not fill the memory.
std::size_t InputReader::count() {
  constexpr std::size_t most_without_fields = 65'535;
  return unsigned_number(std::max(rest_.size(), most_without_fields));
}

std::size_t InputReader::choice(std::span<const std::int64_t> allowed) {
  const std::int64_t value = number(std::ranges::min(allowed), std::ranges::max(allowed));
  const auto found = std::ranges::find(allowed, value);
  if (found == allowed.end()) {
    throw InputError(fmt::format("{} stands for nothing here", value));
  }
  return static_cast<std::size_t>(found - allowed.begin());
}

ActorId InputReader::actor() {
  const std::string_view name = word();
  const auto found = std::ranges::find(names_, name);
  if (found == names_.end() && name != ActorId{}.text(names_)) {
    throw InputError(fmt::format("this run has no actor '{}'", name));
  }
  return found == names_.end() ? ActorId{} : ActorId{static_cast<std::uint16_t>(found - names_.begin())};
}

std::string InputReader::text(bool is_last) {
  const std::string_view encoded = is_last ? std::exchange(rest_, {}) : word();
  return encoded == empty_word ? "" : percent_decoded(encoded);
}

std::string percent_decoded(std::string_view encoded) {
  std::string text;
  for (; !encoded.empty(); encoded.remove_prefix(1)) {
    auto letter = static_cast<unsigned char>(encoded.front());
    if (letter == '%' && encoded.size() > 2) {
      std::from_chars(encoded.data() + 1, encoded.data() + 3, letter, 16);
      encoded.remove_prefix(2);
    }
    text += static_cast<char>(letter);
  }
  return text;
}

std::string percent_encoded(std::string_view text) {
  std::string escaped;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto letter = static_cast<unsigned char>(text[at]);
    const bool is_outer_space = letter == ' ' && (at == 0 || at + 1 == text.size());
    const bool is_plain = letter >= ' ' && letter <= '~' && letter != '%' && letter != '"' && letter != '\\';
    escaped += is_plain && !is_outer_space ? std::string(1, text[at]) : fmt::format("%{:02x}", letter);
  }
  return escaped;
}

std::string encoded_as_word(std::string_view text) {
  return text.empty() ? std::string(empty_word) : boost::replace_all_copy(percent_encoded(text), " ", "%20");
}

}  // namespace weir::detail
