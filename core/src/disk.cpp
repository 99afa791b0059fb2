#include <fmt/format.h>

#include <algorithm>
#include <weir/detail/disk.hpp>
#include <weir/errors.hpp>

namespace weir::detail {
namespace {

[[gnu::always_inline]] inline void announce(const Disk& disk, LogId id, const Log& log, Position position,
                                            CopyState state, CopyListener& listener) {
  if (const LogEntry& entry = log.entries[position.value]; entry.records) {
    const Address address = entry.address.value_or(Address{id, position});
    listener.on_copy({*entry.records, disk.node, state, address.log, address.position});
  }
}

/// A process that only dies leaves its latest value, which the next one syncs as it loads it.
bool settle_cells(Disk& disk, FaultKind kind, const std::function<std::uint32_t(std::uint32_t)>& lost) {
  std::map<ActorId, std::vector<Value>> pending;
  for (PendingSync& sync : disk.syncs) {
    if (sync.stored) {
      pending[sync.actor].push_back(std::move(sync.stored));
    }
  }
  for (auto& [actor, values] : pending) {
    values.resize(values.size() -
                  (kind == FaultKind::power_loss ? lost(static_cast<std::uint32_t>(values.size())) : 0));
    if (!values.empty()) {
      disk.cells[actor] = std::move(values.back());
    }
  }
  if (kind == FaultKind::disk_loss) {
    disk.cells.clear();
  }
  return !pending.empty();
}

}  // namespace

std::string DiskSynced::text(Names names) const {
  std::string text = "the disk has synced";
  for (std::string_view separator = ", for "; const HeldMessage& one : held) {
    text += fmt::format("{}{} to {}", std::exchange(separator, " and "), one.message.view().type_name(),
                        one.to.text(names));
  }
  return text;
}

const Value* Disk::load(ActorId actor) const {
  const auto pending = std::find_if(syncs.rbegin(), syncs.rend(),
                                    [&](const PendingSync& sync) { return sync.actor == actor && sync.stored; });
  if (pending != syncs.rend()) {
    return &pending->stored;
  }
  const auto synced = cells.find(actor);
  return synced != cells.end() ? &synced->second : nullptr;
}

bool Disk::store(ActorId actor, Value value) {
  if (const Value* const latest = load(actor); latest != nullptr && *latest == value) {
    return false;
  }
  for (PendingSync& sync : std::span(syncs).subspan(syncs.empty() ? 0 : 1)) {
    if (sync.actor == actor && sync.stored) {
      sync.stored = std::move(value);
      return false;
    }
  }
  syncs.push_back({.actor = actor, .completion = DiskSynced{}, .stored = std::move(value)});
  return true;
}

bool Disk::covers(LogId log) const {
  const Log& written = logs.at(log);
  return written.synced == written.end() || std::ranges::any_of(syncs, [&](const PendingSync& sync) {
           return sync.log == log && sync.end == written.end();
         });
}

Position Disk::end(LogId log) const {
  const auto found = logs.find(log);
  return found == logs.end() ? Position{} : found->second.end();
}

const Value& Disk::read(LogId log, Position position, CopyListener& listener) const {
  const auto found = logs.find(log);
  if (found == logs.end() || position >= found->second.end()) {
    throw ModelError(
        fmt::format("read at position {} of log {}, which ends at {}", position.value, log.value, end(log).value));
  }
  const Value& data = found->second.entries[position.value].data;
  if (!data) {
    listener.on_forgotten_entry();
  }
  return data;
}

std::int64_t Disk::records_of_latest_sync() const {
  const PendingSync& latest = syncs.back();
  const auto log = logs.find(latest.log);
  if (log == logs.end()) {
    return 0;
  }
  Position first = log->second.synced;
  for (const PendingSync& earlier : std::span(syncs).first(syncs.size() - 1)) {
    first = earlier.log == latest.log ? std::max(first, earlier.end) : first;
  }
  std::int64_t records = 0;
  for (; first < latest.end; ++first) {
    records += log->second.entries[first.value].records.value_or(Records{.count = 0}).count;
  }
  return records;
}

Position Disk::append(LogId log, LogEntry entry, CopyListener& listener) {
  Log& target = logs[log];
  const Position position = target.end();
  target.entries.push_back(std::move(entry));
  announce(*this, log, target, position, CopyState::written, listener);
  return position;
}

void Disk::truncate(LogId log, Position end, CopyListener& listener) {
  const auto found = logs.find(log);
  if (found == logs.end()) {
    return;
  }
  Log& target = found->second;
  while (target.end() > end) {
    if (!target.entries.back().data) {
      listener.on_forgotten_entry();
    }
    announce(*this, log, target, target.end() - 1, CopyState::gone, listener);
    target.entries.pop_back();
  }
  target.synced = std::min(target.synced, end);
  for (PendingSync& sync : syncs) {
    sync.end = sync.log == log ? std::min(sync.end, end) : sync.end;
  }
}

void Disk::sync_through(LogId log, Position end, CopyListener& listener) {
  const auto found = logs.find(log);
  if (found == logs.end()) {
    return;
  }
  for (Log& target = found->second; target.synced < end; ++target.synced) {
    announce(*this, log, target, target.synced, CopyState::synced, listener);
  }
}

PendingSync Disk::complete_oldest_sync(CopyListener& listener) {
  PendingSync sync = std::move(syncs.front());
  syncs.erase(syncs.begin());
  sync_through(sync.log, sync.end, listener);
  if (sync.stored) {
    cells[sync.actor] = std::move(sync.stored);
  }
  return sync;
}

void Disk::forget_synced_entries() {
  for (auto& [id, log] : logs) {
    std::fill_n(log.entries.begin(), log.synced.value, LogEntry{});
  }
}

bool Disk::suffer(FaultKind kind, const std::function<std::uint32_t(std::uint32_t)>& lost, CopyListener& listener) {
  bool had_unsynced = settle_cells(*this, kind, lost);
  syncs.clear();
  for (auto& [id, log] : logs) {
    const std::uint32_t unsynced = log.end() - log.synced;
    had_unsynced = had_unsynced || unsynced > 0;
    if (kind == FaultKind::disk_loss) {
      truncate(id, log.synced, listener);
      for (; !log.entries.empty(); log.entries.pop_back()) {
        announce(*this, id, log, log.end() - 1, CopyState::destroyed, listener);
      }
    } else if (kind == FaultKind::power_loss && unsynced > 0) {
      truncate(id, log.end() - lost(unsynced), listener);
    }
    // Only a crash leaves the page cache as it was. What survives a power loss is on the platter.
    if (kind != FaultKind::crash) {
      sync_through(id, log.end(), listener);
    }
  }
  // An emptied log must equal one that was never written, or the checker would tell them apart.
  std::erase_if(logs, [](const auto& entry) { return entry.second.entries.empty(); });
  return had_unsynced && kind != FaultKind::restart;
}

}  // namespace weir::detail
