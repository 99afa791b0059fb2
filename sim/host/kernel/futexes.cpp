// A program has to cope with a wake that nobody sent, so Weir wakes too many wherever that is simpler.
#include <linux/futex.h>

#include "machine.hpp"

namespace weir::host {

Outcome Machine::futex(Thread& thread) {
  const int operation = thread.integer(1) & FUTEX_CMD_MASK;
  const bool has_bits = operation == FUTEX_WAIT_BITSET || operation == FUTEX_WAKE_BITSET;
  const Wait::Futex futex{.word = thread.word(0),
                          .expected = static_cast<std::uint32_t>(thread.word(2)),
                          .bits = has_bits ? static_cast<std::uint32_t>(thread.word(5)) : FUTEX_BITSET_MATCH_ANY,
                          .is_shared = (thread.word(1) & FUTEX_PRIVATE_FLAG) == 0};
  switch (operation) {
    case FUTEX_WAIT:
      return wait_on_futex(thread, futex, std::nullopt);
    case FUTEX_WAIT_BITSET:
      return wait_on_futex(thread, futex,
                           (thread.word(1) & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC);
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
      return thread.gives(wake_futex(thread, futex, std::max(thread.integer(2), 1)));
    case FUTEX_CMP_REQUEUE:
      if (thread.read<int>(futex.word) != thread.integer(5)) {
        return thread.gives(-EAGAIN);
      }
      [[fallthrough]];
    case FUTEX_REQUEUE:
      return thread.gives(wake_futex(thread, futex, std::numeric_limits<int>::max()));
    default:
      return refuse_unknown(thread);
  }
}

Outcome Machine::wait_on_futex(Thread& thread, const Wait::Futex& futex, std::optional<clockid_t> absolute_on) {
  if (thread.call.was_woken) {
    return thread.gives(0);
  }
  if (thread.call.is_new && thread.read<std::uint32_t>(futex.word) != futex.expected) {
    return thread.gives(-EAGAIN);
  }
  if (has_timed_out(thread, [&] { return timespec_at(thread, thread.word(3)); }, absolute_on)) {
    return thread.gives(-ETIMEDOUT);
  }
  // The real call would take a deadline for the real clock's.
  return Wait{.futex = futex, .if_interrupted = thread.call.deadline ? std::optional<long>(-EINTR) : std::nullopt};
}

long Machine::wake_futex(const Thread& waker, const Wait::Futex& futex, int most) {
  std::vector<Thread*> waiters;
  for (Thread& thread : threads_) {
    if (thread.group == waker.group && thread.wait && thread.wait->futex && !thread.call.was_woken &&
        thread.wait->futex->word == futex.word && (thread.wait->futex->bits & futex.bits) != 0) {
      waiters.push_back(&thread);
    }
  }
  while (waiters.size() > static_cast<std::size_t>(most)) {
    waiters.erase(waiters.begin() + schedule_.below(static_cast<std::uint32_t>(waiters.size())));
  }
  for (Thread* const thread : waiters) {
    thread->call.was_woken = true;
    wake(*thread);
  }
  // Another process may have the same word at another address.
  for (Thread& thread : threads_) {
    if (futex.is_shared && thread.group != waker.group && thread.wait && thread.wait->futex &&
        thread.wait->futex->is_shared) {
      thread.call.was_woken = true;
      wake(thread);
    }
  }
  return static_cast<long>(waiters.size());
}

// The kernel clears a word as a thread ends, for whoever joins it, but finds nobody waiting there.
void Machine::wake_changed_futexes() {
  for (Thread& thread : threads_) {
    if (thread.wait && thread.wait->futex) {
      const Wait::Futex& futex = *thread.wait->futex;
      const std::string_view expected(reinterpret_cast<const char*>(&futex.expected), sizeof futex.expected);
      if (thread.read_up_to(futex.word, expected.size()) != expected) {
        thread.call.was_woken = true;
        wake(thread);
      }
    }
  }
}

}  // namespace weir::host
