#include <weir/detail/spelling.hpp>
#include <weir/programs/consumer_monitors.hpp>

#include "../sentence.hpp"
#include "place.hpp"

namespace weir::programs {

// The read-back comes after all else. Only a token can be seen to take effect.
void AtLeastOnce::on(Judge& judge, const Stored& stored) {
  const auto& [stream, first, count] = stored.originals;
  if (!drained || stream.incarnation != StreamId::of_tokens) {
    return;
  }
  const Position start = starts[stored.log];
  const std::string how_it_ended = drained->out_of_patience
                                       ? " Weir stopped the programs once no new record had come for " +
                                             detail::duration_text(*drained->out_of_patience) + " (patience_ms)."
                                       : "";
  for (std::uint32_t place = 0; place < count && !judge.violation(); ++place) {
    const Records record{stream, first + place};
    if (stored.position + place < start || !promised.contains(record) || excused.contains(record)) {
      continue;
    }
    judge.exercised();
    if (!processed.contains(record)) {
      monitors::accuse(judge, "The {} was stored at {}, but never took effect.{}", record,
                       place_text(Store::partitions, stored.log, stored.position + place), how_it_ended);
    }
  }
}

void AtMostOnce::on(Judge& judge, const Processed& fact) {
  const auto& [stream, first, count] = fact.originals;
  for (std::uint32_t place = 0; place < count && !judge.violation(); ++place) {
    judge.exercised();
    if (!processed.insert_one({stream, first + place})) {
      monitors::accuse(judge, "The {} took effect a second time.", monitors::RecordName{stream, first + place});
    }
  }
}

void ProcessingOrder::on(Judge& /*judge*/, const Processed& fact) {
  const auto& [stream, first, count] = fact.originals;
  for (std::uint32_t place = 0; place < count; ++place) {
    if (processed.insert_one({stream, first + place})) {
      first_effects.push_back({stream, first + place});
    }
  }
}

void ProcessingOrder::on(Judge& /*judge*/, const Stored& stored) {
  const auto& [stream, first, count] = stored.originals;
  for (std::uint32_t place = 0; place < count; ++place) {
    if (const Records record{stream, first + place}; processed.contains(record) && !excused.contains(record)) {
      copies.push_back({record, stored.position + place, stored.log});
    }
  }
}

void ProcessingOrder::on(Judge& judge, const RunFinished& /*finished*/) {
  std::ranges::sort(copies, {}, [](const Stored& copy) { return std::tie(copy.originals, copy.log, copy.position); });
  std::map<LogId, Stored> latest;
  for (const Records& record : first_effects) {
    const auto own = std::ranges::equal_range(copies, record, {}, &Stored::originals);
    if (own.empty() || own.front().log != own.back().log) {
      continue;
    }
    judge.exercised();
    Stored& before = latest[own.front().log];
    const auto next = std::ranges::lower_bound(own, before.position, {}, &Stored::position);
    if (next == own.end()) {
      monitors::accuse(judge, "The {}, at {}, first took effect after {}, at offset {}.", record,
                       place_text(Store::partitions, before.log, own.back().position), before.originals,
                       before.position.value);
      return;
    }
    before = *next;
  }
}

void CommitMonotonic::on(Judge& judge, const Committed& committed) {
  judge.exercised();
  std::int64_t& latest = offsets.try_emplace({committed.group, committed.log}, committed.offset).first->second;
  if (committed.offset < latest) {
    monitors::accuse(judge, "The commit of group {} in partition {} went back from offset {} to {}.",
                     detail::printable(committed.group), committed.log.value, std::to_string(latest),
                     std::to_string(committed.offset));
  }
  latest = committed.offset;
}

}  // namespace weir::programs
