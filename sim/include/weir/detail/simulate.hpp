#pragma once

#include <weir/detail/deadline.hpp>
#include <weir/detail/lineage.hpp>
#include <weir/detail/script.hpp>
#include <weir/detail/trace.hpp>
#include <weir/run_result.hpp>
#include <weir/system.hpp>

namespace weir {

/// Where a run stops going as its script says, to show what else could have happened.
struct Branch {
  std::uint64_t after_events = 0;
  /// Faults stop, and this seed decides the rest. It may hold a node back, which reorders what is under way.
  std::optional<std::uint64_t> seed;
  /// The actors go on as they are, under the settings of this system.
  const System* settings = nullptr;
};

struct RunOptions {
  std::uint64_t seed = 0;
  std::span<const Turn> turns;
  const Script* script = nullptr;  ///< Follow this instead of the seed.
  Script* recording = nullptr;     ///< Write down every fault and decision that took effect.
  Tracer* tracer = nullptr;
  Deadline deadline;
  /// Lowers the system's own, for a run that is only worth finishing if it is short.
  std::uint64_t patience_events = std::numeric_limits<std::uint64_t>::max();
  /// The baseline of the benchmark: every seed draws its faults alike, and none is aimed.
  bool has_uniform_faults = false;
  /// What the recording leaves to the seed at the least. The run itself has to draw that much.
  Drawn recorded_as = Drawn::never;
  /// With a script: what came from outside, if the run was served.
  const Recording* inputs = nullptr;
  std::optional<Branch> branch;
  /// Told of each decision that goes into the recording.
  std::function<void(const DecisionKey& key, std::uint32_t value)> on_recorded;
};

/// One timed run in three phases: faults; healing, until the work is done; the read-back.
RunResult simulate(const System& system, const FaultRules& rules, const RunOptions& options);

}  // namespace weir
