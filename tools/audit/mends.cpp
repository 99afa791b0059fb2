// The smallest change of settings that mends a guarantee, found by running the alternatives, the smallest first.
#include <fmt/format.h>

#include <weir/errors.hpp>

#include "auditor.hpp"
#include "phrases.hpp"

namespace weir::tools {
namespace {

using RemedyKind = detail::Remedy::Kind;

constexpr std::size_t most_changes = 5;

/// Remedies that only raise a number do nothing for one that is as high already.
bool would_lower(const detail::Remedy& remedy, const Protocol& protocol, const std::vector<std::int64_t>& values) {
  const auto setting = std::ranges::find(protocol.settings, remedy.key, &Setting::name);
  return remedy.kind == RemedyKind::floor &&
         values[static_cast<std::size_t>(setting - protocol.settings.begin())] >= setting->parse(remedy.value);
}

std::vector<std::int64_t> values_of(const Experiment& experiment) {
  const Setup setup = experiment.setup(1);
  return {setup.values().begin(), setup.values().end()};
}

std::string settings_text_of(const RealSetup& setup) {
  std::string text;
  for (const auto& [name, value] : setup.imported().settings) {
    text += fmt::format("{}={} ", name, value.text);
  }
  return text;
}

/// In order of size, from the empty one.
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
  return subsets;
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
    const bool is_needed = remedy.kind != RemedyKind::upgrade || setup_->imported().has_release_bugs;
    const bool is_unknown =
        remedy.kind == RemedyKind::feature && !setup_->imported().settings.contains(std::string(remedy.key));
    // One that is refused alone may still work beside another.
    if (helps && is_needed && !would_lower(remedy, protocol, before)) {
      if (const std::optional<RealSetup> alone = changed({index}); !alone || is_unknown || values(*alone) != before) {
        useful.push_back(index);
      }
    }
    ++index;
  }
  return useful;
}

std::vector<Edit> Auditor::changes_of(const Changes& changes) const {
  const std::map<std::string, detail::Place>& places = setup_->imported().places;
  std::vector<Edit> all;
  for (const std::size_t index : changes) {
    const detail::Remedy& remedy = setup_->importer().remedies[index];
    const auto place = remedy.is_key() ? places.find(std::string(remedy.key)) : places.end();
    all.push_back({fmt::format("{}{}{}", remedy.key, remedy.key.starts_with("--") ? " " : "=", remedy.value),
                   place != places.end() ? place->second : detail::Place{}, std::string(remedy.value),
                   std::string(remedy.advice), remedy.kind == RemedyKind::application});
  }
  return all;
}

// An unknown key is as unknown after any change, and must not keep a mend from being named.
Experiment Auditor::trial_of(const RealSetup& alternative, const FaultLevel& level,
                             const std::vector<std::string>& properties) const {
  Scenario scenario = scenario_under(alternative, level, properties);
  std::erase_if(scenario.doubts, [&](const Doubt& doubt) { return lasting_doubts_.contains(doubt.sentence); });
  return experiment_of(scenario);
}

Auditor::Trial Auditor::try_out(const RealSetup& alternative, const FaultLevel& level,
                                const std::vector<std::string>& properties, std::uint64_t runs) {
  CampaignOptions options = options_until(mends_deadline_);
  options.seeds = runs;
  options.corpus = failing_runs_;
  const auto known = [&, settings = settings_text_of(alternative)](const std::string& property) -> Trial& {
    return trials_[{settings, level.name, property}];
  };
  std::vector<std::string> open;
  for (const std::string& property : properties) {
    if (known(property).outcome == Trial::Outcome::broke || known(property).outcome == Trial::Outcome::undecided) {
      return known(property);
    }
    open.insert(open.end(), known(property).runs < options.seeds ? 1 : 0, property);
  }
  if (open.empty()) {
    return known(properties.front());
  }
  const Experiment experiment = trial_of(alternative, level, open);
  const CampaignResult result = run_campaign(experiment, options);
  if (result.failure || result.crash) {
    return known(result.failure ? result.failure->violation.property : open.front()) = {Trial::Outcome::broke};
  }
  if (result.tally.runs < options.seeds) {
    return {};
  }
  const Evidence evidence = Evidence::of_campaign(experiment, result.tally);
  Trial whole{Trial::Outcome::held, options.seeds};
  for (const std::string& property : open) {
    known(property) = {evidence.why_vacuous(property).empty() ? Trial::Outcome::held : Trial::Outcome::undecided,
                       options.seeds};
    whole.outcome = std::max(whole.outcome, known(property).outcome);
  }
  return whole;
}

// What fails under some faults fails under more.
bool Auditor::is_refuted(const RealSetup& alternative, const Audit& audit, const Guarantee& cell) const {
  const std::string settings = settings_text_of(alternative);
  for (const Guarantee* lower = &cell; lower != nullptr; lower = audit.base_of(*lower)) {
    const auto found = trials_.find({settings, audit.levels[lower->level].name, cell.property});
    if (found != trials_.end() && found->second.outcome == Trial::Outcome::broke) {
      return true;
    }
  }
  return false;
}

