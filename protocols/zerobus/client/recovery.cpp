// The client's supervisor: connecting, rotating on a close signal, and recovering from failures.
#include <algorithm>
#include <weir/zerobus/client.hpp>

#include "../shared.hpp"

namespace weir::zerobus {
namespace {

constexpr std::chrono::milliseconds half_close_time{500};

// Only the first signal counts, or a server could put off the reconnect for ever.
bool heeds_close_signal(const Context& ctx, Phase phase) {
  if (bugs(ctx).close_signal_extends_pause) {
    return phase != Phase::half_closed;
  }
  return phase == Phase::streaming;
}

WireOffset first_offset_after(const Context& ctx, const Transport& old) {
  if (bugs(ctx).stale_wire_offset) {
    return old.next_offset;
  }
  return {};
}

}  // namespace

void Client::connect(Context& ctx) {
  stream.phase = Phase::connecting;
  transport.connection = ctx.connect(server);
  ctx.report(facts::Connected{stream.id});
  if (stream.persistent_id) {
    ctx.send(transport.connection, ResumeIngestStreamRequest{*stream.persistent_id});
  } else if (client_options(ctx).stream_type == StreamType::persistent) {
    ctx.send(transport.connection, CreatePersistentStreamRequest{});
  } else {
    ctx.send(transport.connection, CreateIngestStreamRequest{});
  }
  ctx.timeout(client_options(ctx).recovery_timeout, ConnectTimeout{}, transport.connection);
}

void Client::on(Context& ctx, const CreateIngestStreamResponse& response) {
  stream.persistent_id = response.stream_id;
  transport = {.connection = transport.connection};
  begin_streaming(ctx);
}

// On a persistent stream wire offsets are the logical ones, and what the server has is not sent again.
void Client::on(Context& ctx, const ResumeIngestStreamResponse& response) {
  const std::int32_t committed = response.last_committed_offset.value_or(no_offset).value;
  const std::int32_t news = std::clamp(committed - stream.watermark.value, 0, static_cast<std::int32_t>(stream.sent));
  accept_ack(ctx, news, stream.sent);
  transport.last_ack = {committed};
  transport.next_offset = {stream.watermark.value + 1};
  begin_streaming(ctx);
}

void Client::begin_streaming(Context& ctx) {
  ctx.cancel(ConnectTimeout{});
  stream.phase = Phase::streaming;
  stream.failed_attempts = 0;
  if (stream.sent > 0) {
    ctx.reach(probes::replay);
  }
  if (bugs(ctx).replay_out_of_order) {
    std::rotate(stream.buffer.begin(), stream.buffer.begin() + stream.sent, stream.buffer.end());
  }
  transport.replaying = std::exchange(stream.sent, 0);
  restart_ack_timeout(ctx);
  if (!stream.created) {
    stream.created = true;
    announce_creation(ctx);
  }
  pump(ctx);
  wake_application(ctx);
}

// A persistent stream resumes from what the server has, so it need not wait.
bool Client::is_owed_late_acks(const Context& ctx) const {
  if (bugs(ctx).rotation_tears_down) {
    return false;
  }
  return stream.sent > 0 && !stream.persistent_id &&
         (stream.phase == Phase::streaming || stream.phase == Phase::paused);
}

void Client::half_close(Context& ctx) {
  stream.phase = Phase::half_closed;
  ctx.send(transport.connection, HalfClose{});
  ctx.timeout(half_close_time, PauseOver{}, transport.connection);
}

void Client::on(Context& ctx, const CloseStreamSignal& signal) {
  if (bugs(ctx).any_message_restarts_ack_timeout) {
    restart_ack_timeout(ctx);
  }
  if (!client_options(ctx).recovery || !heeds_close_signal(ctx, stream.phase)) {
    return;
  }
  const Duration pause =
      std::min(signal.duration, client_options(ctx).stream_paused_max_wait_time.value_or(signal.duration));
  if (!is_owed_late_acks(ctx)) {
    reconnect(ctx);
    return;
  }
  if (pause == Duration::zero()) {
    half_close(ctx);
    return;
  }
  if (stream.phase == Phase::streaming) {
    transport.sender_was_idle = stream.sent == stream.buffer.size();
  }
  stream.phase = Phase::paused;
  ctx.timeout(pause, PauseOver{}, transport.connection);
}

void Client::on(Context& ctx, const PauseOver& /*over*/) {
  if (stream.phase == Phase::paused) {
    half_close(ctx);
  } else {
    reconnect(ctx);
  }
}

void Client::on(Context& ctx, const FinalStatus& end) { on_failure(ctx, end.status); }

void Client::on(Context& ctx, const Disconnected& /*disconnected*/) { on_failure(ctx, Status::unavailable); }

void Client::on(Context& ctx, const ConnectTimeout& /*timeout*/) { on_failure(ctx, Status::deadline_exceeded); }

void Client::on(Context& ctx, const BackoffOver& /*over*/) { connect(ctx); }

void Client::hang_up(Context& ctx) {
  if (transport.connection) {
    ctx.close(transport.connection);
  }
  ctx.cancel(ConnectTimeout{});
  ctx.cancel(AckTimeout{});
  ctx.cancel(PauseOver{});
  ctx.cancel(SendNext{});
  if (transport.replaying > 0) {
    ctx.reach(probes::replay_cut_short);
    if (bugs(ctx).failed_replay_discards) {
      stream.buffer.erase(stream.buffer.begin(), stream.buffer.begin() + std::exchange(stream.sent, 0));
    }
  }
  transport = {.next_offset = first_offset_after(ctx, transport)};
}

// The first attempt of an episode is made at once, and each episode has a fresh budget.
void Client::reconnect(Context& ctx) {
  if (transport.is_closing) {
    finish_close(ctx, WaitResult::timed_out);
    return;
  }
  hang_up(ctx);
  connect(ctx);
}

void Client::on_failure(Context& ctx, Status status) {
  // Whatever ends the last acks, even a fatal status, is not looked at.
  if (stream.phase == Phase::half_closed) {
    reconnect(ctx);
    return;
  }
  const bool gets_second_chance =
      status == Status::unauthenticated && !stream.created && !stream.retried_authentication;
  stream.retried_authentication = stream.retried_authentication || gets_second_chance;
  if (!client_options(ctx).recovery || (is_fatal(status) && !gets_second_chance)) {
    fail_terminally(ctx);
    return;
  }
  if (stream.phase != Phase::connecting) {
    reconnect(ctx);
    return;
  }
  ++stream.failed_attempts;
  if (stream.failed_attempts > client_options(ctx).recovery_retries) {
    ctx.reach(probes::retries_exhausted);
    fail_terminally(ctx);
  } else {
    hang_up(ctx);
    stream.phase = Phase::backing_off;
    ctx.after(client_options(ctx).recovery_backoff, BackoffOver{});
  }
}

}  // namespace weir::zerobus
