// What a topic does by the clock: storing its cursor, TTL, the backlog quota and retention.
#include "topic.hpp"

namespace weir::pulsar {

void Topic::on(Context& ctx, const CommandAck& ack) {
  subscription.on(ctx, ledger, ack);
  note_acks(ctx);
}

// Acks beyond the rate limit wait for the next one, or for the flush. A new owner delivers them again.
void Topic::note_acks(Context& ctx) {
  const Options& option = options(ctx);
  const Chore unthrottle{partition, Chore::Kind::unthrottle_cursor};
  if (ctx.is_armed(unthrottle)) {
    Chore{partition, Chore::Kind::flush_cursor}.schedule_once(ctx, option.cursor_flush);
    return;
  }
  if (option.mark_delete_rate > 0) {
    constexpr Duration at_a_millionth = std::chrono::seconds(1'000'000);
    ctx.after(at_a_millionth / option.mark_delete_rate, unthrottle);
  }
  persist_cursor(ctx);
}

void Topic::persist_cursor(Context& ctx) {
  ctx.cancel(Chore{partition, Chore::Kind::flush_cursor});
  IndexSet& cursor = ledger.info.cursor.emplace(subscription.acked);
  cursor.islands.resize(std::min<std::size_t>(cursor.islands.size(), options(ctx).max_unacked_ranges));
  ledger.persist(ctx);
}

std::uint32_t Topic::backlog() const {
  return has_subscription ? ledger.end() - std::min(ledger.end(), subscription.first_unacked()) : 0;
}

bool Topic::exceeds_quota(const Options& option) const {
  return option.backlog_quota && option.is_input(partition) &&
         std::uint64_t{backlog()} * option.record_bytes > *option.backlog_quota;
}

void Topic::watch_backlog(Context& ctx) {
  const Options& option = options(ctx);
  if (option.ttl > Duration{} && option.is_input(partition) && expiring == Index{} && backlog() > 0) {
    expiring = ledger.end();
    ctx.after(option.ttl + option.expiry_check, Chore{partition, Chore::Kind::expire});
  }
  if (exceeds_quota(option)) {
    Chore{partition, Chore::Kind::check_quota}.schedule_once(ctx, option.quota_check);
  }
}

void Topic::enforce_quota(Context& ctx) {
  const Options& option = options(ctx);
  if (!exceeds_quota(option)) {
    return;
  }
  ctx.reach(probes::quota_exceeded);
  if (option.quota_policy != QuotaPolicy::consumer_backlog_eviction) {
    dismiss_producers(ctx, quota_error(option));
    return;
  }
  // Eviction leaves nine tenths of the quota.
  const auto kept = static_cast<std::uint32_t>(option.backlog_quota.value_or(0) / option.record_bytes * 9 / 10);
  subscription.skip(ctx, ledger, ledger.end() - kept);
  note_acks(ctx);
}

// Only a stored cursor counts, and deduplication has one of its own.
Index Topic::consumed(const Options& option) const {
  const Index replayed_from = option.deduplication ? ledger.info.snapshot.end : ledger.end();
  return ledger.info.cursor ? std::min(replayed_from, Index{ledger.info.cursor->prefix}) : replayed_from;
}

void Topic::schedule_trim(Context& ctx) const {
  const Options& option = options(ctx);
  const PooledVector<LedgerInfo>& ledgers = ledger.info.ledgers;
  if ((option.retention_time || option.retention_megabytes) && ledgers.size() > 1 &&
      ledgers.front().end <= consumed(option)) {
    Chore{partition, Chore::Kind::trim}.schedule_once(ctx, option.retention_check);
  }
}

void Topic::on(Context& ctx, const Chore& chore) {
  using enum Chore::Kind;
  switch (chore.kind) {
    case ask_store_again:
      return ledger.ask_store(ctx);
    case force_rollover:
      return ledger.roll_over(ctx);
    case allow_rollover:
      return ledger.advance(ctx);
    case age_ledgers:
      ledger.age_ledgers(ctx);
      return schedule_trim(ctx);
    case trim:
      return ledger.trim(ctx, consumed(options(ctx)));
    case snapshot:
      return deduplication.snapshot(ctx, ledger);
    case unthrottle_cursor:
      return;
    case flush_cursor:
      return persist_cursor(ctx);
    case expire:
      if (const Index end = std::exchange(expiring, {}); subscription.first_unacked() < end) {
        ctx.reach(probes::expired);
        subscription.skip(ctx, ledger, end);
        note_acks(ctx);
      }
      return watch_backlog(ctx);
    case check_quota:
      return enforce_quota(ctx);
    case switch_active:
      return subscription.rewind(ctx, ledger);
  }
}

}  // namespace weir::pulsar
