#pragma once

#include <string>

#include <weir/sweep/statistics.hpp>

namespace weir::tools {

constexpr int chart_width = 480;
constexpr int chart_height = 340;

/// Estimates with their intervals. The levels stand evenly apart, whatever their values.
struct Chart {
  struct Point {
    std::optional<Estimate> estimate;
    std::string tooltip;
    bool is_broken = false;
    std::string link;
  };
  struct Series {
    std::string name;
    std::vector<Point> points;  ///< By level.
  };

  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<std::string> levels;
  bool is_ordered = false;  ///< The levels are numbers, so lines join them.
  std::vector<Series> series;
  /// Of this chart and those beside it, which share its scale.
  double least = 0;
  double most = 0;

  /// An `svg` element at this place.
  [[nodiscard]] std::string svg(int x = 0, int y = 0) const;
};

}  // namespace weir::tools
