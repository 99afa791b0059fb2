// What `run`, `check` and `replay` have in common, as text and as JSON.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <weir/detail/campaign.hpp>

#include "arguments.hpp"
#include "console.hpp"
#include "failure_file.hpp"
#include "scope.hpp"

namespace weir::cli {

using Json = nlohmann::ordered_json;

struct Failure {
  Violation violation;
  std::uint64_t steps = 0;
  std::optional<std::uint64_t> seed;
  std::optional<std::filesystem::path> file;
  std::optional<FailureGroup> group;  ///< With `--keep-going`.
  std::string remark;
  std::uint64_t events = 0;
  std::optional<std::filesystem::path> page;
};

int exit_status_of(Verdict verdict, bool has_crashed = false);

struct Report {
  Scope scope;
  Verdict verdict = Verdict::inconclusive;
  std::string why_inconclusive;
  Tally tally;
  std::vector<Failure> failures;
  std::optional<SeedCrash> crash;

  [[nodiscard]] int exit_status() const { return exit_status_of(verdict, crash.has_value()); }
  [[nodiscard]] Json json(const Arguments& arguments) const;

  [[nodiscard]] std::string properties_text() const;
  /// What the verdict does not cover: properties, faults and the model's assumptions.
  [[nodiscard]] std::string limits_text() const;
  /// Both in a few lines.
  [[nodiscard]] std::string coverage_text() const;
  /// `covered` ends the sentence of a pass, as in "in 100 runs".
  [[nodiscard]] std::string verdict_text(const Arguments& arguments, std::string_view covered) const;
};

/// The keys of a simulation's report: runs, events, digest and the faults injected.
void add_run_keys(Json& json, const Report& report);
std::string faults_text(const Report& report);
Json failure_json(const Failure& failure, const Arguments& arguments);

std::string replay_command(const Arguments& arguments, const std::filesystem::path& file);
void print_json(const Json& json, const Console& console);
/// On one line. Bytes that are not UTF-8 are replaced.
std::string compact(const Json& json);

}  // namespace weir::cli
