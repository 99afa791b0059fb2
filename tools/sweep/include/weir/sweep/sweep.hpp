// The results of a sweep, and the ways to write them.
#pragma once

#include <weir/formats/report.hpp>
#include <weir/sweep/cell_result.hpp>
#include <weir/sweep/grid.hpp>
#include <weir/sweep/statistics.hpp>

namespace weir::tools {

constexpr std::string_view survival_metric = "survival_percent";
/// Before a metric's name, this stands for its ratio to the baseline's.
constexpr std::string_view ratio_prefix = "ratio:";

using CellResults = std::map<std::size_t, CellResult>;

struct Sweep {
  std::string title;
  std::string description;
  std::string assumptions;
  Grid grid;
  CellResults cells;  ///< Those that are finished.

  /// The same sweep over the seeds that follow.
  void append(const Sweep& later);
  /// Whether the parts of one that was read from a file fit each other.
  [[nodiscard]] bool is_sound() const;

  [[nodiscard]] Verdict verdict() const;
  [[nodiscard]] ExitStatus exit_status() const;
  /// One sentence, which begins with the verdict.
  [[nodiscard]] std::string conclusion() const;
  /// What the figures and verdicts cover, a sentence each.
  [[nodiscard]] std::vector<std::string> method() const;

  /// All that some cell has: the standard ones first.
  [[nodiscard]] std::vector<std::string> metrics() const;
  /// Those that were asked for, or else the main ones.
  [[nodiscard]] std::vector<std::string> shown_metrics() const;
  [[nodiscard]] std::optional<Estimate> estimate(std::size_t cell, std::string_view metric) const;
  [[nodiscard]] std::optional<Estimate> difference(std::size_t cell, std::string_view metric) const;
};

std::string label_of_metric(std::string_view metric);
/// "12.3 ±0.4", or "-".
std::string estimate_text(const std::optional<Estimate>& estimate, bool with_sign = false);
/// "pass", "breaks no-loss in 3 of 20" and so on.
std::string verdict_text(const CellResult& cell);

std::string sweep_text(const Sweep& sweep, const ReportStyle& style);
std::string sweep_junit(const Sweep& sweep, const ReportStyle& style);
std::string sweep_csv(const Sweep& sweep);
Json sweep_json(const Sweep& sweep);
/// Links are relative to `path`.
std::string sweep_page(const Sweep& sweep, const std::filesystem::path& path);
/// The plots of the shown metrics, in one picture.
std::string sweep_svg(const Sweep& sweep);

}  // namespace weir::tools
