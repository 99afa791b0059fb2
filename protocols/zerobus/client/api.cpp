// The client as the application sees it: ingest, waits, callbacks and close.
#include <weir/zerobus/client.hpp>

#include "../shared.hpp"

namespace weir::zerobus {
namespace {

constexpr std::chrono::milliseconds task_delay{1};

std::size_t submissions_held(const Context& ctx, const StreamObject& stream) {
  if (bugs(ctx).limit_ignores_sent) {
    return stream.buffer.size() - stream.sent;
  }
  return stream.buffer.size();
}

// A failure empties the buffer, which makes room for an ingest that was blocked.
bool takes_blocked_ingest(const Context& ctx, const StreamObject& stream) {
  if (bugs(ctx).admitted_after_drain) {
    return true;
  }
  return stream.phase != Phase::closed;
}

Closed close_again(const Context& ctx, const StreamObject& stream) {
  if (bugs(ctx).close_hides_earlier_failure) {
    return {.succeeded = true};
  }
  return {.succeeded = !stream.failed};
}

Closed close_after(const Context& ctx, WaitResult flush) {
  if (bugs(ctx).close_hides_failed_flush) {
    return {.succeeded = true};
  }
  return {.succeeded = flush == WaitResult::durable};
}

}  // namespace

void Client::on(Context& ctx, const CreateStream& create) {
  application = ctx.sender();
  stream = {.id = create.stream};
  connect(ctx);
}

void Client::announce_creation(Context& ctx) {
  StreamCreated created;
  for (const Submission& old : std::exchange(unacked, {})) {
    created.last_reingested = enqueue(ctx, {old.payload, old.records.count});
  }
  ctx.call(application, created);
}

void Client::on(Context& ctx, const Ingest& ingest) {
  if (bugs(ctx).ingest_does_not_wait) {
    defer(ctx, ingest);
    return;
  }
  const bool oversized =
      std::uint64_t{ingest.count} * client_options(ctx).record_bytes > client_options(ctx).max_ingest_payload_bytes;
  if (stream.phase == Phase::closed || oversized) {
    ctx.call(application, IngestRefused{});
  } else if (is_full(ctx)) {
    ctx.reach(probes::ingest_blocked);
    blocked = ingest;
  } else {
    admit(ctx, ingest);
  }
}

// Python's ingest_record_nowait leaves the work to a task, whose errors nobody hears of.
void Client::defer(Context& ctx, const Ingest& ingest) {
  Submission expected{stream.next_offset, {stream.id, stream.submitted_records, ingest.count}, ingest.payload};
  for (const Ingest& earlier : deferred) {
    ++expected.offset;
    expected.records.first += earlier.count;
  }
  ctx.call(application, Ingested{expected});
  deferred.push_back(ingest);
  soon(ctx, *this, task_delay, RunDeferred{});
}

void Client::on(Context& ctx, const RunDeferred& /*run*/) {
  while (!deferred.empty() && !is_full(ctx)) {
    if (stream.phase != Phase::closed) {
      enqueue(ctx, deferred.front());
    }
    deferred.erase(deferred.begin());
  }
  if (!deferred.empty()) {
    ctx.after(task_delay, RunDeferred{});
  }
  pump(ctx);
}

bool Client::is_full(const Context& ctx) const {
  return submissions_held(ctx, stream) >= client_options(ctx).max_inflight_requests;
}

Submission Client::enqueue(Context& ctx, const Ingest& ingest) {
  const Submission submission{stream.next_offset, {stream.id, stream.submitted_records, ingest.count}, ingest.payload};
  ++stream.next_offset;
  stream.submitted_records += ingest.count;
  stream.buffer.push_back(submission);
  ctx.report(facts::Submitted{submission.records, ingest.count * client_options(ctx).record_bytes});
  return submission;
}

void Client::admit(Context& ctx, const Ingest& ingest) {
  ctx.call(application, Ingested{enqueue(ctx, ingest)});
  if (stream.phase == Phase::connecting || stream.phase == Phase::backing_off) {
    ctx.reach(probes::ingest_during_recovery);
  }
  if (bugs(ctx).stale_wire_offset) {
    if (stream.phase == Phase::connecting && stream.sent + 1 == stream.buffer.size()) {
      send_next(ctx);
    }
  }
  pump(ctx);
}

void Client::on(Context& ctx, const WaitForOffset& wait) { begin_wait(ctx, {Waiting::for_offset, wait.offset}); }

void Client::on(Context& ctx, const Flush& /*flush*/) { begin_wait(ctx, {Waiting::for_flush, stream.next_offset - 1}); }

void Client::on(Context& ctx, const Close& /*close*/) {
  if (stream.phase == Phase::closed) {
    if (bugs(ctx).close_discards_unacked) {
      unacked.clear();
    }
    ctx.call(application, close_again(ctx, stream));
  } else {
    begin_wait(ctx, {Waiting::to_close, stream.next_offset - 1});
  }
}

void Client::begin_wait(Context& ctx, Waiter wait) {
  waiter = wait;
  ctx.timeout(client_options(ctx).flush_timeout, WaitTimeout{}, server);
  wake_application(ctx);
}

void Client::on(Context& ctx, const WaitTimeout& /*timeout*/) {
  ctx.reach(probes::wait_timed_out);
  end_wait(ctx, WaitResult::timed_out);
}

void Client::wake_application(Context& ctx) {
  const bool closed = stream.phase == Phase::closed;
  if (blocked && (closed || !is_full(ctx))) {
    const Ingest ingest = *blocked;
    blocked.reset();
    if (takes_blocked_ingest(ctx, stream)) {
      admit(ctx, ingest);
    } else {
      ctx.call(application, IngestRefused{});
    }
  }
  // An offset that was acknowledged is durable even if the stream has failed since.
  if (waiter && (stream.watermark >= waiter->offset || closed)) {
    end_wait(ctx, stream.watermark >= waiter->offset ? WaitResult::durable : WaitResult::stream_closed);
  }
}

void Client::end_wait(Context& ctx, WaitResult result) {
  const Waiting purpose = std::exchange(waiter, {}).value_or(Waiter{}).purpose;
  ctx.cancel(WaitTimeout{});
  if (purpose == Waiting::for_offset) {
    ctx.call(application, WaitEnded{result});
    return;
  }
  if (purpose == Waiting::for_flush) {
    ctx.call(application, FlushEnded{result});
    return;
  }
  if (is_owed_late_acks(ctx)) {
    transport.is_closing = true;
    half_close(ctx);
  } else {
    finish_close(ctx, result);
  }
}

void Client::finish_close(Context& ctx, WaitResult flush) {
  if (bugs(ctx).unacked_lost_on_close) {
    stream.buffer.clear();
  }
  shut(ctx);
  close_result = close_after(ctx, flush);
  if (callbacks.empty()) {
    return_from_close(ctx);
  } else if (const std::optional<Duration>& patience = client_options(ctx).callback_max_wait_time) {
    ctx.timeout(*patience, CallbacksTimeout{}, application);
  }
}

void Client::return_from_close(Context& ctx) {
  if (close_result) {
    ctx.cancel(CallbacksTimeout{});
    ctx.call(application, *close_result);
    close_result.reset();
  }
}

void Client::shut(Context& ctx) {
  hang_up(ctx);
  ctx.cancel(BackoffOver{});
  unacked.insert(unacked.end(), stream.buffer.begin(), stream.buffer.end());
  stream = {.id = stream.id,
            .failed = stream.failed,
            .next_offset = stream.next_offset,
            .watermark = stream.watermark,
            .submitted_records = stream.submitted_records};
}

void Client::fail_terminally(Context& ctx) {
  const bool created = stream.created;
  for (const Submission& submission : stream.buffer) {
    queue_callback(ctx, OnError{submission});
  }
  stream.failed = true;
  shut(ctx);
  if (!created) {
    ctx.call(application, CreationFailed{});
  }
  wake_application(ctx);
}

void Client::on(Context& ctx, const GetUnackedBatches& /*get*/) const {
  ctx.call(application, UnackedBatches{unacked});
}

// Callbacks run one at a time from one queue, so a flush may return before they have.
void Client::queue_callback(Context& ctx, const std::variant<OnAck, OnError>& callback) {
  if (client_options(ctx).ack_callback) {
    callbacks.push_back(callback);
    if (callbacks.size() == 1) {
      ctx.after(client_options(ctx).callback_time, RunCallback{});
    }
  }
}

void Client::on(Context& ctx, const RunCallback& /*run*/) {
  std::visit([&](const auto& callback) { ctx.call(application, callback); }, callbacks.front());
  callbacks.pop_front();
  if (callbacks.empty()) {
    return_from_close(ctx);
  } else {
    ctx.after(client_options(ctx).callback_time, RunCallback{});
  }
}

void Client::on(Context& ctx, const CallbacksTimeout& /*timeout*/) {
  callbacks.clear();
  ctx.cancel(RunCallback{});
  return_from_close(ctx);
}

}  // namespace weir::zerobus
