#include "sweep_cell.hpp"

#include <fmt/format.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <mutex>
#include <weir/detail/metrics.hpp>
#include <weir/errors.hpp>

#include "config/setup_from_files.hpp"
#include "failures.hpp"
#include "shards/job.hpp"

namespace weir::cli {
namespace {

/// A property that the settings do not promise has to survive this many runs, however few seeds are measured.
constexpr std::uint64_t runs_to_judge = 1000;
constexpr std::uint64_t most_runs_for_a_seed = 50;

bool names_faults(const Scenario& scenario) {
  return scenario.faults || scenario.bug || !scenario.limits.empty() || !scenario.timeline.empty();
}

std::vector<std::string> faults_of(const Experiment& experiment) {
  const std::vector<Omission> left_out = experiment.faults_left_out();
  std::vector<std::string> names;
  for (const FaultRule& rule : experiment.rules()) {
    if (std::ranges::find(left_out, rule.fault->name, &Omission::name) == left_out.end()) {
      names.emplace_back(rule.fault->name);
    }
  }
  return names;
}

/// Takes each run's figures, on whichever thread it ends.
class Collector {
 public:
  Collector(CellResult& result, const CampaignOptions& options) : result_(&result), options_(&options) {
    result.samples[std::string(survival_metric)].assign(options.seeds, 100.0);
  }

  void add(std::uint64_t seed, const RunResult& run, bool is_measured) {
    const std::scoped_lock lock(mutex_);
    for (const Gauge& gauge : run.gauges) {
      if (is_measured || std::ranges::find(damage_metrics, gauge.name) != damage_metrics.end()) {
        set(gauge.name, seed, gauge.mean());
      }
    }
    // A run that did not finish has not been judged, so it has not survived.
    std::optional<double>& survival = result_->samples[std::string(survival_metric)][seed - options_->first_seed];
    if (run.violation || (!run.finished && survival != 0.0)) {
      survival = run.violation ? std::optional(0.0) : std::nullopt;
    }
  }

 private:
  void set(std::string_view metric, std::uint64_t seed, double figure) {
    Samples& samples = result_->samples[std::string(metric)];
    samples.resize(options_->seeds);
    samples[seed - options_->first_seed] = figure;
  }

  CellResult* result_;
  const CampaignOptions* options_;
  std::mutex mutex_;
};

Breach breach_of(const Invocation& invocation, const Experiment& experiment, const SeedFailure& seed,
                 bool is_measured) {
  Failure failure = shrink_and_store(invocation, experiment, seed);
  add_story_page(invocation, failure);
  return {failure.violation,
          seed.seed,
          failure.steps,
          failure.file.value_or("").string(),
          failure.page.value_or("").string(),
          is_measured};
}

}  // namespace

SweepCell::SweepCell(const Invocation& invocation, Scenario base, const Grid& grid, std::size_t index) {
  for (const auto& [key, value] : grid.settings(index)) {
    if (!invocation.arguments.overrides.settings.contains(key)) {
      (key == protocol_key ? base.protocol : base.settings[key]) = value;
    }
  }
  protocol_ = &invocation.protocol(base.protocol);
  base.takes_deployment = !base.defaults;
  base.defaults = true;
  // One real setting can change another, so the files are read anew under each cell's.
  if (!invocation.arguments.configs.empty() || !invocation.arguments.hints.empty()) {
    const RealSetup setup(*protocol_, base, invocation.arguments);
    index == 0 ? setup.tell(invocation.console) : void();
    base = setup.scenario();
    base.takes_deployment = false;
  }
  const std::vector<Sourced> survive =
      grid.survive.value_or(std::vector<Sourced>{{names_faults(base) ? "none" : "default", {}}});
  Scenario measured = base;
  if (!names_faults(base)) {
    measured.faults.emplace();
  }
  try {
    passes_.push_back(invocation.experiment_of(measured, Driver::simulator));
    if (std::ranges::any_of(survive, [](const Sourced& fault) { return fault.text != "none"; })) {
      base.faults = survive;
      passes_.push_back(invocation.experiment_of(base, Driver::simulator));
    }
  } catch (const SettingsClash& clash) {
    refusal_ = clash.what();
    return;
  }
  const Experiment judged = passes_.back();
  if ((!judged.unpromised().empty() || !judged.exposed().empty()) && !faults_of(judged).empty()) {
    depth_ = std::clamp<std::uint64_t>(runs_to_judge / grid.seeds, 1, most_runs_for_a_seed);
    passes_.resize(depth_ > 1 ? 2 : passes_.size(), judged);
  }
}

std::string SweepCell::assumptions() const {
  if (passes_.empty()) {
    return std::string(protocol_->assumptions);
  }
  const Scenario& scenario = passes_.front().scenario();
  std::vector<std::string> deployment;
  for (const auto& [key, value] : scenario.takes_deployment ? protocol_->deployment : Assignments{}) {
    if (!scenario.settings.contains(std::string(key))) {
      deployment.push_back(fmt::format("{}={}", key, value));
    }
  }
  const std::string own = passes_.front().assumptions();
  return deployment.empty()
             ? own
             : fmt::format("{} As in a usual deployment it takes {}, as far as the other settings allow.", own,
                           fmt::join(deployment, " and "));
}

Json SweepCell::plan() const {
  Json passes = Json::array();
  std::ranges::for_each(passes_, [&](const Experiment& pass) { passes.push_back(scenario_json(pass.scenario())); });
  return passes;
}

CellResult SweepCell::run(const Invocation& invocation, CampaignOptions options, const CellResult& earlier) const {
  if (!refusal_.empty()) {
    return {.refusal = refusal_};
  }
  CellResult result{options.seeds};
  Collector collector(result, options);
  Tally tally;
  options.keep_going = true;
  options.groups_failures = false;
  for (const Experiment& pass : passes_) {
    const bool is_measured = &pass == &passes_.front();
    Experiment equipped = pass;
    equipped.equip([&](System& system) {
      is_measured ? measure_costs(system) : void();
      &pass == &passes_.back() ? measure_damage(system) : void();
    });
    const std::uint64_t depth = is_measured ? 1 : depth_;
    CampaignOptions deep = options;
    deep.first_seed *= depth;
    deep.seeds *= depth;
    deep.on_run = [&](std::uint64_t seed, const RunResult& run) {
      if (const std::uint64_t offset = seed - deep.first_seed; offset % depth == 0) {
        collector.add(options.first_seed + (offset / depth), run, is_measured);
      }
    };
    const CampaignResult campaign = run_campaign(equipped, deep);
    (is_measured ? result.measured_under : result.judged_under) = faults_of(pass);
    tally.add(campaign.tally);
    const bool has_one = result.breach || (earlier.breach && (earlier.breach->is_measured || !is_measured));
    if (campaign.failure && !has_one) {
      result.breach = breach_of(invocation, pass, *campaign.failure, is_measured);
    }
    if (campaign.crash) {
      return {.crash = campaign.crash->text(), .breach = result.breach};
    }
    if (campaign.tally.runs < deep.seeds) {
      result.stop();
      break;
    }
  }
  for (const PropertyCount& property : tally.properties) {
    if (property.exercised > 0) {
      result.properties.emplace_back(property.name);
    }
  }
  result.digest = tally.digest;
  result.evidence = Evidence::of_campaign(passes_.back(), tally);
  return result;
}

}  // namespace weir::cli
