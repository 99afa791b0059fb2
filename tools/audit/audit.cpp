#include "auditor.hpp"

#include <fmt/format.h>

#include <ranges>
#include <weir/errors.hpp>

#include <weir/trace/failures.hpp>

namespace weir::tools {
namespace {

constexpr std::uint64_t audit_seeds = 6000;
/// A bug that is known to be there is sought for as long as time allows, up to this many times the seeds.
constexpr std::uint64_t more_for_open_bugs = 10;
constexpr std::chrono::seconds audit_time{24};
/// A mend needs campaigns as long as the search had, and only a broken guarantee makes anyone wait for them.
constexpr std::chrono::seconds time_with_mends{40};
/// So that a gate is the same campaign on a slow machine as on a fast one.
constexpr std::chrono::seconds time_for_a_gate{120};
constexpr std::uint64_t seeds_for_an_own_story = 600;
constexpr std::chrono::milliseconds shrinking_of_an_own_story{300};
constexpr Clock::duration least_search = std::chrono::milliseconds(500);

std::vector<EffectiveSetting> effective_settings(const detail::Imported& imported, const Experiment& experiment) {
  const Setup setup = experiment.setup(1);
  std::vector<EffectiveSetting> rows;
  for (std::size_t index = 0; const Setting& setting : experiment.protocol().settings) {
    const std::string value = setting.text(setup.values()[index++]);
    if (const auto given = imported.settings.find(std::string(setting.name)); given != imported.settings.end()) {
      rows.push_back({given->first, value, given->second.where});
    } else if (std::ranges::count(imported.shown, setting.name) > 0) {
      rows.push_back(
          {std::string(setting.name), value,
           value == setting.text(setting.usual) ? "assumed: the default" : "assumed: follows from the others"});
    }
  }
  return rows;
}

// Seeds meet a loss far more often than a loss that comes before the record's turn.
void doubt_processing_of_the_lost(Audit& audit) {
  for (Guarantee& cell : audit.guarantees) {
    const auto is_a_loss_here = [&](const Guarantee& other) {
      return other.level == cell.level && other.property == "no-loss" && other.failure;
    };
    if (cell.property == "at-least-once" && cell.verdict == Verdict::pass &&
        std::ranges::any_of(audit.guarantees, is_a_loss_here)) {
      cell.verdict = Verdict::inconclusive;
      cell.reason = "no seed broke it, but a record that can be lost can be lost before it is processed";
    }
  }
}

}  // namespace

const Guarantee* Audit::base_of(const Guarantee& cell) const {
  const std::optional<std::size_t> base = levels[cell.level].base;
  return base ? &guarantees[static_cast<std::size_t>(&cell - guarantees.data()) - cell.level + *base] : nullptr;
}

Verdict AuditReport::verdict() const {
  const auto has = [&](Verdict verdict) {
    return std::ranges::any_of(audits, [&](const Audit& audit) {
      return std::ranges::any_of(audit.guarantees,
                                 [&](const Guarantee& cell) { return counts(cell) && cell.verdict == verdict; });
    });
  };
  if (has(Verdict::fail)) {
    return Verdict::fail;
  }
  return has(Verdict::inconclusive) || !unjudged.empty() ? Verdict::inconclusive : Verdict::pass;
}

Auditor::Auditor(const SearchRequest& request, const RealSetup& setup, std::optional<Clock::duration> time)
    : request_(&request),
      setup_(&setup),
      time_(time.value_or(audit_time)),
      deadline_(Clock::now() + time_),
      mends_deadline_(Clock::now() + time.value_or(time_with_mends)) {}

Experiment Auditor::experiment_of(const Scenario& scenario) const {
  return tools::experiment_of(request_->search.protocols, scenario, Driver::simulator);
}

CampaignOptions Auditor::options_until(Clock::time_point deadline) const {
  // More time buys more seeds.
  const std::int64_t scale = std::max<std::int64_t>(time_ / audit_time, 1);
  CampaignOptions options = request_->search.campaign(
      request_->seed.value_or(1), request_->seeds.value_or(audit_seeds * static_cast<std::uint64_t>(scale)));
  options.limits.deadline.at = deadline;
  options.explores = true;
  return options;
}

// All that still hold are judged together, and again without each one that breaks.
void Auditor::search(Audit& audit, std::size_t level, Clock::time_point deadline) {
  std::vector<std::string> holding;
  for (std::size_t property = 0; property < audit.properties.size(); ++property) {
    if (const std::optional<std::size_t> base = audit.levels[level].base; base && audit.at(property, *base).failure) {
      audit.at(property, level) = audit.at(property, *base);
      audit.at(property, level).level = level;
      audit.at(property, level).is_inherited = true;
    } else {
      holding.push_back(audit.properties[property]);
    }
  }
  const auto cell = [&](const std::string& property) -> Guarantee& {
    return audit.at(static_cast<std::size_t>(std::ranges::find(audit.properties, property) - audit.properties.begin()),
                    level);
  };
  while (!holding.empty()) {
    const Experiment experiment = experiment_of(*setup_, audit.levels[level], holding);
    CampaignOptions options = options_until(std::max(deadline, Clock::now() + least_search));
    const std::uint64_t planned = options.seeds;
    options.seeds *= experiment.exposed().empty() || request_->seeds ? 1 : more_for_open_bugs;
    const CampaignResult result = run_campaign(experiment, options);
    if (!result.failure) {
      audit.has_crashed = audit.has_crashed || result.crash;
      const Evidence evidence = Evidence::of_campaign(experiment, result.tally);
      const std::string broken_off =
          result.crash || result.is_interrupted ? why_inconclusive(experiment, result, request_->search) : "";
      for (const std::string& property : holding) {
        const std::string reason = broken_off.empty() ? evidence.why_vacuous(property) : broken_off;
        cell(property) = {property, level, reason.empty() ? Verdict::pass : Verdict::inconclusive, result.tally.runs,
                          reason};
        cell(property).is_cut_short = result.tally.runs < planned;
      }
      return;
    }
    const std::string property = result.failure->violation.property;
    failing_runs_.push_back(result.failure->lineage());
    // An audit judges its properties together, but each file stands for one.
    Failure failure = shrink_and_store(experiment, *result.failure, request_->search, {FileScope::the_broken_one});
    add_story_page(failure, request_->search);
    if (std::ranges::count(holding, property) == 0) {
      audit.has_crashed = true;
      const std::string reason =
          fmt::format("the model broke one of its own assertions, as {} shows", failure.file.value_or("").string());
      for (const std::string& open : holding) {
        cell(open) = {open, level, Verdict::inconclusive, result.tally.runs, reason};
      }
      return;
    }
    cell(property) = {property, level, Verdict::fail, result.tally.runs, {}, std::move(failure)};
    std::erase(holding, property);
  }
}

// What is broken already is tried under the level's new faults alone, which may break it in another way.
void Auditor::find_own_stories(Audit& audit, std::size_t level, Clock::time_point deadline) const {
  FaultLevel added = audit.levels[level];
  const std::size_t base = added.base.value_or(level);
  std::erase_if(added.faults, [&](const Sourced& fault) {
    return std::ranges::count(audit.levels[base].faults, fault.text, &Sourced::text) > 0;
  });
  std::map<std::string, Guarantee*> open;
  for (std::size_t property = 0; property < audit.properties.size(); ++property) {
    if (Guarantee& cell = audit.at(property, level); cell.is_inherited) {
      cell.failure = audit.at(property, base).failure;
      open[cell.property] = &cell;
    }
  }
  SearchOptions brief = request_->search;
  brief.shrink = std::min(brief.shrink, shrinking_of_an_own_story);
  while (!open.empty() && !added.faults.empty() && Clock::now() < deadline) {
    const auto names = std::views::keys(open);
    const Experiment experiment = experiment_of(*setup_, added, {names.begin(), names.end()});
    CampaignOptions options = options_until(deadline);
    options.seeds = std::min(options.seeds, seeds_for_an_own_story);
    const std::optional<SeedFailure> found = run_campaign(experiment, options).failure;
    const auto cell = found ? open.find(found->violation.property) : open.end();
    if (!found || cell == open.end()) {
      return;
    }
    if (Failure failure = shrink_and_store(experiment, *found, brief, {FileScope::the_broken_one});
        failure.faults > 0) {
      add_story_page(failure, brief);
      cell->second->failure = std::move(failure);
      cell->second->is_inherited = false;
    }
    open.erase(cell);
  }
}

Audit Auditor::empty_audit(const std::vector<FaultLevel>& levels, const std::vector<Requirement>& required) const {
  const Experiment whole = experiment_of(setup_->scenario());
  Audit audit{setup_->imported(),
              whole.assumptions(),
              setup_->topics(),
              setup_->channels(),
              effective_settings(setup_->imported(), whole),
              {whole.properties().begin(), whole.properties().end()},
              levels};
  std::vector<std::string_view> wanted =
      audit.properties.empty() ? setup_->importer().guarantees : std::vector<std::string_view>{};
  const System system = whole.protocol().build(whole.setup(1));
  const auto has = [&](std::string_view property) {
    return std::ranges::count(system.monitors(), property, &System::Monitor::name) > 0;
  };
  std::erase_if(wanted, std::not_fn(has));
  for (const Requirement& one : required) {
    Scenario naming = setup_->scenario();
    naming.properties = {one.property};
    static_cast<void>(experiment_of(naming));
    wanted.insert(wanted.end(), has(one.property.text) || one.property.text == progress_property ? 1 : 0,
                  one.property.text);
  }
  for (const std::string_view property : wanted) {
    audit.properties.insert(audit.properties.end(), std::ranges::count(audit.properties, property) == 0 ? 1 : 0,
                            std::string(property));
  }
  audit.guarantees.resize(audit.properties.size() * levels.size());
  std::set<std::string> raised;
  for (const FaultLevel& level : levels) {
    const Experiment experiment = experiment_of(*setup_, level, audit.properties);
    for (const std::string& property : audit.properties) {
      std::ranges::copy(experiment.doubts_about(property), std::inserter(raised, raised.end()));
    }
  }
  std::erase_if(audit.imported.doubts,
                [&](const Doubt& doubt) { return !doubt.faults.empty() && !raised.contains(doubt.sentence); });
  return audit;
}

Audit Auditor::audit(const std::vector<FaultLevel>& levels, const std::vector<Requirement>& required) {
  Audit audit = empty_audit(levels, required);
  if (const Scenario scenario = setup_->scenario();
      !scenario.faults && scenario.timeline.empty() && scenario.properties.empty()) {
    audit.answers = answers(audit.properties);
  }
  // Half of the time is kept for the mends, unless there is only one level.
  Clock::time_point halfway = Clock::now() + ((deadline_ - Clock::now()) / 2);
  for (std::size_t level = 0; level < levels.size(); ++level) {
    request_->search.notices.progress("searching under " + levels[level].name);
    const Clock::duration left = (levels.size() > 1 ? halfway : deadline_) - Clock::now();
    // What a gate depends on does not give way to the rest.
    const bool is_gate = std::ranges::count(required, level, &Requirement::level) > 0;
    const Clock::time_point began = Clock::now();
    if (is_gate && !request_->search.time) {
      search(audit, level, began + time_for_a_gate);
      halfway += Clock::now() - began;
      mends_deadline_ += Clock::now() - began;
    } else {
      search(audit, level, began + (is_gate ? time_ / 2 : left / static_cast<int>(levels.size() - level)));
    }
  }
  doubt_processing_of_the_lost(audit);
  for (Guarantee& cell : audit.guarantees) {
    cell.is_required = std::ranges::any_of(required, [&](const Requirement& one) {
      return one.property.text == cell.property && one.level == cell.level;
    });
  }
  for (std::size_t level = 1; level < levels.size(); ++level) {
    request_->search.notices.progress("seeking stories under " + levels[level].name);
    find_own_stories(audit, level, std::min(mends_deadline_, Clock::now() + (time_ / 12)));
  }
  add_mends(audit);
  request_->search.notices.progress("");
  return audit;
}

AuditReport run_audit(const AuditRequest& request, const std::vector<RealSetup>& setups) {
  const std::vector<FaultLevel> levels =
      levels_of(find_protocol(request.search.protocols, setups.front().scenario().protocol), setups.front());
  const std::vector<Requirement> required = requirements_of(request, levels);
  AuditReport report;
  for (const RealSetup& setup : setups) {
    const auto left = static_cast<int>(setups.size() - report.audits.size());
    const std::optional<Clock::duration> time =
        request.search.time
            ? std::optional(std::max(*request.search.time - (Clock::now() - request.search.began), Clock::duration{}) /
                            left)
            : std::nullopt;
    report.audits.push_back(Auditor(request, setup, time).audit(levels, required));
  }
  for (const Requirement& one : required) {
    report.required.push_back(fmt::format("{}@{}", one.property.text, levels[one.level].name));
    if (std::ranges::none_of(report.audits, [&](const Audit& audit) {
          return std::ranges::count(audit.properties, one.property.text) > 0;
        })) {
      report.unjudged.push_back(report.required.back());
    }
  }
  return report;
}

}  // namespace weir::tools
