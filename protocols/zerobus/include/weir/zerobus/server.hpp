#pragma once

#include <map>
#include <weir/actor.hpp>
#include <weir/zerobus/wire.hpp>

namespace weir::zerobus {

constexpr LogId write_ahead_log{0};

struct WalEntry {
  Records records;
  Payload payload;
  /// Only a persistent stream's entries say where they stand in it.
  std::optional<PersistentId> stream_id;
  WireOffset offset;
};
BOOST_DESCRIBE_STRUCT(WalEntry, (), (records, payload, stream_id, offset))

/// From the server to the materialiser.
struct LogDurable {
  Position end;
};
BOOST_DESCRIBE_STRUCT(LogDurable, (), (end))

/// One connection, from its create or resume request on.
struct Session {
  enum class State : std::uint8_t { resuming, open, closing, deaf, stuck };

  State state = State::open;
  std::optional<PersistentId> stream_id;
  WireOffset received = no_offset;
  WireOffset written = no_offset;
  WireOffset durable = no_offset;
  WireOffset acked = no_offset;
  bool is_half_closed = false;
};
BOOST_DESCRIBE_ENUM(Session::State, resuming, open, closing, deaf, stuck)
BOOST_DESCRIBE_STRUCT(Session, (), (state, stream_id, received, written, durable, acked, is_half_closed))

/// A request that waits for the next group commit. It can outlive its connection.
struct Received {
  ConnectionId connection;
  WireOffset offset;
  WalEntry entry;
};
BOOST_DESCRIBE_STRUCT(Received, (), (connection, offset, entry))

struct PersistentStream {
  WireOffset written = no_offset;
  WireOffset committed = no_offset;
};
BOOST_DESCRIBE_STRUCT(PersistentStream, (), (written, committed))

/// The ingest service: a write-ahead log with group commit, and periodic cumulative acks.
struct Server {
  struct Recover {};
  struct GroupCommit {};
  struct Synced {};
  struct SendAcks {};
  struct Rotate {
    ConnectionId connection;
  };
  struct ForceClose {
    ConnectionId connection;
  };
  struct Repeat {
    ConnectionId connection;
    bool close_signal = false;
  };

  using Inputs = weir::Inputs<CreateIngestStreamRequest, CreatePersistentStreamRequest, ResumeIngestStreamRequest,
                              IngestRecordRequest, IngestRecordBatchRequest, Recover, GroupCommit, Synced, SendAcks,
                              Rotate, ForceClose, Repeat, HalfClose>;

  ActorId materialiser;
  std::map<ConnectionId, Session> sessions;
  std::vector<Received> group;
  bool recovering = false;
  bool syncing = false;
  std::map<PersistentId, PersistentStream> streams;
  PersistentId next_stream_id;
  std::uint32_t rotations = 0;

  // Sessions: server/sessions.cpp.
  void on(Context& ctx, const CreateIngestStreamRequest& request);
  void on(Context& ctx, const CreatePersistentStreamRequest& request);
  void on(Context& ctx, const ResumeIngestStreamRequest& request);
  void on(Context& ctx, const IngestRecordRequest& request);
  void on(Context& ctx, const HalfClose& half_close);
  void on(Context& ctx, const Rotate& rotate);
  void on(Context& ctx, const ForceClose& close);
  void on(Context& ctx, const Repeat& repeat) const;
  void on(Context& ctx, const Disconnected& disconnected);
  void on(Context& ctx, const Stop& stop);

  // The log and acks: server/log.cpp.
  void on(Context& ctx, const Start& start);
  void on(Context& ctx, const Recover& recover);
  void on(Context& ctx, const GroupCommit& commit);
  void on(Context& ctx, const Synced& synced);
  void on(Context& ctx, const SendAcks& send);

 private:
  Session* open_session(Context& ctx, std::optional<PersistentId> resumed = std::nullopt);
  void end_drained_sessions(Context& ctx);
  Session& session_on(Context& ctx, ConnectionId connection);
  [[nodiscard]] bool knows_what_is_committed(const Context& ctx, PersistentId id) const;
  void answer_resume(Context& ctx, ConnectionId connection, Session& session);
  [[nodiscard]] bool has_sibling(ConnectionId connection) const;
  bool gets_stuck(Context& ctx, Session& session) const;
  void end_session(Context& ctx, ConnectionId connection, Status status);
  void forget_session(Context& ctx, ConnectionId connection, bool rejected);

  void schedule_commit(Context& ctx);
  void acknowledge_written(Context& ctx);
  static void misbehave(Context& ctx, ConnectionId connection, const Session& session);
};
BOOST_DESCRIBE_STRUCT(Server::Rotate, (), (connection))
BOOST_DESCRIBE_STRUCT(Server::ForceClose, (), (connection))
BOOST_DESCRIBE_STRUCT(Server::Repeat, (), (connection, close_signal))
BOOST_DESCRIBE_STRUCT(Server, (),
                      (materialiser, sessions, group, recovering, syncing, streams, next_stream_id, rotations))

}  // namespace weir::zerobus
