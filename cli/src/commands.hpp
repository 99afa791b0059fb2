#pragma once

#include <weir/command_line.hpp>
#include <weir/detail/check.hpp>

#include "arguments.hpp"
#include "console.hpp"
#include "document.hpp"
#include "quantities.hpp"

namespace weir::cli {

/// One use of the command line.
struct Invocation {
  Arguments arguments;
  const Protocols* protocols = nullptr;
  Console console;
  Clock::time_point began = Clock::now();  ///< What `--time` counts from.

  [[nodiscard]] const Protocol& protocol(const Sourced& name) const;
  [[nodiscard]] bool targets_a_protocol() const;
  /// The target's file, or nothing if the target is a protocol.
  [[nodiscard]] std::optional<Entry> read_target() const;
  /// The target's scenario, with the flags laid over it.
  [[nodiscard]] Scenario scenario_without_files(const std::optional<Entry>& document) const;
  /// The same with the `--config` files, whose notes and warnings it prints.
  [[nodiscard]] Scenario scenario(const std::optional<Entry>& document) const;
  [[nodiscard]] Experiment experiment_of(Scenario scenario, Driver driver) const;
  [[nodiscard]] Experiment experiment(const std::optional<Entry>& document, Driver driver) const {
    return experiment_of(scenario(document), driver);
  }
  [[nodiscard]] CampaignOptions campaign_options(std::uint64_t seeds) const;
  [[nodiscard]] CheckOptions check_options() const;
};

// Each returns the exit status.
int run_command(const Invocation& invocation);
int check_command(const Invocation& invocation);
int replay_command(const Invocation& invocation);
int sweep_command(const Invocation& invocation);
int audit_command(const Invocation& invocation);
int verify_command(const Invocation& invocation);
int merge_command(const Invocation& invocation);
int list_command(const Invocation& invocation);

}  // namespace weir::cli
