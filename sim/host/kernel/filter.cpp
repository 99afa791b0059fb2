#include "filter.hpp"

#include <fcntl.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <sstream>
#include <weir/host/descriptor.hpp>

namespace weir::host {
namespace {

/// None of these waits for another thread, or gives anything that changes from run to run but by the user's files.
constexpr std::string_view left_to_the_kernel = R"(
  brk mmap munmap mremap mprotect madvise msync mincore mlock mlock2 munlock mlockall munlockall membarrier mbind mseal
  get_mempolicy set_mempolicy pkey_alloc pkey_free pkey_mprotect map_shadow_stack memfd_create shmget shmat shmdt shmctl
  close close_range dup dup2 dup3 pipe pipe2 socketpair listen shutdown eventfd eventfd2 epoll_create epoll_create1
  epoll_ctl ioctl lseek pread64 pwrite64 preadv pwritev copy_file_range fsync fdatasync sync syncfs sync_file_range
  fadvise64 readahead fallocate truncate ftruncate creat stat fstat lstat newfstatat statx statfs fstatfs access faccessat
  faccessat2 getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir rename renameat renameat2 link linkat unlink
  unlinkat symlink symlinkat readlink readlinkat mknod mknodat chmod fchmod fchmodat fchmodat2 chown fchown lchown
  fchownat umask utime utimes futimesat utimensat getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr setxattr
  lsetxattr fsetxattr removexattr lremovexattr fremovexattr inotify_init inotify_init1 inotify_add_watch inotify_rm_watch
  clone clone3 fork vfork execve execveat exit_group set_tid_address set_robust_list get_robust_list pidfd_open prctl
  arch_prctl personality seccomp uname getpid getppid gettid getuid geteuid getgid getegid getresuid getresgid getgroups
  setuid setgid setreuid setregid setresuid setresgid setgroups setfsuid setfsgid capget capset getpgrp getpgid setpgid
  getsid setsid getrlimit setrlimit prlimit64 getpriority setpriority ioprio_get ioprio_set sched_getparam sched_getattr
  sched_getscheduler sched_get_priority_min sched_get_priority_max clock_getres rt_sigaction rt_sigprocmask rt_sigreturn
  rt_sigpending sigaltstack restart_syscall
)";

/// Programs expect some kernels to lack these, and then do without.
constexpr std::string_view done_without = R"(
  rseq io_uring_setup io_setup epoll_pwait2 futex_waitv openat2 preadv2 pwritev2 sendfile splice tee vmsplice userfaultfd
  perf_event_open
)";

using FilterContext = std::unique_ptr<void, void (*)(scmp_filter_ctx)>;

// A call that is newer than libseccomp stops the program, and is then named by its number.
void add_rules(const FilterContext& context, std::uint32_t action, std::string_view names) {
  std::istringstream words{std::string(names)};
  for (std::string name; words >> name;) {
    seccomp_rule_add(context.get(), action, seccomp_syscall_resolve_name(name.c_str()), 0);
  }
}

void allow_if(const FilterContext& context, int call, const scmp_arg_cmp& condition) {
  seccomp_rule_add_array(context.get(), SCMP_ACT_ALLOW, call, 1, &condition);
}

void allow_but_for_waits(const FilterContext& context) {
  allow_if(context, SCMP_SYS(fcntl), {1, SCMP_CMP_LT, F_SETLKW, 0});
  for (const int command : {F_SETOWN, F_GETOWN, F_OFD_GETLK, F_OFD_SETLK}) {
    allow_if(context, SCMP_SYS(fcntl), {1, SCMP_CMP_EQ, static_cast<scmp_datum_t>(command), 0});
  }
  allow_if(context, SCMP_SYS(fcntl), {1, SCMP_CMP_GT, F_OFD_SETLKW, 0});
  // Half of an event loop's calls have no timeout.
  for (const int call : {SCMP_SYS(epoll_wait), SCMP_SYS(epoll_pwait)}) {
    allow_if(context, call, {3, SCMP_CMP_MASKED_EQ, UINT32_MAX, 0});
  }
}

std::vector<sock_filter> compile_filter() {
  const FilterContext context(seccomp_init(SCMP_ACT_TRACE(0)), seccomp_release);
  constexpr std::uint32_t as_a_tree = 2;
  seccomp_attr_set(context.get(), SCMP_FLTATR_CTL_OPTIMIZE, as_a_tree);
  add_rules(context, SCMP_ACT_ALLOW, left_to_the_kernel);
  add_rules(context, SCMP_ACT_ERRNO(ENOSYS), done_without);
  allow_but_for_waits(context);
  const Descriptor file(checked(memfd_create("filter", MFD_CLOEXEC), "memfd_create"));
  checked(seccomp_export_bpf(context.get(), file.number()), "seccomp_export_bpf");
  std::vector<sock_filter> code(BPF_MAXINSNS);
  const ssize_t size = pread(file.number(), code.data(), code.size() * sizeof(sock_filter), 0);
  code.resize(static_cast<std::size_t>(checked(static_cast<int>(size), "pread")) / sizeof(sock_filter));
  return code;
}

}  // namespace

const sock_fprog& call_filter() {
  static std::vector<sock_filter> code = compile_filter();
  static const sock_fprog filter{static_cast<unsigned short>(code.size()), code.data()};
  return filter;
}

std::string name_of_call(long number) {
  const std::unique_ptr<char, void (*)(void*)> name(
      seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, static_cast<int>(number)), std::free);
  return name ? name.get() : "number " + std::to_string(number);
}

}  // namespace weir::host
