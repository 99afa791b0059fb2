// Real programs in virtual time. Weir traces them, lets one thread run at a time, and answers every system call that
// could wait or tell the time. Files, pipes and memory stay the real kernel's.
#pragma once

#include <memory>
#include <weir/detail/deadline.hpp>
#include <weir/host/process.hpp>

namespace weir::host {

/// What two runs of one seed are compared by.
struct LoggedCall {
  std::string program;
  std::uint32_t thread = 0;
  Duration at{};
  std::string name;
  std::uint64_t content = 0;  ///< A hash of what it wrote, or read from `file`.
  std::string file;           ///< Only for the read of a file, which takes no time and is no call to compare.

  bool operator==(const LoggedCall&) const = default;
};
using CallLog = std::vector<LoggedCall>;

/// Where the two logs part, as a clause.
std::string first_difference(const CallLog& one, const CallLog& other);

/// The only places that a program can connect to.
struct Cluster {
  std::vector<std::string> hosts;
  std::uint16_t port = 0;
  /// Takes the server's end of a connection. If that is reset, not just closed, `on_reset` is to be called first.
  std::function<void(Descriptor socket, std::uint32_t server, std::function<void()> on_reset)> accept;
};

/// What a node's clocks say.
struct ClockReading {
  Duration monotonic{};
  Duration jumped{};  ///< How far the time of day has been moved.
};

class TracedProcess : public Process {
 public:
  struct Plan {
    std::string name;
    Command command;
    std::size_t longest_line = usual_longest_line;
    std::uint64_t seed = 0;
    Cluster cluster;
    Deadline deadline;
    /// How long a thread may compute without a system call.
    std::chrono::milliseconds stall{};
    std::uint64_t memory_bytes = 0;
    CallLog* log = nullptr;
  };

  /// What Weir has to say of a program, as a clause that follows its name.
  struct Remark {
    enum class Kind : std::uint8_t {
      unreachable,   ///< It goes on.
      unknown_call,  ///< It goes on, but what it then does wrong may be Weir's fault.
      refusal,       ///< It cannot be run, and has been stopped.
      spin,          ///< It has been stopped.
    };
    Kind kind = Kind::refusal;
    std::string text;
  };

  /// Only in a process that has called `isolate`. Throws InputError.
  static std::unique_ptr<TracedProcess> start(Plan plan);

  /// Its threads run until all wait, or until its clock is a moment ahead of this one.
  virtual void run(ClockReading clock) = 0;
  /// On its monotonic clock, unless it is woken.
  [[nodiscard]] virtual Duration next_due() const = 0;
  /// Something has happened on one of its connections.
  virtual void wake() = 0;
  /// Whether it has made a call since this was last asked that could have sent on a connection, or closed one.
  virtual bool take_activity() = 0;
  virtual std::vector<Remark> take_remarks() = 0;
  [[nodiscard]] virtual std::uint64_t calls() const = 0;
  /// Stops it for good, no longer traced, and gives its process id.
  virtual pid_t hand_over() = 0;

 protected:
  using Process::Process;
};

/// Throws InputError if this machine does not let Weir trace programs.
void require_tracing();

struct Isolation {
  /// An empty folder that has the same name in every run, and goes with it. Empty without namespaces.
  std::string own_folder;
  /// What this machine does not allow, so that a program may see it change from run to run.
  std::vector<std::string> missing;
};

/// Makes this process fit to trace the programs of one run. If it can, it goes on as the first process of a namespace
/// of its own, so call it only in a process that ends with the run.
Isolation isolate();

}  // namespace weir::host
