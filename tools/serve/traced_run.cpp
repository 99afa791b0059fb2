#include "traced_run.hpp"

#include <weir/detail/packing.hpp>
#include <weir/errors.hpp>
#include <weir/trace/replayer.hpp>

#include "temporary_folder.hpp"

namespace weir::tools {

StoredRun TracedRun::stored(const Experiment& experiment) const {
  const Entry document = parse_document(file, "the recording");
  StoredRun run = read_stored_run(document, experiment.protocol(), experiment.build(experiment.setup_of(values)));
  run.violation = result.violation;
  run.record = read_stored_record(document);
  return run;
}

TracedRun run_traced_here(const Experiment& experiment, const TracedPlan& plan, const WorkerLimits& limits,
                          std::optional<TracedSession::Options::Break> stop) {
  const host::Isolation isolation = host::isolate();
  std::optional<TemporaryFolder> folder;
  TracedRun run{.values = plan.values, .seed = plan.seed, .missing = isolation.missing};
  const Setup setup = experiment.setup_of(plan.values);
  Site site(experiment, [](std::string_view /*warning*/) {});
  const System system = experiment.build(setup);
  detail::Scout scout(system, {.seed = plan.seed, .turns = plan.turns});
  TracedSession session(
      experiment, setup, site,
      {.seed = plan.seed,
       .script = plan.script ? &*plan.script : nullptr,
       .folder = isolation.own_folder.empty() ? folder.emplace().path().string() : isolation.own_folder,
       .deadline = limits.deadline,
       .stall = limits.stall,
       .log = plan.logs_calls ? &run.calls : nullptr,
       .stop = std::move(stop),
       .turns = plan.turns,
       .tracer = plan.is_scouted ? &scout : nullptr});
  try {
    run.result = session.run();
  } catch (const Stopped&) {
    return {.result = {.abandoned = true}};
  }
  run.script = session.script();
  run.sightings = scout.sightings();
  if (run.result.violation || plan.keeps_a_pass) {
    run.file = stored_text(session.take_stored(run.result.violation), experiment.protocol(), system.names());
  }
  return run;
}

TracedRun run_traced(const Experiment& experiment, const TracedPlan& plan, const WorkerLimits& limits) {
  const detail::Work work{[&](detail::Worker& worker) {
    worker.send(detail::pack(run_traced_here(experiment, plan, {worker.deadline(), limits.stall})));
  }};
  const auto outcome = detail::run_in_worker(limits, work);
  const auto* const loss = std::get_if<detail::WorkerLoss>(&outcome);
  if (loss == nullptr) {
    return detail::unpack<TracedRun>(std::get<std::string>(outcome));
  }
  if (loss->cause == detail::WorkerLoss::Cause::memory) {
    throw std::bad_alloc();
  }
  if (loss->cause != detail::WorkerLoss::Cause::stopped) {
    throw ModelError(loss->what);
  }
  return {.result = {.abandoned = true}};
}

}  // namespace weir::tools
