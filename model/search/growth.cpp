#include "growth.hpp"

#include <fmt/format.h>

#include <weir/detail/spelling.hpp>

namespace weir::detail {
namespace {

// Values are numbered in the order found. A field grows if its peak rises in each of these stretches,
// every one four times as long as the one before.
constexpr Id stretches = 4;
constexpr Id fewest_values = 256;
constexpr Id samples_per_stretch = 64;

struct Peak {
  std::uint64_t height = 0;
  bool is_length = false;
};
using Peaks = std::map<std::string, Peak>;

void measure(const Description& value, const std::string& path, Peaks& peaks) {
  const bool is_list = value.shape == Description::Shape::list;
  const std::string_view magnitude = std::string_view(value.text).substr(value.text.starts_with('-') ? 1 : 0);
  if (const std::optional<std::uint64_t> height = is_list ? value.parts.size() : parse_count(magnitude)) {
    Peak& peak = peaks[path];
    peak = {std::max(peak.height, *height), is_list};
  }
  for (const Description& part : value.parts) {
    measure(part, is_list ? path + "[]" : path + (path.empty() ? "" : ".") + part.label, peaks);
  }
}

Peaks sample(const Layout& layout, const Interner& interner, Cell cell, Id end) {
  Peaks peaks;
  const Id stride = std::max<Id>(1, end / 2 / samples_per_stretch);
  for (Id back = 1; back <= end / 2; back += stride) {
    const Value& value = interner.value(cell, end - back);
    if (const auto* actor = value.get_if<ActorCell>()) {
      measure(actor->state.describe(layout.system().names()), "", peaks);
      measure(describe(&actor->timers, schema_of<decltype(actor->timers)>, layout.system().names()), "timers", peaks);
    } else {
      measure(value.describe(layout.system().names()), "", peaks);
    }
  }
  return peaks;
}

}  // namespace

std::vector<std::string> growing_fields(const Layout& layout, const Interner& interner) {
  std::vector<std::string> sentences;
  for (Cell cell = 0; cell < layout.size(); ++cell) {
    const CellKind kind = layout.name(cell).kind;
    const Id count = interner.count(cell);
    if (count < fewest_values || (kind != CellKind::actor && kind != CellKind::disk && kind != CellKind::monitor)) {
      continue;
    }
    const Peaks latest = sample(layout, interner, cell, count);
    Peaks growing = latest;
    for (Id stretch = 1; stretch < stretches; ++stretch) {
      Peaks earlier = sample(layout, interner, cell, count >> (2 * stretch));
      std::erase_if(growing, [&](const auto& field) { return earlier[field.first].height >= field.second.height; });
      for (auto& [path, peak] : growing) {
        peak = earlier[path];
      }
    }
    if (!growing.empty()) {
      const std::string& path = std::ranges::max_element(growing, {}, [&](const auto& field) {
                                  return latest.at(field.first).height;
                                })->first;
      const Peak& peak = latest.at(path);
      sentences.push_back(fmt::format("{} was still growing, perhaps without bound: its field `{}` had reached {}{}",
                                      layout.text(cell), path, peak.height, peak.is_length ? " elements" : ""));
    }
  }
  return sentences;
}

}  // namespace weir::detail
