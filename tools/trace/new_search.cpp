#include <weir/trace/new_search.hpp>

#include <fmt/format.h>

#include <weir/detail/random.hpp>
#include <weir/errors.hpp>

#include <weir/search/check.hpp>
#include <weir/search/run.hpp>

namespace weir::tools {
namespace {

constexpr std::uint64_t most_variations = 200;
constexpr std::uint64_t events_of_variations = 3'000'000;
constexpr std::uint64_t first_round = 8;
constexpr std::chrono::milliseconds usual_shift{50};
constexpr std::chrono::seconds widest_jitter{1};

struct Allowance {
  std::uint64_t runs = 0;
  std::uint64_t events = 0;
  std::uint64_t states = 0;
};

/// A scenario whose seeds are tried, from 1.
struct SearchSpace {
  std::string_view name;
  Experiment experiment;
  std::uint64_t runs = 0;
  std::uint64_t events = 0;
};

class Searcher {
 public:
  Searcher(const SearchRequest& request, const ReplayTarget& stored, std::vector<Sourced> properties)
      : request_(&request), stored_(&stored), scenario_(stored.experiment.pin(stored.setup)) {
    scenario_.properties = properties.empty() ? scenario_.properties : std::move(properties);
    scenario_.insists_on_faults = false;
  }

