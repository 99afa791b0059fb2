// The beginnings and ends of a program's threads and processes, and their signals.
#include <elf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <linux/seccomp.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bit>
#include <weir/errors.hpp>

#include "../process/starting.hpp"
#include "filter.hpp"
#include "machine.hpp"

namespace weir::host {
namespace {

constexpr std::size_t most_processes = 256;
constexpr std::size_t most_threads = 2048;
constexpr std::size_t random_bytes_at_start = 16;

[[noreturn]] void become_traced(const Command& command, const std::array<int, 4>& descriptors) {
  constexpr int error_pipe = 3;
  keep_only(descriptors);
  setsid();
  // These change from one command of a shell to the next. They would move Python's heap, whose addresses seed OpenSSL.
  for (const char* const name : {"_", "OLDPWD", "SHLVL"}) {
    unsetenv(name);  // NOLINT(concurrency-mt-unsafe): a forked process has one thread
  }
  personality(ADDR_NO_RANDOMIZE);
  ptrace(PTRACE_TRACEME, 0, nullptr, nullptr);
  kill(getpid(), SIGSTOP);
  become_program(command, error_pipe, [] {
    prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &call_filter());
  });
}

std::optional<int> status_of(pid_t id) {
  int status = 0;
  return TEMP_FAILURE_RETRY(waitpid(id, &status, __WALL)) == id ? std::optional(status) : std::nullopt;
}

/// The auxiliary vector lies behind the arguments and the environment, each of which ends with a null.
Address auxiliary_vector_of(const Tracee& tracee, Address stack) {
  constexpr std::size_t words_at_once = 512;
  Address place = stack + sizeof(Address);
  for (int nulls = 0; nulls < 2;) {
    const std::string words = tracee.read_up_to(place, words_at_once * sizeof(Address));
    if (words.empty()) {
      throw Gone{};
    }
    for (std::size_t at = 0; at < words.size() && nulls < 2; at += sizeof(Address), place += sizeof(Address)) {
      nulls += words.find_first_not_of('\0', at) >= at + sizeof(Address) ? 1 : 0;
    }
  }
  return place;
}

}  // namespace

Descriptor Thread::copy_of(int number) const {
  const auto copy = static_cast<int>(syscall(SYS_pidfd_getfd, group->handle.number(), number, 0));
  if (copy < 0 && errno == ESRCH) {
    throw Gone{};
  }
  return Descriptor(copy < 0 && errno == EBADF ? copy : checked(copy, "pidfd_getfd"));
}

OpenFile Thread::file_of(int number) const {
  OpenFile file{copy_of(number)};
  fstat(file.descriptor.number(), &file.status);
  return file;
}

void Machine::launch() {
  Ends input = new_pipe();
  Ends output = new_terminal();
  const Ends errors = new_pipe();
  Ends failure = new_pipe();
  fstat(output.written.number(), outputs_.data());
  fstat(errors.written.number(), &outputs_[1]);
  first_process_ = checked(fork(), "fork");
  if (first_process_ == 0) {
    become_traced(plan_.command,
                  {input.read.number(), output.written.number(), errors.written.number(), failure.written.number()});
  }
  failure.written.close();
  std::optional<int> status = status_of(first_process_);
  ptrace(PTRACE_SETOPTIONS, first_process_, nullptr,
         PTRACE_O_EXITKILL | PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC | PTRACE_O_TRACECLONE |
             PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK);
  for (; status && WIFSTOPPED(*status) && *status >> 16 != PTRACE_EVENT_EXEC; status = status_of(first_process_)) {
    ptrace(PTRACE_CONT, first_process_, nullptr, nullptr);
  }
  if (!status || !WIFSTOPPED(*status)) {
    int error = ECHILD;
    std::ignore = ::read(failure.read.number(), &error, sizeof error);
    refuse_to_start(plan_.command, error);
  }
  terminal_ = std::move(output.read);
  take_input(std::move(input.written));
  add_thread(first_process_, nullptr);
  on_exec(first_process_);
}

