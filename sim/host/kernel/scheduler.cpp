// Which thread has the next turn, and what a turn costs.
#include <fmt/format.h>

#include <system_error>

#include "machine.hpp"

namespace weir::host {
namespace {

using namespace std::chrono_literals;

/// How far a program's clock may get ahead of the simulation's.
constexpr Duration quantum = 200us;
constexpr Duration cost_of_a_call = 2us;
/// A program that never waits would take hours to use up a timeout, so its calls get dearer, up to 2 ms each.
constexpr std::uint64_t calls_to_double_the_cost = 4096;
constexpr std::uint64_t most_doublings = 10;
/// A thread that only polls in a loop is slowed much sooner, and up to 16 ms.
constexpr std::uint32_t looks_to_double_the_cost = 8;
constexpr std::uint64_t most_doublings_of_a_look = 13;
constexpr Duration least_idle_time = 500us;
constexpr auto switch_odds = std::to_array<std::uint32_t>({1, 2, 8, 64});
/// A busy machine takes the processor away from a thread, here for 64 us to 16 ms.
constexpr auto stall_odds = std::to_array<std::uint32_t>({0, 0, 1000, 100});
constexpr std::uint32_t shortest_stall_magnitude = 6;
constexpr std::uint32_t longest_stall_magnitude = 13;
/// `close` and `epoll_ctl` can make a file ready, and do not stop.
constexpr std::uint64_t calls_between_polls = 32;

}  // namespace

std::unique_ptr<TracedProcess> TracedProcess::start(Plan plan) { return std::make_unique<Machine>(std::move(plan)); }

Machine::Machine(Plan plan)
    : TracedProcess(plan.longest_line),
      plan_(std::move(plan)),
      schedule_(plan_.seed, detail::hash_text("schedule")),
      entropy_(plan_.seed, detail::hash_text("entropy")),
      switch_odds_(schedule_.pick(switch_odds)),
      stall_odds_(schedule_.pick(stall_odds)) {
  launch();
}

void Machine::remark(Remark::Kind kind, std::string text) {
  is_stopped_ = is_stopped_ || kind == Remark::Kind::refusal || kind == Remark::Kind::spin;
  remarks_.push_back({kind, std::move(text)});
}

Duration Machine::next_due() const {
  if (is_paused_ || is_stopped_ || threads_.empty()) {
    return never;
  }
  Duration due = are_files_stale_ ? Duration{} : never;
  for (const Thread& thread : threads_) {
    due = std::min(due, thread.due);
  }
  for (const auto& [key, timer] : timers_) {
    due = std::min(due, timer.due);
  }
  return std::max(due, clock_.now());
}

void Machine::set_clock(ClockReading clock) {
  if (is_idle_ && clock.monotonic - clock_.now() >= least_idle_time) {
    calls_since_idle_ = 0;
  }
  clock_.advance_to(clock.monotonic);
  if (clock.jumped == jumped_) {
    return;
  }
  for (Thread& thread : threads_) {
    if (thread.call.deadline && thread.call.is_deadline_a_time_of_day) {
      *thread.call.deadline -= clock.jumped - jumped_;
      thread.due = std::min(thread.due, *thread.call.deadline);
    }
  }
  jumped_ = clock.jumped;
  clock_.set_jump(jumped_);
}

void Machine::run(ClockReading clock) {
  set_clock(clock);

  try {
    for (bool is_polled = false; !is_stopped_ && clock_.now() < clock.monotonic + quantum;) {
      fire_timers();
      if (std::exchange(are_files_stale_, false)) {
        poll_files();
        is_polled = true;
      }
      if (Thread* const thread = pick()) {
        take_turn(*thread);
        is_polled = false;
      } else if (is_polled) {
        break;
      } else {
        are_files_stale_ = true;
      }
    }
  } catch (const std::system_error& error) {
    remark(Remark::Kind::refusal, fmt::format("could not be followed any further ({})", error.what()));
  }
  is_idle_ = std::ranges::all_of(threads_, [](const Thread& thread) { return thread.wait.has_value(); });
  are_files_stale_ = are_files_stale_ || clock_.now() >= clock.monotonic + quantum;
}

void Machine::wake(Thread& thread) {
  if (thread.vfork_child == 0) {
    thread.due = std::min(thread.due, clock_.now());
  }
}

void Machine::poll_files() {
  std::vector<pollfd> files;
  std::vector<Thread*> waiters;
  for (Thread& thread : threads_) {
    if (thread.wait && thread.due > clock_.now()) {
      for (const auto& [descriptor, events] : thread.wait->files) {
        files.push_back({descriptor.number(), events, 0});
        waiters.push_back(&thread);
      }
    }
  }
  if (!files.empty() && TEMP_FAILURE_RETRY(::poll(files.data(), files.size(), 0)) > 0) {
    for (std::size_t index = 0; index < files.size(); ++index) {
      if (files[index].revents != 0) {
        wake(*waiters[index]);
      }
    }
  }
}

Thread* Machine::pick() {
  const auto is_ready = [&](const Thread& thread) { return thread.due <= clock_.now(); };
  std::uint32_t ready = 0;
  for (Thread& thread : threads_) {
    // A signal goes to whichever thread runs first. Linux prefers the leader, and Python counts on that.
    if (thread.may_have_signal && thread.is_leader() && is_ready(thread)) {
      return &thread;
    }
    ready += is_ready(thread) ? 1U : 0U;
  }
  if (ready == 0 || (current_ != nullptr && is_ready(*current_) && !schedule_.one_in(switch_odds_))) {
    return ready == 0 ? nullptr : current_;
  }
  std::uint32_t skips = schedule_.below(ready);
  return &*std::ranges::find_if(threads_, [&](const Thread& thread) { return is_ready(thread) && skips-- == 0; });
}

bool Machine::is_interrupted(Thread& thread, const Wait& wait) {
  if (!thread.may_have_signal && (wait.signal_mask == 0 || !thread.group->has_been_signalled)) {
    return false;
  }
  const auto [pending, blocked, ignored] = thread.signals();
  return (pending & ~ignored & ~(wait.signal_mask != 0 ? thread.read<SignalSet>(wait.signal_mask) : blocked)) != 0;
}

Outcome Machine::deal_with_call(Thread& thread) {
  try {
    if (thread.call.is_new) {
      log_call(thread);
    }
    Outcome wait = (this->*handler_of(thread.number()))(thread);
    if (wait && is_interrupted(thread, *wait)) {
      return wait->if_interrupted ? thread.gives(*wait->if_interrupted) : goes_on;
    }
    return wait;
  } catch (const BadAddress&) {
    return thread.gives(-EFAULT);
  }
}

void Machine::charge(Thread& thread) {
  const std::uint64_t doublings =
      std::max(std::min(calls_since_idle_++ / calls_to_double_the_cost, most_doublings),
               std::min<std::uint64_t>(thread.looks / looks_to_double_the_cost, most_doublings_of_a_look));
  clock_.advance_to(clock_.now() + cost_of_a_call);
  Duration rest = cost_of_a_call * ((1 << doublings) - 1);
  if (stall_odds_ != 0 && schedule_.one_in(stall_odds_)) {
    rest += schedule_.any_magnitude(shortest_stall_magnitude, longest_stall_magnitude);
  }
  thread.due = std::max(thread.due, clock_.now() + rest);
  are_files_stale_ = are_files_stale_ || ++calls_ % calls_between_polls == 0;
}

void Machine::take_turn(Thread& thread) {
  current_ = &thread;
  try {
    thread.wait.reset();
    thread.wait = thread.is_in_call ? deal_with_call(thread) : goes_on;
    thread.may_have_signal = false;
    if (thread.wait) {
      thread.call.is_new = false;
      thread.due = std::min(thread.call.deadline.value_or(never), thread.wait->look_again_at);
      return;
    }
    const Handler handler = thread.is_in_call ? handler_of(thread.number()) : &Machine::tell_time;
    const bool is_a_look = handler == &Machine::tell_time || handler == &Machine::yield || handler == &Machine::poll ||
                           handler == &Machine::select || handler == &Machine::epoll_wait;
    thread.polls = is_a_look ? thread.polls + 1 : 0;
    thread.looks = is_a_look && thread.call.is_new ? thread.looks + 1 : 0;
    thread.call = {};
    thread.is_in_call = false;
    has_been_active_ = true;
    handler == &Machine::send_signal ? bury_the_killed() : run_to_next_call(thread);
  } catch (const Gone&) {
    if (current_ != nullptr) {
      bury(*current_->group);
    }
  }
}

}  // namespace weir::host
