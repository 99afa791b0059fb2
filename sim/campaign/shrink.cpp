#include "shrinker.hpp"

namespace weir {
namespace {

constexpr std::uint64_t usual_shrink_seconds = 5;

/// The last of the stages that still fails when it is given the system's whole patience, and is not longer than the
/// first. Candidates were given up on early, so one that was merely slow may have passed for stuck.
FailingRun last_that_is_stuck(const Experiment& experiment, std::string_view property, std::vector<FailingRun> stages,
                              const Deadline& deadline) {
  for (; stages.size() > 1; stages.pop_back()) {
    FailingRun& last = stages.back();
    last.run = simulate(experiment.build(experiment.setup_of(last.values)), experiment.rules(),
                        {.script = &last.script, .deadline = deadline});
    if (last.run.violation && last.run.violation->property == property &&
        last.run.events <= stages.front().run.events) {
      break;
    }
  }
  return std::move(stages.back());
}

}  // namespace

FailingRun shrink(const Experiment& experiment, const Lineage& lineage, std::uint64_t effort,
                  const Deadline& deadline) {
  detail::Shrinker shrinker(experiment, lineage, deadline);
  const std::optional<Violation> violation = shrinker.best().run.violation;
  if (effort == 0 || !violation) {
    return shrinker.best();
  }
  std::vector<FailingRun> stages{shrinker.best()};
  const auto tenths = [&](std::uint64_t count) { return effort / 10 * count; };
  shrinker.cut_short_if_stuck();
  shrinker.skip_idle_time();
  shrinker.remove_faults(tenths(1));
  stages.push_back(shrinker.best());
  shrinker.shrink_settings(tenths(2));
  stages.push_back(shrinker.best());
  shrinker.search_smaller(tenths(6));
  stages.push_back(shrinker.best());
  // Each of these makes room for the others.
  for (const std::uint64_t limit : {tenths(8), tenths(9)}) {
    const auto part = [&] { return std::min(limit, shrinker.spent() + (tenths(1) / 2)); };
    shrinker.remove_decisions(part());
    shrinker.hasten_faults(part());
    shrinker.soften_faults(part());
    shrinker.remove_faults(part());
    shrinker.shrink_settings(limit + (tenths(1) / 2));
  }
  // The earlier passes may have made a fault needless. This one has room beyond the budget, as it is a promise.
  shrinker.remove_faults(shrinker.spent() + std::max(effort, usual_shrink_seconds * shrink_effort_per_second));
  stages.push_back(shrinker.best());
  return violation->is_of_liveness() ? last_that_is_stuck(experiment, violation->property, std::move(stages), deadline)
                                     : std::move(stages.back());
}

std::vector<std::string> needed_faults(const Experiment& experiment, const Lineage& lineage, const Deadline& deadline) {
  detail::Shrinker shrinker(experiment, lineage, deadline);
  shrinker.cut_short_if_stuck();
  shrinker.skip_idle_time();
  shrinker.remove_faults(shrinker.spent() + shrink_effort_per_second);
  return shrinker.fault_names();
}

}  // namespace weir
