#pragma once

#include <future>

#include "commands.hpp"

namespace weir::cli {

/// What a command may take beyond `--time` to make the most of a failure that it has found.
constexpr std::chrono::seconds overtime{1};
/// What a phase gets in any case, if a failure would be the poorer without it.
constexpr std::chrono::seconds grace{2};

/// A flag for a phase to look at. A signal raises it, as does the end of `--time` and its overtime.
class Cutoff {
 public:
  /// The flag stays down for `least`.
  explicit Cutoff(const Invocation& invocation, std::chrono::milliseconds least = {});
  Cutoff(const Cutoff&) = delete;
  Cutoff& operator=(const Cutoff&) = delete;
  ~Cutoff();

  [[nodiscard]] const std::atomic<bool>* flag() const { return &is_raised_; }
  [[nodiscard]] bool is_raised() const { return is_raised_; }

 private:
  std::atomic<bool> is_raised_ = false;
  std::promise<void> ended_;
  std::future<void> watcher_;
};

/// A phase has been cut off, and has no result.
struct Stopped : std::runtime_error {
  Stopped() : std::runtime_error("stopped") {}
};

/// For a report, once a cutoff has been raised.
std::string why_stopped(const Invocation& invocation);

}  // namespace weir::cli
