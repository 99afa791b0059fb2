#include <weir/zerobus/producer.hpp>

#include "../shared.hpp"

namespace weir::zerobus {

void Source::on(Context& ctx, const Subscribe& /*subscribe*/) const { ctx.call(ctx.sender(), Subscribed{confirmed}); }

void Source::on(Context& ctx, const Confirm& confirm) {
  if (confirm.count > confirmed) {
    ctx.report(facts::Confirmed{Payload{ctx.self(), confirmed}.originals(confirm.count - confirmed)});
    confirmed = confirm.count;
  }
}

void Producer::on(Context& ctx, const Start& start) {
  stream = {client, start.incarnation, 0};
  ctx.call(source, Subscribe{});
}

void Producer::on(Context& ctx, const Subscribed& subscribed) {
  next_original = subscribed.first_unconfirmed;
  if (next_original == application_options(ctx).records) {
    ctx.finish();
    return;
  }
  if (next_original > 0) {
    ctx.reach(probes::source_redelivers);
  }
  ctx.call(client, CreateStream{stream});
}

void Producer::on(Context& ctx, const StreamCreated& created) {
  unconfirmed = created.last_reingested;
  ctx.after(application_options(ctx).ingest_interval, Produce{});
}

void Producer::on(Context& ctx, const CreationFailed& /*failed*/) { recreate_or_finish(ctx); }

void Producer::on(Context& ctx, const TryAgain& /*again*/) const { ctx.call(client, CreateStream{stream}); }

void Producer::on(Context& ctx, const Produce& /*produce*/) const {
  if (next_original < application_options(ctx).records) {
    // Sizes go round from 1 to batch_records, so single records and batches mix.
    const std::uint32_t count = 1 + (next_original % application_options(ctx).batch_records);
    ctx.call(client,
             Ingest{{source, next_original}, std::min(count, application_options(ctx).records - next_original)});
  } else if (unconfirmed && application_options(ctx).confirm == ConfirmOn::wait) {
    wait_for(ctx, Waiting::for_offset);
  } else if (unconfirmed && application_options(ctx).confirm == ConfirmOn::flush) {
    wait_for(ctx, Waiting::for_flush);
  } else {
    wait_for(ctx, Waiting::to_close);
  }
}

void Producer::on(Context& ctx, const Ingested& ingested) {
  const Submission& submission = ingested.submission;
  unconfirmed = submission;
  next_original = submission.originals().end();
  if (application_options(ctx).confirm == ConfirmOn::ingest) {
    ctx.call(source, Confirm{next_original});
  }
  if (application_options(ctx).wait == Wait::each) {
    wait_for(ctx, Waiting::for_offset);
  } else if (application_options(ctx).wait == Wait::flush &&
             static_cast<std::uint32_t>(submission.offset.value + 1) % application_options(ctx).flush_every == 0) {
    wait_for(ctx, Waiting::for_flush);
  } else {
    ctx.after(application_options(ctx).ingest_interval, Produce{});
  }
}

void Producer::on(Context& ctx, const IngestRefused& /*refused*/) { abandon_stream(ctx); }

void Producer::wait_for(Context& ctx, Waiting purpose) const {
  if (purpose == Waiting::for_offset && unconfirmed) {
    ctx.call(client, WaitForOffset{unconfirmed->offset});
  } else if (purpose == Waiting::to_close) {
    ctx.call(client, Close{});
  } else {
    ctx.call(client, Flush{});
  }
}

void Producer::on(Context& ctx, const WaitEnded& ended) { after_wait(ctx, ended.result, Waiting::for_offset); }

void Producer::on(Context& ctx, const FlushEnded& ended) { after_wait(ctx, ended.result, Waiting::for_flush); }

void Producer::after_wait(Context& ctx, WaitResult result, Waiting purpose) {
  if (result == WaitResult::timed_out && application_options(ctx).on_wait_timeout == OnWaitTimeout::retry) {
    wait_for(ctx, purpose);
  } else if (result != WaitResult::durable || !unconfirmed) {
    abandon_stream(ctx);
  } else {
    const bool confirms =
        application_options(ctx).confirm == (purpose == Waiting::for_offset ? ConfirmOn::wait : ConfirmOn::flush);
    take_as_durable(ctx, *unconfirmed, confirms);
    if (confirms) {
      unconfirmed.reset();
    }
    ctx.after(application_options(ctx).ingest_interval, Produce{});
  }
}

void Producer::take_as_durable(Context& ctx, const Submission& submission, bool confirms) const {
  ctx.report(facts::Assured{submission.records.stream, submission.records.end()});
  if (confirms) {
    ctx.call(source, Confirm{submission.originals().end()});
  }
}

void Producer::abandon_stream(Context& ctx) {
  unconfirmed.reset();
  wait_for(ctx, Waiting::to_close);
}

void Producer::on(Context& ctx, const Closed& closed) {
  if (closed.succeeded && unconfirmed && application_options(ctx).confirm == ConfirmOn::close) {
    take_as_durable(ctx, *unconfirmed, true);
  }
  unconfirmed.reset();
  ctx.call(client, GetUnackedBatches{});
}

void Producer::on(Context& ctx, const UnackedBatches& unacked) {
  for (const Submission& batch : unacked.batches) {
    ctx.reach(probes::handed_back);
    ctx.report(facts::Failed{batch.records});
  }
  ctx.report(facts::Ended{stream});
  if (unacked.batches.empty() && next_original == application_options(ctx).records) {
    ctx.finish();
  } else {
    recreate_or_finish(ctx);
  }
}

void Producer::recreate_or_finish(Context& ctx) {
  if (stream.number == application_options(ctx).recreate_attempts) {
    ctx.reach(probes::gave_up);
    ctx.finish();
    return;
  }
  ++stream.number;
  ctx.after(recreate_pause, TryAgain{});
}

void Producer::on(Context& ctx, const OnAck& callback) const {
  take_as_durable(ctx, callback.submission, application_options(ctx).confirm == ConfirmOn::callback);
}

// The records themselves come back from GetUnackedBatches.
void Producer::on(Context& ctx, const OnError& /*callback*/) { ctx.reach(probes::error_callback); }

}  // namespace weir::zerobus
