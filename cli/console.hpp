#pragma once

#include <ostream>
#include <weir/formats/report.hpp>

namespace weir::cli {

using namespace tools;

/// Where a command writes, and how it hears of Ctrl-C.
struct Console {
  std::ostream* out = nullptr;
  std::ostream* err = nullptr;
  bool is_terminal = false;
  const std::atomic<bool>* interrupted = nullptr;

  /// Overwrites one line of a terminal; an empty text clears it.
  void show_progress(std::string_view text) const;
  void warn(std::string_view text) const;
  void print_json(const Json& json) const { *out << indented(json) << '\n'; }
};

/// The files that a command writes beside its verdict. One that cannot be written is reported, and costs no result.
class Outputs {
 public:
  explicit Outputs(const Console& console) : console_(&console) {}

  void write(const std::filesystem::path& path, std::string_view text);
  /// A line that names those written.
  [[nodiscard]] std::string text() const;
  /// A pass is turned into bad input if a file is missing.
  [[nodiscard]] ExitStatus exit_status(ExitStatus of_verdict) const {
    return of_verdict == ExitStatus::holds && has_failed_ ? ExitStatus::bad_input : of_verdict;
  }

 private:
  const Console* console_;
  std::vector<std::string> written_;
  bool has_failed_ = false;
};

}  // namespace weir::cli
