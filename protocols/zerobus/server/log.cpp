// The server's write-ahead log: recovery, group commit and cumulative acks.
#include <weir/zerobus/server.hpp>

#include "../shared.hpp"

namespace weir::zerobus {

// The page cache outlives a crash, so what the log holds may not be durable yet: it is synced first.
void Server::on(Context& ctx, const Start& start) {
  next_stream_id.incarnation = start.incarnation;
  if (ctx.log_end(write_ahead_log) > Position{}) {
    recovering = true;
    soon(ctx, *this, server_options(ctx).recovery_time, Recover{});
  }
}

void Server::on(Context& ctx, const Recover& /*recover*/) {
  ctx.reach(probes::log_recovered);
  for (Position position; position < ctx.log_end(write_ahead_log); ++position) {
    if (const auto entry = ctx.read<WalEntry>(write_ahead_log, position); entry.stream_id) {
      streams[*entry.stream_id].written = entry.offset;
    }
  }
  syncing = true;
  ctx.sync(write_ahead_log, Synced{});
}

// One sync is outstanding at a time; what arrives meanwhile forms the next group.
void Server::schedule_commit(Context& ctx) {
  if (!group.empty() && !syncing && !recovering) {
    soon(ctx, *this, server_options(ctx).group_commit, GroupCommit{});
  }
}

void Server::on(Context& ctx, const GroupCommit& /*commit*/) {
  for (const auto& [connection, offset, entry] : group) {
    // A persistent stream stores each offset once, whichever connection brings it.
    if (!entry.stream_id || entry.offset > streams[*entry.stream_id].written) {
      ctx.append(write_ahead_log, entry);
      if (entry.stream_id) {
        streams[*entry.stream_id].written = entry.offset;
      }
    }
    if (connection) {
      session_on(ctx, connection).written = offset;
    }
  }
  group.clear();
  syncing = true;
  ctx.sync(write_ahead_log, Synced{});

  if (bugs(ctx).ack_before_sync) {
    acknowledge_written(ctx);
  }
  if (bugs(ctx).materialise_before_sync) {
    ctx.call(materialiser, LogDurable{ctx.log_end(write_ahead_log)});
  }
}

void Server::on(Context& ctx, const Synced& /*synced*/) {
  ctx.require(syncing, "The log has one sync in progress at a time");
  syncing = false;
  for (auto& [id, stream] : streams) {
    stream.committed = stream.written;
  }
  recovering = false;
  for (auto& [connection, session] : sessions) {
    if (session.state == Session::State::resuming &&
        knows_what_is_committed(ctx, session.stream_id.value_or(PersistentId{}))) {
      answer_resume(ctx, connection, session);
    }
  }
  ctx.call(materialiser, LogDurable{ctx.log_end(write_ahead_log)});
  acknowledge_written(ctx);
  schedule_commit(ctx);
}

void Server::acknowledge_written(Context& ctx) {
  bool owes_ack = false;
  for (auto& [connection, session] : sessions) {
    session.durable = session.written;
    owes_ack = owes_ack || session.acked < session.durable;
  }
  if (owes_ack) {
    soon(ctx, *this, server_options(ctx).ack_interval, SendAcks{});
  }
}

void Server::on(Context& ctx, const SendAcks& /*send*/) {
  for (auto& [connection, session] : sessions) {
    if (session.acked >= session.durable) {
      continue;
    }
    const auto owed = static_cast<std::uint32_t>(session.durable - session.acked);
    session.acked = session.acked + static_cast<std::int32_t>(decide(ctx, server_options(ctx).ack_covers, 1, owed));
    ctx.require(session.acked <= session.durable, "An ack covers only what is durable");
    ctx.send(connection, IngestRecordResponse{session.acked});
    misbehave(ctx, connection, session);
    if (session.acked < session.durable) {
      ctx.after(server_options(ctx).ack_interval, SendAcks{});
    }
    if (session.state == Session::State::open && ctx.fails(server_rotates)) {
      ctx.cancel(Rotate{connection});
      on(ctx, Rotate{connection});
    }
  }
  end_drained_sessions(ctx);
}

// Only acks that a client can tell to be wrong: a false ack of something sent would fool any client.
void Server::misbehave(Context& ctx, ConnectionId connection, const Session& session) {
  const bool may_be_false = ctx.fails(bad_acks);
  if (may_be_false || ctx.fails(stale_acks)) {
    ctx.report(facts::BadAckInjected{});
    const WireOffset stale = std::max(session.acked - 1, no_offset);
    const std::array<std::optional<WireOffset>, 3> acks{stale, std::nullopt, server_options(ctx).never_sent};
    ctx.send(connection, IngestRecordResponse{acks.at(ctx.choose(may_be_false ? 3 : 2))});
  }
}

}  // namespace weir::zerobus
