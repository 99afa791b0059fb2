#include "reports.hpp"

#include <fmt/format.h>

#include <weir/trace/failures.hpp>

namespace weir::cli {

ExitStatus write_junit(const Console& console, const SearchRequest& request, const Report& report,
                       const ReportStyle& style, const std::optional<std::string>& story) {
  Outputs outputs(console);
  if (const std::optional<std::filesystem::path>& junit = request.output.junit) {
    const auto story_of = [&](const std::filesystem::path& file) {
      return story ? *story : story_text(file, request.search);
    };
    outputs.write(*junit, junit_of(report.scope.subject, test_cases_of(report, style, story_of)));
  }
  return outputs.exit_status(report.exit_status());
}

void write_shard(const Job& job, Json& report, Json results, Outputs& outputs) {
  if (const std::optional<std::filesystem::path> file = job.shard_file()) {
    report["shard"] = job.shard_json(std::move(results));
    outputs.write(*file, compact(report) + "\n");
  }
}

Flags sweep_file_flags(SweepFiles& files) {
  return {{"--html", "FILE", "Where the sweep's page goes (default: in --out)", into(files.html)},
          {"--csv", "FILE", "Where its table goes (default: in --out)", into(files.csv)},
          {"--svg", "FILE", "Also write its plots as one picture", into(files.svg)}};
}

ExitStatus report_sweep(const Invocation& invocation, const SearchRequest& request, const SweepFiles& files,
                        const Sweep& sweep, const SweepOrigin& origin) {
  const Console& console = invocation.console;
  const ReportStyle style = request.style(invocation.program());
  warn_of_unknown_metrics(sweep, request.search.notices);
  Outputs outputs(console);
  // The page and the table of a shard would only be in the way of the whole sweep's.
  if (files.html || origin.shard == nullptr) {
    const std::filesystem::path page = files.html.value_or(request.search.out / (origin.name + ".html"));
    outputs.write(page, sweep_page(sweep, page));
  }
  if (files.csv || origin.shard == nullptr) {
    outputs.write(files.csv.value_or(request.search.out / (origin.name + ".csv")), sweep_csv(sweep));
  }
  if (files.svg) {
    outputs.write(*files.svg, sweep_svg(sweep));
  }
  if (const std::optional<std::filesystem::path>& junit = request.output.junit) {
    outputs.write(*junit, sweep_junit(sweep, style));
  }
  Json json = sweep_json(sweep);
  if (origin.shard != nullptr) {
    write_shard(*origin.shard, json, stored_results(sweep), outputs);
  }
  if (request.output.json) {
    console.print_json(json);
  } else {
    *console.out << fmt::format("{}: {} of {} {}\n\n{}{}\n{}\n", sweep.title, counted(sweep.cells.size(), "cell"),
                                counted(sweep.grid.seeds, "seed"), origin.where, sweep_text(sweep, style),
                                outputs.text(), sweep.conclusion());
  }
  return outputs.exit_status(sweep.exit_status());
}

}  // namespace weir::cli
