#include "chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include <weir/formats/markup.hpp>
#include <weir/formats/quantities.hpp>

namespace weir::tools {
namespace {

// Okabe and Ito's, which survive the common kinds of colour blindness. Dashes tell further series apart.
constexpr auto palette = std::to_array({"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#333333"});
constexpr double letter_width = 6.4;
constexpr double line_height = 14;
constexpr double plot_left = 78;
constexpr double plot_right = chart_width - 14;
constexpr double plot_bottom = chart_height - 62;

std::string label_at(double x, double y, std::string_view anchor, std::string_view text, std::string_view more = "") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}"{}>{}</text>)", x, y, anchor, more, escaped(text));
}

/// From 0, or by powers of ten where the figures lie far apart.
class Scale {
 public:
  Scale(double least, double most, double top) : is_logarithmic_(least > 0 && most > 50 * least), top_(top) {
    if (is_logarithmic_) {
      const auto last = static_cast<int>(std::ceil(std::log10(most)));
      for (auto power = static_cast<int>(std::floor(std::log10(least))); power <= last; ++power) {
        ticks_.push_back(std::pow(10, power));
      }
      return;
    }
    const double rough = (most > 0 ? most : 1) / 5;
    const double unit = std::pow(10, std::floor(std::log10(rough)));
    const double step = unit * *std::ranges::lower_bound(steps, rough / unit * 0.999);
    while (ticks_.size() < 2 || ticks_.back() < most * 0.999) {
      ticks_.push_back(step * static_cast<double>(ticks_.size()));
    }
  }

  [[nodiscard]] bool is_logarithmic() const { return is_logarithmic_; }
  [[nodiscard]] const std::vector<double>& ticks() const { return ticks_; }
  [[nodiscard]] double y_of(double figure) const {
    const double shown = std::clamp(figure, ticks_.front(), ticks_.back());
    const double share = is_logarithmic_ ? std::log(shown / ticks_.front()) / std::log(ticks_.back() / ticks_.front())
                                         : shown / ticks_.back();
    return plot_bottom - (share * (plot_bottom - top_));
  }

 private:
  static constexpr std::array steps{1.0, 2.0, 5.0, 10.0};

  bool is_logarithmic_;
  double top_;
  std::vector<double> ticks_;
};

std::string stroke_of(std::size_t series) {
  return fmt::format(R"(stroke="{}" stroke-width="2"{})", palette.at(series % palette.size()),
                     series < palette.size() ? "" : R"( stroke-dasharray="4 3")");
}

class Drawing {
 public:
  explicit Drawing(const Chart& chart)
      : chart_(&chart),
        slot_((plot_right - plot_left) / static_cast<double>(chart.levels.size())),
        scale_(chart.least, chart.most, draw_heading()) {}

  std::string finish() && {
    draw_axes();
    for (std::size_t series = 0; series < chart_->series.size(); ++series) {
      draw_series(series);
    }
    return std::move(svg_) + marks_;
  }

 private:
  /// Gives the height at which the plot begins.
  double draw_heading() {
    constexpr double margin = 12;
    constexpr double key_width = 22;
    svg_ += label_at(margin, 20, "start", chart_->title, R"( font-weight="600")");
    double x = margin;
    double y = 38;
    const auto add_entry = [&](std::string_view name, auto key) {
      const double width = key_width + margin + (letter_width * static_cast<double>(name.size()));
      if (x > margin && x + width > chart_width) {
        x = margin;
        y += line_height;
      }
      svg_ += key() + label_at(x + key_width, y, "start", name);
      x += width;
    };
    bool has_broken = false;
    for (std::size_t index = 0; index < chart_->series.size(); ++index) {
      const Chart::Series& series = chart_->series[index];
      has_broken = has_broken || std::ranges::any_of(series.points, &Chart::Point::is_broken);
      if (!series.name.empty()) {
        add_entry(series.name, [&] { return fmt::format(R"(<path d="M{} {}h16" {}/>)", x, y - 4, stroke_of(index)); });
      }
    }
    if (has_broken) {
      add_entry("broke a property", [&] { return cross(x + 10, y - 4); });
    }
    return std::min(y + 24, plot_bottom / 2);
  }

  static std::string cross(double x, double y) {
    return fmt::format(R"(<path d="M{:.1f} {:.1f}l10 10m0 -10l-10 10" stroke="#c1272d" stroke-width="2.5"/>)", x - 5,
                       y - 5);
  }

