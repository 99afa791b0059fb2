#include "json_records.hpp"

#include <fmt/format.h>

namespace weir::detail {
namespace {

/// Follows strings and brackets, one letter at a time.
struct Nesting {
  std::size_t depth = 0;
  bool in_string = false;
  bool is_escaped = false;

  void add(int letter) {
    if (in_string) {
      in_string = letter != '"' || is_escaped;
      is_escaped = letter == '\\' && !is_escaped;
    } else if (letter == '"') {
      in_string = true;
    } else if (letter == '{' || letter == '[') {
      ++depth;
    } else if ((letter == '}' || letter == ']') && depth > 0) {
      --depth;
    }
  }
};

}  // namespace

bool is_shallow(std::string_view json) {
  Nesting nesting;
  return std::ranges::all_of(json,
                             [&](char letter) { return nesting.add(letter), nesting.depth <= max_history_nesting; });
}

bool JsonRecords::read_object() {
  text_.clear();
  Nesting nesting;
  std::uint64_t last_line = line_;
  do {
    const int letter = source_->get();
    if (letter == TextSource::end) {
      judgement_->why_partial = cut_off(*source_, line_, last_line);
      return false;
    }
    last_line = letter > ' ' ? source_->line() : last_line;
    text_ += static_cast<char>(letter);
    nesting.add(letter);
    if (nesting.depth > max_history_nesting || text_.size() > max_operation_bytes) {
      refuse(fmt::format("this is never closed, or is beyond the limits of {} levels and {} MB", max_history_nesting,
                         max_operation_bytes / 1'000'000));
    }
  } while (nesting.depth > 0);
  return true;
}

// kcat writes its own remarks after a percent sign, and they may have been redirected along.
void JsonRecords::skip_remark() {
  constexpr std::string_view error = "% ERROR";
  const std::uint64_t line = source_->line();
  std::string start;
  for (int letter = source_->get(); letter != '\n' && letter != TextSource::end; letter = source_->get()) {
    start.append(start.size() < error.size() ? 1 : 0, static_cast<char>(letter));
  }
  if (start == error) {
    judgement_->why_partial = source_->where(line) + ": kcat met an error, so the dump may lack records";
  }
}

bool JsonRecords::reach_object() {
  for (int letter = source_->peek(); letter != '{'; letter = source_->peek()) {
    if (letter == TextSource::end) {
      if (is_in_array_) {
        judgement_->why_partial = where() + ": the history is cut off before its closing bracket";
      }
      return false;
    }
    if (letter == '%' || letter == '#' || letter == '/') {
      skip_remark();
    } else if (std::string_view(" \t\n,[]").find(static_cast<char>(source_->get())) == std::string_view::npos) {
      source_->refuse(source_->line(), "expected a JSON object");
    }
    is_in_array_ = letter == '[' || (is_in_array_ && letter != ']');
  }
  line_ = source_->line();
  return true;
}

std::optional<nlohmann::json> JsonRecords::next() {
  if (!reach_object() || !read_object()) {
    return std::nullopt;
  }
  nlohmann::json record = nlohmann::json::parse(text_, nullptr, false);
  if (record.is_discarded()) {
    refuse("not valid JSON");
  }
  return record;
}

}  // namespace weir::detail
