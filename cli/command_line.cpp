#include <unistd.h>

#include <csignal>
#include <ctime>
#include <iostream>

#include <sstream>
#include <weir/command_line.hpp>
#include <weir/errors.hpp>

#include "commands.hpp"

namespace weir {
namespace cli {

namespace {

constexpr std::string_view overview = R"(Examples:
  weir run zerobus                          simulate many seeds
  weir check zerobus                        search every interleaving within bounds
  weir run zerobus --bug ack-before-sync    find a known bug
  weir sweep zerobus --vary wait=each,none  compare settings
  weir audit kafka --config my.properties   judge real settings
  weir serve zerobus --producer CMD         test a real program
  weir list settings zerobus                see what can be set

Exit status: 0 holds, 1 violated, 2 bad input, 3 inconclusive, 4 a fault in Weir or nondeterminism.)";

constexpr unsigned seconds_to_stop = 10;

std::atomic<bool> interrupted = false;  // NOLINT(*-non-const-global-*): a signal handler has nothing else

// The first signal ends the command in good order, and one a second later kills. `timeout` sends two at once. The
// alarm is for a command that cannot look up from its work, as when it is blocked on a pipe.
extern "C" void on_signal(int signal) {
  static std::atomic<std::time_t> first = 0;
  static std::atomic<int> cause = SIGTERM;
  const std::time_t now = std::time(nullptr);
  if (signal != SIGALRM && !interrupted.exchange(true)) {
    first = now;
    cause = signal;
    static_cast<void>(std::signal(SIGALRM, on_signal));
    alarm(seconds_to_stop);
  } else if (first != 0 && now - first > 1) {
    static_cast<void>(std::signal(cause, SIG_DFL));
    static_cast<void>(std::raise(cause));
  }
}

/// An earlier report must not speak for a command that ends without one. The words may not even parse.
void spoil_junit(const std::vector<std::string>& words, std::string_view reason, bool only_if_there) {
  constexpr std::string_view prefix = "--junit=";
  for (std::size_t index = 1; index < words.size(); ++index) {
    const bool is_joined = words[index].starts_with(prefix);
    const std::string file = is_joined ? words[index].substr(prefix.size()) : words[index];
    std::error_code ignored;
    if ((is_joined || (words[index - 1] == "--junit" && !file.starts_with('-'))) &&
        (!only_if_there || std::filesystem::is_regular_file(file, ignored))) {
      std::ostringstream unheard;
      const Console quiet{&unheard, &unheard};
      Outputs(quiet).write(file, junit_of("weir", {{"weir", Verdict::inconclusive, std::string(reason)}}));
    }
  }
}

ExitStatus dispatch(const Invocation& invocation) {
  const std::array commands{run_command(invocation),   check_command(invocation), replay_command(invocation),
                            sweep_command(invocation), audit_command(invocation), verify_command(invocation),
                            serve_command(invocation), merge_command(invocation), list_command(invocation)};
  std::vector<CommandSyntax> syntaxes;
  std::ranges::transform(commands, std::back_inserter(syntaxes), &Command::syntax);
  const CommandSyntax program{
      "weir", "Can this streaming protocol, with these settings, lose, repeat or reorder a record?", overview};
  const auto parsed = parse_command(std::span(invocation.words).subspan(1), program, syntaxes);
  if (const Help* const help = std::get_if<Help>(&parsed)) {
    *invocation.console.out << help->text;
    return ExitStatus::holds;
  }
  const Command& command = commands.at(std::get<std::size_t>(parsed));
  spoil_junit(invocation.words, "weir did not finish", true);
  if (command.hears_signals && invocation.console.interrupted != nullptr) {
    static_cast<void>(std::signal(SIGINT, on_signal));
    static_cast<void>(std::signal(SIGTERM, on_signal));
  }
  return command.execute();
}

ExitStatus run(const Invocation& invocation) {
  const Console& console = invocation.console;
  const auto complain = [&](std::string_view message, ExitStatus status) {
    console.warn(message);
    spoil_junit(invocation.words, message, false);
    if (std::ranges::count(invocation.words, "--json") > 0) {
      console.print_json({{"error", message}});
    }
    return status;
  };
  try {
    const ExitStatus status = dispatch(invocation);
    if (console.out->flush()) {
      return status;
    }
    // A pass that nobody could read must not look like one.
    return complain("standard output cannot be written: its pipe is closed or its disk is full",
                    status == ExitStatus::holds ? ExitStatus::bad_input : status);
  } catch (const InputError& error) {
    return complain(error.what(), ExitStatus::bad_input);
  } catch (const std::bad_alloc&) {
    return complain("memory ran out", ExitStatus::inconclusive);
  } catch (const std::exception& error) {
    return complain(error.what(), ExitStatus::fault);
  }
}

}  // namespace
}  // namespace cli

int run_command_line(int argc, const char* const* argv, const Protocols& protocols) {
  const std::vector<std::string> words =
      argc > 0 ? std::vector<std::string>(argv, argv + argc) : std::vector<std::string>{"weir"};
  // A write then fails, and is reported, where it would have ended the process without a word.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  return static_cast<int>(
      cli::run({words, protocols, {&std::cout, &std::cerr, isatty(STDERR_FILENO) != 0, &cli::interrupted}}));
}

int run_command_line(const std::vector<std::string>& words, const Protocols& protocols, std::ostream& out,
                     std::ostream& err) {
  return static_cast<int>(cli::run({words, protocols, {&out, &err}}));
}

}  // namespace weir
