// One run with traced programs. Each has a process of its own, so that nothing of it is left for the next.
#pragma once

#include <weir/detail/scout.hpp>
#include <weir/detail/shrink.hpp>

#include "traced_session.hpp"

namespace weir::tools {

struct TracedPlan {
  std::vector<std::int64_t> values;  ///< As `Setup::values`.
  std::uint64_t seed = 0;
  std::optional<Script> script;  ///< In place of the seed's faults.
  bool logs_calls = false;
  bool keeps_a_pass = false;
  std::vector<Turn> turns;
  bool is_scouted = false;
};

struct TracedRun {
  std::vector<std::int64_t> values;
  std::uint64_t seed = 0;
  Script script;
  RunResult result;
  std::string file;  ///< The text of a failure's file, without its digest.
  host::CallLog calls;
  std::vector<std::string> missing;  ///< As in `Isolation`.
  std::vector<detail::Sighting> sightings;

  /// Throws InputError.
  [[nodiscard]] StoredRun stored(const Experiment& experiment) const;
};

/// Throws InputError, and ModelError if Weir itself fails.
TracedRun run_traced(const Experiment& experiment, const TracedPlan& plan, const WorkerLimits& limits);

/// In this process, which is then fit for nothing else.
TracedRun run_traced_here(const Experiment& experiment, const TracedPlan& plan, const WorkerLimits& limits,
                          std::optional<TracedSession::Options::Break> stop = std::nullopt);

}  // namespace weir::tools
