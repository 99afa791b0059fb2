// What the machine allows, and the namespaces in which a run's processes have the same ids and paths every time.
#include <fmt/format.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <weir/errors.hpp>

#include "filter.hpp"
#include "machine.hpp"

namespace weir::host {
namespace {

constexpr const char* folder_of_a_run = "/dev/shm";

int wait_for(pid_t child) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return status;
}

/// Whether it succeeds in a process that is thrown away.
bool works(const std::function<bool()>& attempt) {
  const pid_t child = checked(fork(), "fork");
  if (child == 0) {
    _exit(attempt() ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  return wait_for(child) == 0;
}

/// Empty if it has all that it needs.
std::string_view what_tracing_lacks() {
  const pid_t child = checked(fork(), "fork");
  if (child == 0) {
    _exit(ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) == 0 ? kill(getpid(), SIGSTOP) : EXIT_FAILURE);
  }
  if (const int status = wait_for(child); !WIFSTOPPED(status)) {
    return "ptrace";
  }
  const Descriptor handle(static_cast<int>(syscall(SYS_pidfd_open, child, 0)));
  const bool can_copy =
      Descriptor(static_cast<int>(syscall(SYS_pidfd_getfd, handle.number(), -1, 0))) || errno == EBADF;
  const bool can_read = !Tracee(child).read_up_to(std::bit_cast<Address>(&folder_of_a_run), 1).empty();
  kill(child, SIGKILL);
  wait_for(child);
  if (!handle || !can_copy || !can_read) {
    return can_read ? "pidfd_getfd" : "process_vm_readv";
  }
  const sock_fprog& filter = call_filter();
  return works([&] {
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter) == 0;
  })
             ? ""
             : "seccomp";
}

bool write_all(const char* file, const std::string& text) {
  return static_cast<bool>(std::ofstream(file) << text << std::flush);
}

// A user namespace would cost root its access to other users' files, so it is the second choice.
bool unshare_ids_and_mounts() {
  const uid_t user = geteuid();
  const gid_t group = getegid();
  return unshare(CLONE_NEWPID | CLONE_NEWNS) == 0 ||
         (unshare(CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNS) == 0 && write_all("/proc/self/setgroups", "deny") &&
          write_all("/proc/self/uid_map", fmt::format("{0} {0} 1", user)) &&
          write_all("/proc/self/gid_map", fmt::format("{0} {0} 1", group)));
}

/// The caller stays outside, and ends as its child does, in which this returns.
bool enter_namespaces() {
  if (!unshare_ids_and_mounts()) {
    return false;
  }
  if (const pid_t first = checked(fork(), "fork"); first != 0) {
    const int status = wait_for(first);
    if (WIFSIGNALED(status)) {
      kill(getpid(), WTERMSIG(status));
    }
    _exit(WEXITSTATUS(status));
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // The first of these keeps the others from being seen outside.
  return mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) == 0 &&
         mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr) == 0 &&
         mount("weir", folder_of_a_run, "tmpfs", MS_NOSUID | MS_NODEV, nullptr) == 0;
}

struct Allowed {
  std::string_view lack = what_tracing_lacks();
  bool namespaces = works(enter_namespaces);
  bool fixed_addresses = works([] { return personality(ADDR_NO_RANDOMIZE) >= 0; });
};

const Allowed& allowed() {
  static const Allowed found;
  return found;
}

// A switch between Weir and a program is several times faster on one core.
void stay_on_this_core() {
  cpu_set_t cores{};
  CPU_SET(static_cast<std::size_t>(sched_getcpu()), &cores);
  sched_setaffinity(0, sizeof cores, &cores);
}

void interrupt_waits_regularly() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) {};
  sigaction(SIGALRM, &action, nullptr);
  const timeval interval{0, Duration(watch_interval).count()};
  const itimerval timer{interval, interval};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

}  // namespace

void require_tracing() {
  if (!allowed().lack.empty()) {
    throw InputError(fmt::format(
        "programs cannot be traced here, since {} is forbidden or missing; `weir serve` tests them without that",
        allowed().lack));
  }
}

Isolation isolate() {
  Isolation isolation;
  if (allowed().namespaces) {
    checked(enter_namespaces() ? 0 : -1, "entering a namespace");
    isolation.own_folder = folder_of_a_run;
  } else {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    isolation.missing.emplace_back("namespaces, which fix process ids and {dir}");
  }
  if (!allowed().fixed_addresses) {
    isolation.missing.emplace_back("turning address randomisation off");
  }
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  stay_on_this_core();
  interrupt_waits_regularly();
  return isolation;
}

}  // namespace weir::host
