#pragma once

#include <weir/system.hpp>

#include "workers.hpp"

namespace weir::differential {

struct Terminate {};

/// The application on one server: it polls without a pause, and runs what its `Scheduler` picks.
template <class Scheduler>
struct Server {
  using Inputs = InputsOf<Scheduler, kafka::JoinDue, kafka::LeaveDue, kafka::Polled, kafka::Rebalanced,
                          kafka::CommitDone, kafka::WorkDone, kafka::AskProgress, Terminate>;

  ActorId consumer;
  Workers workers;
  Scheduler scheduler;

  void on(Context& ctx, const Start& start) {
    if (kafka::plan_life(ctx, workers.server, start)) {
      on(ctx, kafka::JoinDue{});
    }
  }
  void on(Context& ctx, const kafka::JoinDue& /*due*/) { ctx.call(consumer, kafka::Poll{}); }

  void on(Context& ctx, const kafka::Polled& polled) {
    scheduler.take(ctx, polled.records);
    if (ctx.fails(spot_termination) && !ctx.is_armed(Terminate{})) {
      ctx.after(options(ctx).spot_notice, Terminate{});
      scheduler.hear_notice(ctx);
    }
    dispatch(ctx);
    ctx.call(ctx.sender(), kafka::Poll{});
  }

  void on(Context& ctx, const kafka::WorkDone& done) {
    if (const Workers::Task task = workers.finish(ctx, done.worker); task.is_stale) {
      ctx.reach(probes::stale_work);
    } else {
      scheduler.finish(ctx, task.record);
    }
    dispatch(ctx);
  }

  void on(Context& ctx, const kafka::Rebalanced& change) {
    for (const Partition partition : change.revoked) {
      revoke(ctx, partition);
    }
  }

  /// Its work is lost, and its replacement joins the group as a new member.
  void on(Context& ctx, const Terminate& /*terminate*/) {
    workers.abort(ctx);
    scheduler.be_replaced();
    ctx.call(consumer, kafka::Resubscribe{});
  }

  void on(Context& ctx, const kafka::LeaveDue& /*due*/) {
    ctx.cancel(kafka::JoinDue{});
    ctx.cancel(Terminate{});
    ctx.call(consumer, kafka::Close{});
    for (Partition partition; partition.value < kafka::cluster(ctx).num_partitions; ++partition) {
      revoke(ctx, partition);
    }
  }

  void on(Context& ctx, const kafka::AskProgress& request) {
    if (workers.are_idle() && scheduler.is_idle()) {
      ctx.call(consumer, request);
    }
  }
  void on(Context& /*ctx*/, const kafka::CommitDone& /*done*/) {}

  template <HandledBy<Scheduler> Input>
  void on(Context& ctx, const Input& input) {
    scheduler.on(ctx, input);
    dispatch(ctx);
  }

  void revoke(Context& ctx, Partition partition) {
    workers.disown(partition);
    scheduler.revoke(ctx, partition);
  }

  void dispatch(Context& ctx) {
    while (Job* const job = workers.has_free() ? scheduler.next(ctx, workers) : nullptr) {
      workers.begin(ctx, *job);
    }
  }

  BOOST_DESCRIBE_CLASS(Server, (), (consumer, workers, scheduler), (), ())
};

}  // namespace weir::differential
