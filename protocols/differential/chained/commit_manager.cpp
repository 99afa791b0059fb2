#include "commit_manager.hpp"

namespace weir::differential {

bool CommitManager::admit(const Context& ctx, const ConsumerRecord& record) {
  const auto place = std::ranges::lower_bound(entries, record.offset, {}, &Entry::offset);
  if (place != entries.end() && place->offset == record.offset) {
    return false;
  }
  entries.insert(place, {record.offset, std::max(watermark_before(record.offset), event_of(ctx, record).time)});
  return true;
}

std::optional<Offset> CommitManager::finish(Context& ctx, Offset offset) {
  const auto entry = std::ranges::lower_bound(entries, offset, {}, &Entry::offset);
  ctx.require(entry != entries.end() && entry->offset == offset, "Only work that was registered finishes");
  entry->is_finished = true;
  auto unfinished = entries.begin();
  for (; unfinished != entries.end() && unfinished->is_finished; last_finished = *unfinished++) {
    if (last_finished.offset != kafka::unknown_offset && unfinished->offset != last_finished.offset + 1) {
      ctx.reach(probes::hole);
      if (bugs(ctx).hole_is_unfinished) {
        break;
      }
    }
  }
  if (unfinished == entries.begin()) {
    ctx.reach(probes::finished_out_of_order);
    if (bugs(ctx).commit_across_gap) {
      return offset + 1;
    }
    return std::nullopt;
  }
  entries.erase(entries.begin(), unfinished);
  if (bugs(ctx).seen_is_done) {
    return entries.empty() ? seen : last_finished.offset + 1;
  }
  return last_finished.offset + 1;
}

Duration CommitManager::watermark_before(Offset offset) const {
  const auto place = std::ranges::lower_bound(entries, offset, {}, &Entry::offset);
  return place == entries.begin() ? last_finished.watermark : std::prev(place)->watermark;
}

}  // namespace weir::differential