Thread& Machine::add_thread(pid_t id, ThreadGroup* group) {
  if (group == nullptr) {
    group = &groups_.emplace_back(ThreadGroup{id, Descriptor(static_cast<int>(syscall(SYS_pidfd_open, id, 0)))});
  }
  return threads_.emplace_back(id, *group, threads_begun_++);
}

void Machine::on_clone(Thread& parent, bool is_vfork) {
  const pid_t child = parent.id_of_event();
  if (std::erase(early_threads_, child) == 0) {
    status_of(child);
  }
  add_thread(child, tgkill(parent.group->id, child, 0) == 0 ? parent.group : nullptr);
  if (is_vfork) {
    parent.vfork_child = child;
    parent.due = never;
  }
  if (groups_.size() > most_processes || threads_.size() > most_threads) {
    remark(Remark::Kind::refusal,
           fmt::format("had more than {} processes or {} threads at once", most_processes, most_threads));
  }
}

// Whichever thread made the call now has the leader's id, and the others are gone.
void Machine::on_exec(pid_t process) {
  ThreadGroup& group = *std::ranges::find(groups_, process, &ThreadGroup::id);
  threads_.remove_if([&](const Thread& thread) { return thread.group == &group; });
  Thread& thread = add_thread(process, &group);
  current_ = &thread;
  on_family_news(process);
  if (const std::optional<Address> stack = thread.finish_exec(); !stack) {
    remark(Remark::Kind::refusal, "is or starts a 32-bit program");
  } else {
    Address place = auxiliary_vector_of(thread, *stack);
    for (Elf64_auxv_t entry{}; (entry = thread.read<Elf64_auxv_t>(place)).a_type != AT_NULL; place += sizeof entry) {
      if (entry.a_type == AT_SYSINFO_EHDR) {
        thread.store(place, Elf64_auxv_t{entry.a_type, {clock_.map_into(thread)}});
      } else if (entry.a_type == AT_RANDOM) {
        fill_at_random(thread, std::array{iovec{std::bit_cast<void*>(entry.a_un.a_val), random_bytes_at_start}});
      }
    }
  }
  charge(thread);
  current_ = nullptr;
}

void Machine::remove(pid_t thread) {
  if (current_ != nullptr && current_->id() == thread) {
    current_ = nullptr;
  }
  threads_.remove_if([&](const Thread& one) { return one.id() == thread; });
}

// Threads that wait die only with their process, or as another of its threads starts a program.
void Machine::on_death(pid_t id, int status) {
  const auto thread = std::ranges::find(threads_, id, &Thread::id);
  if (thread == threads_.end()) {
    return;
  }
  ThreadGroup& group = *thread->group;
  const bool takes_its_process = thread->is_leader() || (&*thread == current_ && !thread->is_exiting);
  const bool has_exited = thread->is_exiting;
  remove(id);
  if (takes_its_process) {
    bury(group, id == group.id ? std::optional(status) : std::nullopt);
  } else if (has_exited) {
    wake_changed_futexes();
    on_family_news(0);
  }
}

// A leader's end is reported only after those of its threads.
void Machine::bury(ThreadGroup& group, std::optional<int> status) {
  const pid_t process = group.id;
  if (!status) {
    syscall(SYS_pidfd_send_signal, group.handle.number(), SIGKILL, nullptr, 0);
  }
  const auto reap = [](pid_t id) {
    std::optional<int> last = status_of(id);
    for (; last && WIFSTOPPED(*last); last = status_of(id)) {
    }
    return last;
  };
  std::vector<pid_t> members;
  for (const Thread& thread : threads_) {
    if (thread.group == &group) {
      members.push_back(thread.id());
    }
  }
  for (const pid_t member : members) {
    if (member != process) {
      reap(member);
    }
    remove(member);
  }
  status = status ? status : reap(process);
  groups_.remove_if([&](const ThreadGroup& one) { return one.id == process; });
  std::erase_if(timers_, [&](const auto& timer) { return timer.first.first == process; });
  are_files_stale_ = has_been_active_ = true;
  if (process == first_process_) {
    kill_all();
    end(status.value_or(SIGKILL));
  } else if (!ending()) {
    on_family_news(process);
    note_signal();
  }
}

