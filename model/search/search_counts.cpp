#include "search_counts.hpp"

namespace weir::detail {

void SearchCounts::add(const SearchCounts& other) {
  states += other.states;
  steps += other.steps;
  dropped += other.dropped;
  pruned += other.pruned;
  dead_ends += other.dead_ends;
  completions += other.completions;
  healed += other.healed;
  cut_off.queue += other.cut_off.queue;
  cut_off.connections += other.cut_off.connections;
  cut_off.by_protocol += other.cut_off.by_protocol;
  cut_off.late_links += other.cut_off.late_links;
  cut_off.by_constraints += other.cut_off.by_constraints;
  examples.resize(std::max(examples.size(), other.examples.size()));
  for (std::size_t claim = 0; claim < other.examples.size(); ++claim) {
    Discovery::keep(examples[claim], other.examples[claim]);
  }
  places.insert(places.end(), other.places.begin(), other.places.end());
  exercised.resize(std::max(exercised.size(), other.exercised.size()));
  std::ranges::transform(other.exercised, exercised, exercised.begin(), std::plus{});
  probes.resize(Probe::count());
  witnesses.resize(Probe::count());
  for (std::size_t probe = 0; probe < other.probes.size(); ++probe) {
    probes[probe] += other.probes[probe];
  }
  for (std::size_t probe = 0; probe < other.witnesses.size(); ++probe) {
    Discovery::keep(witnesses[probe], other.witnesses[probe]);
  }
  Discovery::keep(violation, other.violation);
}

}  // namespace weir::detail
