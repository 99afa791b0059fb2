#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <set>
#include <weir/detail/spelling.hpp>
#include <weir/formats/quantities.hpp>
#include <weir/formats/text.hpp>
#include <weir/verify/report.hpp>

namespace weir::tools {
namespace {

using detail::HistoryFinding;
using detail::JudgedProperty;
using detail::Judgement;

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

}  // namespace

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
    const std::string doubt = why_undecided.empty() ? "" : "cannot be decided: " + why_undecided;
    rows.push_back({name, grouped(exercised), violated > 0 ? "VIOLATED" : doubt});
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
  if (judgement.verdict() == Verdict::fail) {
    return text + fmt::format("FAIL: this history breaks {}.\n", properties(broken));
  }
  if (judgement.verdict() == Verdict::inconclusive) {
    return text + fmt::format("INCONCLUSIVE: {}.\n", judgement.why_inconclusive);
  }
  return text + fmt::format("PASS: {} held in this history{}.\n", properties(held),
                            loss_is_open ? ", but it cannot decide no-loss" : "");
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

}  // namespace weir::tools
