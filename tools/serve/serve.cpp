#include <fmt/format.h>
#include <fmt/ranges.h>

#include <weir/detail/spelling.hpp>
#include <weir/errors.hpp>
#include <weir/formats/text.hpp>
#include <weir/trace/failures.hpp>

#include "session.hpp"

namespace weir::tools {
namespace {

/// Real time never repeats exactly, so one run that holds says little of a fix.
constexpr std::uint64_t seeds_to_confirm_a_fix = 3;

const Protocol& served_form_of(const Protocols& protocols, const Sourced& name) {
  std::vector<std::string_view> served;
  for (const Protocol* protocol : protocols) {
    if (protocol->wire != nullptr &&
        (name.text == protocol->name || name.text == served.emplace_back(protocol->wire->serves))) {
      return *protocol;
    }
  }
  find_protocol(protocols, name);
  detail::refuse(name.where, fmt::format("{} cannot be served; {}", name.text,
                                         served.empty() ? "this program has no wire protocol"
                                                        : fmt::format("{} can", fmt::join(served, ", "))));
}

void require_leave_to_start(const std::vector<Program>& programs, const std::string& file) {
  std::string commands;
  for (const Program& program : programs) {
    std::vector<std::string> words;
    std::ranges::transform(program.command, std::back_inserter(words), shell_word);
    commands += fmt::format("\n  {}", detail::printable(fmt::format("{}", fmt::join(words, " "))));
  }
  throw InputError(fmt::format("{} would start these programs; if you trust it, add --allow-programs{}",
                               detail::printable(file), commands));
}

// The only sign of such a slip would be a program that never connects.
void refuse_misspelt_words(const Program& program) {
  for (const std::string& word : program.command) {
    for (const std::string_view known : {"{address}", "{topic}"}) {
      if (word.starts_with('{') && word.ends_with('}') && word != known &&
          detail::spelling_distance(word, known) <= 1) {
        detail::refuse(program.where, fmt::format("{} stands for nothing; did you mean {}?", word, known));
      }
    }
  }
}

void require_path(const Sourced& field) {
  if (("." + field.text + ".").find("..") != std::string::npos) {
    detail::refuse(field.where, fmt::format("'{}' is not the path of a field, such as order.id", field.text));
  }
}

void count_programs(Scenario& scenario) {
  std::map<Program::Role, std::uint32_t> counts;
  for (const Program& program : scenario.programs) {
    if (program.role == Program::Role::consumer) {
      detail::refuse(program.where, "this protocol has no consumers; --table-out gives what a reader would get");
    }
    refuse_misspelt_words(program);
    counts[program.role] += program.count;
  }
  scenario.settings["producers"] = {std::to_string(counts[Program::Role::producer]), "--producer"};
  scenario.settings["programs"] = {std::to_string(counts[Program::Role::program]), "--program"};
}

Experiment served_experiment(ServeRequest& request) {
  const Protocols& protocols = request.search.protocols;
  const std::optional<Entry> document = read_target(protocols, request.scenario.target);
  Scenario scenario = scenario_without_config(protocols, request.scenario, document);
  scenario.protocol.text = served_form_of(protocols, scenario.protocol).name;
  scenario.is_served = true;
  if (!scenario.programs.empty() && request.scenario.overrides.programs.empty() && !request.allows_programs) {
    require_leave_to_start(scenario.programs, request.scenario.target);
  }
  if (scenario.programs.empty() && request.seeds > 1) {
    throw InputError("--seeds needs programs to start again; without any, give one --seed");
  }
  if (document && is_of_a_served_run(*document) && !scenario.programs.empty()) {
    request.seed = request.seed.value_or(
        document->at("simulation").at("seed").number(0, std::numeric_limits<std::uint64_t>::max()));
    request.seeds = request.seeds.value_or(seeds_to_confirm_a_fix);
  }
  if (scenario.id_field) {
    require_path(*scenario.id_field);
  }
  for (const char* const count : {"producers", "programs"}) {
    if (request.scenario.overrides.settings.contains(count)) {
      detail::refuse("--set", fmt::format("{} follows from the commands that are given", count));
    }
  }
  count_programs(scenario);
  return experiment_of(protocols, std::move(scenario), Driver::simulator);
}

Failure store_session(Session& session, const Experiment& experiment, const Setup& setup, std::uint64_t seed,
                      const Violation& violation, const Secrets& secrets, SearchOptions options) {
  const auto inputs = std::make_shared<Recording>(std::move(session.live().recording()));
  for (OutsideInput& one : *inputs) {
    if (const auto* const printed = one.input.get_if<detail::Printed>()) {
      one.input = detail::Printed{secrets.excerpt_of(printed->line)};
    }
  }
  StoredRun stored{experiment.pin(setup), violation,
                   TimedRun{.seed = seed, .script = session.live().script(), .inputs = inputs}};
  for (Program& program : stored.scenario.programs) {
    for (std::string& word : program.command) {
      word = secrets.hidden_in_command(word);
    }
  }
  stored.record = violation.records ? secrets.excerpt_of(session.identities().label_of(*violation.records)) : "";
  // The time limit and a signal are how a server is told to stop, so they must not cost its failure.
  options.time.reset();
  options.interrupted = nullptr;
  return store_served(experiment, setup, std::move(stored), options);
}

void add_watched(std::vector<WatchedProperty>& all, const std::vector<WatchedProperty>& of_run) {
  all.resize(of_run.size());
  for (std::size_t index = 0; index < all.size(); ++index) {
    const auto& [count, broken] = of_run[index];
    all[index] = {{count.name, all[index].count.exercised + count.exercised},
                  all[index].broken ? all[index].broken : broken};
  }
}

void serve_seed(const ServeRequest& request, const Experiment& experiment, std::uint64_t seed, Site& site,
                ServeResult& result) {
  const Setup setup = experiment.setup(seed);
  Session session(request, experiment, setup, seed, site);
  if (result.report.tally.runs == 0) {
    request.announce(site.announcement());
  }
  const RunResult run = session.run();
  request.on_run_ended();
  Report& report = result.report;
  report.tally.add(seed, run);
  result.records += session.identities().rows().size();
  add_watched(result.watched, run.watched);
  for (const Runner& runner : session.runners()) {
    ProgramRecord& record = result.programs[runner.plan().name];
    record = {record.lives + runner.lives(), record.failures + runner.failures(),
              record.given_up + runner.records_given_up()};
  }
  result.other_table = site.secrets().excerpt_of(session.identities().other_table());
  const std::string doubt = session.identities().doubt();
  report.why_inconclusive = doubt.empty() ? session.why_inconclusive() : doubt;
  if (run.violation && doubt.empty()) {
    report.failures = {store_session(session, experiment, setup, seed, *run.violation, site.secrets(), request.search)};
  }
  for (const auto& [count, broken] : run.watched) {
    if (count.name == progress_property && broken && report.why_inconclusive.empty()) {
      report.why_inconclusive = broken->substr(0, broken->size() - 1);
    }
  }
}

std::string why_no_pass(const ServeResult& result, const Experiment& experiment, const Deadline& deadline) {
  const Tally& tally = result.report.tally;
  if (result.is_cut_short && deadline.is_interrupted()) {
    return "interrupted after " + counted(tally.runs, "run");
  }
  const std::string why_vacuous = Evidence::of_campaign(experiment, tally).why_vacuous();
  const bool has_missed_faults = !result.programs.empty() &&
                                 std::ranges::any_of(experiment.rules(), &FaultRule::allowed) &&
                                 std::ranges::all_of(tally.faults, [](std::uint64_t strikes) { return strikes == 0; });
  return why_vacuous.empty() && has_missed_faults
             ? "the programs ended before any fault struck; give them more records or more --seeds"
             : why_vacuous;
}

}  // namespace

ServeResult serve(ServeRequest request) {
  const Experiment experiment = served_experiment(request);
  Site site(request, experiment);
  ServeResult result{.report = {Scope::of(experiment)}, .first_seed = request.seed.value_or(1)};
  Report& report = result.report;
  do {
    serve_seed(request, experiment, result.first_seed + report.tally.runs, site, result);
  } while (report.tally.runs < request.seeds.value_or(1) && report.failures.empty() &&
           report.why_inconclusive.empty() && !request.search.deadline().has_passed());
  result.elapsed = Clock::now() - request.search.began;
  if (!report.failures.empty()) {
    report.verdict = Verdict::fail;
    return result;
  }
  result.is_cut_short = report.tally.runs < request.seeds.value_or(1);
  if (report.why_inconclusive.empty()) {
    report.why_inconclusive = why_no_pass(result, experiment, request.search.deadline());
  }
  report.verdict = report.why_inconclusive.empty() ? Verdict::pass : Verdict::inconclusive;
  return result;
}

}  // namespace weir::tools
