// What every command that searches has in common.
#pragma once

#include <weir/config/target.hpp>
#include <weir/detail/campaign.hpp>
#include <weir/formats/quantities.hpp>
#include <weir/formats/report.hpp>

namespace weir::tools {

/// A container or a batch job is often given fewer cores than the machine has.
unsigned usable_cores();

struct SearchOptions;

class ProgramRunner : public SeedRunner {
 public:
  /// As `shrink_and_store`.
  [[nodiscard]] virtual Failure store(const Experiment& experiment, const SeedFailure& failure,
                                      const SearchOptions& options,
                                      std::optional<std::uint64_t> runs_to_find) const = 0;
  /// With the faults of this script.
  [[nodiscard]] virtual RunResult rerun(const Experiment& experiment, const Setup& setup, std::uint64_t seed,
                                        const Script& script, const Deadline& deadline) const = 0;
};

struct SearchOptions {
  Protocols protocols;
  Notices notices;
  /// Hears of a failure at once if its report will take long.
  Notices::Listener on_long_failure = [](std::string_view /*news*/) {};
  const std::atomic<bool>* interrupted = nullptr;
  Clock::time_point began = Clock::now();
  std::optional<std::chrono::milliseconds> time;  ///< From `began`.
  std::optional<Clock::time_point> not_before;    ///< As in a Deadline.
  unsigned jobs = usable_cores();
  std::chrono::milliseconds stall = usual_stall;
  std::mutex* turn = nullptr;  ///< As in WorkerLimits.
  std::filesystem::path out = "weir-out";
  std::chrono::milliseconds shrink = std::chrono::seconds(1);
  bool explores = false;
  std::shared_ptr<const ProgramRunner> programs;  ///< Null unless the scenario has some.

  /// When the search has to end.
  [[nodiscard]] Deadline deadline() const;
  /// A little later: until when a failure that it has found is worked on.
  [[nodiscard]] Deadline overtime() const;
  /// For a phase that gets a moment in any case, since a failure would be the poorer without it.
  [[nodiscard]] SearchOptions with_grace() const;
  [[nodiscard]] WorkerLimits limits(const Deadline& until) const { return {until, stall, turn}; }
  [[nodiscard]] CampaignOptions campaign(std::uint64_t first_seed, std::uint64_t seeds) const;
};

struct SearchRequest {
  ScenarioOptions scenario;
  SearchOptions search;
  OutputOptions output;
  std::optional<std::uint64_t> seed;
  std::optional<std::uint64_t> seeds;

  /// Reads the target's file. Throws InputError.
  [[nodiscard]] Experiment experiment(Driver driver) const;
  [[nodiscard]] ReportStyle style(const std::string& program) const;
};

/// The scenario, the output and the pace.
Flags common_flags(SearchRequest& request);
/// The same with the target and `--out`.
Flags search_flags(SearchRequest& request);
Flag out_flag(std::filesystem::path& out, std::string_view help);
Flag seed_flag(SearchRequest& request, std::string_view help = "The first seed (default: 1), or a commit hash");
Flag seeds_flag(SearchRequest& request, std::string_view help);
Flag shrink_flag(SearchOptions& options);

}  // namespace weir::tools
