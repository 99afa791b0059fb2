#pragma once

#include <mutex>
#include <weir/detail/check.hpp>

namespace weir::detail {

/// Watches time, memory and Ctrl-C, so that a search ends by its own decision and never by the kernel's.
class Limits {
 public:
  explicit Limits(const CheckOptions& options);

  /// Cheap enough to call often, from any thread. True once a limit has been reached.
  bool poll(const std::function<CheckProgress()>& progress = {});
  /// Whether this much more memory is within the limit. If not, the limit counts as reached.
  bool may_take(std::uint64_t bytes);
  void run_out_of_memory();
  void stop(std::string reason);

  [[nodiscard]] bool reached() const { return reached_.load(std::memory_order_relaxed); }
  [[nodiscard]] std::string reason() const;
  [[nodiscard]] static std::uint64_t peak_memory();

 private:
  using Clock = std::chrono::steady_clock;

  void stop_at_memory_limit();

  const CheckOptions* options_;
  std::uint64_t max_memory_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point reported_ = start_;
  std::atomic<Clock::time_point> next_look_ = start_;
  std::atomic<bool> reached_ = false;
  mutable std::recursive_mutex mutex_;
  std::string reason_;
};

}  // namespace weir::detail
