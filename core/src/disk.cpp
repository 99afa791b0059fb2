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

}  // namespace

Position Disk::end(LogId log) const {
  const auto found = logs.find(log);
  return found == logs.end() ? Position{} : found->second.end();
}

const Value& Disk::read(LogId log, Position position) const {
  const auto found = logs.find(log);
  if (found == logs.end() || position >= found->second.end()) {
    throw ModelError(
        fmt::format("read at position {} of log {}, which ends at {}", position.value, log.value, end(log).value));
  }
  return found->second.entries[position.value].data;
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
  return sync;
}

bool Disk::suffer(FaultKind kind, const std::function<std::uint32_t(std::uint32_t)>& lost, CopyListener& listener) {
  syncs.clear();
  bool had_unsynced = false;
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
