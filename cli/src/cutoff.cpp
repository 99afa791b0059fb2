#include "cutoff.hpp"

#include <weir/detail/guard.hpp>

namespace weir::cli {

Cutoff::Cutoff(const Invocation& invocation, std::chrono::milliseconds least) {
  const std::optional<std::chrono::milliseconds> time = invocation.arguments.time;
  const auto is_due = [time, console = invocation.console, began = invocation.began, earliest = Clock::now() + least] {
    const Clock::time_point now = Clock::now();
    return now >= earliest && (console.is_interrupted() || (time && now - began - overtime >= *time));
  };
  is_raised_ = is_due();
  if (time || invocation.console.interrupted != nullptr) {
    watcher_ = std::async(std::launch::async, [this, is_due, ended = ended_.get_future()] {
      while (!is_raised_ && ended.wait_for(detail::guard_interval) != std::future_status::ready) {
        is_raised_ = is_due();
      }
    });
  }
}

Cutoff::~Cutoff() { ended_.set_value(); }

std::string why_stopped(const Invocation& invocation) {
  return invocation.console.is_interrupted() ? "interrupted" : "the time limit was reached";
}

}  // namespace weir::cli
