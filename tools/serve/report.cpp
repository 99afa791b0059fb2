#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <numeric>
#include <weir/formats/text.hpp>
#include <weir/search/run.hpp>
#include <weir/serve/serve.hpp>

namespace weir::tools {

std::string serve_text(const ServeResult& result, const ReportStyle& style) {
  const Report& report = result.report;
  const Tally& tally = report.tally;
  const ProgramTally programs = tally.programs.value_or(ProgramTally{});
  const std::string faults =
      counted(std::accumulate(tally.faults.begin(), tally.faults.end(), std::uint64_t{0}), "fault");
  const std::string runs = counted(tally.runs, "run");
  std::string text;
  if (programs.records > 0 || report.verdict == Verdict::fail) {
    text =
        fmt::format("{}: {} from seed {} in {}, with {} sent and {}\n{}", report.scope.subject, runs, result.first_seed,
                    time_text(result.elapsed), counted(programs.records, "record"), faults, programs_text(programs));
    text += result.is_cut_short ? "Not all of the seeds were run.\n" : "";
  }
  if (style.is_verbose) {
    text += report.properties_text() + faults_text(report) + "\n";
  }
  if (report.verdict == Verdict::pass) {
    text += report.coverage_text();
  }
  // Without its file, a served run cannot be replayed from its seed.
  ReportStyle ending = style;
  ending.is_of_a_replay =
      std::ranges::none_of(report.failures, [](const Failure& one) { return one.file.has_value(); });
  return text + report.verdict_text(ending, fmt::format("in {}, under {}", runs, faults));
}

Json serve_json(const ServeResult& result, const ReportStyle& style) {
  Json json = campaign_json(result.report, style, result.first_seed);
  json["cut_short"] = result.is_cut_short;
  return json;
}

}  // namespace weir::tools
