// Inside a worker process.
#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <weir/detail/packing.hpp>
#include <weir/errors.hpp>

#include "shared_with_workers.hpp"

// A worker ends without the program's exit handlers, among which is the one that writes gcov's counts.
extern "C" [[gnu::weak]] void __gcov_dump();  // NOLINT(bugprone-reserved-identifier): gcov's own name

namespace weir::detail {
namespace {

void write_frame(int pipe, Frame::Kind kind, std::string_view bytes) {
  const std::string frame = pack(Frame{kind, bytes.size()}).append(bytes);
  for (std::string_view rest = frame; !rest.empty();) {
    const ssize_t written = write(pipe, rest.data(), rest.size());
    if (written < 0 && errno != EINTR) {
      _exit(EXIT_FAILURE);
    }
    rest.remove_prefix(written < 0 ? 0 : static_cast<std::size_t>(written));
  }
}

/// A test framework's handlers would report the crash as its own. Signals to stop are the parent's to act on.
void reset_signals() {
  for (const int fatal : {SIGSEGV, SIGABRT, SIGFPE, SIGBUS, SIGILL}) {
    static_cast<void>(std::signal(fatal, SIG_DFL));
  }
  for (const int request : {SIGINT, SIGTERM}) {
    static_cast<void>(std::signal(request, SIG_IGN));
  }
}

std::optional<WorkerLoss> attempt(const Work& work, Worker& worker) {
  using Cause = WorkerLoss::Cause;
  try {
    work.run(worker);
    return std::nullopt;
  } catch (const SettingsClash& clash) {
    return WorkerLoss{Cause::settings_clash, clash.what()};
  } catch (const InputError& error) {
    return WorkerLoss{Cause::bad_input, error.what()};
  } catch (const std::bad_alloc&) {
    return WorkerLoss{Cause::memory, "memory ran out"};
  } catch (const std::exception& error) {
    return WorkerLoss{Cause::crash, error.what()};
  } catch (...) {
    return WorkerLoss{Cause::crash, "an actor threw something that is not a std::exception"};
  }
}

}  // namespace

Worker::Worker(SharedWithWorkers& shared, std::size_t index, int pipe, const Deadline& deadline)
    : shared_(&shared), position_(&shared.positions[index].value), pipe_(pipe), deadline_(deadline) {
  deadline_.interrupted = &shared.control[0].stop;
}

std::uint64_t Worker::next_task() { return shared_->control[0].next_task++; }

void Worker::send(std::string_view message) const { write_frame(pipe_, Frame::Kind::message, message); }

void become_worker(SharedWithWorkers& shared, std::size_t index, int pipe, int parent, const Deadline& deadline,
                   const Work& work) {
  // It must not outlive a parent that is killed, which may have happened already.
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) {
    _exit(EXIT_FAILURE);
  }
  reset_signals();
  publish_activity_in(shared.activities_of(index));
  Worker worker(shared, index, pipe, deadline);
  const std::optional<WorkerLoss> loss = attempt(work, worker);

  // An actor may have printed something.
  std::cout.flush();
  static_cast<void>(std::fflush(nullptr));
  if (__gcov_dump != nullptr) {
    __gcov_dump();
  }
  write_frame(pipe, loss ? Frame::Kind::loss : Frame::Kind::finished, loss ? pack(*loss) : "");
  _exit(EXIT_SUCCESS);
}

}  // namespace weir::detail