  NewSearch run() {
    try {
      if (const auto* const timed = std::get_if<TimedRun>(&stored_->replayer.source())) {
        vary(*timed);
        restore_timeline(timed->script);
      } else {
        check_again();
      }
      if (!is_over() && (!result_.is_complete || must_fail())) {
        try_seeds();
      }
    } catch (const Stopped&) {
      result_.why_inconclusive = deadline().reason();
    }
    request_->search.notices.progress("");
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool is_over() const { return result_.found || result_.crash || !result_.why_inconclusive.empty(); }

  /// The file is of a known bug, and nothing has been done about it.
  [[nodiscard]] bool must_fail() const {
    const Scenario& flags = request_->scenario.overrides;
    return scenario_.bug && !scenario_.fixed && flags.settings.empty() && !flags.faults && flags.limits.empty() &&
           flags.properties.empty() && !flags.bug && !request_->scenario.config.is_given();
  }

  // The rarest known bug takes some 20,000 seeds on average. A known fix is held to what `run` asks of it.
  [[nodiscard]] Allowance allowance() const {
    constexpr std::uint64_t thorough = 40;
    constexpr Allowance usual{200'000, 300'000'000, 3'000'000};
    const std::uint64_t seeds = stored_->experiment.protocol().default_seeds;
    if (const std::optional<std::uint64_t> given = request_->seeds) {
      return {*given, std::numeric_limits<std::uint64_t>::max(), usual.states};
    }
    if (must_fail()) {
      return {usual.runs * 5, usual.events * 5, usual.states};
    }
    return {request_->scenario.overrides.fixed ? seeds : std::min(seeds * thorough, usual.runs), usual.events,
            usual.states};
  }

  [[nodiscard]] const Protocols& protocols() const { return request_->search.protocols; }
  [[nodiscard]] Deadline deadline() const { return request_->search.deadline(); }

  void stop_if_late() const {
    if (deadline().has_passed()) {
      throw Stopped();
    }
  }

  void keep(const Experiment& experiment, const Setup& setup, Replayer::Source source, Replayed replayed,
            std::string_view found_with) {
    result_.found = std::make_unique<ReplayTarget>(experiment, setup, std::move(source), stored_->replayer.limits());
    result_.replayed = std::move(replayed);
    result_.found_with = found_with;
  }

  void vary(const TimedRun& timed) {
    const Experiment experiment = experiment_of(protocols(), scenario_, Driver::simulator);
    const Setup setup = experiment.setup(0);
    const System system = experiment.build(setup);
    const std::uint64_t runs = std::min(most_variations, (allowance().runs + 3) / 4);
    for (std::uint64_t number = 0; number < runs && result_.tally.events < events_of_variations && !is_over();
         ++number) {
      const TimedRun varied{
          .seed = timed.seed, .script = variation_of(timed.script, number), .is_explored = timed.is_explored};
      const Replayed replayed = Replayer(experiment, system, varied, stored_->replayer.limits()).try_out();
      result_.tally.add(number, replayed.run);
      if (replayed.run.violation || replayed.crash) {
        keep(experiment, setup, varied, replayed, "the file's faults");
      }
    }
  }

  // A file allows a timeline's kinds of fault without limit. Seeds that drew them so would try far more than was asked.
  void restore_timeline(const Script& script) {
    const auto is_unlimited = [&](const std::string& kind) {
      const auto limit = scenario_.limits.find(kind);
      return limit != scenario_.limits.end() && limit->second.count == unlimited;
    };
    const FaultRules& rules = stored_->experiment.rules();
    for (const Fault& fault : script.faults) {
      if (is_unlimited(std::string(fault.name())) &&
          (!fault.nodes.empty() || operation_named(fault.point, rules) != nullptr)) {
        Incident& incident = scenario_.timeline.emplace_back(
            Incident{.fault = fault, .jitter = std::min<Duration>(fault.at / 2, widest_jitter)});
        incident.fault.lasts = std::max(std::min(fault.lasts, script.heal_at - fault.at), Duration{1});
        for (const ActorId node : std::exchange(incident.fault.nodes, {})) {
          incident.targets.push_back(stored_->system.name(node));
        }
      }
    }
    for (std::size_t rule = 0; rule < rules.size(); ++rule) {
      const std::string name(rules[rule].fault->name);
      if (is_timed(rule, rules) && is_unlimited(name) && scenario_.faults) {
        std::erase_if(*scenario_.faults, [&](const Sourced& fault) { return fault.text == name; });
        scenario_.limits.erase(name);
      }
    }
  }

  void check_again() {
    const Experiment experiment = experiment_of(protocols(), scenario_, Driver::checker);
    stop_if_late();
    const CheckResult checked = check_in_worker(experiment, {.max_states = allowance().states}, request_->search);
    result_.states = checked.states;
    result_.is_complete = checked.verdict == Verdict::pass;
    if (checked.violation) {
      keep(experiment, experiment.setup(0), checked.counterexample, {{checked.violation}}, "the checker");
    }
  }

  [[nodiscard]] std::vector<SearchSpace> search_spaces() const {
    std::vector<SearchSpace> spaces;
    spaces.push_back({"the file's settings", experiment_of(protocols(), scenario_, Driver::simulator)});
    const Scenario open =
        with_open_sizes(scenario_, stored_->experiment.protocol(), request_->scenario.overrides.settings);
    if (open.settings.size() < scenario_.settings.size() && request_->scenario.config.files.empty()) {
      try {
        spaces.push_back({"other sizes than the file's", experiment_of(protocols(), open, Driver::simulator)});
      } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the other settings allow only the file's sizes
      }
    }
    if (must_fail()) {
      const Scenario own{.protocol = scenario_.protocol, .properties = scenario_.properties, .bug = scenario_.bug};
      spaces.push_back({"the bug's own scenario", experiment_of(protocols(), own, Driver::simulator)});
    }
    return spaces;
  }

  // Any space may be the only one with the failure, so they take turns, each twice as long as its last.
  void try_seeds() {
    std::vector<SearchSpace> all = search_spaces();
    const Allowance limit = allowance();
    const auto has_room = [&] {
      return !is_over() && result_.tally.runs < limit.runs && result_.tally.events < limit.events;
    };
    while (has_room()) {
      const std::uint64_t share = ((limit.runs - result_.tally.runs - 1) / all.size()) + 1;
      const std::uint64_t events = (limit.events - result_.tally.events) / all.size();
      for (auto space = all.begin(); space != all.end() && has_room();) {
        const std::uint64_t affordable = 1 + (events / (1 + (space->events / std::max<std::uint64_t>(space->runs, 1))));
        const std::uint64_t seeds =
            std::min({std::max(space->runs, first_round), share, affordable, limit.runs - result_.tally.runs});
        space = try_round(*space, seeds, space == all.begin()) ? space + 1 : all.erase(space);
      }
    }
    if (!is_over()) {
      result_.why_inconclusive = Evidence::of_campaign(all.front().experiment, result_.tally).why_vacuous();
    }
  }

  /// False if the protocol refuses what one of the seeds has drawn.
  bool try_round(SearchSpace& space, std::uint64_t seeds, bool is_pinned) {
    request_->search.notices.progress(fmt::format("searching again: {}", result_.extent()));
    stop_if_late();
    CampaignResult campaign;
    try {
      campaign = run_campaign(space.experiment, request_->search.campaign(space.runs + 1, seeds));
    } catch (const InputError&) {
      if (is_pinned) {
        throw;
      }
      return false;
    }
    space.runs += campaign.tally.runs;
    space.events += campaign.tally.events;
    result_.tally.add(campaign.tally);
    if (campaign.failure) {
      show(space, *campaign.failure);
    } else if (campaign.crash) {
      result_.crash = campaign.crash;
    } else if (campaign.tally.runs < seeds) {
      result_.why_inconclusive = campaign.is_interrupted ? campaign.why_inconclusive : deadline().reason();
    }
    return true;
  }

  void show(const SearchSpace& space, const SeedFailure& failure) {
    const std::uint64_t seed = failure.seed;
    const Experiment& experiment = space.experiment;
    if (const std::optional<FailingRun> failing = shrink_in_time(experiment, {seed}, request_->search)) {
      keep(experiment, experiment.setup_of(failing->values), TimedRun{seed, failing->run.digest, failing->script},
           {failing->run}, space.name);
    } else {
      keep(experiment, experiment.setup(seed), seed, {{failure.violation, failure.events}}, space.name);
    }
  }

  const SearchRequest* request_;
  const ReplayTarget* stored_;
  Scenario scenario_;
  NewSearch result_;
};

}  // namespace

Script variation_of(Script script, std::uint64_t number) {
  if (number == 0) {
    return script;
  }
  // Healing ends a delay that the failure may need.
  for (const Fault& fault : script.faults) {
    script.heal_at =
        std::max(script.heal_at, fault.kind == FaultKind::delay ? fault.at + (2 * fault.shift) : Duration{});
  }
  detail::Random random(number, detail::hash_text("variation"));
  const Duration first = script.faults.empty() ? Duration{} : script.faults.front().at;
  const auto span = static_cast<std::uint64_t>((first + usual_shift).count());
  const Duration shift = random.one_in(2) || number == 1 ? Duration{} : Duration(random.next() % span) - (first / 2);
  for (Fault& fault : script.faults) {
    fault.at = std::max(fault.at + shift, Duration{});
  }
  script.heal_at += shift;
  script.drawn = number % 2 == 0 ? Drawn::always : std::max(script.drawn, Drawn::after_healing);
  script.seed = number;
  return script;
}

Script freed(Script script, std::uint64_t seed) {
  if (script.drawn == Drawn::never) {
    script.drawn = Drawn::after_healing;
    script.seed = seed;
  }
  return script;
}

Scenario with_open_sizes(Scenario scenario, const Protocol& protocol, const std::map<std::string, Sourced>& kept) {
  for (const Setting& setting : protocol.settings) {
    if (const std::string name(setting.name); setting.is_size && !setting.varied.empty() && !kept.contains(name)) {
      scenario.settings.erase(name);
    }
  }
  return scenario;
}

std::string NewSearch::extent() const {
  const std::string checked = fmt::format("{}{}", is_complete ? "all " : "", counted(states, "state"));
  std::string runs = counted(tally.runs, "run");
  if (states == 0) {
    return runs;
  }
  return tally.runs == 0 ? checked : fmt::format("{} and {}", checked, runs);
}

NewSearch search_again(const SearchRequest& request, const ReplayTarget& stored, std::vector<Sourced> properties) {
  return Searcher(request, stored, std::move(properties)).run();
}

}  // namespace weir::tools
