#pragma once

#include "managed_ledger.hpp"

namespace weir::pulsar {

/// The highest sequence ids of each producer of one partition. It stays empty if deduplication is off.
struct Deduplication {
  enum class Verdict : std::uint8_t { is_new, is_duplicate, is_unknown };

  struct Sequences {
    ProducerName producer;
    SequenceId highest_pushed = no_sequence;
    SequenceId highest_persisted = no_sequence;
  };

  PooledVector<Sequences> producers;
  std::uint32_t entries_since_snapshot = 0;

  /// Takes the snapshot, and replays the entries after it.
  void load(Context& ctx, const ManagedLedger& ledger);
  [[nodiscard]] SequenceId last_sequence(ProducerName producer) const;
  /// A batch is judged by its first id.
  Verdict admit(Context& ctx, const Batch& batch);
  void on_persisted(Context& ctx, ManagedLedger& ledger, const Batch& batch);
  void reset_pushed();
  void snapshot(Context& ctx, ManagedLedger& ledger);

 private:
  Sequences& of(ProducerName producer);
};
BOOST_DESCRIBE_STRUCT(Deduplication::Sequences, (), (producer, highest_pushed, highest_persisted))
BOOST_DESCRIBE_STRUCT(Deduplication, (), (producers, entries_since_snapshot))

}  // namespace weir::pulsar
