// The server's side of each connection: opening, receiving, rotating and ending it.
#include <algorithm>
#include <weir/zerobus/server.hpp>

#include "../shared.hpp"

namespace weir::zerobus {

Session& Server::session_on(Context& ctx, ConnectionId connection) {
  const auto session = sessions.find(connection);
  ctx.require(session != sessions.end(), "A timer or a request that waits does not outlive its session");
  return session->second;
}

Session* Server::open_session(Context& ctx, std::optional<PersistentId> resumed) {
  const ConnectionId connection = ctx.connection();
  if (const bool rejects = ctx.fails(server_rejects); rejects || ctx.fails(server_unavailable)) {
    end_session(ctx, connection, rejects ? Status::unauthenticated : Status::unavailable);
    return nullptr;
  }
  std::vector<ConnectionId> older;
  for (const auto& [other, session] : sessions) {
    if (server_options(ctx).has_real_clients ? resumed && session.stream_id == resumed
                                             : other.opener == connection.opener) {
      older.push_back(other);
    }
  }
  if (!older.empty() && decide(ctx, server_options(ctx).fences_old_connection)) {
    for (const ConnectionId other : older) {
      end_session(ctx, other, Status::unavailable);
    }
  }
  if (const auto limit = server_options(ctx).max_rotations; !limit || rotations < *limit) {
    rotations += limit ? 1U : 0U;
    ctx.after(server_options(ctx).rotation_interval, Rotate{connection});
  }
  return &sessions[connection];
}

void Server::on(Context& ctx, const CreateIngestStreamRequest& /*request*/) {
  if (open_session(ctx) != nullptr) {
    ctx.send(ctx.connection(), CreateIngestStreamResponse{});
  }
}

void Server::on(Context& ctx, const CreatePersistentStreamRequest& /*request*/) {
  if (Session* const session = open_session(ctx)) {
    session->stream_id = next_stream_id;
    ++next_stream_id.serial;
    ctx.send(ctx.connection(), CreateIngestStreamResponse{session->stream_id});
  }
}

void Server::on(Context& ctx, const ResumeIngestStreamRequest& request) {
  if (decide(ctx, server_options(ctx).expires_streams)) {
    end_session(ctx, ctx.connection(), Status::not_found);
  } else if (Session* const session = open_session(ctx, request.stream_id)) {
    *session = {Session::State::resuming, request.stream_id};
    if (knows_what_is_committed(ctx, request.stream_id)) {
      answer_resume(ctx, ctx.connection(), *session);
    }
  }
}

// Until its log is synced, a restarted server cannot tell.
bool Server::knows_what_is_committed(const Context& ctx, PersistentId id) const {
  if (recovering || !server_options(ctx).has_real_clients) {
    return !recovering;
  }
  const auto stream = streams.find(id);
  return (stream == streams.end() || stream->second.written == stream->second.committed) &&
         std::ranges::none_of(group, [&](const Received& request) { return request.entry.stream_id == id; });
}

void Server::answer_resume(Context& ctx, ConnectionId connection, Session& session) {
  const auto stream = streams.find(session.stream_id.value_or(PersistentId{}));
  const WireOffset committed = stream == streams.end() ? no_offset : stream->second.committed;
  session = {.stream_id = session.stream_id,
             .received = committed,
             .written = committed,
             .durable = committed,
             .acked = committed};
  ctx.send(connection, ResumeIngestStreamResponse{committed == no_offset ? std::nullopt : std::optional(committed)});
}

void Server::on(Context& ctx, const IngestRecordRequest& request) {
  const ConnectionId connection = ctx.connection();
  const auto found = sessions.find(connection);
  if (found == sessions.end()) {
    end_session(ctx, connection, Status::failed_precondition);  // No stream has been created on it.
    return;
  }
  Session& session = found->second;
  if (session.state == Session::State::closing && !decide(ctx, server_options(ctx).accepts_while_closing)) {
    // Dropping one request and taking the next would leave a hole under a cumulative ack.
    session.state = Session::State::deaf;
  }
  if (session.state == Session::State::deaf || session.state == Session::State::stuck || gets_stuck(ctx, session)) {
    return;
  }
  if (request.offset_id != session.received + 1 && decide(ctx, server_options(ctx).fails_on_offset_gap)) {
    end_session(ctx, connection, Status::failed_precondition);
    return;
  }
  if (const bool rejects = ctx.fails(server_rejects); rejects || ctx.fails(server_unavailable)) {
    end_session(ctx, connection, rejects ? Status::invalid_argument : Status::unavailable);
    return;
  }
  if (sessions.size() > 1 && has_sibling(connection)) {
    ctx.reach(probes::overlapping_connections);
  }
  session.received = request.offset_id;
  const WireOffset place = session.stream_id ? request.offset_id : WireOffset{};
  group.push_back({connection, request.offset_id, {request.records, request.payload, session.stream_id, place}});
  misbehave(ctx, connection, session);
  schedule_commit(ctx);
}

void Server::on(Context& ctx, const HalfClose& /*half_close*/) {
  if (const auto session = sessions.find(ctx.connection()); session != sessions.end()) {
    session->second.is_half_closed = true;
    end_drained_sessions(ctx);
  } else {
    end_session(ctx, ctx.connection(), Status::ok);
  }
}

void Server::end_drained_sessions(Context& ctx) {
  for (auto next = sessions.begin(); next != sessions.end();) {
    const auto& [connection, session] = *next++;
    if (session.is_half_closed && session.acked >= session.received && session.state != Session::State::stuck &&
        std::ranges::count(group, connection, &Received::connection) == 0) {
      end_session(ctx, connection, Status::ok);
    }
  }
}

bool Server::has_sibling(ConnectionId connection) const {
  const auto first = sessions.lower_bound({connection.opener, connection.acceptor, 0});
  const auto second = std::next(first);
  return second != sessions.end() && second->first.opener == connection.opener;
}

bool Server::gets_stuck(Context& ctx, Session& session) const {
  const bool on_close_signal = ctx.fails(stuck_on_close_signal);
  if (!on_close_signal && (session.acked == no_offset || !ctx.fails(stuck_on_ack))) {
    return false;
  }
  session.state = Session::State::stuck;
  ctx.cancel(Rotate{ctx.connection()});
  ctx.cancel(ForceClose{ctx.connection()});
  on(ctx, Repeat{ctx.connection(), on_close_signal});
  return true;
}

void Server::on(Context& ctx, const Repeat& repeat) const {
  if (repeat.close_signal) {
    ctx.send_keep_alive(repeat.connection, CloseStreamSignal{server_options(ctx).close_signal});
  } else {
    ctx.send_keep_alive(repeat.connection, IngestRecordResponse{sessions.at(repeat.connection).acked});
  }
  // Often enough to put off the pause that each signal begins.
  const Duration interval =
      repeat.close_signal ? server_options(ctx).close_signal / 4 : server_options(ctx).stuck_ack_interval;
  ctx.keep_alive(std::max<Duration>(interval, std::chrono::milliseconds(100)), repeat);
}

void Server::on(Context& ctx, const Rotate& rotate) {
  Session& session = session_on(ctx, rotate.connection);
  if (session.state == Session::State::resuming) {
    end_session(ctx, rotate.connection, Status::ok);
    return;
  }
  session.state = Session::State::closing;
  ctx.send(rotate.connection, CloseStreamSignal{server_options(ctx).close_signal});
  ctx.timeout(server_options(ctx).close_signal, ForceClose{rotate.connection}, rotate.connection);
}

void Server::on(Context& ctx, const ForceClose& close) { end_session(ctx, close.connection, Status::ok); }

void Server::on(Context& ctx, const Disconnected& /*disconnected*/) { forget_session(ctx, ctx.connection(), false); }

void Server::on(Context& ctx, const Stop& /*stop*/) {
  while (!sessions.empty()) {
    end_session(ctx, sessions.begin()->first, Status::unavailable);
  }
}

void Server::end_session(Context& ctx, ConnectionId connection, Status status) {
  ctx.send(connection, FinalStatus{status});
  ctx.close(connection);
  forget_session(ctx, connection, is_fatal(status));
}

void Server::forget_session(Context& ctx, ConnectionId connection, bool rejected) {
  sessions.erase(connection);
  ctx.cancel(Rotate{connection});
  ctx.cancel(ForceClose{connection});
  ctx.cancel(Repeat{connection, false});
  ctx.cancel(Repeat{connection, true});

  // A prefix of what it had delivered may still be written, even after the client has reconnected.
  const auto waiting = static_cast<std::uint32_t>(std::ranges::count(group, connection, &Received::connection));
  std::uint32_t kept = decide(
      ctx, rejected ? server_options(ctx).keeps_before_rejection : server_options(ctx).keeps_at_disconnect, 0, waiting);
  for (Received& request : group) {
    if (request.connection == connection && kept > 0) {
      request = {{}, {}, request.entry};
      --kept;
    }
  }
  std::erase_if(group, [&](const Received& request) { return request.connection == connection; });
  if (group.empty()) {
    ctx.cancel(GroupCommit{});
  }
}

}  // namespace weir::zerobus
