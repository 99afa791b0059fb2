#include <fmt/format.h>

#include <weir/detail/ranks.hpp>
#include <weir/errors.hpp>
#include <weir/formats/files.hpp>
#include <weir/search/check.hpp>
#include <weir/search/job.hpp>

namespace weir::tools {
namespace {

struct CheckerNews {
  CheckProgress progress;
  std::optional<CheckResult> result;
};

std::string progress_line(const CheckProgress& progress, Seconds elapsed) {
  const std::string work =
      progress.swept_percent
          ? fmt::format("looking for loops, {}% done", *progress.swept_percent)
          : fmt::format("{}, depth {}, {} queued", state_rate(progress.states - progress.resumed_states, elapsed),
                        progress.depth, grouped(progress.queued));
  return fmt::format("{}, {}, {}{}", counted(progress.states, "state"), work, megabytes(progress.memory_bytes),
                     progress.disk_bytes > 0 ? fmt::format(", {} on disk", megabytes(progress.disk_bytes)) : "");
}

std::unique_ptr<Ranks> join(Shard rank) {
  std::unique_ptr<Ranks> ranks = rank.count > 1 ? join_mpi() : nullptr;
  if (ranks && (ranks->count() != rank.count || ranks->own() != rank.index)) {
    throw InputError(
        fmt::format("this is one of {} tasks, but MPI knows of {}; start them with mpirun or with "
                    "srun --mpi=pmix, or let each make its own search with --alone",
                    rank.count, ranks->count()));
  }
  return ranks;
}

[[noreturn]] void throw_with_path(const Experiment& experiment, const System& system, CheckOptions checker,
                                  const detail::WorkerLoss& loss, SearchOptions options) {
  const auto provoke = [&](detail::Worker& worker) {
    checker.jobs = options.jobs;
    checker.deadline = worker.deadline();
    checker.storage.reset();
    provoke_crash(experiment, system, checker, loss.places, [&](const Path& path) { worker.send(detail::pack(path)); });
  };
  Path path;
  options.stall = std::min(options.stall, stall_of_a_known_hang);
  const auto outcome = detail::run_in_worker(options.limits(options.with_grace().overtime()), {provoke, options.jobs},
                                             [&](std::string_view bytes) { path = detail::unpack<Path>(bytes); });
  const auto* const again = std::get_if<detail::WorkerLoss>(&outcome);
  if (again == nullptr || again->cause != detail::WorkerLoss::Cause::crash || path.steps.empty()) {
    throw ModelError(loss.what);
  }
  const Step& last = path.steps.back();
  throw CrashUnderCheck(fmt::format("{}, at step {} of a shortest run ({}{}{})", loss.what, path.length(), last.actor,
                                    last.actor.empty() ? "" : ": ", last.action),
                        path);
}

}  // namespace

Flags check_flags(CheckRequest& request) {
  CheckOptions& checker = request.checker;
  const Flags own{
      {"--max-memory", "2GB", "Keep within this much memory, by spilling to disk (default: 80% of what is free)",
       [&](const Sourced& text) { checker.max_memory_bytes = parse_bytes(text); }},
      {"--max-disk", "50GB", "Room in --out for that and for checkpoints, or none (default: half of what is free)",
       [&](const Sourced& text) { request.max_disk_bytes = text.text == "none" ? 0 : parse_bytes(text); }},
      switch_flag("--lossy", "Know a state by its hash: faster, with a small chance of missing one", checker.lossy),
      {"--exact",
       {},
       "Never take two states for one (the default)",
       [&](const Sourced&) { checker.lossy = false; },
       Flag::Form::alone},
      switch_flag("--alone", "Under mpirun or srun, do not share the search with the other ranks", request.is_alone),
      switch_flag("--symmetry", "Merge states that differ only by a swap of like actors (default: off)",
                  checker.symmetry),
      {"--no-reduction",
       {},
       "Visit every state and take every step",
       [&](const Sourced&) { checker.reduction = false; },
       Flag::Form::alone},
      {"--witness", "NAME", "Also write a shortest run that reaches this probe, or the state of this `sometimes`",
       into(request.witness)},
      {"--dot", "FILE", "Also write a small state graph for Graphviz", into(request.dot)}};
  return joined({search_flags(request), bound_flags(request.scenario.overrides), own});
}

CheckOptions CheckRequest::stored_checker(const Experiment& experiment) const {
  const Bounds bounds = Bounds::of(experiment);
  const Json plan{scenario_json(experiment.scenario()),
                  {bounds.early_timeouts, bounds.queue, bounds.connections, bounds.late_links},
                  {checker.lossy, checker.symmetry, checker.reduction, witness, rank().count}};
  CheckOptions stored = checker;
  stored.identity = compact({plan, digest_of_program()});
  if (max_disk_bytes != 0U) {
    const std::string name = name_of_plan(experiment.protocol().name, plan);
    const std::string of_rank = rank().count > 1 ? fmt::format("-rank-{}", rank().index) : "";
    stored.storage = {search.out / (name + of_rank + ".checkpoint"), max_disk_bytes};
  }
  return stored;
}

CheckResult check_in_worker(const Experiment& experiment, CheckOptions checker, const SearchOptions& options,
                            Shard rank) {
  const System system = experiment.build(experiment.setup(0));
  const auto search = [&](detail::Worker& worker) {
    checker.jobs = options.jobs;
    checker.deadline = worker.deadline();
    const std::unique_ptr<Ranks> ranks = join(rank);
    checker.ranks = ranks.get();
    checker.on_progress = [&](const CheckProgress& progress) { worker.send(detail::pack(CheckerNews{progress, {}})); };
    worker.send(detail::pack(CheckerNews{{}, check(experiment, system, checker)}));
  };
  const Clock::time_point start = Clock::now();
  CheckerNews latest;
  const auto hear = [&](std::string_view bytes) {
    const std::uint64_t resumed = std::exchange(latest, detail::unpack<CheckerNews>(bytes)).progress.resumed_states;
    if (rank.index == 0 && checker.storage && latest.progress.resumed_states > resumed) {
      options.notices.warn(fmt::format("resuming after {}, from {}", counted(latest.progress.resumed_states, "state"),
                                       checker.storage->file.string()));
    }
    if (rank.index == 0) {
      options.notices.progress(progress_line(latest.progress, Clock::now() - start));
    }
  };
  const auto outcome = detail::run_in_worker(options.limits(options.deadline()), {search, options.jobs}, hear);
  options.notices.progress("");

  using Loss = detail::WorkerLoss::Cause;
  const auto* const loss = std::get_if<detail::WorkerLoss>(&outcome);
  if (loss == nullptr) {
    return latest.result.value_or(CheckResult{});
  }
  if (loss->cause == Loss::crash) {
    throw_with_path(experiment, system, checker, *loss, options);
  }
  return {.why_inconclusive = loss->cause == Loss::stopped ? options.deadline().reason() : loss->what,
          .states = latest.progress.states};
}

std::string dot_in_worker(const Experiment& experiment, const SearchOptions& options) {
  const System system = experiment.build(experiment.setup(0));
  const auto draw = [&](detail::Worker& worker) {
    worker.send(state_graph_dot(system, experiment.rules(), Bounds::of(experiment)));
  };
  auto outcome = detail::run_in_worker(options.limits(options.overtime()), {draw, 1});
  if (const auto* const loss = std::get_if<detail::WorkerLoss>(&outcome)) {
    throw ModelError(loss->what);
  }
  return std::get<std::string>(std::move(outcome));
}

}  // namespace weir::tools
