#include <weir/monitors/keys.hpp>

#include "sentence.hpp"

namespace weir::detail {

void KeyedWrites::on(const facts::Keyed& keyed) {
  writes.try_emplace(keyed.record, Write{keyed, static_cast<std::uint32_t>(writes.size())});
}

void KeyedWrites::on(const facts::AckedRange& acked) {
  for (Write& write : among(acked.records)) {
    write.acked_at = write.acked_at.value_or(static_cast<std::uint32_t>(writes.size()));
  }
}

void KeyedWrites::on(const facts::Enlisted& enlisted) {
  open[enlisted.transaction].push_back(enlisted.records);
  for (Write& write : among(enlisted.records)) {
    write.transaction = enlisted.transaction;
  }
}

void KeyedWrites::on(const facts::Decided& decided) {
  if (decided.outcome != facts::Outcome::committed) {
    return;
  }
  for (const Records& run : open[decided.transaction]) {
    for (Write& write : among(run)) {
      write.transaction = {};
    }
  }
  open.erase(decided.transaction);
}

}  // namespace weir::detail

namespace weir::monitors {
namespace {

using KeyedWrite = detail::KeyedWrites::Write;

/// `all` are a key's writes, in the order of submission.
void require_a_value(Judge& judge, std::span<const KeyedWrite* const> all) {
  const auto last = std::ranges::find_if(
      all.rbegin(), all.rend(), [](const KeyedWrite* write) { return write->is_safe() && !write->keyed.is_tombstone; });
  const auto may_have_deleted = [&](const KeyedWrite* write) {
    return write->keyed.is_tombstone && !write->precedes(**last);
  };
  if (last != all.rend() && std::ranges::none_of(all, may_have_deleted)) {
    accuse(judge, "The final read-back has no value for the key of {}, which was acknowledged and never deleted.",
           (*last)->keyed.record);
  }
}

}  // namespace

void KeyOrder::on(Judge& judge, const RunFinished& /*finished*/) {
  std::map<std::pair<StreamId, std::uint64_t>, std::pair<std::uint32_t, const facts::Processed*>> latest;
  for (const facts::Processed& effect : effects) {
    const auto write = known.writes.extract(effect.record);
    if (!write || !write.mapped().acked_at) {
      continue;
    }
    judge.exercised();
    const facts::Keyed& keyed = write.mapped().keyed;
    const std::uint32_t rank = write.mapped().rank;
    const auto [latest_rank, before] = std::exchange(latest[{keyed.writer, keyed.key}], {rank, &effect});
    if (before != nullptr && rank < latest_rank) {
      accuse(judge, "The {}, at {}, took effect after {}, at {}, which has the same key and was sent later.",
             effect.record, Place{effect.log, effect.position}, before->record, Place{before->log, before->position});
    }
  }
}

// What went with its log, or by retention, is neither owed nor replaces anything. It may be gone before its ack comes.
void LastValue::on(Judge& /*judge*/, const facts::Discarded& fact) {
  if (!fact.by_compaction) {
    for (KeyedWrite& write : known.among(fact.records)) {
      write.is_void = true;
    }
  }
}

void LastValue::on(Judge& /*judge*/, const facts::Found& found) {
  for (const KeyedWrite& write : known.among(found.records)) {
    const Records& record = write.keyed.record;
    last_found[write.keyed.key][found.log] = {
        record, found.position + (record.first - found.records.first), {}, found.log};
  }
}

void LastValue::on(Judge& judge, const RunFinished& /*finished*/) {
  std::map<std::uint64_t, std::vector<const KeyedWrite*>> by_key;
  for (const auto& [record, write] : known.writes) {
    by_key[write.keyed.key].push_back(&write);
  }
  for (auto& [key, all] : by_key) {
    if (std::ranges::none_of(all, &KeyedWrite::is_safe)) {
      continue;
    }
    judge.exercised();
    std::ranges::sort(all, {}, &KeyedWrite::rank);
    bool has_value = false;
    for (const auto& [log, found] : last_found[key]) {
      const KeyedWrite& last = known.writes.at(found.records);
      const auto later = std::ranges::find_if(
          all.rbegin(), all.rend(), [&](const KeyedWrite* write) { return write->is_safe() && last.precedes(*write); });
      has_value = has_value || !last.keyed.is_tombstone;
      if (later != all.rend() && !last.keyed.is_tombstone) {
        accuse(judge, "The {}, at {}, is still the value of its key, although {} {} it.", found.records,
               Place{log, found.position}, (*later)->keyed.record,
               std::string_view((*later)->keyed.is_tombstone ? "deleted" : "replaced"));
      }
    }
    if (!has_value) {
      require_a_value(judge, all);
    }
  }
}

}  // namespace weir::monitors
