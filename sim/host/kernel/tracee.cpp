#include "tracee.hpp"

#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <fstream>
#include <map>

namespace weir::host {
namespace {

constexpr std::uint64_t syscall_instruction = 0x050f;
constexpr std::uint64_t syscall_size = 2;
constexpr std::uint64_t code_segment_of_64_bits = 0x33;
constexpr std::string_view rdtsc = "\x0f\x31";
constexpr std::string_view rdtscp = "\x0f\x01\xf9";

iovec remote(Address address, std::size_t size) { return {std::bit_cast<void*>(address), size}; }

void require_all(ssize_t moved, std::size_t size) {
  if (moved < 0 && errno == ESRCH) {
    throw Gone{};
  }
  if (moved != static_cast<ssize_t>(size)) {
    throw BadAddress{};
  }
}

}  // namespace

void Tracee::request(int what, std::uint64_t address, std::uint64_t data) const {
  if (syscall(SYS_ptrace, what, id_, address, data) != 0) {
    throw Gone{};
  }
}

void Tracee::request(int what, std::uint64_t address, const void* data) const {
  request(what, address, std::bit_cast<std::uint64_t>(data));
}

void Tracee::resume(int signal) const { request(PTRACE_CONT, 0, static_cast<std::uint64_t>(signal)); }

void Tracee::detach() const { request(PTRACE_DETACH, 0, nullptr); }

bool Tracee::is_alive() const {
  unsigned long message = 0;
  return ptrace(PTRACE_GETEVENTMSG, id_, nullptr, &message) == 0;
}

pid_t Tracee::id_of_event() const {
  unsigned long message = 0;
  request(PTRACE_GETEVENTMSG, 0, &message);
  return static_cast<pid_t>(message);
}

void Tracee::load_call() { request(PTRACE_GETREGS, 0, &registers_); }

Arguments Tracee::arguments() const {
  return {registers_.rdi, registers_.rsi, registers_.rdx, registers_.r10, registers_.r8, registers_.r9};
}

void Tracee::answer(long result) const {
  request(PTRACE_POKEUSER, offsetof(user_regs_struct, orig_rax), ~std::uint64_t{0});
  request(PTRACE_POKEUSER, offsetof(user_regs_struct, rax), static_cast<std::uint64_t>(result));
}

// A death is only looked at, since a leader's is not reported before its threads have been reaped.
void Tracee::step(int how) const {
  request(how, 0, nullptr);
  for (siginfo_t news{};;) {
    if (waitid(P_PID, static_cast<id_t>(id_), &news, WSTOPPED | __WALL) == 0) {
      return;
    }
    if (errno != EINTR) {
      throw Gone{};
    }
  }
}

SignalSet Tracee::exchange_mask(SignalSet mask) const {
  SignalSet before = 0;
  request(PTRACE_GETSIGMASK, sizeof before, &before);
  request(PTRACE_SETSIGMASK, sizeof mask, &mask);
  return before;
}

long Tracee::run_call(user_regs_struct registers, const Arguments& arguments, int stops) const {
  std::tie(registers.rdi, registers.rsi, registers.rdx, registers.r10, registers.r8, registers.r9) =
      std::tuple_cat(arguments);
  request(PTRACE_SETREGS, 0, &registers);
  for (; stops > 0; --stops) {
    step(PTRACE_SYSCALL);
  }
  request(PTRACE_GETREGS, 0, &registers);
  return static_cast<long>(registers.rax);
}

long Tracee::perform(long number, const Arguments& arguments) {
  user_regs_struct other = registers_;
  other.orig_rax = static_cast<std::uint64_t>(number);
  const long result = run_call(other, arguments, 1);
  registers_.rax = static_cast<std::uint64_t>(result);
  request(PTRACE_SETREGS, 0, &registers_);
  return result;
}

void Tracee::rewind() {
  user_regs_struct before = registers_;
  before.rip -= syscall_size;
  before.rax = before.orig_rax;
  request(PTRACE_SETREGS, 0, &before);
  const SignalSet mask = exchange_mask(~SignalSet{0});
  step(PTRACE_CONT);
  std::ignore = exchange_mask(mask);
}

std::optional<Address> Tracee::finish_exec() {
  step(PTRACE_SYSCALL);
  load_call();
  return registers_.cs == code_segment_of_64_bits ? std::optional<Address>(registers_.rsp) : std::nullopt;
}

long Tracee::inject(long number, const Arguments& arguments) {
  std::uint64_t code = 0;
  request(PTRACE_PEEKTEXT, registers_.rip, &code);
  request(PTRACE_POKETEXT, registers_.rip, syscall_instruction);
  const SignalSet mask = exchange_mask(~SignalSet{0});
  user_regs_struct other = registers_;
  other.rax = static_cast<std::uint64_t>(number);
  const long result = run_call(other, arguments, 2);
  std::ignore = exchange_mask(mask);
  request(PTRACE_POKETEXT, registers_.rip, code);
  request(PTRACE_SETREGS, 0, &registers_);
  return result;
}

bool Tracee::emulate_counter(std::uint64_t cycles) {
  siginfo_t cause{};
  request(PTRACE_GETSIGINFO, 0, &cause);
  if (cause.si_code != SI_KERNEL) {
    return false;
  }
  load_call();
  const std::string code = read_up_to(registers_.rip, rdtscp.size());
  if (!code.starts_with(rdtsc) && code != rdtscp) {
    return false;
  }
  registers_.rip += code == rdtscp ? rdtscp.size() : rdtsc.size();
  registers_.rcx = code == rdtscp ? 0 : registers_.rcx;
  registers_.rax = static_cast<std::uint32_t>(cycles);
  registers_.rdx = cycles >> 32U;
  request(PTRACE_SETREGS, 0, &registers_);
  return true;
}

Tracee::Signals Tracee::signals() const {
  std::map<std::string, SignalSet, std::less<>> sets;
  std::ifstream status("/proc/" + std::to_string(id_) + "/status");
  for (std::string line; std::getline(status, line);) {
    if (constexpr std::size_t key = 6; line.starts_with("Sig") || line.starts_with("Shd")) {
      sets[line.substr(0, key)] = std::strtoull(line.substr(key + 1).c_str(), nullptr, 16);
    }
  }
  // Weir drops those that would stop a process.
  constexpr SignalSet without_effect = only(SIGCHLD) | only(SIGURG) | only(SIGWINCH) | only(SIGCONT) | only(SIGSTOP) |
                                       only(SIGTSTP) | only(SIGTTIN) | only(SIGTTOU);
  return {sets["SigPnd"] | sets["ShdPnd"], sets["SigBlk"], sets["SigIgn"] | (without_effect & ~sets["SigCgt"])};
}

void Tracee::read(Address from, std::span<std::byte> bytes) const {
  const iovec here{bytes.data(), bytes.size()};
  const iovec there = remote(from, bytes.size());
  require_all(process_vm_readv(id_, &here, 1, &there, 1, 0), bytes.size());
}

void Tracee::write(Address to, std::span<const std::byte> bytes) const {
  const iovec here{const_cast<std::byte*>(bytes.data()), bytes.size()};
  const iovec there = remote(to, bytes.size());
  require_all(process_vm_writev(id_, &here, 1, &there, 1, 0), bytes.size());
}

std::string Tracee::read_up_to(Address from, std::size_t size) const {
  std::string bytes(size, '\0');
  const iovec here{bytes.data(), size};
  const iovec there = remote(from, size);
  bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(process_vm_readv(id_, &here, 1, &there, 1, 0), 0)));
  return bytes;
}

}  // namespace weir::host
