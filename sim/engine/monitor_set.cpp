#include "monitor_set.hpp"

namespace weir::detail {

MonitorSet::MonitorSet(const System& system, const DialSource* source) {
  const auto monitors = system.monitors();
  std::size_t readers = 0;
  std::uint32_t last_row = 0;
  slots_.reserve(monitors.size());
  for (const System::Monitor& monitor : monitors) {
    slots_.push_back(
        {monitor.name, monitor.initial, Judge(system.names(), source), monitor.role == System::Role::watched});
    for (const Type* fact : monitor.handlers->types()) {
      ++readers;
      last_row = std::max(last_row, fact->row.load());
    }
  }
  readers_.reserve(readers);  // They point to each other, so they must not move.
  first_reader_.resize(last_row + 1);
  for (std::size_t index = monitors.size(); index-- > 0;) {
    const Handlers<Judge>& handlers = *monitors[index].handlers;
    for (const Type* fact : handlers.types()) {
      const Reader*& first = first_reader_[fact->row.load()];
      readers_.push_back({handlers.find(*fact), slots_[index].monitor.data(), &slots_[index], first});
      first = &readers_.back();
    }
  }
}

std::vector<PropertyCount> MonitorSet::counts() const {
  std::vector<PropertyCount> counts;
  counts.reserve(slots_.size() + 1);
  for (const MonitorSlot& slot : slots_) {
    if (!slot.name.empty() && !slot.is_watched) {
      counts.push_back({slot.name, slot.judge.times_exercised()});
    }
  }
  return counts;
}

std::vector<WatchedProperty> MonitorSet::watched() const {
  std::vector<WatchedProperty> watched;
  for (const MonitorSlot& slot : slots_) {
    if (const std::optional<Violation>& violation = slot.judge.violation(); slot.is_watched) {
      watched.push_back(
          {{slot.name, slot.judge.times_exercised()}, violation ? std::optional(violation->sentence) : std::nullopt});
    }
  }
  return watched;
}

bool MonitorSet::is_watched(std::string_view name) const {
  return std::ranges::any_of(slots_, [&](const MonitorSlot& slot) { return slot.is_watched && slot.name == name; });
}

std::vector<Gauge> MonitorSet::gauges() const {
  std::vector<Gauge> gauges;
  for (const MonitorSlot& slot : slots_) {
    for (const Gauge& gauge : slot.judge.gauges()) {
      gauge.add_to(gauges);
    }
  }
  return gauges;
}

}  // namespace weir::detail
