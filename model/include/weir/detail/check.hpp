#pragma once

#include <filesystem>
#include <weir/detail/steps.hpp>

namespace weir {

struct CheckProgress {
  std::uint64_t states = 0;
  std::uint64_t queued = 0;
  std::uint64_t depth = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t disk_bytes = 0;
  std::uint64_t resumed_states = 0;            ///< Of the states, those that an earlier process had found.
  std::optional<std::uint64_t> swept_percent;  ///< Once all states are found, and loops are being sought.
};

/// Where a search keeps its checkpoint, and what does not fit in memory.
struct CheckStorage {
  std::filesystem::path file;
  std::optional<std::uint64_t> max_bytes;  ///< Absent: half of what the disk has free.
  std::chrono::milliseconds checkpoint_interval = std::chrono::seconds(1);
  std::optional<std::uint64_t> max_states_in_memory;  ///< Absent: as many as fit.
};

class Ranks;

struct CheckOptions {
  unsigned jobs = 1;
  bool lossy = false;     ///< Know a state by its hash, which another might share.
  bool symmetry = false;  ///< Merge states that differ only by a swap of interchangeable actors.
  bool reduction = true;  ///< Leave out the steps and states that cannot change the verdict.
  /// Find a shortest way to this probe. The search then includes the observers that have state.
  const Probe* witness = nullptr;
  Deadline deadline;
  std::optional<std::uint64_t> max_memory_bytes;  ///< Absent: most of what the machine has free.
  std::function<void(const CheckProgress&)> on_progress;
  /// Gets each state's actors, by id; a stopped actor is empty. Called by one thread at a time.
  std::function<void(std::span<const Value>)> on_state;
  /// Ends the search after the level that passes this count, which is the same on every machine.
  std::optional<std::uint64_t> max_states;
  /// All that decides the search, the program too. Ranks must agree on it, and a checkpoint of another is written over.
  std::string identity;
  std::optional<CheckStorage> storage;  ///< Absent: it stays in memory.
  Ranks* ranks = nullptr;               ///< Null if this process is alone. Otherwise each gets the whole result.
  /// Below this there is hardly a block for each, and one thread also finds the same path every time.
  std::uint64_t states_worth_a_thread = 2000;
};

/// The steps that the bounds kept the search from taking.
struct CutOffs {
  std::uint64_t queue = 0;
  std::uint64_t connections = 0;
  std::uint64_t by_protocol = 0;
  std::uint64_t late_links = 0;
  std::uint64_t by_constraints = 0;  ///< This counts states.

  [[nodiscard]] std::uint64_t total() const { return queue + connections + by_protocol + late_links + by_constraints; }
};

struct CheckResult {
  Verdict verdict = Verdict::inconclusive;
  std::string why_inconclusive;
  std::optional<Violation> violation;
  Path counterexample;  ///< A shortest one; for a loop, one with a shortest way into it.

  bool complete = false;  ///< Every state within the bounds was expanded.
  std::uint64_t states = 0;
  std::uint64_t transitions = 0;  ///< Steps followed.
  std::uint64_t pruned = 0;       ///< Steps that the reduction did not follow.
  std::uint64_t depth = 0;        ///< Every run of up to this many steps is covered.
  std::uint64_t dead_ends = 0;    ///< States with no step at all.
  CutOffs cut_off;
  // Each of these four is a sum over the ranks.
  std::uint64_t peak_memory_bytes = 0;
  std::uint64_t disk_bytes = 0;
  std::uint64_t checkpoint_bytes = 0;  ///< Of those, what outlasts the process.
  std::uint64_t traffic_bytes = 0;
  unsigned ranks = 1;
  bool has_spilled = false;
  bool can_be_resumed = false;  ///< It has not ended, and has left a checkpoint.
  std::uint64_t resumed_states = 0;

  /// Counts of steps that exercised each property and reached each probe.
  Tally tally;
  /// The length of a shortest run that reaches each probe, by Probe::index.
  std::vector<std::optional<std::uint64_t>> probe_depths;
  std::optional<Path> witness;
  std::map<std::string, Path> examples;  ///< A shortest run for each `sometimes` that was reached.
  bool left_out_observers = false;       ///< So some probes could not be reached: see CheckOptions::witness.
  std::vector<std::size_t> idle_points;  ///< The rules of fault points that no actor came to.
  /// Reductions that did not apply, and where the states of an unfinished search come from.
  std::vector<std::string> notes;

  /// An upper bound on the chance that two states shared a hash; 0 unless the search was lossy.
  double collision_chance = 0;
};

/// Explores every interleaving within the bounds, breadth first. A rule's `count` is its budget.
CheckResult check(const System& system, const FaultRules& rules, const Bounds& bounds, const CheckOptions& options);

/// The same for the system of an experiment made with Driver::checker. A pass that shows nothing is inconclusive.
CheckResult check(const Experiment& experiment, const System& system, const CheckOptions& options);

/// For a search that has crashed. Goes back to the states with these fingerprints, and takes their steps again. Each
/// path is announced before its last step runs, so the last to be announced is the one that crashes.
void provoke_crash(const Experiment& experiment, const System& system, const CheckOptions& options,
                   std::span<const std::uint64_t> places, const std::function<void(const Path&)>& announce);

constexpr std::size_t max_dot_states = 2000;

/// The whole state graph for Graphviz. Throws InputError if it has more than `max_dot_states` states.
std::string state_graph_dot(const System& system, const FaultRules& rules, const Bounds& bounds);

}  // namespace weir
