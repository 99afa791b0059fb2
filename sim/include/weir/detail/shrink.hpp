#pragma once

#include <weir/detail/experiment.hpp>
#include <weir/detail/simulate.hpp>

namespace weir {

/// A failing run that needs no seed: its settings, and all that chance decided.
struct FailingRun {
  std::vector<std::int64_t> values;  ///< As `Setup::values`.
  Script script;
  RunResult run;
};

/// Effort is counted in events rather than in time, so that the result is the same on every machine.
/// This much takes under a second.
constexpr std::uint64_t shrink_effort_per_second = 1'500'000;

/// Looks for the fewest faults, records, actors and steps that break the property that this run breaks.
/// The result is never longer than the run itself, which it is with no effort. The deadline gives the best so far,
/// or an abandoned run if even that had not ended.
FailingRun shrink(const Experiment& experiment, const Lineage& lineage, std::uint64_t effort,
                  const Deadline& deadline = {});

/// The kinds of fault that this run's failure cannot do without, sorted.
std::vector<std::string> needed_faults(const Experiment& experiment, const Lineage& lineage,
                                       const Deadline& deadline = {});

}  // namespace weir
