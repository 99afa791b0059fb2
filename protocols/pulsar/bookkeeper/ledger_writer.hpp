#pragma once

#include "bookie_pool.hpp"
#include "ledger_api.hpp"

namespace weir::pulsar {

/// The one writer of a ledger: creation, adds, ensemble changes and the close.
struct LedgerWriter {
  enum class Phase : std::uint8_t { creating, writing, changing_ensemble, closing, done };
  BOOST_DESCRIBE_NESTED_ENUM(Phase, creating, writing, changing_ensemble, closing, done)

  struct PendingAdd {
    AddRequest request;
    BookieSet acks;
  };

  ActorId user;
  Partition partition;
  LedgerId ledger;  ///< While creating, the one that it must come after.
  Phase phase = Phase::creating;
  LedgerMetadata metadata;
  Ensemble ensemble;  ///< Where adds go.
  Fragment proposed;
  EntryId last_add_confirmed = no_entry;
  PooledVector<PendingAdd> pending;
  BookieSet failed;  ///< Never chosen again for this ledger.

  void create(Context& ctx, const BookiePool& pool);
  void on(Context& ctx, const LedgerAllocated& allocated);
  void add(Context& ctx, BookiePool& pool, const Entry& entry);
  void on(Context& ctx, BookiePool& pool, BookieId bookie, const AddResponse& response);
  void on_failure(Context& ctx, BookiePool& pool, BookieId bookie);
  void on(Context& ctx, BookiePool& pool, const LedgerMetadata& stored);
  void on_metadata_timeout(Context& ctx);
  void close(Context& ctx);

 private:
  [[nodiscard]] bool waits_for(const Context& ctx, BookieSet bookies) const;
  [[nodiscard]] bool may_confirm(const Context& ctx) const;
  [[nodiscard]] bool takes_for_closed(const Context& ctx) const;
  void confirm(Context& ctx);
  void change_ensemble(Context& ctx, BookiePool& pool);
  void adopt(Context& ctx, BookiePool& pool, const Ensemble& next);
  template <class Outcome>
  void end(Context& ctx);
};
BOOST_DESCRIBE_STRUCT(LedgerWriter::PendingAdd, (), (request, acks))
BOOST_DESCRIBE_STRUCT(LedgerWriter, (),
                      (user, partition, ledger, phase, metadata, ensemble, proposed, last_add_confirmed, pending,
                       failed))

}  // namespace weir::pulsar
