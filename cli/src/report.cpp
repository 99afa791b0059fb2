#include "report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <weir/detail/spelling.hpp>
#include <weir/errors.hpp>

#include "files.hpp"
#include "quantities.hpp"

namespace weir::cli {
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
    runs += failure.violation.property != property ? 0 : failure.group ? failure.group->runs : 1;
  }
  return runs;
}

std::string replay_command_of_seed(const Arguments& arguments, std::uint64_t seed) {
  std::string command =
      fmt::format("{} replay {} --seed {}", shell_word(arguments.program), shell_word(arguments.target), seed);
  for (const std::string& word : arguments.scenario_words) {
    command += " " + shell_word(word);
  }
  return command;
}

std::string failure_text(const Failure& failure, const Arguments& arguments) {
  std::string where = failure.seed ? fmt::format(" at seed {}", *failure.seed) : "";
  if (failure.group) {
    const std::vector<std::string>& faults = failure.group->faults;
    where = fmt::format(" in {} by {}; the smallest is{}", counted(failure.group->runs, "run"),
                        faults.empty() ? "no fault" : fmt::format("{}", fmt::join(faults, " and ")), where);
  }
  std::string text =
      fmt::format("\nFAIL: {} is broken{}{} {}.\n  {}\n{}", failure.violation.property, where,
                  failure.seed ? ", in a story of" : " after", counted(failure.steps, "step"),
                  failure.violation.sentence, failure.remark.empty() ? "" : "  " + failure.remark + "\n");
  text += failure.page ? fmt::format("  Its page is {}\n", failure.page->string()) : "";
  if (arguments.command != Command::replay && (failure.file || failure.seed)) {
    text += fmt::format("\nReplay it with:\n  {}\n", failure.file
                                                         ? replay_command(arguments, *failure.file)
                                                         : replay_command_of_seed(arguments, failure.seed.value_or(0)));
  }
  return text;
}

Json omissions_json(const std::vector<Omission>& omissions) {
  Json list = Json::array();
  for (const auto& [name, reason] : omissions) {
    list.push_back({{"name", name}, {"reason", reason}});
  }
  return list;
}

std::string omissions_text(std::string_view heading, const std::vector<Omission>& omissions) {
  std::map<std::string_view, std::vector<std::string_view>> by_reason;
  for (const auto& [name, reason] : omissions) {
    by_reason[reason].emplace_back(name);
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
  using Group = std::pair<std::string_view, std::vector<std::string_view>>;
  std::vector<Group> groups;
  for (const auto& [name, reason] : omissions) {
    const auto known = std::ranges::find(groups, reason, &Group::first);
    (known != groups.end() ? *known : groups.emplace_back(reason, Group::second_type{})).second.emplace_back(name);
  }
  std::vector<std::string> always;
  std::vector<std::string> sometimes;
  std::vector<std::string_view> rest;
  for (const auto& [reason, names] : groups) {
    if (!reason.starts_with(in_some_runs)) {
      always.push_back(fmt::format("{} ({})", fmt::join(names, ", "), reason));
    } else if (sometimes.size() < most_reasons) {
      sometimes.push_back(fmt::format("{} ({})", fmt::join(names, ", "), reason.substr(in_some_runs.size())));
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

Json failure_json(const Failure& failure, const Arguments& arguments) {
  Json json{{"property", failure.violation.property},
            {"sentence", failure.violation.sentence},
            {"steps", failure.steps},
            {"file", nullptr}};
  if (failure.file) {
    json["file"] = failure.file->string();
    json["replay"] = replay_command(arguments, *failure.file);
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

int exit_status_of(Verdict verdict, bool has_crashed) {
  constexpr int inconclusive = 3;
  constexpr int crashed = 4;
  if (has_crashed) {
    return crashed;
  }
  if (verdict == Verdict::inconclusive) {
    return inconclusive;
  }
  return verdict == Verdict::pass ? 0 : 1;
}

Json Report::json(const Arguments& arguments) const {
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
    json["failures"].push_back(failure_json(failure, arguments));
  }
  if (crash) {
    json["crash"] = {{"seed", crash->seed}, {"what", crash->what}};
    if (arguments.command != Command::replay) {
      json["crash"]["replay"] = replay_command_of_seed(arguments, crash->seed);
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
  std::string text = omissions_text("Not checked", scope.properties_left_out);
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
  for (const auto& [name, reason] : scope.faults_left_out) {
    if (reason != no_datagrams && std::ranges::count(spared, name) == 0) {
      spared.emplace_back(name);
    }
  }
  return paragraph(names_text("Checked", judged) + names_text("Nothing to judge", idle)) +
         paragraph(withheld_text(scope.properties_left_out)) +
         paragraph(names_text("Faults", struck) + names_text("Not injected", spared)) + paragraph(scope.assumptions);
}

std::string Report::verdict_text(const Arguments& arguments, std::string_view covered) const {
  std::string text;
  for (const Failure& failure : failures) {
    text += failure_text(failure, arguments);
  }
  if (crash && arguments.command == Command::replay) {
    return fmt::format("\nCRASH in the last step: {}.\n", crash->what);
  }
  if (crash) {
    return text + fmt::format("\nCRASH at seed {}: {}.\n\nReplay it with:\n  {}\n", crash->seed, crash->what,
                              replay_command_of_seed(arguments, crash->seed));
  }
  if (verdict != Verdict::pass) {
    return verdict == Verdict::fail ? text : fmt::format("\nINCONCLUSIVE: {}.\n", why_inconclusive);
  }
  const auto judged =
      std::ranges::count_if(tally.properties, [](const PropertyCount& one) { return one.exercised > 0; });
  const std::string what = judged == 1 ? "1 property" : fmt::format("{} properties", judged);
  return judged == 0 ? fmt::format("PASS: nothing went wrong {}, with no property to judge.\n", covered)
                     : fmt::format("PASS: {} held {}.\n", what, covered);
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
}

std::string faults_text(const Report& report) {
  std::vector<std::vector<std::string>> rows;
  for (const auto& [name, injected] : faults_of(report)) {
    rows.push_back({name, grouped(injected)});
  }
  return rows.empty() ? "" : "\n" + table_text({"fault", ">injected"}, rows);
}

std::string replay_command(const Arguments& arguments, const std::filesystem::path& file) {
  const std::string path = file.string();
  return fmt::format("{} replay {}", shell_word(arguments.program),
                     shell_word(path.starts_with('-') ? "./" + path : path));
}

void print_json(const Json& json, const Console& console) {
  *console.out << json.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

std::string compact(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace weir::cli
