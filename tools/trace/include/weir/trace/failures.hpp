// From a failing seed to the files that explain it.
#pragma once

#include <weir/search/options.hpp>

namespace weir::tools {

/// Which properties a failure file names.
enum class FileScope : std::uint8_t { all_that_were_judged, the_broken_one };

struct Storing {
  FileScope scope = FileScope::all_that_were_judged;
  /// How many runs it took to find the failure. Absent: no mend is sought.
  std::optional<std::uint64_t> runs_to_find;
};

// Each of these reads its file back and replays it first, and throws ModelError if that gives another run. A verdict
// outlives a file that cannot be written: that is only reported.

Failure shrink_and_store(const Experiment& experiment, const SeedFailure& failure, const SearchOptions& options,
                         const Storing& storing = {});
/// A run with real programs, which is stored as it was.
Failure store_served(const Experiment& experiment, const Setup& setup, StoredRun stored, const SearchOptions& options);
/// The text of its file, with the digest that its replay has.
std::string served_text(const Experiment& experiment, const Setup& setup, StoredRun stored,
                        const SearchOptions& options);
Failure store_counterexample(const Experiment& experiment, const Violation& violation, const Path& path,
                             const SearchOptions& options);
std::optional<std::filesystem::path> store_witness(const Experiment& experiment, const Path& path,
                                                   const SearchOptions& options);

/// An explored run in which an actor crashed. Nothing for any other, which its seed gives, or with real programs.
std::optional<std::filesystem::path> store_crash(const Experiment& experiment, const std::optional<SeedCrash>& crash,
                                                 const SearchOptions& options);
/// The campaign's own reason. It stores such a crash, and names the file.
std::string why_inconclusive(const Experiment& experiment, const CampaignResult& result, const SearchOptions& options);

/// What `weir replay` prints of a failure file; or why it cannot, as when a shard's file has stayed on its machine.
std::string story_text(const std::filesystem::path& file, const SearchOptions& options);

/// The page of a longer run takes seconds and tens of megabytes, so it is left to `weir replay --html`.
constexpr std::uint64_t longest_run_with_a_page = 50'000;

/// Beside the failure's file. A page that cannot be written is only reported.
void add_story_page(Failure& failure, const SearchOptions& options,
                    std::uint64_t most_events = longest_run_with_a_page);

}  // namespace weir::tools
