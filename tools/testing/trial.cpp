#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iomanip>
#include <iostream>
#include <sstream>
#include <weir/errors.hpp>
#include <weir/trial.hpp>

#include <weir/formats/text.hpp>
#include <weir/search/check.hpp>
#include <weir/search/run.hpp>
#include <weir/trace/failures.hpp>

namespace weir {

/// Shared with a finding, which may be explained after its trial has gone.
struct Trial::Prepared {
  Prepared(const Trial& trial, Driver driver) : program(trial.program_), experiment(prepare(trial, driver)) {}

  Experiment prepare(const Trial& trial, Driver driver) {
    tools::SearchRequest& request = driver == Driver::simulator ? static_cast<tools::SearchRequest&>(run) : check;
    request.search.protocols = {trial.protocol_};
    request.search.notices.warn = [](std::string_view sentence) { std::cerr << "weir: " << sentence << '\n'; };
    const tools::CommandSyntax command = driver == Driver::simulator
                                             ? tools::CommandSyntax{.name = "run", .flags = run_flags(run)}
                                             : tools::CommandSyntax{.name = "check", .flags = check_flags(check)};
    std::vector<std::string> words{std::string(command.name), std::string(trial.protocol_->name)};
    words.insert(words.end(), trial.flags_.begin(), trial.flags_.end());
    const auto parsed = parse_command(words, {.name = trial.program_}, std::span(&command, 1));
    if (const auto* const help = std::get_if<tools::Help>(&parsed)) {
      throw InputError(help->text);
    }
    Scenario scenario = scenario_of(request.search.protocols, request.scenario, std::nullopt, request.search.notices);
    scenario.timeline = trial.timeline_;
    return tools::experiment_of(request.search.protocols, std::move(scenario), driver);
  }

  [[nodiscard]] std::string tell(const tools::Failure& failure, const tools::SearchOptions& options) const {
    // Test reporters break long lines, so the command is broken where a shell can take it.
    return failure.file ? fmt::format("{}\nReplay it with:\n{} replay \\\n  {}", story_text(*failure.file, options),
                                      tools::shell_word(program), tools::shell_word(failure.file->string()))
                        : failure.violation.sentence;
  }

  std::string program;
  tools::RunRequest run;
  tools::CheckRequest check;
  Experiment experiment;
};

namespace {

Finding finding_of(Verdict verdict, const std::optional<Violation>& violation, std::string reason, const Tally& tally) {
  Finding finding{verdict, violation ? violation->property : "",
                  violation.value_or(Violation{{}, std::move(reason)}).sentence};
  for (const auto& [name, exercised] : tally.properties) {
    finding.exercised[std::string(name)] = exercised;
  }
  finding.explain = [text = verdict == Verdict::pass ? "no property was broken" : finding.sentence] { return text; };
  return finding;
}

}  // namespace

Trial::Trial(const Protocol& protocol, std::string_view flags) : protocol_(&protocol) {
  std::istringstream in{std::string(flags)};
  for (std::string word; in >> std::quoted(word);) {
    flags_.push_back(word);
  }
}

Trial Trial::with(std::string_view flags) const {
  Trial more = *this;
  std::ranges::copy(Trial(*protocol_, flags).flags_, std::back_inserter(more.flags_));
  return more;
}

Trial Trial::with(Incident incident) const {
  Trial more = *this;
  more.timeline_.push_back(std::move(incident));
  return more;
}

Trial Trial::replayed_by(std::string program) const {
  Trial renamed = *this;
  renamed.program_ = std::move(program);
  return renamed;
}

Finding Trial::run(std::uint64_t seeds) const {
  const auto prepared = std::make_shared<const Prepared>(*this, Driver::simulator);
  const tools::RunRequest& request = prepared->run;
  CampaignOptions options = request.search.campaign(request.seed.value_or(1), seeds);
  options.keep_going = request.keep_going;
  const CampaignResult result = options.explores ? explore(request, prepared->experiment, {options.first_seed, seeds})
                                                 : run_campaign(prepared->experiment, options);
  Finding finding = finding_of(result.verdict, result.failure ? std::optional(result.failure->violation) : std::nullopt,
                               why_inconclusive(prepared->experiment, result, request.search), result.tally);
  if (result.failure) {
    finding.explain = [prepared, failure = *result.failure] {
      const tools::SearchOptions& search = prepared->run.search;
      const tools::Storing storing{.runs_to_find = failure.seed - prepared->run.seed.value_or(1) + 1};
      return prepared->tell(shrink_and_store(prepared->experiment, failure, search, storing), search);
    };
  }
  return finding;
}

Finding Trial::check() const {
  const auto prepared = std::make_shared<const Prepared>(*this, Driver::checker);
  CheckResult result;
  try {
    result = check_in_worker(prepared->experiment, prepared->check.checker, prepared->check.search);
  } catch (const tools::CrashUnderCheck& crash) {
    std::string text = crash.what();
    for (const Step& step : crash.path->steps) {
      text += fmt::format("\n  {}{}{}", step.actor, step.actor.empty() ? "" : ": ", step.action);
    }
    throw ModelError(text);
  }
  Finding finding = finding_of(result.verdict, result.violation, result.why_inconclusive, result.tally);
  if (result.violation) {
    finding.explain = [prepared, violation = *result.violation, path = result.counterexample] {
      const tools::SearchOptions& search = prepared->check.search;
      return prepared->tell(store_counterexample(prepared->experiment, violation, path, search), search);
    };
  }
  return finding;
}

std::ostream& operator<<(std::ostream& out, const Trial& trial) {
  out << trial.protocol_->name;
  for (const std::string& word : trial.flags_) {
    out << ' ' << tools::shell_word(word);
  }
  for (const Incident& incident : trial.timeline_) {
    Fault fault = incident.fault;
    for (std::uint16_t index = 0; const std::string& target [[maybe_unused]] : incident.targets) {
      fault.nodes.push_back({index++});
    }
    out << fmt::format("; at {}, {}", detail::duration_text(fault.at), fault.text(incident.targets));
  }
  return out;
}

std::optional<detail::OpenChoices> detail::open_choices_of(const Trial& trial) {
  try {
    const Trial::Prepared prepared(trial, Driver::simulator);
    const Experiment& experiment = prepared.experiment;
    OpenChoices choices;
    for (const Setting& setting : experiment.protocol().settings) {
      if (!experiment.scenario().settings.contains(std::string(setting.name))) {
        choices.open_settings.push_back(&setting);
      }
    }
    for (std::size_t index = 0; index < fault_kinds.size(); ++index) {
      const FaultRule& rule = experiment.rules()[index];
      if (const auto kind = static_cast<FaultKind>(index);
          rule.allowed && !rule.count && rule.targets.empty() && !is_datagram_fault(kind)) {
        choices.faults.push_back(kind);
      }
    }
    const System system = experiment.build(experiment.setup(1));
    std::ranges::transform(system.fallible_nodes(), std::back_inserter(choices.nodes),
                           [&](ActorId node) { return system.name(node); });
    return choices;
  } catch (const SettingsClash&) {
    return std::nullopt;
  }
}

}  // namespace weir
