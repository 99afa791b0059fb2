#include "debugger.hpp"

#include <sys/time.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <weir/errors.hpp>

#include <weir/formats/text.hpp>

namespace weir::cli {

bool has_debugger() {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("TracerPid:")) {
      return line.find_first_of("123456789") != std::string::npos;
    }
  }
  return false;
}

void start_debugger(const std::vector<std::string>& command_words, bool is_terminal) {
  std::vector<std::string> words{"gdb", "-q", "-ex", "run", "--args"};
  words.insert(words.end(), command_words.begin(), command_words.end());
  std::string command;
  std::vector<char*> argv;
  for (std::string& word : words) {
    command += " " + tools::shell_word(word);
    argv.push_back(word.data());
  }
  argv.push_back(nullptr);
  if (is_terminal && isatty(STDIN_FILENO) != 0) {
    execvp(argv.front(), argv.data());
  }
  throw InputError("--break-at needs a debugger. With gdb installed, run:\n " + command);
}

void attach_debugger(int process) {
  // A timer outlives `exec`, and its handler does not.
  const itimerval none{};
  setitimer(ITIMER_REAL, &none, nullptr);
  static_cast<void>(std::signal(SIGINT, SIG_DFL));
  execlp("gdb", "gdb", "-q", "-p", std::to_string(process).c_str(), nullptr);
  throw InputError("--break-at needs gdb, which was not found");
}

}  // namespace weir::cli
