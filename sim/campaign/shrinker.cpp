#include "shrinker.hpp"

#include <set>
#include <weir/detail/random.hpp>
#include <weir/errors.hpp>

namespace weir::detail {
namespace {

constexpr std::uint64_t cost_of_a_run = 150;
constexpr std::uint64_t cost_of_a_stop = std::uint64_t{1} << 48U;  // Beyond any budget.
constexpr std::uint64_t spare_events = 2000;
constexpr std::uint64_t events_to_seem_stuck = 20'000;
constexpr std::uint64_t weight_of_a_fault = 4;
constexpr std::uint64_t effort_for_each_fruitless_seed = 200;
constexpr std::uint64_t fruitless_shifts = 150;
constexpr auto odds_of_another_value = std::to_array<std::uint32_t>({0, 0, 8, 8, 3, 1});
constexpr auto size_caps = std::to_array<std::int64_t>({1, 2, 2, 3, 3, 5, 10, 30});

/// Moves this fault, all later ones and the healing up.
Script hastened(Script script, std::size_t first, Duration shift) {
  for (Fault& fault : std::span(script.faults).subspan(first)) {
    fault.at -= shift;
  }
  script.heal_at -= shift;
  return script;
}

Duration gap_before(const Script& script, std::size_t fault) {
  return script.faults[fault].at - (fault == 0 ? Duration{} : script.faults[fault - 1].at);
}

}  // namespace

Shrinker::Shrinker(const Experiment& experiment, const Lineage& lineage, const Deadline& deadline)
    : experiment_(&experiment), seed_(lineage.seed), turns_(lineage.turns), deadline_(deadline) {
  const Setup setup = experiment.setup(seed_, lineage.picks);
  best_.values.assign(setup.values().begin(), setup.values().end());
  system_ = experiment.build(setup);
  RunOptions options{.seed = seed_, .turns = turns_, .recording = &best_.script, .deadline = deadline};
  // A run with turns cannot leave all to its seed if it grows long, as one that is stuck does.
  options.recorded_as = turns_.empty() ? Drawn::never : Drawn::after_healing;
  best_.run = simulate(system_, experiment.rules(), options);
  property_ = best_.run.violation.value_or(Violation{}).property;
  is_of_liveness_ = best_.run.violation.value_or(Violation{}).is_of_liveness();
  rule_ = best_.run.violation.value_or(Violation{}).rule;
  if (is_of_liveness_ && best_.script.drawn == Drawn::never) {
    options.recorded_as = Drawn::after_healing;
    best_.run = simulate(system_, experiment.rules(), options);
  }
  original_events_ = best_.run.events;
}

std::optional<System> Shrinker::build(const Values& values) const {
  try {
    return experiment_->build(experiment_->setup_of(values));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::optional<FailingRun> Shrinker::run(const System& system, const FaultRules& rules, const Values& values,
                                        RunOptions options) {
  options.patience_events = is_of_liveness_ ? events_to_seem_stuck : (2 * best_.run.events) + spare_events;
  options.recorded_as = is_of_liveness_ ? Drawn::after_healing : Drawn::never;
  options.deadline = deadline_;
  try {
    const RunResult result = simulate(system, rules, options);
    spent_ += result.events + cost_of_a_run + (options.script != nullptr ? options.script->decisions.size() : 0);
    spent_ += result.abandoned ? cost_of_a_stop : 0;
    if (!result.violation || !is_alike(*result.violation)) {
      return std::nullopt;
    }
    // Recording drops whatever no longer takes effect.
    FailingRun failing{values};
    options.recording = &failing.script;
    failing.run = simulate(system, rules, options);
    spent_ += 2 * result.events;
    return failing.run.abandoned ? std::nullopt : std::optional(std::move(failing));
  } catch (const std::exception&) {
    spent_ += cost_of_a_run;
    return std::nullopt;  // An actor that throws is another failure than this one.
  }
}

void Shrinker::cut_short_if_stuck() {
  if (is_of_liveness_ && best_.run.events > events_to_seem_stuck) {
    if (std::optional<FailingRun> shorter =
            run(system_, experiment_->rules(), best_.values, {.seed = seed_, .turns = turns_})) {
      best_ = std::move(*shorter);
    }
  }
}

void Shrinker::skip_idle_time() {
  constexpr std::chrono::minutes idle{5};
  for (std::size_t index = 0; best_.script.drawn == Drawn::always && index < best_.script.faults.size(); ++index) {
    const Duration gap = gap_before(best_.script, index);
    for (Duration rest = std::chrono::seconds(1); gap > idle && rest * 2 < gap; rest *= 8) {
      if (try_script(hastened(best_.script, index, gap - rest), Accept::shorter)) {
        break;
      }
    }
  }
}

bool Shrinker::is_acceptable(const FailingRun& found, Accept accept) const {
  return (accept == Accept::any_failure && found.run.events <= std::max(original_events_, best_.run.events)) ||
         found.run.events < best_.run.events || (accept == Accept::no_longer && found.run.events == best_.run.events);
}

bool Shrinker::try_script(const Script& script, Accept accept) {
  std::optional<FailingRun> found = run(system_, experiment_->rules(), best_.values, {.script = &script});
  if (!found || !is_acceptable(*found, accept) || found->script == best_.script) {
    return false;
  }
  best_ = std::move(*found);
  return true;
}

bool Shrinker::try_values(const Values& values, Accept accept) {
  std::optional<System> system = build(values);
  if (!system) {
    return false;
  }
  Script script = best_.script;
  for (Fault& fault : script.faults) {
    for (ActorId& node : fault.nodes) {
      node = system->find(system_.name(node));
    }
    std::erase(fault.nodes, ActorId{});
  }
  std::optional<FailingRun> found = run(*system, experiment_->rules(), values, {.script = &script});
  if (!found || !is_acceptable(*found, accept)) {
    return false;
  }
  best_ = std::move(*found);
  system_ = std::move(*system);
  return true;
}

std::vector<DecisionKey> Shrinker::fault_decisions() const {
  std::vector<DecisionKey> keys;
  for (const auto& [key, value] : best_.script.decisions) {
    const std::string& purpose = key.purpose;
    if (std::ranges::any_of(experiment_->rules(), [&](const FaultRule& rule) { return rule.fault->name == purpose; })) {
      keys.push_back(key);
    }
  }
  return keys;
}

std::vector<std::string> Shrinker::fault_names() const {
  std::vector<std::string> names;
  names.reserve(best_.script.faults.size());
  for (const Fault& fault : best_.script.faults) {
    names.emplace_back(fault.name());
  }
  for (const DecisionKey& key : fault_decisions()) {
    names.push_back(key.purpose);
  }
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

std::pair<std::uint64_t, std::uint64_t> Shrinker::weight() const {
  std::uint64_t sum = weight_of_a_fault * (best_.script.faults.size() + fault_decisions().size());
  for (std::size_t index = 0; index < best_.values.size(); ++index) {
    sum += experiment_->protocol().settings[index].is_size ? static_cast<std::uint64_t>(best_.values[index]) : 0;
  }
  return {sum, best_.run.events};
}

bool Shrinker::remove_one_of_each(std::uint64_t limit) {
  bool removed = false;
  for (std::size_t index = best_.script.faults.size(); index-- > 0 && spent_ < limit;) {
    if (Script script = best_.script; index < script.faults.size()) {
      script.faults.erase(script.faults.begin() + static_cast<std::ptrdiff_t>(index));
      removed = try_script(script, Accept::any_failure) || removed;
    }
  }
  for (const DecisionKey& key : fault_decisions()) {
    if (spent_ < limit && best_.script.decisions.contains(key)) {
      Script script = best_.script;
      script.decisions.erase(key);
      removed = try_script(script, Accept::any_failure) || removed;
    }
  }
  return removed;
}

void Shrinker::remove_faults(std::uint64_t limit) {
  // A lossy run has hundreds of struck datagrams, of which few matter.
  for (std::size_t chunk = fault_decisions().size() / 2; chunk > 1; chunk /= 2) {
    const std::vector<DecisionKey> keys = fault_decisions();
    for (std::size_t first = 0; first < keys.size() && spent_ < limit; first += chunk) {
      Script script = best_.script;
      for (const DecisionKey& key : std::span(keys).subspan(first, std::min(chunk, keys.size() - first))) {
        script.decisions.erase(key);
      }
      try_script(script, Accept::any_failure);
    }
  }
  while (remove_one_of_each(limit)) {
  }
}

bool Shrinker::try_value(std::size_t index, std::int64_t value, Accept accept) {
  Values values = best_.values;
  return std::exchange(values[index], value) != value && try_values(values, accept);
}

void Shrinker::shrink_sizes(std::uint64_t limit) {
  const std::vector<Setting>& settings = experiment_->protocol().settings;
  for (std::size_t index = 0; index < settings.size(); ++index) {
    const Setting& setting = settings[index];
    for (std::int64_t size = setting.least; setting.is_size && size < best_.values[index] && spent_ < limit;
         size += 1 + (size / 4)) {
      try_value(index, size, Accept::any_failure);
    }
  }
}

void Shrinker::shrink_settings(std::uint64_t limit) {
  const std::vector<Setting>& settings = experiment_->protocol().settings;
  shrink_sizes(limit);
  // A default that no seed draws, or a pinned value, would be another scenario than the user's.
  for (std::size_t index = 0; index < settings.size(); ++index) {
    const Setting& setting = settings[index];
    if (spent_ < limit && !setting.is_size && !experiment_->scenario().settings.contains(std::string(setting.name)) &&
        std::ranges::find(setting.varied, setting.usual) != setting.varied.end()) {
      try_value(index, setting.usual, Accept::no_longer);
    }
  }
  for (std::size_t index = 0; index < settings.size(); ++index) {
    const Setting& setting = settings[index];
    const bool is_open = !setting.is_size && !experiment_->scenario().settings.contains(std::string(setting.name));
    for (const std::int64_t value :
         is_open ? std::set(setting.varied.begin(), setting.varied.end()) : std::set<std::int64_t>{}) {
      if (spent_ < limit) {
        try_value(index, value, Accept::shorter);
      }
    }
  }
}

bool Shrinker::soften(std::size_t index, std::uint64_t limit) {
  const auto changed = [&](auto change) {
    if (spent_ >= limit || index >= best_.script.faults.size()) {
      return false;
    }
    Script script = best_.script;
    change(script.faults[index]);
    return script != best_.script && try_script(script, Accept::no_longer);
  };
  const auto halve = [](Duration& time) {
    constexpr std::chrono::milliseconds shortest{1};
    time =
        time > 2 * shortest && time != Duration::max() ? std::chrono::floor<std::chrono::milliseconds>(time / 2) : time;
  };
  return changed([](Fault& fault) { fault.nodes.resize(fault.nodes.size() - (fault.nodes.size() > 1 ? 1 : 0)); }) ||
         changed([](Fault& fault) {
           fault.nodes.erase(fault.nodes.begin(), fault.nodes.begin() + (fault.nodes.size() > 1 ? 1 : 0));
         }) ||
         changed([&](Fault& fault) { halve(fault.lasts); }) || changed([&](Fault& fault) { halve(fault.shift); }) ||
         changed([&](Fault& fault) { halve(fault.at); });
}

void Shrinker::soften_faults(std::uint64_t limit) {
  for (std::size_t index = 0; index < best_.script.faults.size(); ++index) {
    while (soften(index, limit)) {
    }
  }
  for (bool sooner = true; sooner && spent_ < limit;) {
    Script script = best_.script;
    script.heal_at /= 2;
    sooner = try_script(script, Accept::no_longer);
  }
}

void Shrinker::remove_decisions(std::uint64_t limit) {
  for (std::size_t chunk = best_.script.decisions.size(); chunk > 0; chunk /= 2) {
    for (std::size_t first = 0; first < best_.script.decisions.size() && spent_ < limit;) {
      Script script = best_.script;
      const auto begin = std::next(script.decisions.begin(), static_cast<std::ptrdiff_t>(first));
      const auto count = static_cast<std::ptrdiff_t>(std::min(chunk, script.decisions.size() - first));
      script.decisions.erase(begin, std::next(begin, count));
      first += try_script(script, Accept::no_longer) ? 0 : chunk;
    }
  }
}

// What comes before a fault is often mere repetition. Moving it and all later ones up cuts that out.
void Shrinker::hasten_faults(std::uint64_t limit) {
  Random random(seed_, hash_text("hasten"));
  for (std::uint64_t fruitless = 0; fruitless < fruitless_shifts && spent_ < limit && !best_.script.faults.empty();
       ++fruitless) {
    const std::size_t first = random.below(static_cast<std::uint32_t>(best_.script.faults.size()));
    const Duration shift{random.next() % (static_cast<std::uint64_t>(gap_before(best_.script, first).count()) + 1)};
    const Script script = hastened(best_.script, first, shift);
    const std::uint64_t before = best_.run.events;
    if (try_script(script, Accept::no_longer) && best_.run.events < before) {
      fruitless = 0;
    }
  }
}

Shrinker::Values Shrinker::capped(Values values, std::int64_t cap) const {
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (const Setting& setting = experiment_->protocol().settings[index]; setting.is_size) {
      Values smaller = values;
      smaller[index] = std::clamp(cap, setting.least, values[index]);
      if (smaller != values && build(smaller)) {
        values = std::move(smaller);
      }
    }
  }
  return values;
}

void Shrinker::search_smaller(std::uint64_t limit) {
  constexpr std::uint64_t seeds_at_once = 10;
  FaultRules rules = experiment_->rules();
  const std::vector<std::string> needed = fault_names();
  for (FaultRule& rule : rules) {
    rule.allowed = rule.allowed && std::ranges::find(needed, rule.fault->name) != needed.end();
  }
  Random random(seed_, hash_text("shrink"));
  for (std::uint64_t fruitless = 0, round = 0; spent_ < limit && fruitless < limit / effort_for_each_fruitless_seed;
       ++round) {
    // The settings at hand are known to allow the failure, but others of the campaign's may allow it sooner.
    const Setup other = experiment_->setup(random.next());
    const std::uint32_t odds = random.pick(odds_of_another_value);
    Values values = best_.values;
    for (std::size_t index = 0; index < values.size(); ++index) {
      const bool changes =
          odds != 0 && random.one_in(odds) && (odds == 1 || !experiment_->protocol().settings[index].is_size);
      values[index] = changes ? other.values()[index] : values[index];
    }
    values = capped(build(values) ? values : best_.values, size_caps.at(round % size_caps.size()));
    const System system = experiment_->build(experiment_->setup_of(values));
    spent_ += cost_of_a_run * size_caps.size();
    for (std::uint64_t left = seeds_at_once; left > 0 && spent_ < limit; --left, ++fruitless) {
      if (std::optional<FailingRun> found = run(system, rules, values, {.seed = random.next()})) {
        Shrinker rival = *this;
        rival.best_ = std::move(*found);
        rival.system_ = system;
        rival.remove_faults(limit);
        if (rival.weight().first <= weight().first + weight_of_a_fault) {
          rival.shrink_sizes(limit);
        }
        spent_ = rival.spent_;
        if (rival.weight() < weight() && rival.best_.run.events <= original_events_) {
          *this = std::move(rival);
          fruitless = 0;
        }
      }
    }
  }
}

}  // namespace weir::detail
