// One thread's run from a system call to its next, and what Weir does if it never gets there.
#include <fmt/format.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <weir/detail/activity.hpp>
#include <weir/detail/spelling.hpp>

#include "filter.hpp"
#include "machine.hpp"

namespace weir::host {
namespace {

/// A turn has between this many and twice as many, or a loop could be stopped with its lock held every time.
constexpr std::uint32_t least_readings_in_a_turn = 128;
constexpr std::uint64_t cycles_in_a_microsecond = 2000;
/// Reading and writing files takes no time, unless it goes on and on.
constexpr std::uint32_t most_calls_at_once = 4096;
/// A thread may be waiting for another by spinning, so it is set aside so many times before it counts as stuck.
constexpr std::uint32_t preemptions_to_be_stuck = 5;
constexpr Duration rest_after_preemption = std::chrono::milliseconds(100);
constexpr std::size_t most_logged_calls = 1'000'000;
constexpr std::size_t most_logged_bytes = 65'536;

std::chrono::nanoseconds processor_time_of(pid_t process) {
  clockid_t clock = 0;
  timespec time{};
  clock_getcpuclockid(process, &clock);
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

/// Without what it has mapped from files, which the kernel can drop.
std::uint64_t memory_of(pid_t process) {
  std::uint64_t reserved = 0;
  std::uint64_t resident = 0;
  std::uint64_t of_files = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> reserved >> resident >> of_files;
  return (resident - of_files) * static_cast<std::uint64_t>(getpagesize());
}

/// Nothing while it is running, or waiting for a processor.
std::optional<long> call_in_progress(pid_t thread) {
  long number = -1;
  std::ifstream file(fmt::format("/proc/{}/syscall", thread));
  return file >> number && number >= 0 ? std::optional(number) : std::nullopt;
}

}  // namespace

// Processor time decides, not the wall clock, so that a loaded machine changes nothing.
std::pair<pid_t, int> Machine::wait_for_news(Thread& running) {
  std::optional<std::chrono::nanoseconds> used_before;
  std::chrono::milliseconds blocked{};
  for (int status = 0;;) {
    if (const pid_t id = waitpid(-1, &status, __WALL); id > 0 || errno != EINTR) {
      return id > 0 ? std::pair(id, status) : throw Gone{};
    }
    detail::pulse();
    const std::chrono::nanoseconds used = processor_time_of(running.group->id);
    used_before = used_before.value_or(used);
    const std::optional<long> call = call_in_progress(running.id());
    blocked += call ? watch_interval : std::chrono::milliseconds{};
    if (blocked >= plan_.stall) {
      remark(Remark::Kind::refusal,
             fmt::format("was held up for {} in the system call {}, whose wait Weir cannot follow",
                         detail::duration_text(plan_.stall), name_of_call(call.value_or(0))));
    }
    if (memory_of(running.group->id) > plan_.memory_bytes) {
      remark(Remark::Kind::refusal,
             fmt::format("took more than {} MB of memory (program_mb)", plan_.memory_bytes >> 20U));
    }
    is_stopped_ = is_stopped_ || plan_.deadline.has_passed();
    if (is_stopped_) {
      return {};
    }
    if (used - *used_before >= plan_.stall / preemptions_to_be_stuck) {
      used_before = used;
      ++running.preemptions;
      tgkill(running.group->id, running.id(), SIGSTOP);
    }
  }
}

bool Machine::on_call(Thread& thread) {
  thread.load_call();
  thread.preemptions = 0;
  thread.call = {};
  if (!is_dealt_with_at_once(thread)) {
    thread.is_in_call = true;
    calls_at_once_ = 0;
    return true;
  }
  thread.call = {};
  return ++calls_at_once_ % most_calls_at_once == 0;
}

bool Machine::is_turn_over(Thread& thread, int status) {
  const int event = status >> 16;  // NOLINT(hicpp-signed-bitwise): ptrace's own form
  int signal = event == 0 ? WSTOPSIG(status) : 0;
  if (event == PTRACE_EVENT_SECCOMP && on_call(thread)) {
    return true;
  }
  if (event == PTRACE_EVENT_CLONE || event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK) {
    on_clone(thread, event == PTRACE_EVENT_VFORK);
    return true;
  }
  if (signal == SIGSTOP && thread.preemptions > 0) {
    if (thread.preemptions >= preemptions_to_be_stuck) {
      remark(Remark::Kind::spin,
             fmt::format("computed for {} without waiting or reading the clock", detail::duration_text(plan_.stall)));
    }
    thread.due = clock_.now() + rest_after_preemption;
    return true;
  }
  if (signal == SIGSEGV &&
      thread.emulate_counter(static_cast<std::uint64_t>(clock_.now().count()) * cycles_in_a_microsecond)) {
    if (!clock_.take_reading()) {
      return true;
    }
    signal = 0;
  }
  // A real stop would be Weir's to end. These arrive once more if they are passed on and stop the process.
  siginfo_t cause{};
  const bool is_stop = signal == SIGSTOP || ((signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU) &&
                                             ptrace(PTRACE_GETSIGINFO, thread.id(), nullptr, &cause) != 0);
  thread.resume(is_stop ? 0 : signal);
  return false;
}

void Machine::run_to_next_call(Thread& thread) {
  clock_.allow_readings(least_readings_in_a_turn + schedule_.below(least_readings_in_a_turn));
  thread.resume();
  while (current_ != nullptr && !is_stopped_) {
    const auto [id, status] = wait_for_news(thread);
    if (id == 0) {
      return;
    }
    if (!WIFSTOPPED(status)) {
      on_death(id, status);
    } else if (status >> 16 == PTRACE_EVENT_EXEC) {
      on_exec(id);
    } else if (id != thread.id()) {
      early_threads_.push_back(id);
    } else if (is_turn_over(thread, status)) {
      charge(thread);
      return;
    }
  }
}

void Machine::log_call(const Thread& thread) {
  if (plan_.log == nullptr || plan_.log->size() >= most_logged_calls) {
    return;
  }
  LoggedCall logged{plan_.name, thread.ordinal, clock_.now(), name_of_call(thread.number())};
  const std::optional<OpenFile>& file = thread.call.file;
  if (handler_of(thread.number()) == &Machine::write) {
    logged.name += fmt::format(" to descriptor {}", thread.integer(0));
    logged.content = detail::hash_text(bytes_written_by(thread, 0, most_logged_bytes));
  } else if (file && file->is_on_disk()) {
    const int number = file->descriptor.number();
    std::string bytes(thread.number() == SYS_read ? std::min<std::size_t>(thread.word(2), most_logged_bytes) : 0, '\0');
    const ssize_t size = pread(number, bytes.data(), bytes.size(), lseek(number, 0, SEEK_CUR));
    bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
    std::error_code ignored;
    logged.content = detail::hash_text(bytes);
    logged.file = std::filesystem::read_symlink(fmt::format("/proc/self/fd/{}", number), ignored);
  }
  plan_.log->push_back(std::move(logged));
}

}  // namespace weir::host
