// Clocks, sleeps and timers.
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>

#include <csignal>

#include "machine.hpp"

namespace weir::host {
namespace {

using std::chrono::seconds;

/// Linux's own. Without it, a loop that rounds its timeouts down would go round more often than it does there.
constexpr Duration timer_slack = std::chrono::microseconds(50);
/// An event loop that only ticks, as KafkaJS's does every millisecond, gets the coarse timers of a kernel at 250 Hz.
constexpr std::uint32_t polls_to_be_ticking = 16;
constexpr Duration slack_of_a_tick = std::chrono::milliseconds(4);
constexpr seconds longest_time = std::chrono::years(1000);
constexpr int alarm_timer = -1;

Duration duration_of(const timespec& time) {
  return std::clamp(seconds(time.tv_sec), seconds{}, longest_time) +
         std::chrono::ceil<Duration>(std::chrono::nanoseconds(time.tv_nsec));
}

Duration duration_of(const timeval& time) {
  return std::clamp(seconds(time.tv_sec), seconds{}, longest_time) + Duration(time.tv_usec);
}

timeval timeval_of(Duration time) { return {time / seconds(1), (time % seconds(1)).count()}; }

timespec timespec_of(Duration time) { return {time / seconds(1), std::chrono::nanoseconds(time % seconds(1)).count()}; }

/// An armed timer never reads as zero.
Duration time_until(Duration due, Duration now) { return due == never ? Duration{} : std::max(due - now, Duration{1}); }

}  // namespace

std::optional<Duration> Machine::timespec_at(const Thread& thread, Address address) {
  return address == 0 ? std::nullopt : std::optional(duration_of(thread.read<timespec>(address)));
}

std::optional<Duration> Machine::timeval_at(const Thread& thread, Address address) {
  return address == 0 ? std::nullopt : std::optional(duration_of(thread.read<timeval>(address)));
}

bool Machine::has_timed_out(Thread& thread, const std::function<std::optional<Duration>()>& timeout,
                            std::optional<clockid_t> absolute_on) {
  Thread::Call& call = thread.call;
  if (const std::optional<Duration> time = call.is_new ? timeout() : std::nullopt) {
    const Duration left = absolute_on ? *time - clock_.offset_of(*absolute_on) - clock_.now() : *time;
    const Duration slack = thread.polls < polls_to_be_ticking ? timer_slack : slack_of_a_tick;
    call.deadline = clock_.now() + (left > Duration{} ? left + slack : Duration{});
    call.is_deadline_a_time_of_day = absolute_on && Vdso::is_time_of_day(*absolute_on);
  }
  return call.deadline.value_or(never) <= clock_.now();
}

Outcome Machine::tell_time(Thread& thread) {
  const Duration time_of_day = clock_.now() + clock_.offset_of(CLOCK_REALTIME);
  if (thread.number() == SYS_time) {
    thread.store(thread.word(0), time_of_day / seconds(1));
    return thread.gives(time_of_day / seconds(1));
  }
  if (thread.number() == SYS_gettimeofday) {
    thread.store(thread.word(0), timeval_of(time_of_day));
    thread.store(thread.word(1), std::array{0, 0});
  } else {
    thread.store(thread.word(1), timespec_of(clock_.now() + clock_.offset_of(thread.integer(0))));
  }
  return thread.gives(0);
}

Outcome Machine::sleep(Thread& thread) {
  const std::size_t request = thread.number() == SYS_nanosleep ? 0 : 2;
  const bool is_absolute = request != 0 && (thread.word(1) & TIMER_ABSTIME) != 0;
  if (has_timed_out(
          thread, [&] { return timespec_at(thread, thread.word(request)); },
          is_absolute ? std::optional(thread.integer(0)) : std::nullopt)) {
    return thread.gives(0);
  }
  if (!is_absolute && thread.may_have_signal) {
    thread.store(thread.word(request + 1), timespec_of(time_until(thread.call.deadline.value_or(never), clock_.now())));
  }
  return Wait{.if_interrupted = -EINTR};
}

Outcome Machine::set_alarm(Thread& thread) {
  const bool is_alarm = thread.number() == SYS_alarm;
  if (!is_alarm && thread.integer(0) != ITIMER_REAL) {
    return thread.gives(0);  // A profiler's, which then never fires.
  }
  Timer& timer = timers_[{thread.group->id, alarm_timer}];
  const itimerval before{timeval_of(timer.interval), timeval_of(time_until(timer.due, clock_.now()))};
  if (thread.number() == SYS_getitimer) {
    thread.store(thread.word(1), before);
    return thread.gives(0);
  }
  const itimerval wanted = is_alarm ? itimerval{.it_value = {static_cast<unsigned>(thread.integer(0)), 0}}
                                    : thread.read<itimerval>(thread.word(1));
  const Duration first = duration_of(wanted.it_value);
  timer = {first == Duration{} ? never : clock_.now() + first, duration_of(wanted.it_interval)};
  thread.store(is_alarm ? 0 : thread.word(2), before);
  return thread.gives(is_alarm ? std::chrono::ceil<seconds>(duration_of(before.it_value)).count() : 0);
}

Outcome Machine::create_timer(Thread& thread) {
  static_assert(int{TFD_NONBLOCK} == EFD_NONBLOCK && int{TFD_CLOEXEC} == EFD_CLOEXEC);
  if (const auto number = static_cast<int>(thread.perform(SYS_eventfd2, {0, thread.word(1)})); number >= 0) {
    timers_[{thread.group->id, number}] = {.counter = thread.copy_of(number), .clock = thread.integer(0)};
  }
  return goes_on;
}

Outcome Machine::set_timer(Thread& thread) {
  const auto found = timers_.find({thread.group->id, thread.integer(0)});
  if (found == timers_.end()) {
    return refuse_unknown(thread);
  }
  Timer& timer = found->second;
  const itimerspec before{timespec_of(timer.interval), timespec_of(time_until(timer.due, clock_.now()))};
  if (thread.number() == SYS_timerfd_gettime) {
    thread.store(thread.word(1), before);
    return thread.gives(0);
  }
  const auto wanted = thread.read<itimerspec>(thread.word(2));
  const Duration first = duration_of(wanted.it_value);
  const bool is_absolute = (thread.word(1) & TFD_TIMER_ABSTIME) != 0;
  timer.due = first == Duration{} ? never : first + (is_absolute ? -clock_.offset_of(timer.clock) : clock_.now());
  timer.interval = duration_of(wanted.it_interval);
  if (eventfd_t expiries = 0; timer.counter.ready_for(POLLIN) != 0) {
    eventfd_read(timer.counter.number(), &expiries);
  }
  thread.store(thread.word(3), before);
  return thread.gives(0);
}

void Machine::fire_timers() {
  for (auto& [key, timer] : timers_) {
    if (timer.due > clock_.now()) {
      continue;
    }
    const bool repeats = timer.interval > Duration{};
    const std::int64_t expiries = 1 + (repeats ? (clock_.now() - timer.due) / timer.interval : 0);
    timer.due = repeats ? timer.due + (timer.interval * expiries) : never;
    if (timer.counter) {
      eventfd_write(timer.counter.number(), static_cast<eventfd_t>(expiries));
      are_files_stale_ = true;
    } else {
      kill(key.first, SIGALRM);
      note_signal();
    }
  }
}

}  // namespace weir::host
