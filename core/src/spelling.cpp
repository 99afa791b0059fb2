#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <cctype>
#include <charconv>
#include <utility>
#include <weir/detail/spelling.hpp>
#include <weir/errors.hpp>

namespace weir::detail {
namespace {

constexpr std::size_t longest_compared = 200;

char plain(char letter) {
  return letter == '_' || letter == '.' ? '-' : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
}

bool is_control(char32_t letter) {
  return letter < U' ' || (letter >= 0x7f && letter <= 0x9f) || (letter >= 0x2028 && letter <= 0x202e) ||
         (letter >= 0x2066 && letter <= 0x2069);
}

}  // namespace

std::string printable(std::string_view text) {
  namespace utf = boost::locale::utf;
  std::string shown;
  for (const char *at = text.data(), *const end = at + text.size(); at != end;) {
    const char* const first = at;
    const utf::code_point letter = utf::utf_traits<char>::decode(at, end);
    if (letter == utf::illegal || letter == utf::incomplete) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(*first));
      at = first + 1;
    } else if (is_control(letter)) {
      shown += letter == '\n' ? "\\n" : fmt::format("\\u{:04x}", letter);
    } else {
      shown.append(first, at);
    }
  }
  return shown;
}

std::size_t spelling_distance(std::string_view from, std::string_view to) {
  from = from.substr(0, longest_compared);
  std::vector edits(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  const auto same = [&](std::size_t i, std::size_t j) { return plain(from[i - 1]) == plain(to[j - 1]); };
  for (std::size_t i = 0; i <= from.size(); ++i) {
    for (std::size_t j = 0; j <= to.size(); ++j) {
      edits[i][j] =
          i == 0 || j == 0
              ? i + j
              : std::min({edits[i - 1][j] + 1, edits[i][j - 1] + 1, edits[i - 1][j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
        edits[i][j] = std::min(edits[i][j], edits[i - 2][j - 2] + 1);
      }
    }
  }
  return edits.back().back();
}

void refuse(std::string_view where, std::string_view message) {
  throw InputError(printable(where.empty() ? std::string(message) : fmt::format("{}: {}", where, message)));
}

void refuse_unknown(std::string_view what, const Sourced& name, const std::vector<std::string_view>& known) {
  if (known.empty()) {
    refuse(name.where, fmt::format("unknown {} '{}'; there are none to choose from", what, name.text));
  }
  // A name that was only cut short is nearer than one of the same length that merely looks alike.
  const auto nearness = [&](std::string_view candidate) {
    const bool holds = name.text.size() > 3 && candidate.find(name.text) != std::string_view::npos;
    return std::pair(holds ? 1 : spelling_distance(name.text, candidate), candidate.size());
  };
  refuse(name.where, fmt::format("unknown {} '{}'; the nearest is '{}'", what, name.text,
                                 *std::ranges::min_element(known, {}, nearness)));
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::optional<std::uint64_t> parse_count(std::string_view text) {
  text = trim(text);
  std::string digits;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool groups = (text[at] == '_' || text[at] == ',') && at > 0 && (text.size() - at) % 4 == 0;
    if (!groups) {
      digits += text[at];
    }
  }
  std::uint64_t value = 0;
  const char* const last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, value);
  return error == std::errc{} && end == last ? std::optional(value) : std::nullopt;
}

}  // namespace weir::detail
