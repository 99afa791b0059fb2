#pragma once

#include <weir/detail/steps.hpp>

#include <weir/detail/script.hpp>
#include <weir/formats/cause.hpp>
#include <weir/formats/document.hpp>
#include <weir/protocol.hpp>

namespace weir::tools {

constexpr std::uint64_t failure_version = 1;

struct TimedRun {
  std::uint64_t seed = 0;
  std::uint64_t digest = 0;
  Script script;
  std::vector<std::uint16_t> trail;         ///< A hash of each of the first steps.
  std::shared_ptr<const Recording> inputs;  ///< Of a served run.
  bool is_explored = false;                 ///< Then its seed alone gives another run.
  /// The seed that failed in the campaign, if real programs have since failed with another order of threads.
  std::optional<std::uint64_t> found_at;

  [[nodiscard]] std::uint64_t origin() const { return found_at.value_or(seed); }
};

/// A run as it is stored: a failure, or the witness of a probe.
struct StoredRun {
  Scenario scenario;
  std::optional<Violation> violation;
  std::variant<TimedRun, Path> run;
  std::string record;  ///< How the user knows the violation's record, if it is a program's own.
  std::optional<Cause> cause;
};

[[nodiscard]] bool is_failure_file(const Entry& document);
/// Checks the version, and that the file is whole.
Scenario read_stored_scenario(const Entry& document);
[[nodiscard]] Driver driver_of(const Entry& document);
std::optional<Violation> read_stored_violation(const Entry& document);
/// Faults name nodes, so the run is read once its scenario has given a system.
StoredRun read_stored_run(const Entry& document, const Protocol& protocol, const System& system);
std::string read_stored_record(const Entry& document);
[[nodiscard]] bool is_of_a_served_run(const Entry& document);

std::string stored_text(const StoredRun& stored, const Protocol& protocol, Names names);
/// A name for the file with this text, which says what it is.
std::string file_name(const StoredRun& stored, std::string_view text);

}  // namespace weir::tools
