#include "token_finder.hpp"

#include <set>

#include "sayings.hpp"

namespace weir::tools {

std::span<const Records> TokenFinder::find(std::string_view text) {
  ids_.clear();
  mentions_.clear();
  std::string_view rest = producers_.empty() ? "" : text;
  for (std::size_t at = 0; (at = rest.find("weir-")) != std::string_view::npos;) {
    rest.remove_prefix(at);
    const std::string_view before = text.substr(0, text.size() - rest.size());
    if (const auto record = take_token(rest, producers_); record && record->first < records_) {
      const bool is_id = before.substr(0, before.find_last_not_of("\\\": ") + 1).ends_with("\"id");
      (is_id ? ids_ : mentions_).push_back(*record);
    }
  }
  // A record may refer to another, or have its own token in a second field.
  std::vector<Records>& found = ids_.empty() ? mentions_ : ids_;
  if (found.size() > 1) {
    std::set<Records> seen;
    std::erase_if(found, [&](const Records& record) { return !seen.insert(record).second; });
  }
  return found;
}

}  // namespace weir::tools
