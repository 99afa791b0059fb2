#include "starting.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <pty.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <weir/errors.hpp>

namespace weir::host {

Ends new_pipe() {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Ends new_terminal() {
  termios raw{};
  cfmakeraw(&raw);
  std::array<int, 2> ends{};
  checked(openpty(ends.data(), &ends[1], nullptr, &raw, nullptr), "openpty");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Descriptor without_blocking(Descriptor descriptor) {
  checked(fcntl(descriptor.number(), F_SETFL, O_NONBLOCK), "fcntl");
  return descriptor;
}

// A copy of one of Weir's sockets would keep its connection open.
void keep_only(std::array<int, 4> descriptors) {
  constexpr int out_of_the_way = 16;
  for (int& number : descriptors) {
    number = fcntl(number, F_DUPFD, out_of_the_way);
  }
  int target = 0;
  for (const int number : descriptors) {
    dup2(number, target++);
  }
  closefrom(target);
  fcntl(target - 1, F_SETFD, FD_CLOEXEC);
}

void become_program(const Command& command, int error_pipe, void (*just_before)()) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int number = 1; number < NSIG; ++number) {
    static_cast<void>(std::signal(number, SIG_DFL));
  }
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  for (const auto& [name, value] : command.variables) {
    setenv(name.c_str(), value.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): a forked process has one thread
  }
  std::vector<char*> words;
  words.reserve(command.words.size() + 1);
  for (const std::string& word : command.words) {
    words.push_back(const_cast<char*>(word.c_str()));
  }
  words.push_back(nullptr);
  just_before();
  execvp(words.front(), words.data());
  const int error = errno;
  _exit(write(error_pipe, &error, sizeof error) > 0 ? EXIT_FAILURE : EXIT_SUCCESS);
}

void refuse_to_start(const Command& command, int error) {
  throw InputError(
      fmt::format("'{}' cannot be started: {}", command.words.front(), std::generic_category().message(error)));
}

}  // namespace weir::host
