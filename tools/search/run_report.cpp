#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <weir/formats/text.hpp>
#include <weir/search/run.hpp>

namespace weir::tools {
namespace {

std::string probes_text(const Report& report) {
  std::vector<std::vector<std::string>> rows;
  for (const auto& [name, index] : report.scope.probes) {
    const std::uint64_t runs = report.tally.reached(index);
    rows.push_back({name, runs == 0 ? "never" : grouped(runs)});
  }
  return rows.empty() ? "" : "\n" + table_text({"probe", ">runs"}, rows);
}

std::string metrics_text(const Tally& tally) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(tally.gauges.size());
  for (const Gauge& gauge : tally.gauges) {
    rows.push_back({std::string(gauge.name), figure_text(gauge.mean()), figure_text(gauge.most)});
  }
  return rows.empty() ? "" : "\n" + table_text({"metric", ">mean", ">most"}, rows);
}

}  // namespace

std::string exploration_text(const Exploration& exploration, std::uint64_t runs) {
  const std::string inherited = exploration.inherited_runs > 0 ? fmt::format("{} came from the corpus. ",
                                                                             counted(exploration.inherited_runs, "run"))
                                                               : "";
  const std::string end = exploration.late_behaviours == 0
                              ? "It had stopped finding new ones: there was none"
                              : fmt::format("It was still finding new ones: {}", grouped(exploration.late_behaviours));
  return runs == 0 ? ""
                   : wrapped(fmt::format("{}The exploration saw {}. {} in the last quarter of its runs.", inherited,
                                         counted(exploration.behaviours, "behaviour"), end));
}

Json exploration_json(const Exploration& exploration) {
  return {{"behaviours", exploration.behaviours},
          {"late_behaviours", exploration.late_behaviours},
          {"still_finding", exploration.late_behaviours > 0},
          {"runs_from_corpus", exploration.inherited_runs}};
}

std::string event_rate(std::uint64_t events, Seconds elapsed) {
  return fmt::format("{:.1f} M events/s", static_cast<double>(events) / 1e6 / std::max(elapsed.count(), 1e-6));
}

std::string campaign_text(const Report& report, const ReportStyle& style, const CampaignHeading& heading) {
  const Tally& tally = report.tally;
  std::string text =
      fmt::format("{}: {} from seed {} {}, digest {}\n", report.scope.subject, counted(tally.runs, "run"),
                  heading.first_seed, heading.where, digest_text(tally.digest));
  text += heading.remark;
  if (const std::optional<ProgramTally>& programs = tally.programs) {
    text += fmt::format("In {} of simulated time the servers were sent {}, retries included.\n{}",
                        time_text(tally.simulated), counted(programs->records, "record"), programs_text(*programs));
    const bool is_told_later = programs->difference.empty() || programs->difference == report.why_inconclusive;
    text += is_told_later ? "" : wrapped("Note: " + programs->difference + ".");
  }
  const bool has_ended_well = report.failures.empty() && !report.crash;
  if (style.is_verbose) {
    text += fmt::format("{}{}, {} simulated\n", counted(tally.events, "event"),
                        heading.rate.empty() ? "" : " (" + heading.rate + ")", time_text(tally.simulated));
    text += report.properties_text() + faults_text(report);
    text += has_ended_well ? probes_text(report) + metrics_text(tally) + report.limits_text() : "";
  } else if (has_ended_well) {
    text += report.coverage_text();
  }
  return text + report.verdict_text(style, "in " + counted(tally.runs, "run"));
}

Json campaign_json(const Report& report, const ReportStyle& style, std::uint64_t first_seed) {
  Json json = report.json(style);
  add_run_keys(json, report);
  json["first_seed"] = first_seed;
  return json;
}

}  // namespace weir::tools
