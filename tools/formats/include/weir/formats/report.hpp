// What `run`, `check` and `replay` have in common, as text and as JSON.
#pragma once

#include <weir/detail/campaign.hpp>
#include <weir/formats/flags.hpp>
#include <weir/formats/json.hpp>
#include <weir/formats/junit.hpp>

#include <weir/formats/failure_file.hpp>
#include <weir/formats/scope.hpp>

namespace weir::tools {

/// How the user wants a verdict.
struct OutputOptions {
  bool json = false;
  bool verbose = false;
  std::optional<std::filesystem::path> junit;
};
Flag json_flag(bool& json);
Flags output_flags(OutputOptions& options);

/// What a report needs to know of the command that it answers, to say how a run is replayed.
struct ReportStyle {
  std::string program = "weir";
  std::string target;
  std::vector<std::string> scenario_words;
  bool is_verbose = false;
  bool is_of_a_replay = false;
  std::optional<std::filesystem::path> crash_file;  ///< Of a crash that has no seed.
};

struct Failure {
  Violation violation;
  std::uint64_t steps = 0;
  std::optional<std::uint64_t> seed;
  std::optional<std::filesystem::path> file;
  std::optional<FailureGroup> group;  ///< With `--keep-going`.
  std::string remark;
  std::uint64_t events = 0;
  std::optional<std::filesystem::path> page;
  std::uint64_t faults = 0;          ///< In its shrunk run.
  std::vector<std::string> summary;  ///< Its account. Empty if there was no time for one.
  std::string in_words;              ///< The violation's sentence without ids, or empty likewise.
  bool is_explored = false;

  /// No seed alone gives an explored run.
  void credit(const SeedFailure& found) {
    is_explored = found.explored.has_value();
    seed = is_explored ? std::nullopt : std::optional(found.seed);
  }
  [[nodiscard]] const std::string& sentence() const { return in_words.empty() ? violation.sentence : in_words; }
};

enum class ExitStatus : std::uint8_t { holds, violated, bad_input, inconclusive, fault };
ExitStatus exit_status_of(Verdict verdict, bool has_crashed = false);

struct Report {
  Scope scope;
  Verdict verdict = Verdict::inconclusive;
  std::string why_inconclusive;
  Tally tally;
  std::vector<Failure> failures;
  std::optional<SeedCrash> crash;

  [[nodiscard]] ExitStatus exit_status() const;
  [[nodiscard]] Json json(const ReportStyle& style) const;

  [[nodiscard]] std::string properties_text() const;
  /// What the verdict does not cover: properties, faults and the model's assumptions.
  [[nodiscard]] std::string limits_text() const;
  /// Both in a few lines.
  [[nodiscard]] std::string coverage_text() const;
  /// `covered` ends the sentence of a pass, as in "in 100 runs".
  [[nodiscard]] std::string verdict_text(const ReportStyle& style, std::string_view covered) const;
};

/// `story_of` tells the story of a failure file.
std::vector<TestCase> test_cases_of(const Report& report, const ReportStyle& style,
                                    const std::function<std::string(const std::filesystem::path&)>& story_of);

/// The keys of a simulation's report: runs, events, digest and the faults injected.
void add_run_keys(Json& json, const Report& report);
std::string faults_text(const Report& report);
void add_program_keys(Json& json, const ProgramTally& programs);
std::string programs_text(const ProgramTally& programs);
std::string watched_text(const std::vector<WatchedProperty>& watched);
/// Indented, and each sentence on a new line.
std::string summary_text(const std::vector<std::string>& sentences);
Json failure_json(const Failure& failure, const ReportStyle& style);

std::string replay_command(const ReportStyle& style, const std::filesystem::path& file);

}  // namespace weir::tools
