#pragma once

#include <weir/detail/scout.hpp>
#include <weir/detail/simulate.hpp>
#include <weir/detail/tally.hpp>
#include <weir/detail/workers.hpp>

namespace weir {

/// Such as "seed 7".
inline std::string name_of_run(std::uint64_t seed, bool is_explored) {
  return is_explored ? "an explored run" : "seed " + std::to_string(seed);
}
inline std::string place_of_run(std::uint64_t seed, bool is_explored) {
  return (is_explored ? "in " : "at ") + name_of_run(seed, is_explored);
}

struct SeedFailure {
  std::uint64_t seed = 0;  ///< In an exploration it only numbers the run.
  Violation violation;
  std::uint64_t events = 0;
  std::optional<Lineage> explored;

  [[nodiscard]] Lineage lineage() const { return explored.value_or(Lineage{seed}); }
  [[nodiscard]] std::string place() const { return place_of_run(seed, explored.has_value()); }
};

/// Failures with one cause: the same property, broken at the same check, by the same kinds of fault.
struct FailureGroup {
  SeedFailure smallest;
  std::vector<std::string> faults;
  std::uint64_t runs = 1;

  [[nodiscard]] bool has_cause_of(const FailureGroup& other) const;
  void add(const FailureGroup& other);
  void add_to(std::vector<FailureGroup>& groups) const;
};

/// An actor threw, died of a signal, never returned or did not repeat itself.
struct SeedCrash {
  std::uint64_t seed = 0;
  std::string what;
  std::optional<Lineage> explored;

  [[nodiscard]] std::string text() const { return name_of_run(seed, explored.has_value()) + ": " + what; }
};

/// What consecutive seeds came to.
struct SeedRangeResult {
  Tally tally;
  std::optional<SeedFailure> failure;  ///< The lowest seed.
  std::vector<FailureGroup> groups;    ///< With `keep_going`, in the order of their first seeds.
  std::optional<SeedCrash> crash;

  void append(const SeedRangeResult& later);
};

/// Makes the runs that real programs take part in.
class SeedRunner {
 public:
  SeedRunner() = default;
  SeedRunner(const SeedRunner&) = delete;
  SeedRunner& operator=(const SeedRunner&) = delete;
  virtual ~SeedRunner() = default;

  /// It repeats some, and says if they differ. It scouts every explored run, which costs little beside a program.
  [[nodiscard]] virtual detail::ScoutedRun run(const Experiment& experiment, const Lineage& lineage, bool is_explored,
                                               const Deadline& deadline) const = 0;
  [[nodiscard]] virtual std::vector<std::string> needed_faults(const Experiment& experiment, const Lineage& lineage,
                                                               const Deadline& deadline) const = 0;
};

struct CampaignOptions {
  std::uint64_t first_seed = 1;
  std::uint64_t seeds = 1;
  unsigned jobs = 1;
  WorkerLimits limits;
  /// Called a few times a second and at the end, with what a campaign could resume from.
  std::function<void(const SeedRangeResult&)> on_progress;
  bool keep_going = false;
  /// Called for each run, in no particular order.
  std::function<void(std::uint64_t seed, const RunResult& run)> on_run;
  /// With `keep_going`: whether to find the faults that each failure needs, which takes further runs.
  bool groups_failures = true;
  /// The first seeds, if an earlier campaign has run them.
  SeedRangeResult done;
  const SeedRunner* runner = nullptr;  ///< Null for a system that is all actors.
  /// Earlier runs guide later ones. `seeds` then counts runs, which all follow from the first seed.
  bool explores = false;
  std::span<const Lineage> corpus;  ///< What an earlier exploration kept.
};

struct Exploration {
  /// The last of so many equal parts of its runs are the late ones.
  static constexpr std::uint64_t late_share = 4;

  std::uint64_t behaviours = 0;
  std::uint64_t late_behaviours = 0;  ///< Those that only late runs showed.
  std::uint64_t inherited_runs = 0;   ///< From the corpus that it was given.
  std::vector<Lineage> corpus;  ///< For a later one: the runs that failed, and then those of the rarest behaviours.
};

/// Covers an unbroken range of seeds from the first, up to the lowest one that fails. If a limit
/// cuts that range short, a failure that was found beyond it is reported all the same.
struct CampaignResult : SeedRangeResult {
  Verdict verdict = Verdict::inconclusive;
  std::string why_inconclusive;
  bool out_of_time = false;
  bool is_interrupted = false;
  std::optional<Exploration> exploration;
};

/// Runs the seeds in worker processes, so that an actor which crashes or hangs costs only its own seed.
/// Throws InputError.
CampaignResult run_campaign(const Experiment& experiment, const CampaignOptions& options);

/// Repeats a run in a worker. Nothing if it does not crash, or does so before its first step.
std::optional<Script> script_of_crash(const Experiment& experiment, const Lineage& lineage, const WorkerLimits& limits);

/// Runs one seed twice, and throws ModelError naming the first step at which the runs differ.
RunResult simulate_twice(const System& system, const FaultRules& rules, const RunOptions& options);

}  // namespace weir
