#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <set>
#include <weir/detail/history.hpp>
#include <weir/detail/spelling.hpp>
#include <weir/properties.hpp>

#include "commands.hpp"
#include "files.hpp"
#include "junit.hpp"
#include "quantities.hpp"
#include "report.hpp"
#include "text_input.hpp"

namespace weir::cli {
namespace {

using detail::HistoryFinding;
using detail::JudgedProperty;
using detail::Judgement;

detail::VerifyOptions verify_options(const Invocation& invocation) {
  constexpr auto formats = std::to_array<std::string_view>({"weir", "jepsen", "kcat"});
  const Arguments& arguments = invocation.arguments;
  detail::VerifyOptions options{.ww_deps = arguments.ww_deps,
                                .id_field = arguments.id_field,
                                .order_field = arguments.order_field,
                                .stream_field = arguments.stream_field};
  if (arguments.format) {
    options.format = static_cast<detail::HistoryFormat>(
        &detail::find_named(formats, *arguments.format, "format", std::identity{}) - formats.data());
  }
  for (const Sourced& name : arguments.overrides.properties) {
    options.properties.emplace_back(
        detail::find_named(all_properties, name, "property", &PropertyDefinition::name).name);
  }
  options.build = [&](const std::string& protocol, const std::map<std::string, std::string>& settings) {
    Scenario scenario{.protocol = {protocol, arguments.target}};
    for (const auto& [key, value] : settings) {
      scenario.settings[key] = {value, arguments.target};
    }
    const Experiment experiment = invocation.experiment_of(scenario, Driver::simulator);
    return experiment.protocol().build(experiment.setup(0));
  };
  return options;
}

std::string finding_text(const HistoryFinding& finding) {
  return fmt::format("{} ({} {}): {}", finding.anomaly.empty() ? finding.property : finding.anomaly,
                     finding.lines.size() == 1 ? "line" : "lines", fmt::join(finding.lines, ", "), finding.sentence);
}

std::set<std::string> anomalies_of(const Judgement& judgement, bool tolerated) {
  std::set<std::string> names;
  for (const HistoryFinding& finding : judgement.findings) {
    if (!finding.anomaly.empty() && finding.is_tolerated == tolerated) {
      names.insert(finding.anomaly);
    }
  }
  return names;
}

Json judgement_json(const Judgement& judgement, const std::string& file) {
  Json json{{"version", 1},
            {"format", judgement.format},
            {"verdict", boost::describe::enum_to_string(judgement.verdict(), "")},
            {"operations", judgement.operations},
            {"properties", Json::array()},
            {"failures", Json::array()},
            {"warnings", judgement.warnings}};
  if (judgement.verdict() == Verdict::inconclusive) {
    json["reason"] = judgement.why_inconclusive;
  }
  for (const auto& [name, exercised, violated, why_undecided] : judgement.properties) {
    Json& property =
        json["properties"].emplace_back(Json{{"name", name}, {"exercised", exercised}, {"violated", violated}});
    property.update(why_undecided.empty() ? Json::object() : Json{{"undecided", why_undecided}});
  }
  for (const auto& [property, anomaly, sentence, lines, is_tolerated] : judgement.findings) {
    if (!is_tolerated) {
      Json& failure = json["failures"].emplace_back(Json{
          {"property", property}, {"sentence", sentence}, {"file", file}, {"lines", lines}, {"steps", lines.size()}});
      failure.update(anomaly.empty() ? Json::object() : Json{{"anomaly", anomaly}});
    }
  }
  if (judgement.format == "Jepsen") {
    json.update({{"anomalies", anomalies_of(judgement, false)},
                 {"tolerated", anomalies_of(judgement, true)},
                 {"counts", judgement.counts}});
  }
  return json;
}

std::string judgement_text(const Judgement& judgement, const std::string& file) {
  std::vector<std::vector<std::string>> rows;
  std::uint64_t broken = 0;
  std::uint64_t held = 0;
  bool loss_is_open = false;
  for (const auto& [name, exercised, violated, why_undecided] : judgement.properties) {
    rows.push_back({name, grouped(exercised),
                    violated > 0            ? "VIOLATED"
                    : why_undecided.empty() ? ""
                                            : "cannot be decided: " + why_undecided});
    broken += violated > 0 ? 1 : 0;
    loss_is_open = loss_is_open || (name == "no-loss" && !why_undecided.empty());
    held += violated == 0 && why_undecided.empty() ? 1U : 0U;
  }
  std::string text =
      fmt::format("{}: {} in {}'s format\n\n{}\n", detail::printable(file), counted(judgement.operations, "operation"),
                  judgement.format, table_text({"property", ">exercised", ""}, rows));
  for (const HistoryFinding& finding : judgement.findings) {
    text += finding.is_tolerated ? "" : wrapped(finding_text(finding));
  }
  const std::set<std::string> tolerated = anomalies_of(judgement, true);
  for (const auto& [kind, count] : judgement.counts) {
    if (tolerated.contains(kind)) {
      text += fmt::format("Tolerated, as Jepsen does: {} of {}.\n", grouped(count), kind);
    } else if (count > detail::findings_kept_of_a_kind) {
      text += fmt::format("In all, {} of {}.\n", grouped(count), kind);
    }
  }
  text += judgement.findings.empty() ? "" : "\n";
  const auto properties = [](std::uint64_t count) {
    return count == 1 ? "1 property" : fmt::format("{} properties", count);
  };
  return text +
         (judgement.verdict() == Verdict::fail   ? fmt::format("FAIL: this history breaks {}.\n", properties(broken))
          : judgement.verdict() == Verdict::pass ? fmt::format("PASS: {} held in this history{}.\n", properties(held),
                                                               loss_is_open ? ", but it cannot decide no-loss" : "")
                                                 : fmt::format("INCONCLUSIVE: {}.\n", judgement.why_inconclusive));
}

std::vector<TestCase> test_cases_of(const Judgement& judgement) {
  std::vector<TestCase> cases;
  for (const JudgedProperty& property : judgement.properties) {
    TestCase& test = cases.emplace_back(
        TestCase{property.name, property.why_undecided.empty() ? std::optional(Verdict::pass) : std::nullopt,
                 property.why_undecided});
    for (const HistoryFinding& finding : judgement.findings) {
      if (finding.property == property.name && !finding.is_tolerated) {
        test = {test.name, Verdict::fail, test.details.empty() ? finding.sentence : test.message,
                test.details + finding_text(finding) + "\n"};
      }
    }
  }
  if (judgement.verdict() == Verdict::inconclusive) {
    cases.push_back({"history", Verdict::inconclusive, judgement.why_inconclusive});
  }
  return cases;
}

}  // namespace

int verify_command(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const std::string name = arguments.target == "-" ? "standard input" : arguments.target;
  const detail::VerifyOptions options = verify_options(invocation);
  TextInput input(arguments.target);
  detail::TextSource source(name, [&] { return input.next_piece(); });
  Judgement judgement = detail::verify_history(source, options);

  if (!judgement.why_partial.empty() && judgement.verdict() == Verdict::fail) {
    judgement.warnings.push_back(judgement.why_inconclusive + ".");
  }
  for (const std::string& warning : judgement.warnings) {
    invocation.console.warn("warning: " + warning);
  }
  Outputs outputs(invocation.console);
  if (arguments.junit) {
    outputs.write(*arguments.junit, junit_of(name, test_cases_of(judgement)));
  }
  if (arguments.json) {
    print_json(judgement_json(judgement, name), invocation.console);
  } else {
    *invocation.console.out << judgement_text(judgement, name);
  }
  return outputs.exit_status(exit_status_of(judgement.verdict()));
}

}  // namespace weir::cli
