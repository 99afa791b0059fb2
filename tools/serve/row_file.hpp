#pragma once

#include <deque>
#include <filesystem>
#include <fstream>

namespace weir::tools {

/// The text of each row, by its number. It is on disk, so that memory does not grow with the size of records.
class RowFile {
 public:
  // All of these throw InputError.
  explicit RowFile(std::filesystem::path path);

  /// Gives its number.
  std::uint32_t add(std::string_view json);
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(ends_.size()); }
  std::string read(std::uint32_t row);
  /// Each with a line break.
  void copy(std::uint32_t first, std::uint32_t count, std::ostream& out);

 private:
  [[nodiscard]] std::uint64_t start_of(std::uint32_t row) const { return row == 0 ? 0 : ends_.at(row - 1); }

  std::filesystem::path path_;
  std::ofstream writer_;
  std::ifstream reader_;
  std::deque<std::uint64_t> ends_;
};

}  // namespace weir::tools
