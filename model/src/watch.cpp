#include "watch.hpp"

#include <fmt/format.h>

#include <future>
#include <list>
#include <weir/detail/guard.hpp>
#include <weir/errors.hpp>

namespace weir::detail {

/// One thread. What it is doing is kept outside it, so that it survives the thread's fall.
struct Activity {
  std::atomic<const InHandler*> handler = nullptr;
  std::packaged_task<void()> task;
  std::future<void> result;
  std::optional<GuardedThread> thread;
  bool is_over = false;

  /// Only once the thread has fallen.
  [[nodiscard]] std::string place() const {
    const InHandler* const last = handler;
    return last != nullptr ? fmt::format(", where {} handles {}", last->owner_, last->input_->name) : "";
  }
};

namespace {

thread_local Activity* own_activity =
    nullptr;  // NOLINT(*-non-const-global-*): a handler's frame has no other way to it

/// Gives what went wrong in the thread, if anything has.
std::exception_ptr look_after(Activity& activity, Limits& limits, std::chrono::milliseconds stall) {
  if (activity.result.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
    activity.is_over = true;
    try {
      activity.result.get();
    } catch (const std::bad_alloc&) {
      limits.run_out_of_memory();
    } catch (...) {
      return std::current_exception();
    }
    return nullptr;
  }
  const bool is_stopped = limits.reached();
  stall = is_stopped ? std::min(stall, stall_when_stopped) : stall;
  const std::optional<std::string> fall =
      activity.thread ? activity.thread->check(activity.handler != nullptr ? stall : std::chrono::milliseconds::max())
                      : std::nullopt;
  activity.is_over = fall.has_value();
  if (fall && is_stopped && activity.thread && activity.thread->has_stalled()) {
    limits.add_to_reason(*fall + activity.place());
    return nullptr;
  }
  return fall ? std::make_exception_ptr(ModelError(*fall + activity.place())) : nullptr;
}

}  // namespace

InHandler::InHandler(std::string_view owner, const Type& input) : owner_(owner), input_(&input) {
  pulse();
  if (own_activity != nullptr) {
    outer_ = own_activity->handler.load(std::memory_order_relaxed);
    own_activity->handler.store(this, std::memory_order_release);
  }
}

InHandler::~InHandler() {
  if (own_activity != nullptr) {
    own_activity->handler.store(outer_, std::memory_order_release);
  }
}

void run_watched(std::size_t jobs, const std::function<void(std::size_t job)>& work, Limits& limits,
                 std::chrono::milliseconds stall) {
  std::list<Activity> activities;
  try {
    for (std::size_t job = 0; job < jobs; ++job) {
      Activity& activity = activities.emplace_back();
      activity.task = std::packaged_task<void()>([&work, &activity, job] {
        own_activity = &activity;
        work(job);
      });
      activity.result = activity.task.get_future();
      activity.thread.emplace([&activity] { activity.task(); });
    }
  } catch (const std::system_error&) {
    // Fewer threads do the same work.
    activities.pop_back();
    if (activities.empty()) {
      limits.run_out_of_memory();
    }
  }
  std::exception_ptr error;
  for (Activity& awaited : activities) {
    while (!awaited.is_over) {
      const bool has_ended = awaited.result.wait_for(guard_interval) == std::future_status::ready;
      if (!has_ended) {
        limits.poll();
      }
      for (Activity& activity : activities) {
        const bool is_due = !activity.is_over && (!has_ended || &activity == &awaited);
        if (const std::exception_ptr trouble = is_due ? look_after(activity, limits, stall) : nullptr) {
          error = error ? error : trouble;
          limits.stop("another thread failed");
        }
      }
    }
  }
  if (error) {
    std::rethrow_exception(error);
  }
}

}  // namespace weir::detail
