// A stored run may no longer fit the protocol although its failure is still there, so its scenario is searched again.
#pragma once

#include <weir/trace/replay_target.hpp>

namespace weir::tools {

struct NewSearch {
  std::unique_ptr<ReplayTarget> found;
  Replayed replayed;            ///< Of `found`.
  std::string_view found_with;  ///< Such as "the file's faults".
  Tally tally;                  ///< Of the timed runs.
  std::uint64_t states = 0;
  bool is_complete = false;  ///< `check` covered all that is within the file's bounds.
  std::optional<SeedCrash> crash;
  std::string why_inconclusive;

  /// Such as "2,000 runs".
  [[nodiscard]] std::string extent() const;
};

/// Looks for a run that breaks one of these properties; with none, one of the scenario's. Unless `--time` or a signal
/// ends it, the result is the same on every machine.
NewSearch search_again(const SearchRequest& request, const ReplayTarget& stored, std::vector<Sourced> properties);

}  // namespace weir::tools