// Each property is run at the gravest levels at which it held, which have the faults of the others too, on as
// many runs as it had there.
Auditor::Trial::Outcome Auditor::try_the_rest(const RealSetup& alternative, const Audit& audit) {
  std::map<std::pair<std::size_t, std::uint64_t>, std::vector<std::string>> by_campaign;
  for (const Guarantee& cell : audit.guarantees) {
    const auto covers_it = [&](const Guarantee& other) {
      return audit.base_of(other) == &cell && other.verdict == Verdict::pass;
    };
    if (cell.verdict == Verdict::pass && std::ranges::none_of(audit.guarantees, covers_it)) {
      by_campaign[{cell.level, std::min(cell.runs, options_until({}).seeds)}].push_back(cell.property);
    }
  }
  for (const auto& [campaign, properties] : by_campaign) {
    if (const Trial trial = try_out(alternative, audit.levels[campaign.first], properties, campaign.second);
        trial.outcome != Trial::Outcome::held) {
      return trial.outcome;
    }
  }
  return Trial::Outcome::held;
}

Mend Auditor::mend(const Audit& audit, const Guarantee& cell) {
  const FaultLevel& level = audit.levels[cell.level];
  // It is no mend if records are processed only as far as they survive.
  std::vector<std::string> properties{cell.property};
  properties.insert(properties.end(), cell.property == "at-least-once" ? 1 : 0, "no-loss");
  // At least as many as any campaign at this level had, and enough to have met this failure three times.
  const std::uint64_t planned = options_until({}).seeds;
  std::uint64_t runs = std::max({cell.runs, std::min(3 * cell.runs, planned), request_->seeds ? planned : planned / 3});
  for (const Guarantee& other : audit.guarantees) {
    runs = std::max(runs, other.level == cell.level ? std::min(other.runs, planned) : 0);
  }
  Mend mend;
  std::set<std::pair<std::vector<std::int64_t>, std::size_t>> tried;
  for (const Changes& changes : subsets_of(remedies_for(cell.property))) {
    if (Clock::now() >= mends_deadline_ || request_->search.deadline().is_interrupted()) {
      return mend;
    }
    const std::optional<RealSetup> other = changed(changes);
    if (!other) {
      continue;
    }
    // A few thousand seeds miss a rare failure, so the model's own knowledge of one rules an alternative out.
    const Experiment alone = trial_of(*other, level, {cell.property});
    const bool is_exposed = !alone.exposed().empty();
    if (!tried.emplace(values_of(alone), other->imported().doubts.size()).second ||
        (is_exposed ? !mend.open_bug.empty() : changes.empty()) || !alone.doubts_about(cell.property).empty() ||
        std::ranges::any_of(alone.exposed(), &OpenBug::is_by_design)) {
      continue;
    }
    const RealSetup candidate = is_exposed ? other->with_every_fix() : *other;
    if (is_refuted(candidate, audit, cell) || !experiment_of(candidate, level, {cell.property}).unpromised().empty()) {
      continue;
    }
    Trial trial = try_out(candidate, level, properties, runs);
    if (trial.outcome == Trial::Outcome::held && is_exposed) {
      mend.nearest = changes_of(changes);
      mend.open_bug = alone.exposed().front()->name;
      continue;
    }
    trial.outcome = trial.outcome == Trial::Outcome::held ? try_the_rest(candidate, audit) : trial.outcome;
    if (trial.outcome == Trial::Outcome::held) {
      return {changes_of(changes), trial.runs, costs_of(candidate), candidate.imported().availability,
              !experiment_of(candidate, level, {cell.property}).doubts_about(cell.property).empty()};
    }
  }
  mend.is_exhausted = Clock::now() < mends_deadline_;
  return mend;
}

void Auditor::add_mends(Audit& audit) {
  for (const Doubt& doubt : setup_->imported().doubts) {
    const auto lifts_it = [&](const detail::Remedy& remedy) {
      return remedy.kind == RemedyKind::feature && doubt.sentence.find(remedy.key) != std::string::npos;
    };
    if (std::ranges::none_of(setup_->importer().remedies, lifts_it)) {
      lasting_doubts_.insert(doubt.sentence);
    }
  }
  std::vector<Guarantee*> broken;
  for (Guarantee& cell : audit.guarantees) {
    broken.insert(broken.end(), cell.failure ? 1 : 0, &cell);
  }
  // If time runs out, each guarantee should have its first mend, and the gravest guarantees come first.
  std::ranges::stable_sort(
      broken, {}, [&](const Guarantee* cell) { return std::pair(!cell->is_required, !is_first_break(audit, *cell)); });
  for (Guarantee* const cell : broken) {
    request_->search.notices.progress(
        fmt::format("mending {} under {}", cell->property, audit.levels[cell->level].name));
    cell->mend = mend(audit, *cell);
  }
}

}  // namespace weir::tools
