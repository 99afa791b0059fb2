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
  /// An entry that was forgotten is needed after all. Whoever forgets must throw here.
  virtual void on_forgotten_entry() {}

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
  Value stored;  ///< If it is the write of the actor's cell.
};
BOOST_DESCRIBE_STRUCT(PendingSync, (), (actor, log, end, completion, stored))

struct HeldMessage {
  ActorId to;
  Value message;
  std::uint32_t bytes = 0;

  bool operator==(const HeldMessage&) const = default;
  std::strong_ordering operator<=>(const HeldMessage&) const = default;
};
BOOST_DESCRIBE_STRUCT(HeldMessage, (), (to, message, bytes))

/// The completion of a sync that the engine has asked for. Its handler sends what was waiting.
struct DiskSynced {
  std::vector<HeldMessage> held;

  [[nodiscard]] std::string text(Names names) const;
};
BOOST_DESCRIBE_STRUCT(DiskSynced, (), (held))

/// One node's disk. The simulator and the checker both use this value.
struct Disk {
  ActorId node;
  std::map<LogId, Log> logs;
  std::vector<PendingSync> syncs;
  std::map<ActorId, Value> cells;  ///< As they are on the platter.

  /// The latest that the actor has stored; null if nothing.
  [[nodiscard]] const Value* load(ActorId actor) const;
  /// True if that adds a sync. A write that has not begun takes the new value, so only two are ever pending.
  bool store(ActorId actor, Value value);
  /// Whether a sync, done or pending, covers all that the log holds.
  [[nodiscard]] bool covers(LogId log) const;

  [[nodiscard]] Position end(LogId log) const;
  [[nodiscard]] const Value& read(LogId log, Position position, CopyListener& listener) const;
  /// Those that no earlier sync covers.
  [[nodiscard]] std::int64_t records_of_latest_sync() const;

  Position append(LogId log, LogEntry entry, CopyListener& listener);
  void truncate(LogId log, Position end, CopyListener& listener);
  void sync_through(LogId log, Position end, CopyListener& listener);
  PendingSync complete_oldest_sync(CopyListener& listener);
  /// Keeps only how many synced entries there are.
  void forget_synced_entries();

  /// What the end of the node's process does to its disk. `lost(n)` says how many of a log's n unsynced
  /// entries a power loss takes, and the same of a cell's pending writes. True if the fault fell between a write and
  /// its sync.
  bool suffer(FaultKind kind, const std::function<std::uint32_t(std::uint32_t)>& lost, CopyListener& listener);
};
BOOST_DESCRIBE_STRUCT(Disk, (), (node, logs, syncs, cells))

}  // namespace weir::detail
