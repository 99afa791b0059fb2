#include "applications.hpp"

namespace weir::pulsar {

void Source::on(Context& ctx, const NextRecord& /*next*/) {
  const Options& option = options(ctx);
  if (sent == option.records) {
    ctx.finish();
    return;
  }
  ctx.call(producer, Publish{{static_cast<std::uint16_t>(sent++ % option.inputs())}, option.send == SendStyle::sync});
}

void Source::on(Context& ctx, const Accepted& /*accepted*/) const {
  if (const Options& option = options(ctx); option.send == SendStyle::async && sent < option.records) {
    ctx.after(option.produce_interval, NextRecord{});
  }
}

void Source::on(Context& ctx, const Completed& completion) {
  const Options& option = options(ctx);
  completed += completion.messages;
  if (completed == option.records) {
    ctx.finish();
  } else if (option.send == SendStyle::sync) {
    ctx.after(option.produce_interval, NextRecord{});
  }
}

// Consumers join one after another, and the last may leave for good.
void Processor::on(Context& ctx, const Start& start) const {
  const Options& option = options(ctx);
  ctx.note(facts::Staffed{ctx.self()});
  const Duration wait = start.incarnation == 0 ? option.join_interval * rank : Duration{};
  if (option.leave_after && rank > 0 && rank + 1 == option.consumers) {
    ctx.after(wait + *option.leave_after, LeaveDue{});
  }
  if (wait > Duration{}) {
    ctx.after(wait, ReceiveDue{});
  } else {
    on(ctx, ReceiveDue{});
  }
}

void Processor::on(Context& ctx, const Received& received) {
  constexpr std::uint32_t slowest_factor = 4;
  const Duration time = options(ctx).processing_time * (1 + ctx.choose(slowest_factor));
  ctx.note(facts::Working{time});
  ctx.after(time, WorkDone{received.message});
}

void Processor::on(Context& ctx, const WorkDone& done) const {
  const Options& option = options(ctx);
  const Origin origin = done.message.origin();
  if (option.is_poison(origin.record) || ctx.fails(processing_fails)) {
    fail(ctx, done.message);
    return;
  }
  const bool is_ordered_by_key = option.type == SubscriptionType::Key_Shared;
  ctx.report(facts::Processed{origin.record, log_of(origin.partition), origin.index,
                              is_ordered_by_key ? option.key_of(origin.record).value : 0});
  ctx.report(facts::Handled{log_of(done.message.partition), done.message.index});
  ctx.call(consumer, Acknowledge{done.message});
  ctx.call(consumer, Receive{});
}

void Processor::fail(Context& ctx, const Message& message) const {
  const Options& option = options(ctx);
  const Origin origin = message.origin();
  const auto carried = option.retries_by_topic() ? std::optional(origin.reconsume_times) : std::nullopt;
  ctx.report(facts::AttemptFailed{origin.record, carried});
  ctx.report(facts::Rejected{origin.record, carried.value_or(message.redelivery_count)});
  if (option.on_failure == OnFailure::redeliver) {
    ctx.call(consumer, RedeliverUnacknowledged{message.partition});
    ctx.after(option.nack_delay, ReceiveDue{});
    return;
  }
  if (option.on_failure == OnFailure::nack) {
    ctx.call(consumer, NegativeAcknowledge{message});
  }
  ctx.call(consumer, Receive{});
}

}  // namespace weir::pulsar
