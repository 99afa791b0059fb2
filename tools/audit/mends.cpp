// The smallest change of settings that mends a guarantee, found by running the alternatives, the smallest first.
#include <fmt/format.h>

#include <weir/errors.hpp>

#include "auditor.hpp"

namespace weir::tools {
namespace {

constexpr std::size_t most_changes = 5;

/// Remedies that only raise a number do nothing for one that is as high already.
bool would_lower(const detail::Remedy& remedy, const Protocol& protocol, const std::vector<std::int64_t>& values) {
  const auto setting = std::ranges::find(protocol.settings, remedy.key, &Setting::name);
  return remedy.is_a_floor &&
         values[static_cast<std::size_t>(setting - protocol.settings.begin())] >= setting->parse(remedy.value);
}

std::vector<std::int64_t> values_of(const Experiment& experiment) {
  const Setup setup = experiment.setup(1);
  return {setup.values().begin(), setup.values().end()};
}

/// In order of size.
std::vector<std::vector<std::size_t>> subsets_of(const std::vector<std::size_t>& items) {
  std::vector<std::vector<std::size_t>> subsets(1);
  for (const std::size_t item : items) {
    for (std::size_t index = 0, before = subsets.size(); index < before; ++index) {
      if (std::vector<std::size_t> larger = subsets[index]; larger.size() < most_changes) {
        larger.push_back(item);
        subsets.push_back(std::move(larger));
      }
    }
  }
  std::ranges::stable_sort(subsets, {}, std::ranges::size);
  return {subsets.begin() + 1, subsets.end()};
}

}  // namespace

std::optional<RealSetup> Auditor::changed(const Changes& changes) const {
  std::map<std::string, Sourced> overrides;
  for (const std::size_t index : changes) {
    const detail::Remedy& remedy = setup_->importer().remedies[index];
    if (!overrides.emplace(remedy.key, Sourced{std::string(remedy.value), "a mend"}).second) {
      return std::nullopt;
    }
  }
  try {
    RealSetup other = setup_->with(overrides);
    static_cast<void>(experiment_of(other.scenario()));
    return other;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Auditor::Changes Auditor::remedies_for(const std::string& property) const {
  const auto values = [&](const RealSetup& setup) { return values_of(experiment_of(setup.scenario())); };
  const std::vector<std::int64_t> before = values(*setup_);
  const Protocol& protocol = find_protocol(request_->search.protocols, setup_->scenario().protocol);
  Changes useful;
  for (std::size_t index = 0; const detail::Remedy& remedy : setup_->importer().remedies) {
    const bool helps = remedy.helps.empty() || std::ranges::count(remedy.helps, property) > 0;
    const bool is_needed = !remedy.is_upgrade() || setup_->imported().has_release_bugs;
    // One that is refused alone may still work beside another.
    if (helps && is_needed && !would_lower(remedy, protocol, before)) {
      if (const std::optional<RealSetup> alone = changed({index}); !alone || values(*alone) != before) {
        useful.push_back(index);
      }
    }
    ++index;
  }
  return useful;
}

std::vector<std::string> Auditor::words_of(const Changes& changes) const {
  std::vector<std::string> words;
  for (const std::size_t index : changes) {
    const detail::Remedy& remedy = setup_->importer().remedies[index];
    words.push_back(fmt::format("{}{}{}", remedy.key, remedy.key.starts_with("--") ? " " : "=", remedy.value));
  }
  return words;
}

std::optional<CampaignResult> Auditor::try_out(const Experiment& alternative) const {
  CampaignOptions options = options_until(deadline_);
  // There are many alternatives to run, so by default each gets fewer seeds.
  options.seeds /= request_->seeds ? 1U : 3U;
  CampaignResult result = run_campaign(alternative, options);
  const bool is_whole = result.failure || result.crash || result.tally.runs == options.seeds;
  return is_whole ? std::optional(std::move(result)) : std::nullopt;
}

// What fails under some faults fails under more, so `refuted` carries over from the level before.
Mend Auditor::mend(const std::vector<std::string>& properties, const FaultLevel& level,
                   std::set<Changes>& refuted) const {
  Mend mend;
  std::set<std::vector<std::int64_t>> tried;
  for (const Changes& changes : subsets_of(remedies_for(properties.front()))) {
    if (Clock::now() >= deadline_ || request_->search.deadline().is_interrupted()) {
      return mend;
    }
    const std::optional<RealSetup> other = refuted.contains(changes) ? std::nullopt : changed(changes);
    if (!other) {
      continue;
    }
    // A few thousand seeds miss a rare failure, so the model's own knowledge of one rules an alternative out.
    const Experiment alone = experiment_of(*other, level, {properties.front()});
    const bool is_exposed = !alone.exposed().empty();
    if (!tried.insert(values_of(alone)).second || (is_exposed && !mend.nearest.empty())) {
      continue;
    }
    const RealSetup candidate = is_exposed ? other->with_every_fix() : *other;
    if (!experiment_of(candidate, level, {properties.front()}).unpromised().empty()) {
      continue;
    }
    const Experiment experiment = experiment_of(candidate, level, properties);
    const std::optional<CampaignResult> result = try_out(experiment);
    if (!result) {
      return mend;
    }
    if (result->failure || result->crash) {
      // Another property may have been broken at this level already, and be no concern at the next.
      if (result->failure && result->failure->violation.property == properties.front()) {
        refuted.insert(changes);
      }
    } else if (Evidence::of_campaign(experiment, result->tally).why_vacuous(properties.front()).empty()) {
      if (!is_exposed) {
        return {words_of(changes), result->tally.runs};
      }
      mend.nearest = words_of(changes);
      mend.open_bug = alone.exposed().front()->name;
    }
  }
  mend.is_exhausted = true;
  return mend;
}

}  // namespace weir::tools
