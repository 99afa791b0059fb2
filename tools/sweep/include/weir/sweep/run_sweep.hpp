#pragma once

#include <weir/search/shard_files.hpp>
#include <weir/sweep/sweep.hpp>

namespace weir::tools {

struct FinishedSweep {
  Sweep sweep;
  Job job;
};

// Both throw InputError.

FinishedSweep run_sweep(const SweepRequest& request);
/// What one machine would have found.
Sweep merge_sweeps(const std::vector<ShardFile>& files);

/// For the report of a shard.
Json stored_results(const Sweep& sweep);

/// A protocol's own metrics are known only once it has run, and a typo must not cost the results.
void warn_of_unknown_metrics(const Sweep& sweep, const Notices& notices);

}  // namespace weir::tools
