#include "keeper.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "starting.hpp"

namespace weir::host {
namespace {

constexpr int to_weir = 3;

void tell_weir(int number) { send(to_weir, &number, sizeof number, MSG_NOSIGNAL); }

/// Gives its id, or -1. Either way it tells Weir.
pid_t start_program(const Command& command) {
  std::array<int, 2> error_pipe{};
  const pid_t program = pipe2(error_pipe.data(), O_CLOEXEC) == 0 ? fork() : -1;
  int error = program < 0 ? errno : 0;
  if (program == 0) {
    become_program(command, error_pipe[1]);
  }
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, error_pipe[1]}) {
    close(number);
  }
  const bool has_failed = program < 0 || read(error_pipe[0], &error, sizeof error) > 0;
  tell_weir(error);
  return has_failed ? -1 : program;
}

/// Passes signals on until the program has ended, and gives its status; or until Weir has.
int look_after(pid_t program) {
  sigset_t child;
  sigemptyset(&child);
  sigaddset(&child, SIGCHLD);
  std::array<pollfd, 2> waits{{{to_weir, POLLIN, 0}, {signalfd(-1, &child, SFD_NONBLOCK), POLLIN, 0}}};
  for (int status = 0;;) {
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == program) {
        return status;
      }
    }
    poll(waits.data(), waits.size(), -1);
    signalfd_siginfo news{};
    if (read(waits[1].fd, &news, sizeof news) > 0 || waits[0].revents == 0) {
      continue;
    }
    char signal = 0;
    if (read(to_weir, &signal, 1) <= 0) {
      return SIGKILL;
    }
    if (kill(-program, signal) != 0) {
      kill(program, signal);
    }
  }
}

pid_t parent_in(const std::filesystem::path& folder) {
  std::string line;
  std::getline(std::ifstream(folder / "stat"), line, '\0');
  char state = 0;
  pid_t parent = 0;
  std::istringstream(line.substr(line.rfind(')') + 1)) >> state >> parent;
  return parent;
}

// Each one that dies leaves its children to the keeper, so this goes on until there is none that it may kill.
void end_descendants() {
  constexpr int most_idle_passes = 3;
  for (int idle_passes = 0; idle_passes < most_idle_passes && waitpid(-1, nullptr, WNOHANG) >= 0; ++idle_passes) {
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
      const auto process = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
      if (process > 0 && parent_in(entry.path()) == getpid() && kill(process, SIGKILL) == 0) {
        waitpid(process, nullptr, 0);
        idle_passes = 0;
      }
    }
  }
}

void take_own_name() {
  constexpr std::string_view name = "keeper";
  std::ostringstream line;
  line << std::ifstream("/proc/self/cmdline").rdbuf();
  const std::span words(program_invocation_name, line.view().size());
  std::ranges::fill(words, '\0');
  name.copy(words.data(), std::max<std::size_t>(words.size(), 1) - 1);
  prctl(PR_SET_NAME, "keeper");
}

}  // namespace

void become_keeper(const Command& command, const std::array<int, 4>& descriptors) {
  // What ends Weir, by its name or its process group, must not end the keeper.
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
  setsid();
  take_own_name();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  keep_only(descriptors);
  if (const pid_t program = start_program(command); program > 0) {
    const int status = look_after(program);
    kill(-program, SIGKILL);
    end_descendants();
    tell_weir(status);
  }
  _exit(EXIT_SUCCESS);
}

}  // namespace weir::host
