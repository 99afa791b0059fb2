#pragma once

#include <future>
#include <weir/detail/activity.hpp>

#include "limits.hpp"
#include "place.hpp"

namespace weir::detail {

/// Hands each number below a count to one thread.
class Tickets {
 public:
  explicit Tickets(std::size_t count) : count_(count) {}

  std::optional<std::size_t> take() {
    const std::size_t ticket = taken_++;
    return ticket < count_ ? std::optional(ticket) : std::nullopt;
  }
  [[nodiscard]] std::size_t percent_taken() const { return 100 * std::min<std::size_t>(taken_, count_) / count_; }

 private:
  std::size_t count_;
  std::atomic<std::size_t> taken_ = 0;
};

/// Calls `work(job)` on up to `jobs` threads, the first of which is this one. False if memory ran out.
template <class Work>
bool on_threads(std::size_t jobs, Limits& limits, Work work) {
  const auto guarded = [&](std::size_t job) {
    claim_activity(job);
    try {
      work(job);
      return true;
    } catch (const std::bad_alloc&) {
      state_in_hand = nullptr;
      limits.run_out_of_memory();
      return false;
    } catch (...) {
      state_in_hand = nullptr;
      limits.stop("another thread failed");
      throw;
    }
  };
  std::vector<std::future<bool>> helpers;
  try {
    while (helpers.size() + 1 < jobs) {
      helpers.push_back(std::async(std::launch::async, guarded, helpers.size() + 1));
    }
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads do the same work
  }
  bool has_memory = guarded(0);
  for (std::future<bool>& helper : helpers) {
    has_memory = helper.get() && has_memory;
  }
  return has_memory;
}

}  // namespace weir::detail
