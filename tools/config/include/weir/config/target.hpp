// From what the user named, a protocol or a file, to an experiment. All of these throw InputError.
#pragma once

#include <weir/config/real_setup.hpp>
#include <weir/detail/experiment.hpp>
#include <weir/formats/document.hpp>
#include <weir/formats/flags.hpp>

namespace weir::tools {

/// What a command does with real programs.
enum class Hosting : std::uint8_t { none, real_time, virtual_time };

struct ScenarioOptions {
  std::string target;  ///< A protocol, a scenario file or a failure file.
  Scenario overrides;  ///< What the flags say. It is laid over the target's scenario.
  ConfigOptions config;
  std::vector<std::string> words;  ///< The flags that made it, for a command that repeats them.
  Hosting hosting = Hosting::none;
  bool allows_programs = false;  ///< Those that the file names.
};

/// `--set`, `--faults`, `--config` and their like.
Flags scenario_flags(ScenarioOptions& options);
Flag defaults_flag(ScenarioOptions& options);
/// `--producer` and its like.
Flags program_flags(ScenarioOptions& options);
/// As a shell would, but for expansions.
std::vector<std::string> split_command(const Sourced& command);
/// The bounds of `check`.
Flags bound_flags(Scenario& overrides);

bool names_protocol(const Protocols& protocols, std::string_view target);
const Protocol& find_protocol(const Protocols& protocols, const Sourced& name);
/// The target's file, or nothing if the target is a protocol.
std::optional<Entry> read_target(const Protocols& protocols, const std::string& target);

/// The target's scenario, with the flags laid over it.
Scenario scenario_without_config(const Protocols& protocols, const ScenarioOptions& options,
                                 const std::optional<Entry>& document);
/// Adds what the `--config` files say, and tells their notes and warnings.
Scenario with_config(const Protocols& protocols, Scenario base, const ConfigOptions& config, const Notices& notices);
/// Both of those.
Scenario scenario_of(const Protocols& protocols, const ScenarioOptions& options, const std::optional<Entry>& document,
                     const Notices& notices);
Experiment experiment_of(const Protocols& protocols, Scenario scenario, Driver driver);

}  // namespace weir::tools
