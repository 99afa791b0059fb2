#include "console.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <weir/errors.hpp>
#include <weir/formats/files.hpp>

namespace weir::cli {

void Console::show_progress(std::string_view text) const {
  if (is_terminal) {
    // Wrapping is off meanwhile, or a narrow window would scroll with every update.
    *err << "\r\x1b[K\x1b[?7l" << text << "\x1b[?7h" << std::flush;
  }
}

void Console::warn(std::string_view text) const {
  show_progress("");
  *err << "weir: " << text << '\n';
}

void Outputs::write(const std::filesystem::path& path, std::string_view text) {
  try {
    write_text(path, text);
    written_.push_back(path.string());
  } catch (const InputError& error) {
    console_->warn(error.what());
    has_failed_ = true;
  }
}

std::string Outputs::text() const {
  return written_.empty() ? "" : fmt::format("Written: {}\n", fmt::join(written_, ", "));
}

}  // namespace weir::cli
