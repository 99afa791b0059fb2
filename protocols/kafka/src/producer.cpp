#include "producer.hpp"

namespace weir::kafka {

std::uint32_t murmur2(std::string_view key) {
  constexpr std::uint32_t seed = 0x9747b28c;
  constexpr std::uint32_t multiplier = 0x5bd1e995;
  const auto little_endian = [](std::string_view bytes) {
    std::uint32_t word = 0;
    for (std::size_t index = bytes.size(); index-- > 0;) {
      word = (word << 8U) | static_cast<unsigned char>(bytes[index]);
    }
    return word;
  };
  std::uint32_t hash = seed ^ static_cast<std::uint32_t>(key.size());
  for (; key.size() >= 4; key.remove_prefix(4)) {
    const std::uint32_t word = little_endian(key.substr(0, 4)) * multiplier;
    hash = (hash * multiplier) ^ ((word ^ (word >> 24U)) * multiplier);
  }
  hash = key.empty() ? hash : (hash ^ little_endian(key)) * multiplier;
  hash = (hash ^ (hash >> 13U)) * multiplier;
  return hash ^ (hash >> 15U);
}

void Producer::on(Context& ctx, const Start& start) {
  incarnation = start.incarnation;
  if (!is_transactional && options(ctx).idempotence) {
    id = {ctx.self(), incarnation};
  }
}

void Producer::refuse_send(Context& ctx) const {
  ctx.call(application, Accepted{});
  ctx.call(application, Completed{1, true});
}

void Producer::on(Context& ctx, const Send& send) {
  if (state == State::halted) {
    refuse_send(ctx);
    return;
  }
  if (buffered >= options(ctx).records_in(options(ctx).buffer_memory)) {
    ctx.reach(probes::send_blocked);
    blocked.push_back(send);
    on(ctx, LingerOver{});
    return;
  }
  accumulate(ctx, send);
  if (const std::optional<BrokerId> leader = metadata.leader_of(ctx, send.partition);
      leader && !outboxes[send.partition.value].batches.front().lingers) {
    send_request(ctx, *leader);
  }
}

void Producer::accumulate(Context& ctx, const Send& send) {
  const Options& option = options(ctx);
  Outbox& outbox = outboxes[send.partition.value];
  const Records record{{ctx.self(), incarnation, send.partition.value}, outbox.submitted++};
  const std::uint32_t capacity = option.records_in(option.batch_size);
  if (outbox.batches.empty() || outbox.batches.back().is_sealed || outbox.batches.back().records.count >= capacity) {
    outbox.batches.push_back({.records = {record.stream, record.first, 0}, .lingers = option.linger > Duration{}});
    ctx.backstop(option.delivery_timeout, DeliveryTimedOut{send.partition, record.first});
  }
  Pending& batch = outbox.batches.back();
  batch.lingers = ++batch.records.count < capacity && batch.lingers;
  if (batch.lingers && !ctx.is_armed(LingerOver{})) {
    ctx.after(option.linger, LingerOver{});
  }
  if (send.input) {
    batch.inputs.push_back(*send.input);
  }
  ++buffered;
  ctx.report(facts::Submitted{record, option.record_bytes});
  if (is_transactional) {
    ctx.report(facts::Enlisted{send.transaction, record});
  }
  ctx.call(application, Accepted{});
}

void Producer::on(Context& ctx, const LingerOver& over) {
  ctx.cancel(over);
  for (Outbox& outbox : outboxes) {
    if (!outbox.batches.empty()) {
      outbox.batches.back().lingers = false;
    }
  }
  drain(ctx);
}

void Producer::on(Context& ctx, const ProduceBackoffOver& over) {
  outboxes[over.partition.value].backing_off = false;
  drain(ctx);
}

void Producer::on(Context& ctx, const MetadataResponse& response) {
  metadata.absorb(ctx, response);
  drain(ctx);
}

void Producer::drain(Context& ctx) {
  if (state == State::draining) {
    bump_epoch_once_drained(ctx);
  }
  do {
    while (!blocked.empty() && buffered < options(ctx).records_in(options(ctx).buffer_memory)) {
      accumulate(ctx, blocked.front());
      blocked.erase(blocked.begin());
    }
    BrokerSet visited;
    for (Partition partition; partition.value < outboxes.size(); ++partition) {
      const std::optional<BrokerId> leader =
          outboxes[partition.value].batches.empty() ? std::nullopt : metadata.leader_of(ctx, partition);
      if (leader && !visited.contains(*leader)) {
        visited = visited.with(*leader);
        send_request(ctx, *leader);
      }
    }
  } while (!blocked.empty() && buffered < options(ctx).records_in(options(ctx).buffer_memory));
}

// A new epoch restarts a partition's sequence, but only once its batches of the old one are done.
bool Producer::may_begin_batch(Context& ctx, Outbox& outbox) {
  if (!id.client || (!outbox.unresolved && outbox.epoch == epoch)) {
    return true;
  }
  if (outbox.batches.front().is_sealed || (outbox.unresolved && is_transactional)) {
    return false;
  }
  if (std::exchange(outbox.unresolved, std::nullopt) && outbox.epoch == epoch) {
    ctx.reach(probes::epoch_bump);
    ++epoch;
  }
  outbox.epoch = epoch;
  outbox.next_sequence = outbox.acked_sequence = {};
  return true;
}

Producer::Pending* Producer::next_batch(Context& ctx, Outbox& outbox) {
  Pending* const batch = find_by(outbox.batches, &Pending::in_flight, false);
  if (batch == nullptr || batch->lingers || outbox.backing_off) {
    return nullptr;
  }
  // Retries with sequences go one at a time, and so does everything if only one request may be in flight.
  if (batch != outbox.batches.data() && ((batch->is_sealed && id.client) || options(ctx).max_in_flight == 1)) {
    return nullptr;
  }
  // A new leader's connection has room while the old one's is full, but a leader remembers only five batches.
  const bool limits_partition =
      options(ctx).in_flight_scope == InFlightScope::partition || options(ctx).library == Library::librdkafka;
  if (id.client && limits_partition &&
      std::cmp_greater_equal(batch - outbox.batches.data(), options(ctx).max_in_flight)) {
    return nullptr;
  }
  if (!batch->is_sealed) {
    if (!may_begin_batch(ctx, outbox)) {
      return nullptr;
    }
    batch->is_sealed = true;
    if (id.client) {
      batch->sequence = outbox.next_sequence;
      outbox.next_sequence = batch->sequence_end();
    }
  }
  return batch;
}

void Producer::send_request(Context& ctx, BrokerId broker) {
  const Options& option = options(ctx);
  Pipeline& pipeline = pipelines[broker.value];
  while (pipeline.requests < option.max_in_flight && state == State::sending) {
    Produce request;
    for (Partition partition; partition.value < outboxes.size(); ++partition) {
      Outbox& outbox = outboxes[partition.value];
      Pending* const batch = metadata.leaders[partition.value].leader == broker ? next_batch(ctx, outbox) : nullptr;
      if (batch != nullptr) {
        batch->in_flight = true;
        request.bytes += batch->records.count * option.record_bytes;
        request.batches.push_back({partition,
                                   {.records = batch->records,
                                    .producer = id,
                                    .producer_epoch = outbox.epoch,
                                    .sequence = batch->sequence,
                                    .kind = is_transactional ? BatchKind::transactional : BatchKind::plain,
                                    .inputs = batch->inputs}});
        pipeline.batches.push_back({partition, batch->records.first, outbox.epoch});
        ctx.report(facts::Sent{batch->records});
      }
    }
    if (request.batches.empty()) {
      return;
    }
    pipeline.batches.back().ends_request = true;
    if (pipeline.requests++ == 0) {
      pipeline.channel.open(ctx, address_of(ctx, broker), option.request_timeout);
    }
    ctx.send(pipeline.channel.connection, std::move(request));
    if (option.acks == Acks::none) {
      pipeline.requests = 0;
      pipeline.channel.answered(ctx);
      for (const InFlight& sent : std::exchange(pipeline.batches, {})) {
        conclude(ctx, sent, Error::NONE);
      }
    }
  }
}

}  // namespace weir::kafka
