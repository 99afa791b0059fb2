#pragma once

#include <sys/types.h>
#include <sys/user.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace weir::host {

using Address = std::uint64_t;
using Arguments = std::array<std::uint64_t, 6>;
using SignalSet = std::uint64_t;

constexpr SignalSet only(int signal) { return SignalSet{1} << static_cast<unsigned>(signal - 1); }

/// The thread has been killed behind Weir's back, or by another of the program's.
struct Gone {};
/// The program has passed a pointer that leads nowhere.
struct BadAddress {};

/// One thread that ptrace has stopped. All of these throw Gone, and those that touch memory BadAddress.
class Tracee {
 public:
  explicit Tracee(pid_t id) : id_(id) {}

  [[nodiscard]] pid_t id() const { return id_; }
  void resume(int signal = 0) const;
  void detach() const;
  [[nodiscard]] bool is_alive() const;
  [[nodiscard]] pid_t id_of_event() const;

  /// At the start of a system call.
  void load_call();
  [[nodiscard]] long number() const { return static_cast<long>(registers_.orig_rax); }
  [[nodiscard]] Arguments arguments() const;
  [[nodiscard]] std::uint64_t word(std::size_t argument) const { return arguments().at(argument); }
  [[nodiscard]] int integer(std::size_t argument) const { return static_cast<int>(word(argument)); }
  /// The call is not made, and gives this.
  void answer(long result) const;
  /// Makes another call in its place, which must not wait. The thread then stands behind its own, with that result.
  long perform(long number, const Arguments& arguments);
  /// After `perform`: it stands at the start of its own call again.
  void rewind();

  /// After `exec`, with none of the new program's code run: its stack pointer. Nothing for a 32-bit program.
  std::optional<Address> finish_exec();
  /// Then a system call can be made for it.
  long inject(long number, const Arguments& arguments);
  /// True if it has been stopped by reading the processor's time-stamp counter, which then gives this.
  bool emulate_counter(std::uint64_t cycles);

  struct Signals {
    SignalSet pending = 0;
    SignalSet blocked = 0;
    SignalSet ignored = 0;
  };
  [[nodiscard]] Signals signals() const;

  void read(Address from, std::span<std::byte> bytes) const;
  void write(Address to, std::span<const std::byte> bytes) const;
  /// As much as there is before memory ends.
  [[nodiscard]] std::string read_up_to(Address from, std::size_t size) const;

  template <class T>
  [[nodiscard]] T read(Address from) const {
    T value{};
    read(from, std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }
  /// Nothing is written to a null pointer.
  template <class T>
  void store(Address to, const T& value) const {
    if (to != 0) {
      write(to, std::as_bytes(std::span(&value, 1)));
    }
  }

 private:
  void request(int what, std::uint64_t address, const void* data) const;
  void request(int what, std::uint64_t address, std::uint64_t data) const;
  void step(int how) const;
  [[nodiscard]] SignalSet exchange_mask(SignalSet mask) const;
  long run_call(user_regs_struct registers, const Arguments& arguments, int stops) const;

  pid_t id_;
  user_regs_struct registers_{};
};

}  // namespace weir::host
