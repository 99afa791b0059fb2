// Whether a search that found no violation has earned a pass.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <weir/detail/tally.hpp>

namespace weir {
namespace {

/// Each seed leaves some kinds of fault off, so fewer runs than this can miss one by chance.
constexpr std::uint64_t runs_to_meet_each_fault = 20;

std::string doubt_about_programs(const Tally& tally) {
  if (!tally.programs) {
    return "";
  }
  const ProgramTally& programs = *tally.programs;
  if (!programs.doubt.empty()) {
    return programs.doubt;
  }
  return programs.idle_runs == tally.runs ? programs.idleness : programs.difference;
}

}  // namespace

std::string found_nothing(std::string_view fault, std::string_view own_faults) {
  return fmt::format("{} found nothing to strike under these settings; the protocol's own faults are {}", fault,
                     own_faults);
}

Evidence Evidence::of(const Experiment& experiment, const Tally& tally) {
  // Whatever else did not happen would only follow from that.
  if (const std::string doubt = doubt_about_programs(tally); !doubt.empty()) {
    Evidence evidence{tally.runs};
    std::ranges::transform(tally.properties, std::back_inserter(evidence.doubts[doubt]),
                           [](const PropertyCount& one) { return std::string(one.name); });
    return evidence;
  }
  Evidence evidence{tally.runs, tally.unfinished_runs};
  for (const Probe* probe : experiment.protocol().probes) {
    if (probe->is_vital()) {
      evidence.vital_probes[std::string(probe->name())] = tally.reached(*probe);
    }
  }
  // Work that was never begun finishes at once, so progress alone does not show that anything happened.
  const auto judged =
      std::ranges::count_if(tally.properties, [](const PropertyCount& one) { return one.exercised > 0; });
  if (tally.properties.empty() || (judged == 1 && tally.exercised(progress_property) > 0)) {
    evidence.vital_probes[std::string(input_handled.name())] = tally.reached(input_handled);
  }
  // A program that only connects does make progress.
  if (experiment.scenario().is_served && experiment.properties().empty()) {
    for (const auto& [name, exercised] : tally.properties) {
      evidence.vital_probes["a record is acknowledged or processed"] += name == progress_property ? 0 : exercised;
    }
  }
  for (const std::string& property : experiment.properties()) {
    evidence.named_properties[property] = tally.exercised(property);
  }
  for (const PropertyCount& property : tally.properties) {
    if (experiment.properties().empty()) {
      evidence.named_properties["every property"] += property.exercised;
    }
    for (const std::string& doubt : experiment.doubts_about(property.name)) {
      evidence.doubts[doubt].emplace_back(property.name);
    }
  }
  return evidence;
}

Evidence Evidence::of_search(const Experiment& experiment, const Tally& tally) {
  Evidence evidence = of(experiment, tally);
  for (const auto& [name, exercised] : tally.properties) {
    if (experiment.sought_states().contains(name)) {
      evidence.vital_probes[std::string(name)] = exercised;
    }
  }
  return evidence;
}

Evidence Evidence::of_campaign(const Experiment& experiment, const Tally& tally) {
  Evidence evidence = of_search(experiment, tally);
  evidence.own_faults = own_faults_text(experiment.protocol());
  for (const std::size_t rule : experiment.named_faults()) {
    evidence.named_faults[std::string(experiment.rules()[rule].fault->name)] =
        rule < tally.faults.size() ? tally.faults[rule] : 0;
  }
  for (const PropertyCount& property : tally.properties) {
    if (const Bug* const bug = experiment.bug(); experiment.is_known_to_fail() && bug->breaks == property.name) {
      evidence.doubts[fmt::format("no run met the bug {}; give it more --seeds or --time", bug->name)].emplace_back(
          property.name);
      continue;
    }
    std::map<std::string_view, std::vector<std::string_view>> by_kind;
    for (const OpenBug* bug : experiment.exposed()) {
      if (std::ranges::count(bug->breaks, property.name) > 0) {
        by_kind[bug->is_by_design ? "weaknesses of the design" : "open bugs"].push_back(bug->name);
      }
    }
    for (const auto& [kind, bugs] : by_kind) {
      const std::string doubt = fmt::format("these settings expose {} to {} that no seed met ({})", property.name, kind,
                                            fmt::join(bugs, ", "));
      evidence.doubts[doubt].emplace_back(property.name);
    }
  }
  return evidence;
}

void Evidence::add(const Evidence& other) {
  runs += other.runs;
  unfinished_runs += other.unfinished_runs;
  for (const auto counts : {&Evidence::vital_probes, &Evidence::named_properties, &Evidence::named_faults}) {
    for (const auto& [name, count] : other.*counts) {
      (this->*counts)[name] += count;
    }
  }
  own_faults = std::max(own_faults, other.own_faults);
  doubts.insert(other.doubts.begin(), other.doubts.end());
}

std::string Evidence::why_vacuous() const {
  if (runs == 0) {
    return "time ran out before one run had ended";
  }
  for (const auto& [probe, reached] : vital_probes) {
    if (reached == 0) {
      return fmt::format("this never happened: {}", probe);
    }
  }
  if (unfinished_runs == runs) {
    return "no run completed its work and its read-back";
  }
  if (unfinished_runs > 0) {
    return fmt::format("{} of the runs never finished, so what they lost was not judged; --property progress shows one",
                       unfinished_runs);
  }
  if (!doubts.empty()) {
    std::vector<std::string_view> sentences;
    std::ranges::transform(doubts, std::back_inserter(sentences),
                           [](const auto& doubt) { return std::string_view(doubt.first); });
    return fmt::format("{}", fmt::join(sentences, "; "));
  }
  for (const auto& [fault, strikes] : named_faults) {
    if (strikes == 0 && runs >= runs_to_meet_each_fault) {
      return found_nothing(fault, own_faults);
    }
  }
  for (const auto& [property, exercised] : named_properties) {
    if (exercised == 0) {
      return fmt::format("{} had nothing to judge", property);
    }
  }
  return {};
}

std::string Evidence::why_vacuous(const std::string& property) const {
  Evidence own = *this;
  std::erase_if(own.named_properties, [&](const auto& named) { return named.first != property; });
  std::erase_if(own.doubts, [&](const auto& doubt) { return std::ranges::count(doubt.second, property) == 0; });
  return own.why_vacuous();
}

}  // namespace weir
