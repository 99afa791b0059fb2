#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <weir/detail/spelling.hpp>
#include <weir/formats/document.hpp>
#include <weir/formats/files.hpp>
#include <weir/formats/json.hpp>

namespace weir::tools {

Json read_json(const std::filesystem::path& path) {
  const auto limit_depth = [&](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
    if (std::cmp_greater(depth, max_nesting)) {
      detail::refuse(path.string(), fmt::format("nested deeper than the limit of {}", max_nesting));
    }
    return true;
  };
  const std::string text = read_text(path);
  try {
    return Json::parse(text, limit_depth, true, true);
  } catch (const Json::parse_error& error) {
    const auto line = 1 + std::ranges::count(std::string_view(text).substr(0, error.byte - 1), '\n');
    detail::refuse(fmt::format("{}:{}", path.string(), line),
                   error.byte > text.size() ? "this is cut short" : "this is not JSON");
  } catch (const Json::out_of_range&) {
    detail::refuse(path.string(), "a number is too large");
  }
}

std::string compact(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string indented(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace); }

}  // namespace weir::tools
