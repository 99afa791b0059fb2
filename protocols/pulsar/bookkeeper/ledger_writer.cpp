#include "ledger_writer.hpp"

namespace weir::pulsar {

template <class Outcome>
void LedgerWriter::end(Context& ctx) {
  if constexpr (std::is_same_v<Outcome, LedgerFenced>) {
    ctx.reach(probes::writer_fenced);
  }
  phase = Phase::done;
  ctx.cancel(MetadataOverdue{partition});
  ctx.call(user, Outcome{partition});
}

void LedgerWriter::create(Context& ctx, const BookiePool& pool) {
  const std::size_t first = partition.value + static_cast<std::size_t>(ledger.value + 1);
  Ensemble chosen;
  while (chosen.size() < ledger_config(ctx).ensemble_size) {
    const std::optional<BookieId> bookie = pool.pick(members_of(chosen), first);
    if (!bookie) {
      end<CreationFailed>(ctx);
      return;
    }
    chosen.push_back(*bookie);
  }
  ask_store(ctx, partition, AllocateLedger{partition, std::move(chosen)});
}

void LedgerWriter::on(Context& ctx, const LedgerAllocated& allocated) {
  if (phase == Phase::creating && allocated.ledger > ledger) {
    ctx.cancel(MetadataOverdue{partition});
    phase = Phase::writing;
    ledger = allocated.ledger;
    metadata = allocated.metadata;
    ensemble = metadata.last_ensemble();
    ctx.call(user, LedgerCreated{partition, ledger});
  }
}

void LedgerWriter::add(Context& ctx, BookiePool& pool, const Entry& entry) {
  // An error that came after its entry had a quorum is dealt with now.
  if (phase == Phase::writing && !failed.empty() && !(failed & members_of(ensemble)).empty()) {
    change_ensemble(ctx, pool);
  }
  if (phase != Phase::writing && phase != Phase::changing_ensemble) {
    return;
  }
  const EntryId id = last_add_confirmed + 1 + static_cast<std::int32_t>(pending.size());
  pending.push_back({{{ledger, id}, last_add_confirmed, entry, false, size_of(ctx, entry.batch)}});
  const BookieSet write_set = ledger_config(ctx).write_set(ensemble, id);
  for (const BookieId bookie : ensemble) {
    if (write_set.contains(bookie)) {
      pool.add(ctx, bookie, pending.back().request);
    }
  }
}

void LedgerWriter::on(Context& ctx, BookiePool& pool, BookieId bookie, const AddResponse& response) {
  if ((phase != Phase::writing && phase != Phase::changing_ensemble) || !contains(ensemble, bookie)) {
    return;
  }
  if (response.status == Status::EFENCED) {
    end<LedgerFenced>(ctx);
  } else if (response.status != Status::EOK) {
    on_failure(ctx, pool, bookie);
  } else if (response.at.entry > last_add_confirmed) {
    BookieSet& acks = pending[static_cast<std::size_t>(response.at.entry - last_add_confirmed - 1)].acks;
    acks = acks.with(bookie);
    if (may_confirm(ctx)) {
      confirm(ctx);
    }
  }
}

// Until the store has the new ensemble, a recovery would not look for an entry where it is.
bool LedgerWriter::may_confirm(const Context& ctx) const {
  if (bugs(ctx).confirm_during_ensemble_change) {
    return true;
  }
  return phase == Phase::writing;
}

void LedgerWriter::confirm(Context& ctx) {
  auto next = pending.begin();
  for (; next != pending.end() && next->acks.size() >= ledger_config(ctx).ack_quorum; ++next) {
    ++last_add_confirmed;
    ctx.require(next->request.at.entry == last_add_confirmed, "Entries are confirmed in order");
    ctx.call(user, EntryConfirmed{partition, {ledger, last_add_confirmed}});
  }
  pending.erase(pending.begin(), next);
}

bool LedgerWriter::waits_for(const Context& ctx, BookieSet bookies) const {
  return std::ranges::any_of(pending, [&](const PendingAdd& add) {
    return add.acks.size() < ledger_config(ctx).ack_quorum &&
           !((ledger_config(ctx).write_set(ensemble, add.request.at.entry) - add.acks) & bookies).empty();
  });
}

void LedgerWriter::on_failure(Context& ctx, BookiePool& pool, BookieId bookie) {
  if (contains(ensemble, bookie)) {
    failed = failed.with(bookie);
    if (phase == Phase::writing && waits_for(ctx, failed)) {
      change_ensemble(ctx, pool);
    }
  }
}

void LedgerWriter::change_ensemble(Context& ctx, BookiePool& pool) {
  LedgerMetadata next = metadata;
  for (const BookieId bookie : ensemble) {
    if (failed.contains(bookie)) {
      const std::optional<BookieId> spare = pool.pick(failed | members_of(next.last_ensemble()), bookie.value);
      if (!spare) {
        ctx.reach(probes::no_spare);
        close(ctx);
        return;
      }
      next.replace(bookie, *spare, last_add_confirmed + 1);
    }
  }
  phase = Phase::changing_ensemble;
  proposed = next.fragments.back();
  ask_store(ctx, partition, UpdateLedger{ledger, std::move(next)});
  if (bugs(ctx).confirm_during_ensemble_change) {
    adopt(ctx, pool, proposed.ensemble);
  }
}

// Every stale ack must be gone before anything is confirmed.
void LedgerWriter::adopt(Context& ctx, BookiePool& pool, const Ensemble& next) {
  const BookieSet newcomers = members_of(next) - members_of(ensemble);
  ensemble = next;
  const auto new_holders = [&](const PendingAdd& add) {
    return ledger_config(ctx).write_set(ensemble, add.request.at.entry) & newcomers;
  };
  if (bugs(ctx).replaced_ack_counts) {
    if (!pending.empty() && new_holders(pending.front()).empty()) {
      confirm(ctx);
    }
  }
  for (PendingAdd& add : pending) {
    add.acks = add.acks & members_of(ensemble);
    for (const BookieId bookie : ensemble) {
      if (new_holders(add).contains(bookie)) {
        pool.add(ctx, bookie, add.request);
      }
    }
  }
  confirm(ctx);
}

void LedgerWriter::on(Context& ctx, BookiePool& pool, const LedgerMetadata& stored) {
  if (stored.version <= metadata.version || (phase != Phase::changing_ensemble && phase != Phase::closing)) {
    return;
  }
  metadata = stored;
  if (phase == Phase::closing && stored.state < LedgerState::CLOSED) {
    close(ctx);
  } else if (phase == Phase::closing && stored.state == LedgerState::CLOSED &&
             stored.last_entry == last_add_confirmed) {
    end<LedgerClosed>(ctx);
  } else if (stored.state != LedgerState::OPEN || stored.fragments.back() != proposed) {
    end<LedgerFenced>(ctx);
  } else {
    ctx.reach(probes::ensemble_change);
    ctx.cancel(MetadataOverdue{partition});
    phase = Phase::writing;
    adopt(ctx, pool, std::exchange(proposed, {}).ensemble);
    if (waits_for(ctx, failed)) {
      change_ensemble(ctx, pool);
    }
  }
}

void LedgerWriter::close(Context& ctx) {
  phase = Phase::closing;
  pending.clear();
  ask_store(ctx, partition,
            UpdateLedger{ledger, {metadata.version, LedgerState::CLOSED, last_add_confirmed, metadata.fragments}});
}

// Until the close is on record, a recovery could still keep the entries that the next ledger would repeat.
bool LedgerWriter::takes_for_closed(const Context& ctx) const {
  if (bugs(ctx).roll_over_after_failed_close) {
    return phase == Phase::closing;
  }
  return false;
}

void LedgerWriter::on_metadata_timeout(Context& ctx) {
  if (phase == Phase::creating) {
    end<CreationFailed>(ctx);
  } else if (takes_for_closed(ctx)) {
    end<LedgerClosed>(ctx);
  } else {
    close(ctx);
  }
}

}  // namespace weir::pulsar
