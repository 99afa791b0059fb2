#pragma once

#include <sys/stat.h>

#include <weir/host/descriptor.hpp>

#include "tracee.hpp"

namespace weir::host {

constexpr Duration never = Duration::max();

/// One of a program's processes.
struct ThreadGroup {
  pid_t id = 0;
  Descriptor handle;
  bool has_been_signalled = false;
};

/// Weir's own descriptor for one of a program's open files.
struct OpenFile {
  Descriptor descriptor;
  struct stat status{};

  [[nodiscard]] bool is_on_disk() const { return S_ISREG(status.st_mode) || S_ISDIR(status.st_mode); }
  [[nodiscard]] bool is(const struct stat& other) const {
    return status.st_dev == other.st_dev && status.st_ino == other.st_ino;
  }
};

/// What a thread waits for, besides its deadline and a signal. When any of it comes, its call is looked at again.
struct Wait {
  struct Futex {
    Address word = 0;
    std::uint32_t expected = 0;
    std::uint32_t bits = 0;
    bool is_shared = false;
  };

  std::vector<std::pair<Descriptor, short>> files;
  std::optional<Futex> futex;
  bool is_for_children = false;  ///< Until a process ends or starts another program, or a thread ends.
  Duration look_again_at = never;
  Address signal_mask = 0;  ///< What the call puts in place of the thread's own.
  /// What it gives if a signal comes. Without this the real call is made, which the signal ends at once.
  std::optional<long> if_interrupted;
};

/// What becomes of a system call: the thread goes on, or else it waits.
using Outcome = std::optional<Wait>;
constexpr std::nullopt_t goes_on = std::nullopt;

struct Thread : Tracee {
  /// What lasts from the start of a system call to its end.
  struct Call {
    std::optional<OpenFile> file;  ///< As it was at the start.
    std::optional<Duration> deadline;
    bool is_deadline_a_time_of_day = false;
    bool is_new = true;
    bool was_woken = false;
    std::size_t written = 0;
  };

  Thread(pid_t id, ThreadGroup& of, std::uint32_t in_order) : Tracee(id), group(&of), ordinal(in_order) {}

  [[nodiscard]] bool is_leader() const { return id() == group->id; }
  [[nodiscard]] Outcome gives(long result) const {
    answer(result);
    return goes_on;
  }
  /// Without a descriptor if the program has none of that number.
  [[nodiscard]] Descriptor copy_of(int number) const;
  [[nodiscard]] OpenFile file_of(int number) const;

  ThreadGroup* group;
  std::uint32_t ordinal;
  Call call;
  std::optional<Wait> wait;
  Duration due{};         ///< The end of its wait or its rest.
  pid_t vfork_child = 0;  ///< It has lent its memory to that process.
  std::uint32_t preemptions = 0;
  std::uint32_t polls = 0;  ///< Calls in a row that only looked at the time or for work.
  std::uint32_t looks = 0;  ///< The last of those, which did not wait either.
  bool is_in_call = false;
  bool may_have_signal = false;
  bool is_exiting = false;
};

}  // namespace weir::host
