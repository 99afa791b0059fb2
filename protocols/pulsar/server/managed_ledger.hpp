#pragma once

#include "../bookkeeper/ledger_api.hpp"
#include "background_tasks.hpp"

namespace weir::pulsar {

/// One partition as a list of ledgers: loading it, appending to it, rolling over and trimming.
struct ManagedLedger {
  enum class Phase : std::uint8_t { reading_list, opening, failed, creating, listing, writing, closing };
  BOOST_DESCRIBE_NESTED_ENUM(Phase, reading_list, opening, failed, creating, listing, writing, closing)

  enum class Stored : std::uint8_t { nothing_new, update_done, cursor_refused, conflict };

  struct Write {
    Entry entry;
    ConnectionId reply_to;
  };

  Partition partition;
  ActorId bookkeeper;
  Phase phase = Phase::reading_list;
  TopicInfo info;  ///< As it is to be stored next.
  bool is_dirty = false;
  std::optional<UpdateTopic> update;  ///< The one that the store has not answered.
  // Of the next update.
  LedgerId changed_from = no_ledger;
  LedgerId trimmed_through = no_ledger;
  PooledVector<Entry> trimmed;
  LedgerId latest = no_ledger;
  std::vector<Entry> entries;  ///< All that are confirmed and not deleted.
  PooledVector<Write> writes;
  std::uint32_t writes_handed_over = 0;
  std::uint32_t room = 0;  ///< For further entries in the current ledger.
  // Closed ledgers up to the first are older than the retention time, and up to the second will be next.
  LedgerId aged = no_ledger;
  LedgerId aging = no_ledger;

  [[nodiscard]] Index end() const { return entries.empty() ? info.start : entries.back().end(); }
  /// The entries from the one that holds this index on.
  [[nodiscard]] std::span<const Entry> from(Index index) const;

  /// No ledger, unless it is between two.
  [[nodiscard]] LedgerId closed_through() const;

  /// Reads the list, or sends the outstanding update again.
  void ask_store(Context& ctx) const;
  /// Stores `info`, after the outstanding update if there is one.
  void persist(Context& ctx);
  void on(Context& ctx, const TopicInfo& stored);
  Stored on(Context& ctx, const TopicVersion& stored);
  void on(Context& ctx, const LedgerRead& read);
  void on(Context& ctx, const LedgerCreated& created);

  void append(Context& ctx, const Batch& batch, ConnectionId reply_to);
  Write take_confirmed(Context& ctx);
  void on_closed(Context& ctx);
  PooledVector<Write> fail_writes();
  /// Hands waiting writes to the current ledger, or gets one that takes them.
  void advance(Context& ctx);
  void roll_over(Context& ctx);

  void age_ledgers(Context& ctx);
  /// Deletes the closed ledgers that lie before `consumed` and that retention does not keep.
  void trim(Context& ctx, Index consumed);

 private:
  void open_next(Context& ctx);
  void create_ledger(Context& ctx);
  void begin_writing(Context& ctx);
  void watch_age(Context& ctx);
};
BOOST_DESCRIBE_STRUCT(ManagedLedger::Write, (), (entry, reply_to))
BOOST_DESCRIBE_STRUCT(ManagedLedger, (),
                      (partition, bookkeeper, phase, info, is_dirty, update, changed_from, trimmed_through, trimmed,
                       latest, entries, writes, writes_handed_over, room, aged, aging))

}  // namespace weir::pulsar
