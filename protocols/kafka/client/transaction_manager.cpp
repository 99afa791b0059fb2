#include "transaction_manager.hpp"

namespace weir::kafka {

void TransactionManager::on(Context& ctx, const Start& start) {
  transaction = {producer, start.incarnation, 0};
  drive(ctx);
}

void TransactionManager::on(Context& ctx, const Send& send) {
  if (current.is_doomed) {
    ctx.call(application, Accepted{});
    return;
  }
  current.held.push_back(send);
  current.held.back().transaction = transaction;
  drive(ctx);
}

void TransactionManager::on(Context& ctx, const EndTransaction& end) {
  current.ending = end;
  drive(ctx);
}

void TransactionManager::on(Context& ctx, const Completed& completed) {
  unanswered -= completed.records;
  if (completed.failed && epoch) {
    doom(ctx);
  }
  drive(ctx);
}

void TransactionManager::doom(Context& ctx) {
  channel.close(ctx);
  request = Request::none;
  current.is_doomed = true;
  current.held.clear();
  ctx.call(producer, UseEpoch{epoch.value_or(ProducerEpoch{})});
  epoch.reset();
  ctx.call(application, Accepted{});
}

void TransactionManager::drive(Context& ctx) {
  if (channel.busy || ctx.is_armed(Retry{})) {
    return;
  }
  if (!epoch) {
    request = Request::init;
    channel.ask(ctx, cluster(ctx).transaction_coordinator,
                InitProducerId{id, producer_config(ctx).transaction_timeout});
  } else if (!current.held.empty()) {
    release_sends(ctx, *epoch);
  } else if (current.ending && unanswered == 0) {
    end(ctx, *epoch, *current.ending);
  }
}

void TransactionManager::release_sends(Context& ctx, ProducerEpoch now) {
  current.has_begun = true;
  if (cluster(ctx).transaction_version < 2) {
    const auto is_added = [&](const Send& send) { return contains(current.added, send.partition); };
    if (const auto first = std::ranges::find_if_not(current.held, is_added); first != current.held.end()) {
      request = Request::add_partitions;
      channel.ask(ctx, cluster(ctx).transaction_coordinator, AddPartitionsToTxn{id, now, {first->partition}});
      return;
    }
  }
  for (const Send& send : std::exchange(current.held, {})) {
    ++unanswered;
    ctx.call(producer, send);
  }
  if (current.ending) {
    ctx.call(producer, Flush{});
  }
}

void TransactionManager::end(Context& ctx, ProducerEpoch now, const EndTransaction& ending) {
  if (current.is_doomed) {
    conclude(ctx, false);
  } else if (ending.commit && !ending.offsets.empty()) {
    current.has_begun = true;
    if (cluster(ctx).transaction_version < 2 && !contains(current.added, offsets_partition)) {
      request = Request::add_offsets;
      channel.ask(ctx, cluster(ctx).transaction_coordinator, AddOffsetsToTxn{id, now});
    } else {
      request = Request::commit_offsets;
      channel.ask(ctx, cluster(ctx).group_coordinator, TxnOffsetCommit{id, now, ending.group, ending.offsets});
    }
  } else if (current.has_begun) {
    ctx.report(facts::Decided{transaction, ending.commit ? facts::Outcome::in_doubt : facts::Outcome::aborted});
    request = Request::end;
    channel.ask(ctx, cluster(ctx).transaction_coordinator, EndTxn{id, now, ending.commit});
  } else {
    conclude(ctx, ending.commit);
  }
}

void TransactionManager::conclude(Context& ctx, bool committed) {
  if (committed) {
    ctx.report(facts::Decided{transaction, facts::Outcome::committed});
  }
  ctx.call(application, TransactionEnded{committed, current.group_error});
  current = {};
  ++transaction.number;
}

void TransactionManager::on(Context& ctx, const TxnResponse& response) {
  channel.close(ctx);
  const Request answered = std::exchange(request, Request::none);
  if (response.error != Error::NONE) {
    on_error(ctx, response.error);
    return;
  }
  backoff = {};
  if (epoch != response.epoch) {
    epoch = response.epoch;
    ctx.call(producer, UseEpoch{response.epoch});
  }
  if (answered == Request::add_partitions) {
    const auto is_added = [&](const Send& send) { return contains(current.added, send.partition); };
    current.added.push_back(std::ranges::find_if_not(current.held, is_added)->partition);
  } else if (answered == Request::add_offsets) {
    current.added.push_back(offsets_partition);
  } else if (answered == Request::end) {
    conclude(ctx, current.ending && current.ending->commit);
  }
  drive(ctx);
}

void TransactionManager::on(Context& ctx, const OffsetCommitResponse& response) {
  channel.close(ctx);
  request = Request::none;
  const Error error = response.error;
  if (error == Error::CONCURRENT_TRANSACTIONS || error == Error::NETWORK_EXCEPTION || error == Error::PRODUCER_FENCED ||
      error == Error::INVALID_PRODUCER_EPOCH || error == Error::INVALID_TXN_STATE) {
    on_error(ctx, error);
    return;
  }
  // What the group refuses is abortable.
  current.group_error = error;
  current.ending = EndTransaction{error == Error::NONE};
  drive(ctx);
}

void TransactionManager::on_error(Context& ctx, Error error) {
  if (error == Error::CONCURRENT_TRANSACTIONS || error == Error::NETWORK_EXCEPTION) {
    ctx.after(backoff.next(ctx), Retry{});
    return;
  }
  ctx.reach(probes::producer_fenced);
  doom(ctx);
  drive(ctx);
}

void TransactionManager::on_connection_lost(Context& ctx, ConnectionId connection) {
  if (channel.close_if(ctx, connection)) {
    request = Request::none;
    on_error(ctx, Error::NETWORK_EXCEPTION);
  }
}

}  // namespace weir::kafka
