#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "keeper.hpp"
#include "starting.hpp"

namespace weir::host {
namespace {

Ends new_socket_pair() {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// Nothing if the keeper has been killed.
std::optional<int> number_from(const Descriptor& keeper) {
  int number = 0;
  const ssize_t size = TEMP_FAILURE_RETRY(recv(keeper.number(), &number, sizeof number, MSG_WAITALL));
  return size == sizeof number ? std::optional(number) : std::nullopt;
}

}  // namespace

FreeProcess::FreeProcess(const Command& command, std::size_t longest_line) : Process(longest_line) {
  auto [their_input, own_input] = new_pipe();
  auto [output, their_output] = new_terminal();
  auto [errors, their_errors] = new_pipe();
  auto [to_keeper, keepers_end] = new_socket_pair();
  keeper_ = checked(fork(), "fork");
  if (keeper_ == 0) {
    become_keeper(command, {their_input.number(), their_output.number(), their_errors.number(), keepers_end.number()});
  }
  keepers_end.close();
  if (const int error = number_from(to_keeper).value_or(ECHILD); error != 0) {
    waitpid(keeper_, nullptr, 0);
    refuse_to_start(command, error);
  }
  to_keeper_ = std::move(to_keeper);
  take_input(std::move(own_input));
  outputs_ = {without_blocking(std::move(output)), without_blocking(std::move(errors))};
}

FreeProcess::~FreeProcess() {
  to_keeper_.close();
  TEMP_FAILURE_RETRY(waitpid(keeper_, nullptr, 0));
}

void FreeProcess::watch(Poller& poller) {
  for (Descriptor& output : outputs_) {
    poller.on_readable(output, [this, &output] { read(output); });
  }
  if (unwritten() > 0) {
    poller.on_writable(input(), [this] { send_input(); });
  }
  poller.on_readable(to_keeper_, [this] { take_ending(); });
}

void FreeProcess::signal(int number) {
  const auto byte = static_cast<char>(number);
  send(to_keeper_.number(), &byte, 1, MSG_NOSIGNAL);
}

bool FreeProcess::read(Descriptor& output) {
  std::array<char, usual_longest_line> piece{};
  const ssize_t size = ::read(output.number(), piece.data(), piece.size());
  if (size > 0) {
    add_output(&output == outputs_.data(), {piece.data(), static_cast<std::size_t>(size)});
  } else if (size == 0 || (errno != EAGAIN && errno != EINTR)) {
    output.close();
  }
  return size > 0;
}

void FreeProcess::take_ending() {
  const int status = number_from(to_keeper_).value_or(SIGKILL);
  to_keeper_.close();
  for (Descriptor& output : outputs_) {
    while (read(output)) {
    }
  }
  end(status);
}

}  // namespace weir::host
