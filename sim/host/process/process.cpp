#include <fcntl.h>
#include <fmt/format.h>
#include <pty.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <weir/errors.hpp>

#include "keeper.hpp"

namespace weir::host {
namespace {

/// The end that is read, then the end that is written.
using Ends = std::pair<Descriptor, Descriptor>;

Ends new_pipe() {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Ends new_socket_pair() {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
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

/// Nothing if the keeper has been killed.
std::optional<int> number_from(const Descriptor& keeper) {
  int number = 0;
  const ssize_t size = TEMP_FAILURE_RETRY(recv(keeper.number(), &number, sizeof number, MSG_WAITALL));
  return size == sizeof number ? std::optional(number) : std::nullopt;
}

}  // namespace

Process::Process(const Command& command, std::size_t longest_line) : longest_line_(longest_line) {
  auto [their_input, input] = new_pipe();
  auto [output, their_output] = new_terminal();
  auto [errors, their_errors] = new_pipe();
  auto [to_keeper, keepers_end] = new_socket_pair();
  keeper_ = checked(fork(), "fork");
  if (keeper_ == 0) {
    become_keeper(command,
                  {{their_input.number(), their_output.number(), their_errors.number()}, keepers_end.number()});
  }
  keepers_end.close();
  if (const int error = number_from(to_keeper).value_or(ECHILD); error != 0) {
    waitpid(keeper_, nullptr, 0);
    throw InputError(
        fmt::format("'{}' cannot be started: {}", command.words.front(), std::generic_category().message(error)));
  }
  to_keeper_ = std::move(to_keeper);
  input_ = without_blocking(std::move(input));
  outputs_ = {{{without_blocking(std::move(output)), true}, {without_blocking(std::move(errors)), false}}};
}

Process::~Process() {
  to_keeper_.close();
  TEMP_FAILURE_RETRY(waitpid(keeper_, nullptr, 0));
}

void Process::watch(Poller& poller) {
  for (Output& output : outputs_) {
    poller.on_readable(output.descriptor, [this, &output] { read(output); });
  }
  if (!unwritten_.empty()) {
    poller.on_writable(input_, [this] { send_input(); });
  }
  poller.on_readable(to_keeper_, [this] { take_ending(); });
}

void Process::signal(int number) const {
  const auto byte = static_cast<char>(number);
  send(to_keeper_.number(), &byte, 1, MSG_NOSIGNAL);
}

void Process::write(std::string_view text) {
  unwritten_ += text;
  send_input();
}

void Process::end_input() {
  input_ends_ = true;
  send_input();
}

void Process::send_input() {
  // A program that has closed its input must not end Weir, whatever its caller has done about SIGPIPE.
  const auto handler = std::signal(SIGPIPE, SIG_IGN);
  const ssize_t written = unwritten_.empty() ? 0 : ::write(input_.number(), unwritten_.data(), unwritten_.size());
  if (written >= 0) {
    unwritten_.erase(0, static_cast<std::size_t>(written));
  } else if (errno != EAGAIN && errno != EINTR) {
    unwritten_.clear();
  }
  static_cast<void>(std::signal(SIGPIPE, handler));
  if (input_ends_ && unwritten_.empty()) {
    input_.close();
  }
}

bool Process::read(Output& output) {
  std::array<char, usual_longest_line> piece{};
  const ssize_t size = ::read(output.descriptor.number(), piece.data(), piece.size());
  if (size <= 0) {
    if (size == 0 || (errno != EAGAIN && errno != EINTR)) {
      output.descriptor.close();
    }
    return false;
  }
  for (const char letter : std::string_view(piece.data(), static_cast<std::size_t>(size))) {
    if (letter == '\n') {
      lines_.push_back({std::exchange(output.partial, {}), output.is_standard_output});
    } else if (output.partial.size() < longest_line_) {
      output.partial += letter;
    }
  }
  return true;
}

void Process::take_ending() {
  const int status = number_from(to_keeper_).value_or(SIGKILL);
  to_keeper_.close();
  for (Output& output : outputs_) {
    while (read(output)) {
    }
    if (!output.partial.empty()) {
      lines_.push_back({std::exchange(output.partial, {}), output.is_standard_output, false});
    }
  }
  ending_ = WIFSIGNALED(status) ? Ending{.signal = WTERMSIG(status)} : Ending{.status = WEXITSTATUS(status)};
}

}  // namespace weir::host
