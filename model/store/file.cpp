#include "file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <system_error>

namespace weir::detail {
namespace {

/// Repeats pread or pwrite until it has done all. False if it fails.
template <class Byte, class Transfer>
bool transfer_all(Transfer transfer, int descriptor, std::uint64_t offset, std::span<Byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = transfer(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count == 0 || (count < 0 && errno != EINTR)) {
      return false;
    }
    const auto done = static_cast<std::size_t>(std::max<ssize_t>(count, 0));
    bytes = bytes.subspan(done);
    offset += done;
  }
  return true;
}

void require_success(bool has_succeeded) {
  if (!has_succeeded) {
    throw std::system_error(errno, std::generic_category(), "a file of the search failed");
  }
}

}  // namespace

std::unique_ptr<File> File::open(const std::filesystem::path& path, DiskRoom& room) {
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  constexpr mode_t for_all = 0666;
  const int descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, for_all);  // NOLINT(*-vararg)
  if (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor);
    return nullptr;
  }
  return descriptor < 0 ? nullptr : std::make_unique<File>(descriptor, room);
}

std::unique_ptr<File> File::scratch_in(const std::filesystem::path& folder, DiskRoom& room) {
  std::string name = folder / "scratch-XXXXXX";
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) {
    return nullptr;
  }
  unlink(name.c_str());
  return std::make_unique<File>(descriptor, room);
}

File::File(int descriptor, DiskRoom& room)
    : descriptor_(descriptor), room_(&room), size_(static_cast<std::uint64_t>(lseek(descriptor, 0, SEEK_END))) {
  room -= static_cast<std::int64_t>(size_);
}

File::~File() { close(descriptor_); }

bool File::append(std::span<const std::byte> bytes) {
  if (*room_ < std::ssize(bytes) || !transfer_all(pwrite, descriptor_, size_, bytes)) {
    return false;
  }
  *room_ -= std::ssize(bytes);
  size_ += bytes.size();
  return true;
}

void File::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  require_success(transfer_all(pread, descriptor_, offset, bytes));
}

void File::overwrite(std::uint64_t offset, std::span<const std::byte> bytes) const {
  require_success(transfer_all(pwrite, descriptor_, offset, bytes));
}

void File::truncate(std::uint64_t size) {
  require_success(ftruncate(descriptor_, static_cast<off_t>(size)) == 0);
  *room_ += static_cast<std::int64_t>(size_.exchange(size) - size);
}

}  // namespace weir::detail