  void draw_axes() {
    for (const double tick : scale_.ticks()) {
      svg_ += fmt::format(R"(<path d="M{} {:.1f}H{}" stroke="#d9dde3"/>)", plot_left, scale_.y_of(tick), plot_right);
      svg_ += label_at(plot_left - 6, scale_.y_of(tick) + 4, "end",
                       tick >= 1000 ? figure_text(tick) : fmt::format("{:g}", tick));
    }
    svg_ +=
        label_at(-(plot_bottom + 60) / 2, 16, "middle",
                 chart_->y_label + (scale_.is_logarithmic() ? ", log scale" : ""), R"svg( transform="rotate(-90)")svg");
    svg_ += label_at((plot_left + plot_right) / 2, chart_height - 6, "middle", chart_->x_label);
    constexpr double least_slot = 44;
    const auto stride = static_cast<std::size_t>(std::ceil(least_slot / slot_));
    for (std::size_t level = 0; level < chart_->levels.size(); level += stride) {
      draw_level(plot_left + (slot_ * (static_cast<double>(level) + 0.5)), chart_->levels[level],
                 static_cast<std::size_t>(slot_ * static_cast<double>(stride) / letter_width));
    }
  }

  void draw_level(double x, std::string_view text, std::size_t room) {
    for (int line = 1; !text.empty(); ++line) {
      const std::size_t gap =
          text.size() <= room ? std::string_view::npos : std::min(text.rfind(' ', room), text.size());
      const std::string_view words = text.substr(0, gap == text.size() ? text.find(' ') : gap);
      svg_ += label_at(x, plot_bottom + 3 + (line * (line_height - 1)), "middle", words);
      text.remove_prefix(std::min(words.size() + 1, text.size()));
    }
  }

  void draw_series(std::size_t index) {
    const auto count = static_cast<double>(chart_->series.size());
    const double width = chart_->is_ordered ? 0 : std::min(slot_ * 0.7 / count, 44.0);
    const char* const colour = palette.at(index % palette.size());
    double x = plot_left - (slot_ / 2) + (width * (static_cast<double>(index) - ((count - 1) / 2)));
    std::string line;
    std::string shapes;
    for (const auto& [estimate, tooltip, is_broken, link] : chart_->series[index].points) {
      x += slot_;
      const double y = estimate ? scale_.y_of(estimate->mean) : plot_bottom;
      const std::string title = fmt::format("<title>{}</title>", escaped(tooltip));
      if (estimate) {
        line += fmt::format("{}{:.1f} {:.1f}", line.empty() ? 'M' : 'L', x, y);
        shapes +=
            chart_->is_ordered || scale_.is_logarithmic()
                ? fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4" fill="{}">{}</circle>)", x, y, colour, title)
                : fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}">{}</rect>)",
                              x - (width * 0.45), y - 1, width * 0.9, plot_bottom - y + 1, colour, title);
        const auto [low, high] = estimate->interval.value_or(std::pair(estimate->mean, estimate->mean));
        shapes += fmt::format(R"(<path d="M{:.1f} {:.1f}h6h-3V{:.1f}h-3h6" stroke="#1c2128" fill="none"/>)", x - 3,
                              scale_.y_of(low), scale_.y_of(high));
      }
      if (is_broken) {
        const std::string mark =
            title + cross(x, y - 12) + fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="8" opacity="0"/>)", x, y - 12);
        marks_ += link.empty() ? "<g>" + mark + "</g>" : fmt::format(R"(<a href="{}">{}</a>)", escaped(link), mark);
      }
    }
    svg_ += (chart_->is_ordered ? fmt::format(R"(<path d="{}" fill="none" {}/>)", line, stroke_of(index)) : "") +
            shapes + "\n";
  }

  const Chart* chart_;
  std::string svg_;
  std::string marks_;
  double slot_;
  Scale scale_;
};

}  // namespace

std::string Chart::svg(int x, int y) const {
  return fmt::format(
      R"(<svg x="{0}" y="{1}" width="{2}" height="{3}" viewBox="0 0 {2} {3}" font-family="sans-serif" font-size="11.5" )"
      R"(fill="#1c2128" aria-label="{4}"><rect width="{2}" height="{3}" fill="#fff"/>{5}</svg>)"
      "\n",
      x, y, chart_width, chart_height, escaped(y_label + " by " + x_label), Drawing(*this).finish());
}

}  // namespace weir::tools
