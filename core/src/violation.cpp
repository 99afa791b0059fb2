#include <fmt/format.h>

#include <weir/monitor.hpp>

namespace weir {

std::string detail::rule_at(std::source_location place) {
  const std::string_view path = place.file_name();
  return fmt::format("{}:{}", path.substr(path.rfind('/') + 1), place.line());
}

void Judge::violated(std::string sentence, std::optional<Records> records, std::source_location place) {
  if (!violation_) {
    violation_ = Violation{.sentence = std::move(sentence), .records = records, .rule = detail::rule_at(place)};
    has_news_ = true;
  }
}

}  // namespace weir
