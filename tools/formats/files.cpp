#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <weir/detail/spelling.hpp>
#include <weir/formats/files.hpp>
#include <weir/formats/text_input.hpp>

namespace weir::tools {
namespace {

std::error_code last_error() { return {errno, std::generic_category()}; }

std::error_code write_and_sync(const std::filesystem::path& path, std::string_view text) {
  std::FILE* const file = std::fopen(path.c_str(), "wbe");
  if (file == nullptr) {
    return last_error();
  }
  // A pipe cannot be synced, and need not be.
  const bool is_written = std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0 &&
                          (fsync(fileno(file)) == 0 || errno == EINVAL);
  const std::error_code error = is_written ? std::error_code() : last_error();
  return std::fclose(file) == 0 ? error : last_error();
}

std::error_code replace_file(const std::filesystem::path& path, std::string_view text) {
  // Not named by the process id, which is the same in every container that shares the folder.
  const std::filesystem::path draft =
      path.parent_path() / fmt::format(".weir-{:08x}{:08x}.part", std::random_device{}(), std::random_device{}());
  std::error_code error = write_and_sync(draft, text);
  if (!error) {
    std::filesystem::rename(draft, path, error);
  }
  std::error_code ignored;
  std::filesystem::remove(draft, ignored);
  return error;
}

}  // namespace

std::string read_text(const std::filesystem::path& path, std::uintmax_t most_bytes) {
  std::string text;
  TextInput input(path);
  for (std::string piece = input.next_piece(); !piece.empty(); piece = input.next_piece()) {
    text += piece;
    if (text.size() > most_bytes) {
      detail::refuse(path.string(), fmt::format("larger than the limit of {} MB", most_bytes / 1'000'000));
    }
  }
  return text;
}

void write_text(const std::filesystem::path& path, std::string_view text) {
  std::error_code error;
  if (path.has_parent_path()) {
    std::filesystem::create_directories(path.parent_path(), error);
  }
  if (!error) {
    // A rename would put a plain file in the place of /dev/stdout.
    std::error_code ignored;
    const bool is_special = std::filesystem::is_other(path, ignored) || std::filesystem::is_symlink(path, ignored);
    error = is_special ? write_and_sync(path, text) : replace_file(path, text);
  }
  if (error) {
    detail::refuse(path.string(), "cannot be written: " + error.message());
  }
}

}  // namespace weir::tools
