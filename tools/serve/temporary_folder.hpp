#pragma once

#include <filesystem>

namespace weir::tools {

/// It is removed with all that it holds.
class TemporaryFolder {
 public:
  /// Throws InputError.
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace weir::tools
