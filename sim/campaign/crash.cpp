// A run that crashes takes its recording with it, so its worker sends each piece as it is made.
#include <weir/detail/campaign.hpp>
#include <weir/detail/packing.hpp>

namespace weir {
namespace {

/// At each event it says what time it is, and sends all but the decisions if that has changed.
class FaultReporter final : public Tracer {
 public:
  FaultReporter(detail::Worker& worker, const Script& recording) : worker_(&worker), recording_(&recording) {}

  void on(const TraceEvent& event) override {
    worker_->publish(static_cast<std::uint64_t>(event.time.value_or(Duration{}).count()));
    const auto& [faults, decisions, heal_at, drawn, seed] = *recording_;
    if (const auto state = std::tuple(faults.size(), heal_at, drawn); std::exchange(sent_, state) != state) {
      worker_->send(detail::pack(Script{faults, {}, heal_at, drawn, seed}));
    }
  }

 private:
  detail::Worker* worker_;
  const Script* recording_;
  std::optional<std::tuple<std::size_t, Duration, Drawn>> sent_;
};

}  // namespace

std::optional<Script> script_of_crash(const Experiment& experiment, const Lineage& lineage,
                                      const WorkerLimits& limits) {
  const detail::Work work{[&](detail::Worker& worker) {
    Script recording;
    FaultReporter reporter(worker, recording);
    simulate(experiment.build(experiment.setup(lineage.seed, lineage.picks)), experiment.rules(),
             {.seed = lineage.seed,
              .turns = lineage.turns,
              .recording = &recording,
              .tracer = &reporter,
              .deadline = worker.deadline(),
              .recorded_as = Drawn::after_healing,
              .on_recorded = [&](const DecisionKey& key, std::uint32_t value) {
                worker.send(detail::pack(Script{.decisions = {{key, value}}}));
              }});
  }};
  std::optional<Script> script;
  std::map<DecisionKey, std::uint32_t> decisions;
  const auto outcome = detail::run_in_worker(limits, work, [&](std::string_view message) {
    auto piece = detail::unpack<Script>(message);
    piece.decisions.empty() ? void(script = std::move(piece)) : decisions.merge(piece.decisions);
  });
  const auto* const loss = std::get_if<detail::WorkerLoss>(&outcome);
  if (!script || loss == nullptr || loss->cause != detail::WorkerLoss::Cause::crash) {
    return std::nullopt;
  }
  script->decisions = std::move(decisions);
  script->heal_at = script->heal_at != Duration{} ? script->heal_at : Duration(loss->position + 1);
  return script;
}

}  // namespace weir
