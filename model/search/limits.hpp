#pragma once

#include <mutex>
#include <weir/detail/check.hpp>

namespace weir::detail {

/// Watches time, memory and Ctrl-C, so that a search ends by its own decision and never by the kernel's.
class Limits {
 public:
  /// `neighbours` processes share this machine, this one among them.
  Limits(const CheckOptions& options, std::size_t neighbours);

  /// Cheap enough to call often, from any thread. True once a limit has been reached.
  bool poll(const std::function<CheckProgress()>& progress = {});
  /// How much more memory is within the limit, and how much within the four fifths of it at which a search spills.
  [[nodiscard]] std::uint64_t room() const;
  [[nodiscard]] std::uint64_t easy_room() const;
  /// Whether there was none of the latter at the last poll.
  [[nodiscard]] bool is_tight() const { return is_tight_.load(std::memory_order_relaxed); }
  void stop_at_memory_limit();
  void run_out_of_memory();
  void stop(std::string reason);

  [[nodiscard]] bool reached() const { return reached_.load(std::memory_order_relaxed); }
  [[nodiscard]] std::string reason() const;
  [[nodiscard]] static std::uint64_t peak_memory();

 private:
  using Clock = std::chrono::steady_clock;

  const CheckOptions* options_;
  std::uint64_t max_memory_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point reported_ = start_;
  std::atomic<Clock::time_point> next_look_ = start_;
  std::atomic<bool> reached_ = false;
  std::atomic<bool> is_tight_ = false;
  mutable std::recursive_mutex mutex_;
  std::string reason_;
};

}  // namespace weir::detail
