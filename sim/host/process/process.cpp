#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "starting.hpp"

namespace weir::host {

void Process::take_input(Descriptor input) { input_ = without_blocking(std::move(input)); }

void Process::write(std::string_view text) {
  unwritten_ += text;
  send_input();
}

void Process::end_input() {
  input_ends_ = true;
  send_input();
}

void Process::send_input() {
  if (!unwritten_.empty()) {
    // A program that has closed its input must not end Weir, whatever its caller has done about SIGPIPE.
    const auto handler = std::signal(SIGPIPE, SIG_IGN);
    if (const ssize_t written = ::write(input_.number(), unwritten_.data(), unwritten_.size()); written >= 0) {
      unwritten_.erase(0, static_cast<std::size_t>(written));
      on_input_sent();
    } else if (errno != EAGAIN && errno != EINTR) {
      unwritten_.clear();
    }
    static_cast<void>(std::signal(SIGPIPE, handler));
  }
  if (input_ && input_ends_ && unwritten_.empty()) {
    input_.close();
    on_input_sent();
  }
}

void Process::add_output(bool is_standard_output, std::string_view bytes) {
  std::string& partial = partial_lines_.at(is_standard_output ? 0 : 1);
  for (const char letter : bytes) {
    if (letter == '\n') {
      lines_.push_back({std::exchange(partial, {}), is_standard_output});
    } else if (partial.size() < longest_line_) {
      partial += letter;
    }
  }
}

void Process::end(int status) {
  for (std::string& partial : partial_lines_) {
    if (!partial.empty()) {
      lines_.push_back({std::exchange(partial, {}), &partial == partial_lines_.data(), false});
    }
  }
  ending_ = WIFSIGNALED(status) ? Ending{.signal = WTERMSIG(status)} : Ending{.status = WEXITSTATUS(status)};
}

}  // namespace weir::host
