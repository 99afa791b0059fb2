// Outlives an actor that dies of a signal or never returns, so that its seed can still be reported.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>

namespace weir::detail {

constexpr std::chrono::milliseconds guard_interval{20};
/// How long a handler may take once a signal or a limit has ended the work.
constexpr std::chrono::milliseconds stall_when_stopped{1000};

/// Tells the guard of this thread, if it has one, that handlers are still returning.
void pulse();

/// A thread that is put to sleep for good if it falls. What it was working on is never touched again.
class GuardedThread {
 public:
  struct Vitals;

  explicit GuardedThread(std::function<void()> work);
  GuardedThread(const GuardedThread&) = delete;
  GuardedThread& operator=(const GuardedThread&) = delete;
  ~GuardedThread();

  /// To be called every `guard_interval`. Says once how the thread fell.
  std::optional<std::string> check(std::chrono::milliseconds stall);
  [[nodiscard]] bool has_stalled() const { return has_stalled_; }

 private:
  std::shared_ptr<Vitals> vitals_;
  std::thread thread_;
  std::uint64_t beats_seen_ = 0;
  std::chrono::milliseconds silence_{};
  bool has_stalled_ = false;
  bool has_fallen_ = false;
};

/// Says how the work ended if it threw, fell or stalled. An InputError or a lack of memory is thrown on.
std::optional<std::string> run_guarded(const std::function<void()>& work, std::chrono::milliseconds stall,
                                       const std::atomic<bool>* stop = nullptr);

}  // namespace weir::detail
