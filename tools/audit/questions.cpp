// An operator's questions: what does each chore break, and how long may consumers be down?
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <weir/trace/failures.hpp>

#include "auditor.hpp"

namespace weir::tools {
namespace {

using namespace std::chrono_literals;
using std::chrono::days;

// A chore is one event, so it needs far fewer seeds than faults that are drawn.
constexpr std::uint64_t share_of_seeds = 60;
constexpr std::uint64_t least_seeds = 10;
constexpr int share_of_time = 24;

// Round limits, such as a day or a week, lie between two of these.
constexpr auto stops = std::to_array<Duration>(
    {1min, 8min, 50min, 2h, 5h, 11h, 23h, 26h, 71h, days(4), days(6), days(8), days(13), days(15), days(29), days(32)});

/// Records flow for 24 seconds, and the incident comes once the consumers have settled.
FaultLevel amid_load(std::string_view name, Incident incident, Assignments settings) {
  incident.fault.at = 13s;
  incident.jitter = 2s;
  incident.where = name;
  settings.insert(
      settings.end(),
      {{"records", "60"}, {"produce_interval_us", "400000"}, {"join_interval_ms", "0"}, {"leave_after_ms", "unset"}});
  return {std::string(name), {}, {std::move(incident)}, std::move(settings)};
}

FaultLevel level_of(const detail::Chore& chore) {
  if (chore.nodes.empty()) {
    return amid_load(chore.name, {.fault = {.point = std::string(chore.fault)}}, chore.settings);
  }
  return amid_load(chore.name,
                   {.fault = {.kind = FaultKind::restart, .lasts = 1s},
                    .targets = {std::string(chore.nodes)},
                    .spread = Spread::rolling,
                    .gap = 2s},
                   chore.settings);
}

FaultLevel stopped_for(Duration stop) {
  return amid_load("a stop of the consumers", {.fault = {.lasts = stop, .point = "stop-consumers"}}, {});
}

std::string length_of(Duration stop) {
  if (stop < 1h) {
    return counted(static_cast<std::uint64_t>(stop / 1min), "minute");
  }
  return stop < days(3) ? counted(static_cast<std::uint64_t>(stop / 1h), "hour")
                        : counted(static_cast<std::uint64_t>(stop / days(1)), "day");
}

std::vector<std::string_view> broken_in(const std::vector<Failure>& failures) {
  std::vector<std::string_view> properties;
  properties.reserve(failures.size());
  for (const Failure& failure : failures) {
    properties.emplace_back(failure.violation.property);
  }
  return properties;
}

bool has_struck(const Experiment& experiment, const Tally& tally, std::string_view fault) {
  const FaultRules& rules = experiment.rules();
  const auto rule = std::ranges::find(rules, fault, [](const FaultRule& one) { return one.fault->name; });
  return tally.faults.at(static_cast<std::size_t>(rule - rules.begin())) > 0;
}

}  // namespace

CampaignResult Auditor::sample(const Experiment& experiment) const {
  CampaignOptions options = options_until(Clock::now() + (time_ / share_of_time));
  options.seeds = std::max(options.seeds / share_of_seeds, least_seeds);
  options.explores = false;  // There are no faults to draw.
  return run_campaign(experiment, options);
}

Auditor::Findings Auditor::try_level(const FaultLevel& level, std::vector<std::string> properties) const {
  Findings findings;
  SearchOptions brief = request_->search;
  brief.shrink = std::min(brief.shrink, std::chrono::duration_cast<decltype(brief.shrink)>(time_ / share_of_time / 4));
  while (!properties.empty()) {
    const Experiment experiment = experiment_of(*setup_, level, properties);
    const CampaignResult result = sample(experiment);
    findings.runs = result.tally.runs;
    if (result.failure) {
      add_story_page(findings.failures.emplace_back(
                         shrink_and_store(experiment, *result.failure, brief, {FileScope::the_broken_one})),
                     brief);
      if (std::erase(properties, result.failure->violation.property) > 0) {
        continue;
      }
      findings.doubt = "the model broke one of its own assertions";
    } else if (result.crash || result.is_interrupted || result.tally.runs == 0) {
      findings.doubt = result.why_inconclusive;
    } else if (!has_struck(experiment, result.tally, level.timeline.front().fault.name())) {
      findings.doubt = "it cannot be done to this cluster";
    } else {
      const Evidence evidence = Evidence::of_campaign(experiment, result.tally);
      for (const std::string& property : properties) {
        findings.doubt = findings.doubt.empty() ? evidence.why_vacuous(property) : findings.doubt;
      }
    }
    break;
  }
  return findings;
}

std::vector<std::string> Auditor::holding_without(FaultLevel level, std::vector<std::string> properties) const {
  level.timeline.clear();
  while (!properties.empty()) {
    const std::optional<SeedFailure> failure = sample(experiment_of(*setup_, level, properties)).failure;
    if (!failure || std::erase(properties, failure->violation.property) == 0) {
      break;
    }
  }
  return properties;
}

Answer Auditor::ask_about(const detail::Chore& chore, std::vector<std::string> properties) const {
  const bool has_consumers = std::ranges::count(properties, "at-least-once") > 0;
  if (!chore.property.empty() && has_consumers) {
    properties.emplace_back(chore.property);
  }
  // What breaks under the load alone is not the chore's doing.
  const FaultLevel level = level_of(chore);
  const std::vector<std::string> holding = holding_without(level, properties);
  std::erase_if(properties, [&](const std::string& property) { return std::ranges::count(holding, property) > 0; });
  Findings found = try_level(level, holding);
  std::string sentence = fmt::format("It breaks {}.", fmt::join(broken_in(found.failures), " and "));
  if (found.failures.empty()) {
    sentence = found.doubt.empty() ? fmt::format("Nothing, in {}.", counted(found.runs, "run"))
                                   : fmt::format("Undecided: {}.", found.doubt);
  }
  sentence += properties.empty() ? "" : fmt::format(" Broken even without it: {}.", fmt::join(properties, ", "));
  if (!chore.property.empty() && !has_consumers) {
    sentence += fmt::format(" To judge {}, which it puts at risk, give a consumer's settings.", chore.property);
  }
  return {fmt::format("What does {} break?", chore.name), std::move(sentence), std::move(found.failures)};
}

// A longer stop breaks whatever a shorter one does, so bisection finds the limit.
Answer Auditor::ask_about_downtime(std::vector<std::string> properties) const {
  const auto breaks = [&](Duration stop, const std::vector<std::string>& some) {
    return sample(experiment_of(*setup_, stopped_for(stop), some)).failure.has_value();
  };
  // Any stop repeats what was processed and not yet committed, which is no matter of time.
  std::erase_if(properties, [&](const std::string& property) {
    return property != "at-least-once" && (property != "at-most-once" || breaks(stops.front(), {property}));
  });
  const auto* const first_bad =
      std::ranges::partition_point(stops, [&](Duration stop) { return !breaks(stop, properties); });
  Answer answer{"How long may the consumers be down?"};
  answer.sentence = "No stop is safe.";
  if (first_bad != stops.begin()) {
    const Duration longest = *std::prev(first_bad);
    const Findings safe = try_level(stopped_for(longest), properties);
    answer.sentence =
        safe.failures.empty() && safe.doubt.empty()
            ? fmt::format("A stop of {} broke nothing in {}.", length_of(longest), counted(safe.runs, "run"))
            : fmt::format("Undecided: {}.", safe.doubt.empty() ? "time ran out" : safe.doubt);
  }
  if (first_bad != stops.end()) {
    answer.failures = try_level(stopped_for(*first_bad), properties).failures;
    answer.sentence +=
        fmt::format(" One of {} breaks {}.", length_of(*first_bad), fmt::join(broken_in(answer.failures), " and "));
  }
  return answer;
}

std::vector<Answer> Auditor::answers(const std::vector<std::string>& properties) const {
  std::vector<Answer> answers;
  const std::vector<detail::Chore>& chores = setup_->importer().chores;
  for (const detail::Chore& chore : chores) {
    request_->search.notices.progress(fmt::format("trying {}", chore.name));
    answers.push_back(ask_about(chore, properties));
  }
  if (!chores.empty() && std::ranges::count(properties, "at-least-once") > 0) {
    request_->search.notices.progress("stopping the consumers");
    answers.push_back(ask_about_downtime(properties));
  }
  return answers;
}

}  // namespace weir::tools
