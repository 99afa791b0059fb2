#pragma once

#include <functional>
#include <map>
#include <weir/engine_facts.hpp>
#include <weir/faults.hpp>
#include <weir/value.hpp>

namespace weir::detail {

/// Where a disk reports its copies.
class CopyListener {
 public:
  virtual void on_copy(const Copy& copy) = 0;

 protected:
  ~CopyListener() = default;
};

struct LogEntry {
  Value data;
  std::optional<Records> records;
  std::optional<Address> address;  ///< If it is not the entry's own place.
};
BOOST_DESCRIBE_STRUCT(LogEntry, (), (data, records, address))

/// The entries before `synced` are on the platter, the rest in the page cache.
struct Log {
  std::vector<LogEntry> entries;
  Position synced;

  [[nodiscard]] Position end() const { return {static_cast<std::uint32_t>(entries.size())}; }
};
BOOST_DESCRIBE_STRUCT(Log, (), (entries, synced))

/// A sync covers what had been written when it was asked for, and nothing later.
struct PendingSync {
  ActorId actor;
  LogId log;
  Position end;
  Value completion;
};
BOOST_DESCRIBE_STRUCT(PendingSync, (), (actor, log, end, completion))

/// One node's disk. The simulator and the checker both use this value.
struct Disk {
  ActorId node;
  std::map<LogId, Log> logs;
  std::vector<PendingSync> syncs;

  [[nodiscard]] Position end(LogId log) const;
  [[nodiscard]] const Value& read(LogId log, Position position) const;
  /// Those that no earlier sync covers.
  [[nodiscard]] std::int64_t records_of_latest_sync() const;

  Position append(LogId log, LogEntry entry, CopyListener& listener);
  void truncate(LogId log, Position end, CopyListener& listener);
  void sync_through(LogId log, Position end, CopyListener& listener);
  PendingSync complete_oldest_sync(CopyListener& listener);

  /// What the end of the node's process does to its disk. `lost(n)` says how many of a log's n unsynced
  /// entries a power loss takes. True if the fault fell between a write and its sync.
  bool suffer(FaultKind kind, const std::function<std::uint32_t(std::uint32_t)>& lost, CopyListener& listener);
};
BOOST_DESCRIBE_STRUCT(Disk, (), (node, logs, syncs))

}  // namespace weir::detail
