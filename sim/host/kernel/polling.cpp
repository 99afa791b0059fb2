// Weir asks the kernel about its own copies of the descriptors. Nothing can change while a thread waits for the answer.
#include <sys/syscall.h>
#include <unistd.h>

#include "machine.hpp"

namespace weir::host {
namespace {

constexpr std::size_t most_polled = 65'536;

std::optional<Duration> milliseconds_or_none(int count) {
  return count < 0 ? std::nullopt : std::optional<Duration>(std::chrono::milliseconds(count));
}

/// Fills in what is ready, and gives the wait for it.
Wait look_at(const Thread& thread, std::span<pollfd> wanted) {
  Wait wait;
  std::vector<pollfd> copies;
  copies.reserve(wanted.size());
  for (const pollfd& one : wanted) {
    wait.files.emplace_back(one.fd < 0 ? Descriptor() : thread.copy_of(one.fd), one.events);
    copies.push_back({wait.files.back().first.number(), one.events, 0});
  }
  checked(static_cast<int>(TEMP_FAILURE_RETRY(::poll(copies.data(), copies.size(), 0))), "poll");
  for (std::size_t index = 0; pollfd & one : wanted) {
    one.revents = one.fd >= 0 && copies[index].fd < 0 ? short{POLLNVAL} : copies[index].revents;
    ++index;
  }
  return wait;
}

/// Reading, writing and exceptions: what `select` asks `poll`, and what counts as an answer.
constexpr std::array<std::pair<short, short>, 3> select_events{
    {{POLLIN, POLLIN | POLLHUP | POLLERR}, {POLLOUT, POLLOUT | POLLERR}, {POLLPRI, POLLPRI}}};

}  // namespace

Outcome Machine::poll(Thread& thread) {
  if (thread.word(1) > most_polled) {
    return thread.gives(-EINVAL);
  }
  const bool has_mask = thread.number() == SYS_ppoll;
  std::vector<pollfd> wanted(thread.word(1));
  thread.read(thread.word(0), std::as_writable_bytes(std::span(wanted)));
  const bool has_old_answers = std::ranges::any_of(wanted, &pollfd::revents);
  Wait wait = look_at(thread, wanted);
  if (std::ranges::any_of(wanted, &pollfd::revents)) {
    return goes_on;
  }
  if (has_timed_out(thread, [&] {
        return has_mask ? timespec_at(thread, thread.word(2)) : milliseconds_or_none(thread.integer(2));
      })) {
    if (has_old_answers) {
      thread.write(thread.word(0), std::as_bytes(std::span(wanted)));
    }
    return thread.gives(0);
  }
  wait.signal_mask = has_mask ? thread.word(3) : 0;
  return wait;
}

Outcome Machine::select(Thread& thread) {
  constexpr std::size_t bits = 64;
  const auto count = std::min(static_cast<std::size_t>(std::max(thread.integer(0), 0)), most_polled);
  std::vector<std::uint64_t> set((count + bits - 1) / bits);
  std::vector<pollfd> wanted;
  std::vector<short> answers;
  for (std::size_t argument = 1; const auto& [events, answer] : select_events) {
    if (const Address address = thread.word(argument++); address != 0) {
      thread.read(address, std::as_writable_bytes(std::span(set)));
      for (std::size_t number = 0; number < count; ++number) {
        if ((set[number / bits] >> (number % bits) & 1U) != 0) {
          wanted.push_back({static_cast<int>(number), events, 0});
          answers.push_back(static_cast<short>(answer | POLLNVAL));
        }
      }
    }
  }
  Wait wait = look_at(thread, wanted);
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    if ((wanted[index].revents & answers[index]) != 0) {
      return goes_on;
    }
    if (wanted[index].revents != 0) {
      wait.files[index].first.close();  // A hang-up that `select` does not report would wake it again and again.
    }
  }
  const bool has_mask = thread.number() == SYS_pselect6;
  if (has_timed_out(thread, [&] { return (has_mask ? timespec_at : timeval_at)(thread, thread.word(4)); })) {
    std::ranges::fill(set, 0);
    for (const Address address : {thread.word(1), thread.word(2), thread.word(3)}) {
      thread.write(address, std::as_bytes(std::span(set)).first(address != 0 ? set.size() * sizeof set[0] : 0));
    }
    thread.store(thread.word(4), timespec{});
    return thread.gives(0);
  }
  wait.signal_mask = has_mask && thread.word(5) != 0 ? thread.read<Address>(thread.word(5)) : 0;
  return wait;
}

Outcome Machine::epoll_wait(Thread& thread) {
  std::array wanted{pollfd{thread.integer(0), POLLIN, 0}};
  Wait wait = look_at(thread, wanted);
  if (wanted[0].revents != 0 || wanted[0].fd < 0) {
    return goes_on;
  }
  if (has_timed_out(thread, [&] { return milliseconds_or_none(thread.integer(3)); })) {
    return thread.gives(0);
  }
  wait.signal_mask = thread.number() == SYS_epoll_pwait ? thread.word(4) : 0;
  return wait;
}

}  // namespace weir::host
