#pragma once

#include <weir/detail/simulate.hpp>

namespace weir::detail {

/// The monitors of one simulation, and which of them read which fact.
class MonitorSet {
 public:
  MonitorSet(const System& system, const DialSource* source);

  /// Calls `on_news(name, judge)` for each monitor that finds a violation or a new probe in the fact.
  template <class OnNews>
  void observe(ValueView fact, OnNews on_news) {
    const std::uint32_t row = fact.type->row.load(std::memory_order_relaxed);
    if (row >= first_reader_.size()) {
      return;
    }
    for (const Reader* reader = first_reader_[row]; reader != nullptr; reader = reader->next) {
      Judge& judge = reader->slot->judge;
      reader->handler(reader->monitor, judge, fact);
      if (judge.take_news()) [[unlikely]] {
        on_news(reader->slot->name, judge);
      }
    }
  }

  [[nodiscard]] std::vector<PropertyCount> counts() const;
  [[nodiscard]] std::vector<Gauge> gauges() const;
  [[nodiscard]] std::vector<WatchedProperty> watched() const;
  [[nodiscard]] bool is_watched(std::string_view name) const;

 private:
  struct MonitorSlot {
    std::string_view name;
    Value monitor;
    Judge judge;
    bool is_watched;
  };
  struct Reader {
    Handlers<Judge>::Handler handler;
    void* monitor;
    MonitorSlot* slot;
    const Reader* next;
  };

  std::vector<MonitorSlot> slots_;
  std::vector<Reader> readers_;
  std::vector<const Reader*> first_reader_;  ///< By the row of the fact's type.
};

}  // namespace weir::detail
