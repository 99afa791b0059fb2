#include <weir/programs/monitors.hpp>

#include "../sentence.hpp"
#include "place.hpp"

namespace weir::programs {

std::optional<std::uint32_t> StreamOrder::first_call_of(const Records& record) const {
  const auto next = first_calls.upper_bound(record);
  const bool is_known = next != first_calls.begin() && std::prev(next)->first.stream == record.stream;
  return is_known ? std::optional(std::prev(next)->second) : std::nullopt;
}

void StreamOrder::on(Judge& /*judge*/, const Carried& carried) {
  const auto& [stream, first, count] = carried.originals;
  if (const std::uint32_t reached = reached_by_past_lives[stream]; first < reached) {
    exempt.insert({stream, first, std::min(count, reached - first)});
  }
  for (Records rest = carried.originals; const auto number = sent.first_missing(rest);) {
    rest = {stream, *number, first + count - *number};
    const Records fresh{stream, *number, sent.first_present(rest).value_or(rest.end()) - *number};
    Sender& sender = senders[carried.program];
    sender = {std::max(sender.newest_call, carried.call),
              sender.has_several_streams || carried.call < sender.newest_call};
    const Records start{stream, fresh.first};
    if (fresh.first == 0 || sent.first_missing({stream, fresh.first - 1}) || first_call_of(start) != carried.call) {
      first_calls[start] = carried.call;
    }
    sent.insert(fresh);
  }
}

// The next life may choose another partition for a record, in which later ones from this life already lie.
void StreamOrder::on(Judge& /*judge*/, const LifeEnded& ended) {
  if (store == Store::table) {
    return;
  }
  for (const Records& run : sent.runs()) {
    if (run.stream.owner == ended.program) {
      reached_by_past_lives[run.stream] = run.end();
    }
  }
}

void StreamOrder::on(Judge& judge, const Stored& stored) {
  const auto& [stream, first, count] = stored.originals;
  const bool is_by_call = senders[stream.owner].has_several_streams;
  auto& [found, latest] = logs[stored.log];
  for (std::uint32_t place = 0; place < count && !judge.violation(); ++place) {
    const Records record{stream, first + place};
    if (covered.first_missing(record) || exempt.contains(record) || !found.insert_one(record)) {
      continue;
    }
    judge.exercised();
    Latest& before = latest[{stream, is_by_call ? first_call_of(record).value_or(0) : 0}];
    if (record.first < before.number) {
      monitors::accuse(judge, "The acknowledged {} first appears at {}, after {} at {}.", record,
                       place_text(store, stored.log, stored.position + place), Records{stream, before.number},
                       place_text(store, stored.log, before.position));
    }
    before = {record.first, stored.position + place};
  }
}

}  // namespace weir::programs
