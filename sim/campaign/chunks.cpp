#include "chunks.hpp"

#include <weir/detail/packing.hpp>
#include <weir/detail/shrink.hpp>
#include <weir/errors.hpp>

namespace weir::detail {
namespace {

constexpr std::uint64_t largest_chunk = 64;
constexpr std::uint64_t chunks_per_job = 16;
constexpr std::uint64_t repeat_every = 512;
// Nothing keeps an opaque actor from reading a clock or an address, so its runs are repeated more often.
constexpr std::uint64_t repeat_opaque_every = 16;

// The sample leaves out the first seed, so that one long run is not made three times as long.
bool is_repeated(const System& system, std::uint64_t offset) {
  const bool has_opaque_actor = std::ranges::any_of(system.actors(), &System::Actor::is_opaque);
  return offset % (has_opaque_actor ? repeat_opaque_every : repeat_every) == 1;
}

ScoutedRun run_seed(const Experiment& experiment, const Lineage& lineage, bool is_scouted, const Deadline& deadline,
                    std::uint64_t offset) {
  const System system = experiment.build(experiment.setup(lineage.seed, lineage.picks));
  RunOptions options{.seed = lineage.seed, .turns = lineage.turns, .deadline = deadline};
  const bool is_sampled = is_repeated(system, offset);
  if (is_sampled && !is_scouted) {
    return {simulate_twice(system, experiment.rules(), options)};
  }
  std::optional<Scout> scout;
  options.tracer = is_scouted ? &scout.emplace(system, lineage) : nullptr;
  RunResult run = simulate(system, experiment.rules(), options);
  // A failure that its seed does not bring back is the actor's nondeterminism, not the protocol's bug.
  if (!run.abandoned && (run.violation || is_sampled)) {
    const RunResult again = simulate_twice(system, experiment.rules(), options);
    if (!again.abandoned && again.digest != run.digest) {
      throw ModelError(run.violation ? "nondeterminism: the run failed, and went differently when repeated"
                                     : "nondeterminism: the run went differently when repeated");
    }
  }
  return {std::move(run), scout ? scout->sightings() : std::vector<Sighting>{}};
}

Chunk run_chunk(const Experiment& experiment, const CampaignOptions& options, const Round& round, std::uint64_t index,
                Worker& worker) {
  const Chunks chunks(options);
  const std::uint64_t first = chunks.first_offset_of(index);
  const SeedRunner* const runner = options.runner;
  Chunk chunk{.index = index};
  for (std::uint64_t offset = first; offset - first < chunks.size && offset < options.seeds; ++offset) {
    const std::uint64_t seed = options.first_seed + offset;
    worker.publish(offset);
    const bool is_explored = !round.choices.empty();
    const Round::Choice plain{{seed}};
    const Round::Choice& choice = is_explored ? round.at(offset) : plain;
    const Lineage& lineage = choice.lineage;
    auto [run, sightings] = runner != nullptr
                                ? runner->run(experiment, lineage, is_explored, worker.deadline())
                                : run_seed(experiment, lineage, choice.is_scouted, worker.deadline(), offset);
    if (run.abandoned) {
      return chunk;
    }
    chunk.result.tally.add(seed, run);
    if (options.on_run || is_explored) {
      chunk.runs.push_back({seed, run, std::move(sightings)});
    }
    // A program that cannot be judged in one seed is most likely so in all.
    if (!run.violation && run.programs && !run.programs->doubt.empty() && !options.keep_going) {
      return chunk;
    }
    if (!run.violation) {
      continue;
    }
    const SeedFailure failure{seed, *run.violation, run.events, is_explored ? std::optional(lineage) : std::nullopt};
    chunk.result.failure = chunk.result.failure.value_or(failure);
    if (!options.keep_going) {
      return chunk;
    }
    if (options.groups_failures) {
      FailureGroup{failure, runner != nullptr ? runner->needed_faults(experiment, lineage, worker.deadline())
                                              : needed_faults(experiment, lineage, worker.deadline())}
          .add_to(chunk.result.groups);
    }
  }
  chunk.is_whole = true;
  return chunk;
}

}  // namespace

Chunks::Chunks(const CampaignOptions& options)
    : first_offset(options.done.tally.runs),
      size(std::clamp<std::uint64_t>(
          (options.seeds - std::min(options.seeds, first_offset)) / (options.jobs * chunks_per_job), 1,
          options.runner != nullptr ? 1 : largest_chunk)),
      count(first_offset < options.seeds ? ((options.seeds - first_offset - 1) / size) + 1 : 0) {}

void run_chunks(const Experiment& experiment, const CampaignOptions& options, const Round& round, Worker& worker) {
  const std::uint64_t count = Chunks(options).count;
  for (std::uint64_t index = worker.next_task(); index < count; index = worker.next_task()) {
    const Chunk chunk = run_chunk(experiment, options, round, index, worker);
    worker.send(pack(chunk));
    if (!chunk.is_whole) {
      return;
    }
  }
}

}  // namespace weir::detail
