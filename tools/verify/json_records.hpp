#pragma once

#include <nlohmann/json.hpp>

#include "readers.hpp"

namespace weir::detail {

/// JSON objects one after another: a line each, or spread over several, or in one array.
class JsonRecords {
 public:
  JsonRecords(TextSource& source, Judgement& judgement) : source_(&source), judgement_(&judgement) {}

  std::optional<nlohmann::json> next();
  [[nodiscard]] std::uint64_t line() const { return line_; }
  [[nodiscard]] std::string where() const { return source_->where(line_); }
  [[noreturn]] void refuse(std::string_view cause) const { source_->refuse(line_, cause); }

 private:
  void skip_remark();
  bool reach_object();
  bool read_object();

  TextSource* source_;
  Judgement* judgement_;
  std::string text_;
  std::uint64_t line_ = 1;
  bool is_in_array_ = false;
};

/// Whether nlohmann's parser, which recurses, may be given this text.
bool is_shallow(std::string_view json);

}  // namespace weir::detail
