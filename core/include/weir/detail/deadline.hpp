#pragma once

#include <atomic>
#include <chrono>
#include <optional>
#include <string>

namespace weir {

/// When work has to end early: at a signal, or at a time on the wall clock. By default, never.
struct Deadline {
  using Clock = std::chrono::steady_clock;

  const std::atomic<bool>* interrupted = nullptr;
  std::optional<Clock::time_point> at;
  /// Until then not even a signal counts.
  std::optional<Clock::time_point> not_before;

  static Deadline after(Clock::duration time) { return {.at = Clock::now() + time}; }

  [[nodiscard]] bool is_interrupted() const { return interrupted != nullptr && *interrupted; }
  [[nodiscard]] bool has_passed() const {
    const bool is_due = is_interrupted() || (at && Clock::now() >= *at);
    return is_due && (!not_before || Clock::now() >= *not_before);
  }
  /// For a report, once it has passed.
  [[nodiscard]] std::string reason() const { return is_interrupted() ? "interrupted" : "the time limit was reached"; }
};

}  // namespace weir
