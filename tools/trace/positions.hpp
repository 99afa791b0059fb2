#pragma once

#include <weir/durability.hpp>
#include <weir/system.hpp>

#include <weir/trace/trace.hpp>

namespace weir::tools {

/// How far each stream has been sent, made durable, acknowledged and read, taken from a run's facts.
class Positions {
 public:
  static constexpr auto series_names = std::to_array<std::string_view>({"sent", "durable", "acked", "queryable"});

  struct Point {
    EntryIndex entry;
    std::uint32_t count;
  };
  using Series = std::array<std::vector<Point>, series_names.size()>;

  /// `system` still has all its monitors, one of which knows what counts as durable.
  explicit Positions(const System& system);

  void add(EntryIndex entry, ValueView fact);
  [[nodiscard]] const std::map<StreamId, Series>& streams() const { return streams_; }

 private:
  enum class Stage : std::uint8_t { sent, durable, acked, queryable };

  void reach(Stage stage, EntryIndex entry, StreamId stream, std::uint32_t count, bool may_go_back = false);

  detail::Durability durability_;
  std::map<StreamId, Series> streams_;
};

}  // namespace weir::tools
