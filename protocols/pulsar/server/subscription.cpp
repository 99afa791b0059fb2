// Who is subscribed, and what has been acknowledged or asked for again.
#include "subscription.hpp"

namespace weir::pulsar {

void Subscription::open(const ManagedLedger& ledger, const IndexSet& cursor) {
  acked = cursor;
  // Nobody can acknowledge what was deleted or lost.
  Index expected;
  for (const Entry& entry : ledger.entries) {
    acked.insert(std::exchange(expected, entry.end()).value, entry.index.value);
  }
  acked.insert(0, ledger.info.start.value);
  read_position = first_unacked();
}

void Subscription::add(Context& ctx, const ManagedLedger& ledger, ConnectionId connection,
                       const SubscriptionSettings& asked) {
  if (consumers.empty()) {
    settings = asked;
  } else if (settings.type == SubscriptionType::Exclusive || settings.type != asked.type) {
    ctx.reach(probes::consumer_busy);
    turn_away(ctx, connection, {ledger.partition, ServerError::ConsumerBusy});
    return;
  }
  Subscriber newcomer{connection};
  if (bugs(ctx).newcomers_held_at_read_position) {
    newcomer.joined_at = consumers.empty() ? Index{} : read_position;
  }
  const auto name_of = [](const Subscriber& one) { return one.connection.opener; };
  consumers.insert(std::ranges::upper_bound(consumers, connection.opener, {}, name_of), std::move(newcomer));
  ctx.send(connection, CommandSuccess{ledger.partition});
  choose_active(ctx, ledger);
}

// A disconnect raises no count, and the last consumer takes the counts with it.
void Subscription::remove(Context& ctx, const ManagedLedger& ledger, ConnectionId connection) {
  const Subscriber* const leaver = subscriber_on(connection);
  if (leaver == nullptr) {
    return;
  }
  for (const Unacked& entry : leaver->unacked) {
    requeue(entry);
  }
  erase_at(consumers, leaver);
  if (consumers.empty()) {
    *this = {id, acked, first_unacked()};
  }
  choose_active(ctx, ledger);
  dispatch(ctx, ledger);
}

void Subscription::requeue(const Unacked& entry) {
  replay.insert(std::ranges::lower_bound(replay, entry.entry, {}, &Unacked::entry), entry);
}

void Subscription::on(Context& ctx, const ManagedLedger& ledger, const CommandFlow& flow) {
  if (Subscriber* const consumer = subscriber_on(ctx.connection())) {
    consumer->permits += flow.permits;
    dispatch(ctx, ledger);
  }
}

void Subscription::on(Context& ctx, const ManagedLedger& ledger, const CommandAck& ack) {
  const Index before = first_unacked();
  if (ack.cumulative) {
    acked.insert(0, ack.cumulative->value + 1);
  }
  for (const Index index : ack.individual) {
    acked.insert(index.value, index.value + 1);
  }
  after_acks(ctx, ledger, before);
}

void Subscription::skip(Context& ctx, const ManagedLedger& ledger, Index end) {
  const Index before = first_unacked();
  for (const auto& [batch, index] : ledger.from(before)) {
    for (std::uint32_t place = 0; place < batch.records.count && index + place < end; ++place) {
      if (!acked.contains(index.value + place) && id == judged_subscription) {
        const Records record{batch.records.stream, batch.records.first + place};
        ctx.report(facts::Expired{record, log_of(ledger.partition), index + place});
      }
    }
  }
  acked.insert(0, end.value);
  after_acks(ctx, ledger, before);
}

void Subscription::after_acks(Context& ctx, const ManagedLedger& ledger, Index before) {
  ctx.require(first_unacked() >= before, "A cursor never moves back while its topic is loaded");
  if (first_unacked() != before) {
    if (id == judged_subscription) {
      ctx.report(facts::Committed{log_of(ledger.partition), first_unacked()});
    }
    read_position = std::max(read_position, first_unacked());
  }
  if (settings.is_shared()) {
    const auto is_done = [&](const Unacked& entry) { return is_acked(entry.entry, entry.end); };
    for (Subscriber& consumer : consumers) {
      std::erase_if(consumer.unacked, is_done);
    }
    std::erase_if(replay, is_done);
    dispatch(ctx, ledger);
  }
}

void Subscription::on(Context& ctx, const ManagedLedger& ledger, const CommandRedeliver& request) {
  Subscriber* const consumer = subscriber_on(ctx.connection());
  if (consumer == nullptr) {
    return;
  }
  if (!settings.is_shared()) {
    consumer->epoch = request.epoch;
    if (consumer->connection == active) {
      rewind(ctx, ledger);
    }
    return;
  }
  std::erase_if(consumer->unacked, [&](const Unacked& entry) {
    if (request.message && (*request.message < entry.entry || *request.message >= entry.end)) {
      return false;
    }
    auto* const count = find_by(redelivery_counts, &std::pair<Index, std::uint32_t>::first, entry.entry);
    ++(count != nullptr ? *count : redelivery_counts.emplace_back(entry.entry, 0)).second;
    requeue(entry);
    return true;
  });
  dispatch(ctx, ledger);
}

}  // namespace weir::pulsar
