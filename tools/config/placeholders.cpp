#include "config_import.hpp"

namespace weir::detail {
namespace {

constexpr int deepest_placeholder = 8;
constexpr std::size_t longest_value = 1000;
constexpr int most_lookups = 32;

bool may_be_secret(std::string_view name) {
  return std::ranges::any_of(std::array{"*pass*", "*secret*", "*token*", "*key*", "*jaas*", "*credential*"},
                             [&](const char* pattern) { return matches(pattern, name); });
}

std::size_t closing_brace(std::string_view text, std::size_t opening) {
  int depth = 0;
  for (std::size_t at = opening; at < text.size(); ++at) {
    depth += text[at] == '{' ? 1 : text[at] == '}' ? -1 : 0;
    if (text[at] == '}' && depth == 0) {
      return at;
    }
  }
  return std::string_view::npos;
}

std::string resolve(std::string_view text, const ConfigDocument& known, bool is_shell, int depth, int& lookups) {
  const std::size_t open = text.find("${");
  const std::size_t close = open == std::string_view::npos ? open : closing_brace(text, open);
  if (close == std::string_view::npos || depth > deepest_placeholder || text.size() > longest_value ||
      ++lookups > most_lookups) {
    return std::string(text);
  }
  const std::string_view inner = text.substr(open + 2, close - open - 2);
  const std::size_t colon = inner.find_first_of(is_shell ? ":-" : ":");
  const std::string name = squashed(inner.substr(0, colon));
  const auto entry =
      std::find_if(known.rbegin(), known.rend(), [&](const ConfigEntry& one) { return squashed(one.key) == name; });
  // Kafka's own providers, as in ${file:path:key}, are no defaults.
  const bool has_default = colon != std::string_view::npos && name != "file" && name != "env" && name != "dir" &&
                           !inner.substr(colon).starts_with(":?");
  std::string value(text.substr(open, close + 1 - open));
  if (entry != known.rend() && !may_be_secret(name)) {
    value = resolve(entry->value, known, is_shell, depth + 1, lookups);
  } else if (has_default && !may_be_secret(name)) {
    // A shell writes ${NAME:-default}, but in Spring ${acks:-1} is minus one.
    const std::string_view fallback = inner.substr(colon + 1);
    value = resolve(fallback.substr(fallback.starts_with('-') && is_shell && inner[colon] == ':' ? 1 : 0), known,
                    is_shell, depth + 1, lookups);
  }
  return std::string(text.substr(0, open)) + value + resolve(text.substr(close + 1), known, is_shell, depth, lookups);
}

}  // namespace

std::string resolve_placeholders(std::string_view text, const ConfigDocument& known, Dialect dialect) {
  int lookups = 0;
  return resolve(text, known, dialect == Dialect::shell, 0, lookups);
}

}  // namespace weir::detail
