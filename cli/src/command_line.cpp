#include <unistd.h>

#include <csignal>
#include <ctime>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <weir/detail/spelling.hpp>
#include <weir/errors.hpp>
#include <weir/properties.hpp>

#include "commands.hpp"
#include "config/setup_from_files.hpp"
#include "files.hpp"
#include "junit.hpp"
#include "report.hpp"
#include "scenario_file.hpp"

namespace weir {
namespace cli {

const Protocol& Invocation::protocol(const Sourced& name) const {
  return *detail::find_named(*protocols, name, "protocol", [](const Protocol* known) { return known->name; });
}

bool Invocation::targets_a_protocol() const {
  return std::ranges::any_of(*protocols, [&](const Protocol* known) { return known->name == arguments.target; });
}

std::optional<Entry> Invocation::read_target() const {
  const std::string& target = arguments.target;
  std::error_code ignored;
  const bool is_path = target.find_first_of("/.") != std::string::npos || std::filesystem::exists(target, ignored);
  return is_path && !targets_a_protocol() ? std::optional(read_document(target)) : std::nullopt;
}

Scenario Invocation::scenario(const std::optional<Entry>& document) const {
  Scenario base = scenario_without_files(document);
  if (arguments.configs.empty() && !arguments.harmless.empty()) {
    throw InputError("--harmless is about the keys of a file, so it needs --config");
  }
  if (arguments.configs.empty() && arguments.hints.empty()) {
    return base;
  }
  const RealSetup setup(protocol(base.protocol), base, arguments);
  setup.tell(console);
  return setup.scenario();
}

Scenario Invocation::scenario_without_files(const std::optional<Entry>& document) const {
  Scenario scenario{.protocol = {arguments.target, {}}};
  if (document) {
    scenario = is_failure_file(*document) ? read_stored_scenario(*document) : read_scenario(*document);
  }
  // Like any flag, --fixed overrides the file.
  if (const Scenario& flags = arguments.overrides; flags.fixed) {
    for (const auto& [key, value] : fixes_for(protocol(scenario.protocol), flags.bug ? flags.bug : scenario.bug)) {
      scenario.settings.erase(std::string(key));
    }
  }
  return overlay(scenario, arguments.overrides);
}

Experiment Invocation::experiment_of(Scenario scenario, Driver driver) const {
  std::vector<std::string_view> properties;
  std::ranges::transform(all_properties, std::back_inserter(properties), &PropertyDefinition::name);
  const Protocol& chosen = protocol(scenario.protocol);
  return {chosen, std::move(scenario), driver, properties};
}

CampaignOptions Invocation::campaign_options(std::uint64_t seeds) const {
  return {.first_seed = arguments.seed.value_or(1),
          .seeds = seeds,
          .time = arguments.time,
          .jobs = arguments.jobs,
          .interrupted = console.interrupted,
          .keep_going = arguments.keep_going,
          .stall = arguments.stall};
}

CheckOptions Invocation::check_options() const {
  return {.jobs = arguments.jobs,
          .exact = arguments.exact,
          .symmetry = arguments.symmetry,
          .reduction = arguments.reduction,
          .time = arguments.time,
          .max_memory_bytes = arguments.max_memory_bytes,
          .interrupted = console.interrupted,
          .stall = arguments.stall};
}

namespace {

constexpr int bad_input = 2;
constexpr int internal_fault = 4;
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

int dispatch(const Invocation& invocation) {
  switch (invocation.arguments.command) {
    case Command::run:
      return run_command(invocation);
    case Command::check:
      return check_command(invocation);
    case Command::replay:
      return replay_command(invocation);
    case Command::sweep:
      return sweep_command(invocation);
    case Command::audit:
      return audit_command(invocation);
    case Command::verify:
      return verify_command(invocation);
    case Command::merge:
      return merge_command(invocation);
    case Command::list:
      break;
  }
  return list_command(invocation);
}

/// An earlier report must not speak for a command that ends without one. The words may not even parse.
void spoil_junit(const std::vector<std::string>& words, std::string_view reason, bool only_if_there) {
  constexpr std::string_view joined = "--junit=";
  for (std::size_t index = 1; index < words.size(); ++index) {
    const bool is_joined = words[index].starts_with(joined);
    const std::string file = is_joined ? words[index].substr(joined.size()) : words[index];
    std::error_code ignored;
    if ((is_joined || (words[index - 1] == "--junit" && !file.starts_with('-'))) &&
        (!only_if_there || std::filesystem::is_regular_file(file, ignored))) {
      std::ostringstream unheard;
      const Console quiet{&unheard, &unheard};
      Outputs(quiet).write(file, junit_of("weir", {{"weir", Verdict::inconclusive, std::string(reason)}}));
    }
  }
}

int run(const std::vector<std::string>& words, const Protocols& protocols, const Console& console) {
  const auto complain = [&](std::string_view message, int status) {
    console.warn(message);
    spoil_junit(words, message, false);
    if (std::ranges::find(words, "--json") != words.end()) {
      print_json({{"error", message}}, console);
    }
    return status;
  };
  try {
    const std::optional<Arguments> arguments = parse_arguments(words, *console.out);
    if (arguments) {
      spoil_junit(words, "weir did not finish", true);
    }
    constexpr std::array searches{Command::run, Command::check, Command::replay, Command::sweep, Command::audit};
    if (arguments && console.interrupted != nullptr && std::ranges::count(searches, arguments->command) > 0) {
      static_cast<void>(std::signal(SIGINT, on_signal));
      static_cast<void>(std::signal(SIGTERM, on_signal));
    }
    const int status = arguments ? dispatch({*arguments, &protocols, console}) : 0;
    // A pass that nobody could read must not look like one.
    return console.out->flush() ? status
                                : complain("standard output cannot be written: its pipe is closed or its disk is full",
                                           status == 0 ? bad_input : status);
  } catch (const InputError& error) {
    return complain(error.what(), bad_input);
  } catch (const std::bad_alloc&) {
    return complain("memory ran out", exit_status_of(Verdict::inconclusive, false));
  } catch (const std::exception& error) {
    return complain(error.what(), internal_fault);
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
  return cli::run(words, protocols, {&std::cout, &std::cerr, isatty(STDERR_FILENO) != 0, &cli::interrupted});
}

int run_command_line(const std::vector<std::string>& words, const Protocols& protocols, std::ostream& out,
                     std::ostream& err) {
  return cli::run(words, protocols, {&out, &err});
}

}  // namespace weir
