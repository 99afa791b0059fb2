// From a failing seed to the files that explain it.
#pragma once

#include <weir/detail/shrink.hpp>

#include "commands.hpp"
#include "report.hpp"

namespace weir::cli {

/// The seed's failure, shrunk as far as `--shrink`, `--time` and signals allow. Nothing if they allow not even its run.
std::optional<Specimen> shrink_in_time(const Invocation& invocation, const Experiment& experiment, std::uint64_t seed);

// Each of these reads its file back and replays it first, and throws ModelError if that gives another run. A verdict
// outlives a file that cannot be written: that is only reported.
Failure shrink_and_store(const Invocation& invocation, const Experiment& experiment, const SeedFailure& failure);
Failure store_counterexample(const Invocation& invocation, const Experiment& experiment, const Violation& violation,
                             const Path& path);
std::optional<std::filesystem::path> store_witness(const Invocation& invocation, const Experiment& experiment,
                                                   const Path& path);

/// What `weir replay` prints of a failure file.
std::string story_text(const Invocation& invocation, const std::filesystem::path& file);
/// Beside the failure's file. A page that cannot be written is only reported.
void add_story_page(const Invocation& invocation, Failure& failure);

/// Writes the failures' pages and the JUnit file, in which `story` stands for that of the file. Gives the exit status.
int publish(const Invocation& invocation, Report& report, const std::optional<std::string>& story = std::nullopt);

}  // namespace weir::cli