// SIGKILL is the one signal that takes a thread out of its stop, so that it would die at some moment of its own.
void Machine::bury_the_killed() {
  for (auto thread = threads_.begin(); thread != threads_.end();) {
    if (thread->is_alive()) {
      ++thread;
    } else {
      bury(*thread->group);
      thread = threads_.begin();
    }
  }
}

void Machine::kill_all() {
  for (const pid_t unknown : std::exchange(early_threads_, {})) {
    kill(unknown, SIGKILL);
    status_of(unknown);
  }
  while (!groups_.empty()) {
    bury(groups_.back());
  }
}

void Machine::on_family_news(pid_t process) {
  for (Thread& thread : threads_) {
    if (process != 0 && thread.vfork_child == process) {
      thread.vfork_child = 0;
      wake(thread);
    } else if (thread.wait && thread.wait->is_for_children) {
      wake(thread);
    }
  }
  are_files_stale_ = true;
}

void Machine::note_signal(pid_t thread) {
  for (Thread& one : threads_) {
    if (thread == 0 || one.id() == thread) {
      one.may_have_signal = one.group->has_been_signalled = true;
      if (one.wait || one.is_leader()) {
        wake(one);
      }
    }
  }
}

void Machine::signal(int number) {
  if (number == SIGSTOP || number == SIGCONT) {
    is_paused_ = number == SIGSTOP;
  } else if (number == SIGKILL) {
    kill_all();
  } else if (!threads_.empty()) {
    kill(-first_process_, number);
    note_signal();
  }
}

pid_t Machine::hand_over() {
  for (const ThreadGroup& group : groups_) {
    kill(group.id, SIGSTOP);
  }
  for (const Thread& thread : threads_) {
    thread.detach();
  }
  threads_.clear();
  groups_.clear();
  return first_process_;
}

// The process's files are reached through its leader, so that one goes last.
Outcome Machine::exit_thread(Thread& thread) {
  const auto is_sibling = [&](const Thread& other) { return other.group == thread.group && &other != &thread; };
  if (thread.is_leader() && std::ranges::any_of(threads_, is_sibling)) {
    return Wait{.is_for_children = true};
  }
  thread.is_exiting = true;
  return goes_on;
}

Outcome Machine::wait_for_child(Thread& thread) {
  const bool is_waitid = thread.number() == SYS_waitid;
  Arguments arguments = thread.arguments();
  std::uint64_t& options = arguments.at(is_waitid ? 3 : 2);
  if ((options & WNOHANG) != 0) {
    return goes_on;
  }
  options |= WNOHANG;
  if (thread.perform(thread.number(), arguments) != 0 ||
      (is_waitid && thread.read<siginfo_t>(arguments[2]).si_pid != 0)) {
    return goes_on;
  }
  thread.rewind();
  return Wait{.is_for_children = true};
}

Outcome Machine::send_signal(Thread& thread) {
  const long number = thread.number();
  thread.perform(number, thread.arguments());
  note_signal(number == SYS_tgkill ? thread.integer(1) : number == SYS_tkill ? thread.integer(0) : 0);
  return goes_on;
}

Outcome Machine::wait_for_signal(Thread& thread) {
  return Wait{.signal_mask = thread.number() == SYS_rt_sigsuspend ? thread.word(0) : 0};
}

Outcome Machine::take_signal(Thread& thread) {
  if ((thread.signals().pending & thread.read<SignalSet>(thread.word(0))) != 0) {
    return goes_on;
  }
  return has_timed_out(thread, [&] { return timespec_at(thread, thread.word(2)); }) ? thread.gives(-EAGAIN) : Wait{};
}

}  // namespace weir::host
