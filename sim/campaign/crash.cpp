// A run that crashes takes its recording with it, so its worker sends each piece as it is made.
#include <weir/detail/campaign.hpp>
#include <weir/detail/packing.hpp>

namespace weir {
namespace {

/// Each message is a script with the faults and decisions that are new, and the rest as it now is.
class Reporter final : public Tracer {
 public:
  Reporter(detail::Worker& worker, const Script& recording) : worker_(&worker), recording_(&recording) {}

  void on(const TraceEvent& event) override {
    worker_->publish(static_cast<std::uint64_t>(event.time.value_or(Duration{}).count()));
    if (recording_->faults.size() > faults_sent_ || std::pair(recording_->heal_at, recording_->drawn) != rest_sent_) {
      send({});
    }
  }

  void send(std::map<DecisionKey, std::uint32_t> decided) {
    const auto& [faults, decisions, heal_at, drawn, seed] = *recording_;
    const auto news = std::span(faults).subspan(std::exchange(faults_sent_, faults.size()));
    rest_sent_ = {heal_at, drawn};
    worker_->send(detail::pack(Script{{news.begin(), news.end()}, std::move(decided), heal_at, drawn, seed}));
  }

 private:
  detail::Worker* worker_;
  const Script* recording_;
  std::size_t faults_sent_ = 0;
  std::optional<std::pair<Duration, Drawn>> rest_sent_;
};

}  // namespace

std::optional<Script> script_of_crash(const Experiment& experiment, const Lineage& lineage,
                                      const WorkerLimits& limits) {
  const detail::Work work{[&](detail::Worker& worker) {
    Script recording;
    Reporter reporter(worker, recording);
    simulate(experiment.build(experiment.setup(lineage.seed, lineage.picks)), experiment.rules(),
             {.seed = lineage.seed,
              .turns = lineage.turns,
              .recording = &recording,
              .tracer = &reporter,
              .deadline = worker.deadline(),
              .recorded_as = Drawn::after_healing,
              .on_recorded = [&](const DecisionKey& key, std::uint32_t value) { reporter.send({{key, value}}); }});
  }};
  Script script;
  bool has_begun = false;  // A protocol's `build` can crash too.
  const auto outcome = detail::run_in_worker(limits, work, [&](std::string_view message) {
    has_begun = true;
    auto piece = detail::unpack<Script>(message);
    std::ranges::move(piece.faults, std::back_inserter(script.faults));
    script.decisions.merge(piece.decisions);
    std::tie(script.heal_at, script.drawn, script.seed) = std::tie(piece.heal_at, piece.drawn, piece.seed);
  });
  const auto* const loss = std::get_if<detail::WorkerLoss>(&outcome);
  if (!has_begun || loss == nullptr || loss->cause != detail::WorkerLoss::Cause::crash) {
    return std::nullopt;
  }
  script.heal_at = script.heal_at != Duration{} ? script.heal_at : Duration(loss->position + 1);
  return script;
}

}  // namespace weir
