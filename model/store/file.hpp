#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <span>

namespace weir::detail {

/// The bytes that a search's files may still take.
using DiskRoom = std::atomic<std::int64_t>;

/// A file that is read anywhere, and grows at its end. Readers and one writer may be at work at once.
class File {
 public:
  /// Creates it if need be. Null if that fails, or if another process has it open.
  static std::unique_ptr<File> open(const std::filesystem::path& path, DiskRoom& room);
  /// One with no name, which goes when the process does. Null if the folder cannot be written.
  static std::unique_ptr<File> scratch_in(const std::filesystem::path& folder, DiskRoom& room);

  File(int descriptor, DiskRoom& room);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// False if there is no room for all of it. Then the size stays as it was.
  [[nodiscard]] bool append(std::span<const std::byte> bytes);
  // These throw std::system_error.
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;
  void overwrite(std::uint64_t offset, std::span<const std::byte> bytes) const;
  void truncate(std::uint64_t size);

 private:
  int descriptor_;
  DiskRoom* room_;
  std::atomic<std::uint64_t> size_;
};

}  // namespace weir::detail
