// The client's sender and receiver: wire offsets going out, cumulative acks coming in.
#include <weir/zerobus/client.hpp>

#include "../shared.hpp"

namespace weir::zerobus {
namespace {

std::optional<WireOffset> offset_in(const Context& ctx, const IngestRecordResponse& response) {
  if (bugs(ctx).absent_ack_is_zero) {
    return response.durability_ack_up_to_offset.value_or(WireOffset{0});
  }
  return response.durability_ack_up_to_offset;
}

bool goes_back(const Context& ctx, const Transport& transport, WireOffset ack) {
  if (bugs(ctx).ack_regression) {
    return false;
  }
  return ack < transport.last_ack;
}

std::int64_t records_in_flight(const StreamObject& stream) {
  std::int64_t records = 0;
  for (std::uint32_t place = 0; place < stream.sent; ++place) {
    records += stream.buffer[place].records.count;
  }
  return records;
}

bool is_beyond_sent(const Context& ctx, const Client& client, WireOffset ack) {
  if (bugs(ctx).ack_beyond_sent) {
    return false;
  }
  if (bugs(ctx).ack_bound_counts_records) {
    return ack >= client.transport.next_offset &&
           std::int64_t{ack.value} - client.transport.last_ack.value > records_in_flight(client.stream);
  }
  return ack >= client.transport.next_offset;
}

// A server that only repeats itself is as stuck as a silent one.
bool shows_life(const Context& ctx, std::int32_t advance) {
  if (bugs(ctx).any_message_restarts_ack_timeout) {
    return true;
  }
  return advance > 0;
}

}  // namespace

bool Client::may_send() const {
  return stream.sent < stream.buffer.size() &&
         (stream.phase == Phase::streaming || (stream.phase == Phase::paused && transport.sender_was_idle));
}

void Client::pump(Context& ctx) {
  if (may_send()) {
    soon(ctx, *this, client_options(ctx).send_interval, SendNext{});
  }
}

void Client::on(Context& ctx, const SendNext& /*next*/) {
  const Duration interval = client_options(ctx).send_interval;
  for (bool goes_on = may_send(); goes_on; goes_on = interval == Duration::zero() && may_send()) {
    send_next(ctx);
  }
  if (may_send()) {
    ctx.after(interval, SendNext{});
  }
  wake_application(ctx);
}

void Client::send_next(Context& ctx) {
  const Submission& item = stream.buffer[stream.sent];
  const IngestRecordRequest request{transport.next_offset, item.records, item.payload,
                                    item.records.count * client_options(ctx).record_bytes};
  ++stream.sent;
  ++transport.next_offset;
  ctx.report(facts::Sent{item.records});
  if (item.records.count == 1) {
    ctx.send(transport.connection, request);
  } else {
    ctx.send(transport.connection, IngestRecordBatchRequest{request});
  }
  transport.replaying -= transport.replaying > 0 ? 1 : 0;
  transport.sender_was_idle = false;
}

void Client::on(Context& ctx, const IngestRecordResponse& response) {
  const std::optional<WireOffset> ack = offset_in(ctx, response);
  if (stream.phase == Phase::connecting || !ack) {
    refuse_ack(ctx, Status::unavailable);
    return;
  }
  if (goes_back(ctx, transport, *ack) || is_beyond_sent(ctx, *this, *ack)) {
    refuse_ack(ctx, Status::invalid_argument);
    return;
  }
  const std::int32_t advance = *ack - transport.last_ack;
  transport.last_ack = *ack;
  if (shows_life(ctx, advance)) {
    restart_ack_timeout(ctx);
  }
  accept_ack(ctx, advance, stream.sent);
  if (stream.phase != Phase::streaming && stream.sent == 0) {
    ctx.reach(probes::rotation_drained);
    reconnect(ctx);
  }
  wake_application(ctx);
}

void Client::refuse_ack(Context& ctx, Status status) {
  ctx.report(facts::AckRefused{stream.id});
  on_failure(ctx, status);
}

// `submissions` is how far the ack has moved, and `eligible` how many of the buffer's it can mean.
void Client::accept_ack(Context& ctx, std::int32_t submissions, std::uint32_t eligible) {
  if (submissions == 0) {
    return;
  }
  std::uint32_t covered = std::min(static_cast<std::uint32_t>(std::max(submissions, 0)), eligible);
  // An offset that stands for no submission counts as one record, so that the monitors see it too.
  const std::int64_t surplus = std::int64_t{submissions} - covered;
  const std::uint32_t through = covered > 0 ? stream.buffer[covered - 1].records.end() : stream.acked_records;
  stream.acked_records = static_cast<std::uint32_t>(std::max<std::int64_t>(through + surplus, 0));
  ctx.report(facts::Acked{stream.id, stream.acked_records});

  if (bugs(ctx).purge_one_too_many) {
    covered = std::min(covered + 1, eligible);
  }
  stream.sent -= std::min(covered, stream.sent);
  for (; covered > 0; --covered) {
    const Submission& done = stream.buffer.front();
    stream.watermark = done.offset;
    ctx.report(facts::Purged{done.records});
    queue_callback(ctx, OnAck{done});
    stream.buffer.pop_front();
  }
}

// Sending never restarts it, so a record sent just before it expires can trip it.
void Client::restart_ack_timeout(Context& ctx) const {
  ctx.timeout(client_options(ctx).server_lack_of_ack_timeout, AckTimeout{}, transport.connection);
}

void Client::on(Context& ctx, const AckTimeout& /*timeout*/) {
  if (stream.sent > 0 && stream.phase == Phase::streaming) {
    ctx.reach(probes::ack_timeout);
    on_failure(ctx, Status::deadline_exceeded);
  } else {
    restart_ack_timeout(ctx);
  }
}

}  // namespace weir::zerobus
