#include <weir/formats/report.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>
#include <weir/detail/spelling.hpp>
#include <weir/errors.hpp>

#include <weir/formats/quantities.hpp>
#include <weir/formats/text.hpp>

namespace weir::tools {
namespace {

/// Also those that were asked for and that the protocol does not have.
std::vector<PropertyCount> properties_of(const Report& report) {
  std::vector<PropertyCount> properties = report.tally.properties;
  for (const std::string& name : report.scope.named_properties) {
    if (std::ranges::find(properties, name, &PropertyCount::name) == properties.end()) {
      properties.push_back({name, 0});
    }
  }
  return properties;
}

std::vector<std::pair<std::string, std::uint64_t>> faults_of(const Report& report) {
  std::vector<std::pair<std::string, std::uint64_t>> faults;
  for (std::size_t index = 0; index < std::min(report.tally.faults.size(), report.scope.faults.size()); ++index) {
    if (report.scope.faults[index].is_allowed || report.tally.faults[index] > 0) {
      faults.emplace_back(report.scope.faults[index].name, report.tally.faults[index]);
    }
  }
  return faults;
}

std::uint64_t times_violated(const Report& report, std::string_view property) {
  std::uint64_t runs = 0;
  for (const Failure& failure : report.failures) {
    if (failure.violation.property == property) {
      runs += failure.group ? failure.group->runs : 1;
    }
  }
  return runs;
}

std::string replay_command_of_seed(const ReportStyle& style, std::uint64_t seed) {
  std::string command =
      fmt::format("{} replay {} --seed {}", shell_word(style.program), shell_word(style.target), seed);
  for (const std::string& word : style.scenario_words) {
    command += " " + shell_word(word);
  }
  return command;
}

std::string failure_text(const Failure& failure, const ReportStyle& style) {
  const bool is_timed = failure.seed || failure.is_explored;
  std::string where = is_timed ? " " + place_of_run(failure.seed.value_or(0), failure.is_explored) : "";
  if (failure.group) {
    const std::vector<std::string>& faults = failure.group->faults;
    where = fmt::format(" in {} by {}; the smallest is{}", counted(failure.group->runs, "run"),
                        faults.empty() ? "no fault" : fmt::format("{}", fmt::join(faults, " and ")), where);
  }
  std::string text = fmt::format("\nFAIL: {} is broken{}{} {}.\n", failure.violation.property, where,
                                 is_timed ? ", in a story of" : " after", counted(failure.steps, "step"));
  // A replay has opened with the account.
  text += style.is_of_a_replay || failure.summary.empty() ? "  " + failure.sentence() + "\n"
                                                          : summary_text(failure.summary);
  text += failure.remark.empty() ? "" : "  " + failure.remark + "\n";
  text += failure.page ? fmt::format("  Its page is {}\n", failure.page->string()) : "";
  if (!style.is_of_a_replay && (failure.file || failure.seed)) {
    text += fmt::format("\nReplay it with:\n  {}\n", failure.file
                                                         ? replay_command(style, *failure.file)
                                                         : replay_command_of_seed(style, failure.seed.value_or(0)));
  }
  return text;
}

Json omissions_json(const std::vector<Omission>& omissions) {
  Json list = Json::array();
  for (const Omission& omission : omissions) {
    list.push_back({{"name", omission.name}, {"reason", omission.full_reason()}});
  }
  return list;
}

std::string omissions_text(std::string_view heading, const std::vector<Omission>& omissions) {
  std::map<std::string, std::vector<std::string_view>> by_reason;
  for (const Omission& omission : omissions) {
    by_reason[omission.full_reason()].emplace_back(omission.name);
  }
  std::string text;
  for (const auto& [reason, names] : by_reason) {
    text += wrapped(fmt::format("{}: {} ({}).", heading, fmt::join(names, ", "), reason));
  }
  return text;
}

std::string names_text(std::string_view heading, const std::vector<std::string_view>& names) {
  return names.empty() ? "" : fmt::format("{}: {}. ", heading, fmt::join(names, ", "));
}

std::string paragraph(const std::string& sentences) {
  return sentences.empty() ? "" : wrapped(detail::trim(sentences));
}

/// Those that no run promises come first, each with its reason. Of the others, only the first few give theirs.
std::string withheld_text(const std::vector<Omission>& omissions) {
  constexpr std::size_t most_reasons = 2;
  struct Group {
    std::string_view reason;
    Omission::Extent extent;
    std::vector<std::string_view> names;
  };
  std::vector<Group> groups;
  for (const Omission& omission : omissions) {
    auto group = std::ranges::find_if(
        groups, [&](const Group& known) { return known.reason == omission.reason && known.extent == omission.extent; });
    if (group == groups.end()) {
      group = groups.insert(group, {omission.reason, omission.extent, {}});
    }
    group->names.emplace_back(omission.name);
  }
  std::vector<std::string> always;
  std::vector<std::string> sometimes;
  std::vector<std::string_view> rest;
  for (const auto& [reason, extent, names] : groups) {
    if (extent != Omission::Extent::some_runs) {
      always.push_back(fmt::format("{} ({})", fmt::join(names, ", "), reason));
    } else if (sometimes.size() < most_reasons) {
      sometimes.push_back(fmt::format("{} ({})", fmt::join(names, ", "), reason));
    } else {
      rest.insert(rest.end(), names.begin(), names.end());
    }
  }
  if (!rest.empty()) {
    sometimes.push_back(fmt::format("{} (see --verbose)", fmt::join(rest, ", ")));
  }
  const auto sentence = [](std::string_view heading, const std::vector<std::string>& parts) {
    return parts.empty() ? "" : fmt::format("{}: {}. ", heading, fmt::join(parts, "; "));
  };
  return sentence("Not checked", always) + sentence("Not checked in some runs", sometimes);
}

}  // namespace

std::string summary_text(const std::vector<std::string>& sentences) {
  std::string text;
  for (const std::string& sentence : sentences) {
    text += boost::replace_all_copy(wrapped("  " + sentence), "\n  ", "\n    ");
  }
  return text;
}

Json failure_json(const Failure& failure, const ReportStyle& style) {
  Json json{{"property", failure.violation.property},
            {"sentence", failure.violation.sentence},
            {"summary", failure.summary},
            {"steps", failure.steps},
            {"file", nullptr}};
  if (failure.file) {
    json["file"] = failure.file->string();
    json["replay"] = replay_command(style, *failure.file);
  }
  if (failure.page) {
    json["page"] = failure.page->string();
  }
  if (failure.seed) {
    json["seed"] = *failure.seed;
  }
  if (failure.group) {
    json["runs"] = failure.group->runs;
    json["faults"] = failure.group->faults;
  }
  return json;
}

ExitStatus exit_status_of(Verdict verdict, bool has_crashed) {
  if (has_crashed) {
    return ExitStatus::fault;
  }
  if (verdict == Verdict::inconclusive) {
    return ExitStatus::inconclusive;
  }
  return verdict == Verdict::pass ? ExitStatus::holds : ExitStatus::violated;
}

ExitStatus Report::exit_status() const {
  const bool has_not_repeated = tally.programs && why_inconclusive == tally.programs->difference;
  return exit_status_of(verdict, crash || (verdict == Verdict::inconclusive && has_not_repeated));
}

Json Report::json(const ReportStyle& style) const {
  Json json{{"version", 1}, {"protocol", scope.protocol}, {"verdict", boost::describe::enum_to_string(verdict, "")}};
  if (verdict == Verdict::inconclusive) {
    json["reason"] = why_inconclusive;
  }
  Json& properties = json["properties"] = Json::array();
  for (const auto& [name, exercised] : properties_of(*this)) {
    properties.push_back({{"name", name}, {"exercised", exercised}, {"violated", times_violated(*this, name)}});
  }
  json["failures"] = Json::array();
  for (const Failure& failure : failures) {
    json["failures"].push_back(failure_json(failure, style));
  }
  if (crash) {
    json["crash"] = {{"seed", crash->seed}, {"what", crash->what}};
    if (style.crash_file) {
      json["crash"] = {{"what", crash->what},
                       {"file", style.crash_file->string()},
                       {"replay", replay_command(style, *style.crash_file)}};
    } else if (crash->explored) {
      json["crash"].erase("seed");
    } else if (!style.is_of_a_replay) {
      json["crash"]["replay"] = replay_command_of_seed(style, crash->seed);
    }
  }
  Json& probes = json["probes"] = Json::array();
  for (const auto& [name, index] : scope.probes) {
    probes.push_back({{"name", name}, {"reached", tally.reached(index)}});
  }
  json["properties_left_out"] = omissions_json(scope.properties_left_out);
  json["faults_left_out"] = omissions_json(scope.faults_left_out);
  json["assumptions"] = scope.assumptions;
  return json;
}

std::string Report::properties_text() const {
  std::vector<std::vector<std::string>> rows;
  for (const auto& [name, exercised] : properties_of(*this)) {
    const std::string_view remark = exercised == 0 ? "nothing to judge" : "";
    rows.push_back(
        {std::string(name), grouped(exercised), std::string(times_violated(*this, name) > 0 ? "VIOLATED" : remark)});
  }
  return rows.empty() ? "" : "\n" + table_text({"property", ">exercised", ""}, rows);
}

std::string Report::limits_text() const {
  std::string text =
      tally.programs ? watched_text(tally.programs->watched) : omissions_text("Not checked", scope.properties_left_out);
  text += omissions_text("Not injected", scope.faults_left_out);
  text += scope.assumptions.empty() ? "" : wrapped(scope.assumptions);
  return text.empty() ? text : "\n" + text;
}

std::string Report::coverage_text() const {
  std::vector<std::string_view> judged;
  std::vector<std::string_view> idle;
  const std::vector<PropertyCount> properties = properties_of(*this);
  for (const auto& [name, exercised] : properties) {
    (exercised > 0 ? judged : idle).push_back(name);
  }
  std::vector<std::string_view> struck;
  std::vector<std::string_view> spared;
  const auto faults = faults_of(*this);
  for (const auto& [name, injected] : faults) {
    (injected > 0 ? struck : spared).emplace_back(name);
  }
  for (const auto& [name, reason, extent] : scope.faults_left_out) {
    if (extent != Omission::Extent::not_at_all && std::ranges::count(spared, name) == 0) {
      spared.emplace_back(name);
    }
  }
  return paragraph(names_text("Checked", judged) + names_text("Nothing to judge", idle)) +
         (tally.programs ? watched_text(tally.programs->watched)
                         : paragraph(withheld_text(scope.properties_left_out))) +
         paragraph(names_text("Faults", struck) + names_text("Not injected", spared)) + paragraph(scope.assumptions);
}

std::string Report::verdict_text(const ReportStyle& style, std::string_view covered) const {
  std::string text;
  for (const Failure& failure : failures) {
    text += failure_text(failure, style);
  }
  if (crash && style.is_of_a_replay) {
    return fmt::format("\nCRASH in the last step: {}.\n", crash->what);
  }
  if (crash && style.crash_file) {
    return text + fmt::format("\nCRASH: {}.\n\nReplay it with:\n  {}\n", crash->what,
                              replay_command(style, *style.crash_file));
  }
  if (crash && crash->explored) {
    return text + fmt::format("\nCRASH in an explored run: {}.\n", crash->what);
  }
  if (crash) {
    return text + fmt::format("\nCRASH at seed {}: {}.\n\nReplay it with:\n  {}\n", crash->seed, crash->what,
                              replay_command_of_seed(style, crash->seed));
  }
  if (verdict != Verdict::pass) {
    return verdict == Verdict::fail ? text : fmt::format("\nINCONCLUSIVE: {}.\n", why_inconclusive);
  }
  const auto judged =
      std::ranges::count_if(tally.properties, [](const PropertyCount& one) { return one.exercised > 0; });
  const std::string what = judged == 1 ? "1 property" : fmt::format("{} properties", judged);
  return judged == 0 ? fmt::format("PASS: with no property to judge, all went well {}.\n", covered)
                     : fmt::format("PASS: {} held {}.\n", what, covered);
}

std::vector<TestCase> test_cases_of(const Report& report, const ReportStyle& style,
                                    const std::function<std::string(const std::filesystem::path&)>& story_of) {
  std::vector<TestCase> cases;
  for (const Failure& failure : report.failures) {
    const std::string details = failure.file ? fmt::format("{}\nReplay it with:\n  {}\n", story_of(*failure.file),
                                                           replay_command(style, *failure.file))
                                             : "";
    cases.push_back({failure.violation.property, Verdict::fail, failure.sentence(), details});
  }
  for (const auto& [name, exercised] : report.tally.properties) {
    if (std::ranges::find(cases, name, &TestCase::name) == cases.end()) {
      cases.push_back(
          {std::string(name), exercised > 0 ? std::optional(Verdict::pass) : std::nullopt, "nothing to judge"});
    }
  }
  if (report.crash || report.verdict == Verdict::inconclusive) {
    cases.push_back({"search", Verdict::inconclusive, report.crash ? report.crash->what : report.why_inconclusive});
  }
  return cases;
}

void add_run_keys(Json& json, const Report& report) {
  const Tally& tally = report.tally;
  json["runs"] = tally.runs;
  json["unfinished_runs"] = tally.unfinished_runs;
  json["events"] = tally.events;
  json["digest"] = digest_text(tally.digest);
  json["simulated_ms"] = tally.simulated.count();
  Json& faults = json["faults"] = Json::array();
  for (const auto& [name, injected] : faults_of(report)) {
    faults.push_back({{"name", name}, {"injected", injected}});
  }
  Json& metrics = json["metrics"] = Json::array();
  for (const Gauge& gauge : tally.gauges) {
    metrics.push_back({{"name", gauge.name},
                       {"mean", gauge.mean()},
                       {"amount", gauge.amount},
                       {"per", gauge.per},
                       {"most", gauge.most}});
  }
  if (tally.programs) {
    add_program_keys(json, *tally.programs);
  }
}

std::string faults_text(const Report& report) {
  std::vector<std::vector<std::string>> rows;
  for (const auto& [name, injected] : faults_of(report)) {
    rows.push_back({name, grouped(injected)});
  }
  return rows.empty() ? "" : "\n" + table_text({"fault", ">injected"}, rows);
}

std::string replay_command(const ReportStyle& style, const std::filesystem::path& file) {
  const std::string path = file.string();
  return fmt::format("{} replay {}", shell_word(style.program), shell_word(path.starts_with('-') ? "./" + path : path));
}

Flag json_flag(bool& json) { return switch_flag("--json", "Write one JSON value and nothing else", json); }

Flags output_flags(OutputOptions& options) {
  return {json_flag(options.json),
          switch_flag("--verbose", "Also print the tables of properties, faults, probes and metrics", options.verbose),
          {"--junit", "FILE", "Also write the verdicts as JUnit XML", into(options.junit)}};
}

}  // namespace weir::tools
