#include "positions.hpp"

#include <weir/monitors/durable_before_queryable.hpp>

namespace weir::tools {

Positions::Positions(const System& system) {
  for (const System::Monitor& monitor : system.monitors()) {
    if (const auto* const judge = monitor.initial.get_if<monitors::DurableBeforeQueryable>()) {
      durability_ = judge->durability;
    }
  }
}

void Positions::reach(Stage stage, EntryIndex entry, StreamId stream, std::uint32_t count, bool may_go_back) {
  std::vector<Point>& points = streams_[stream].at(static_cast<std::size_t>(stage));
  const std::uint32_t before = points.empty() ? 0 : points.back().count;
  if (count > before || (may_go_back && count < before)) {
    points.push_back({entry, count});
  }
}

void Positions::add(EntryIndex entry, ValueView fact) {
  if (const auto* const sent = fact.get_if<facts::Sent>()) {
    reach(Stage::sent, entry, sent->records.stream, sent->records.end(), true);
  } else if (const auto* const copy = fact.get_if<Copy>()) {
    durability_.add(*copy);
    if (!durability_.durable.first_missing(copy->records)) {
      reach(Stage::durable, entry, copy->records.stream, copy->records.end());
    }
  } else if (const auto* const acked = fact.get_if<facts::Acked>()) {
    reach(Stage::acked, entry, acked->stream, acked->count, true);
  } else if (const auto* const range = fact.get_if<facts::AckedRange>()) {
    reach(Stage::acked, entry, range->records.stream, range->records.end());
  } else if (const auto* const read = fact.get_if<facts::Read>()) {
    reach(Stage::queryable, entry, read->records.stream, read->records.end());
  } else if (const auto* const found = fact.get_if<facts::Found>()) {
    reach(Stage::queryable, entry, found->records.stream, found->records.end());
  } else if (const auto* const visible = fact.get_if<facts::Replicated>(); visible && visible->records.stream.owner) {
    reach(Stage::queryable, entry, visible->records.stream, visible->records.end());
  }
}

}  // namespace weir::tools
