#pragma once

#include <weir/detail/experiment.hpp>
#include <weir/detail/simulate.hpp>

namespace weir {

/// Sums over runs. Addition commutes, so any split of the seeds gives the same tally.
struct Tally {
  std::uint64_t runs = 0;
  std::uint64_t unfinished_runs = 0;
  std::uint64_t events = 0;
  std::uint64_t digest = 0;
  std::chrono::milliseconds simulated{};
  std::vector<PropertyCount> properties;
  std::vector<std::uint64_t> faults;  ///< Indexed like the FaultRules.
  std::vector<std::uint64_t> probes;  ///< The runs that reached each, by Probe::index.
  std::vector<Gauge> gauges;          ///< By name.

  void add(std::uint64_t seed, const RunResult& run);
  void add(const Tally& other);
  [[nodiscard]] std::uint64_t exercised(std::string_view property) const;
  [[nodiscard]] std::uint64_t reached(const Probe& probe) const { return reached(probe.index()); }
  [[nodiscard]] std::uint64_t reached(std::uint32_t probe) const { return probe < probes.size() ? probes[probe] : 0; }
};

/// What must have happened before a search that found no violation is a pass.
struct Evidence {
  std::uint64_t runs = 0;
  std::uint64_t unfinished_runs = 0;
  std::map<std::string, std::uint64_t> vital_probes;
  std::map<std::string, std::uint64_t> named_properties;
  /// How often each fault that the user named has struck.
  std::map<std::string, std::uint64_t> named_faults;
  std::string own_faults;
  /// What stands against a pass however many runs there are, each with the properties that it bears on.
  std::map<std::string, std::vector<std::string>> doubts;

  /// Of one run, or of an exhaustive search.
  static Evidence of(const Experiment& experiment, const Tally& tally);
  /// Seeds are only a sample, so this also minds the open bugs and the faults that they never met.
  static Evidence of_campaign(const Experiment& experiment, const Tally& tally);
  void add(const Evidence& other);
  /// Empty for a pass.
  [[nodiscard]] std::string why_vacuous() const;
  /// The same for one of the properties.
  [[nodiscard]] std::string why_vacuous(const std::string& property) const;
};

/// Why a search is no pass for this fault.
std::string found_nothing(std::string_view fault, std::string_view own_faults);

struct SeedFailure {
  std::uint64_t seed = 0;
  Violation violation;
  std::uint64_t events = 0;
};

/// Failures with one cause: the same property, broken in the same words, by the same kinds of fault.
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
struct Stretch {
  Tally tally;
  std::optional<SeedFailure> failure;  ///< The lowest seed.
  std::vector<FailureGroup> groups;    ///< With `keep_going`, in the order of their first seeds.
  std::optional<SeedCrash> crash;

  void append(const Stretch& later);
};

constexpr std::chrono::milliseconds usual_stall = std::chrono::seconds(10);

struct CampaignOptions {
  std::uint64_t first_seed = 1;
  std::uint64_t seeds = 1;
  std::optional<std::chrono::milliseconds> time;
  unsigned jobs = 1;
  const std::atomic<bool>* interrupted = nullptr;
  /// Called on the calling thread, a few times a second and at the end, with what a campaign could resume from.
  std::function<void(const Stretch&)> on_progress;
  bool keep_going = false;
  /// How long a handler may take.
  std::chrono::milliseconds stall = usual_stall;
  /// Called for each run that ends, on its own thread.
  std::function<void(std::uint64_t seed, const RunResult& run)> on_run;
  /// With `keep_going`: whether to find the faults that each failure needs, which takes further runs.
  bool groups_failures = true;
  /// The first seeds, if an earlier campaign has run them.
  Stretch done;
};

/// Covers an unbroken range of seeds from the first, up to the lowest one that fails. If a limit
/// cuts that range short, a failure that was found beyond it is reported all the same.
struct CampaignResult : Stretch {
  Verdict verdict = Verdict::inconclusive;
  std::string why_inconclusive;
  bool out_of_time = false;
  bool is_interrupted = false;
};

/// Throws InputError.
CampaignResult run_campaign(const Experiment& experiment, const CampaignOptions& options);

/// Runs one seed twice, and throws ModelError naming the first step at which the runs differ.
RunResult simulate_twice(const System& system, const FaultRules& rules, const RunOptions& options);

}  // namespace weir
