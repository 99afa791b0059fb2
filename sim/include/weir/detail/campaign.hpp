#pragma once

#include <weir/detail/simulate.hpp>
#include <weir/detail/tally.hpp>
#include <weir/detail/workers.hpp>

namespace weir {

struct SeedFailure {
  std::uint64_t seed = 0;
  Violation violation;
  std::uint64_t events = 0;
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

  [[nodiscard]] std::string text() const { return "seed " + std::to_string(seed) + ": " + what; }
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

  /// It repeats some, and says if they differ.
  [[nodiscard]] virtual RunResult run(const Experiment& experiment, std::uint64_t seed,
                                      const Deadline& deadline) const = 0;
  [[nodiscard]] virtual std::vector<std::string> needed_faults(const Experiment& experiment, std::uint64_t seed,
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
};

/// Covers an unbroken range of seeds from the first, up to the lowest one that fails. If a limit
/// cuts that range short, a failure that was found beyond it is reported all the same.
struct CampaignResult : SeedRangeResult {
  Verdict verdict = Verdict::inconclusive;
  std::string why_inconclusive;
  bool out_of_time = false;
  bool is_interrupted = false;
};

/// Runs the seeds in worker processes, so that an actor which crashes or hangs costs only its own seed.
/// Throws InputError.
CampaignResult run_campaign(const Experiment& experiment, const CampaignOptions& options);

/// Runs one seed twice, and throws ModelError naming the first step at which the runs differ.
RunResult simulate_twice(const System& system, const FaultRules& rules, const RunOptions& options);

}  // namespace weir
