#pragma once

#include <deque>
#include <variant>
#include <weir/actor.hpp>
#include <weir/zerobus/api.hpp>

namespace weir::zerobus {

enum class Phase : std::uint8_t { closed, connecting, backing_off, streaming, paused, half_closed };
BOOST_DESCRIBE_ENUM(Phase, closed, connecting, backing_off, streaming, paused, half_closed)

struct Waiter {
  Waiting purpose = Waiting::for_offset;
  LogicalOffset offset;
};
BOOST_DESCRIBE_STRUCT(Waiter, (), (purpose, offset))

/// The state of one connection's acks. It starts afresh with each connection.
struct Transport {
  ConnectionId connection;
  WireOffset next_offset;
  WireOffset last_ack = no_offset;
  std::uint32_t replaying = 0;   ///< How much of the buffer has yet to be sent again.
  bool sender_was_idle = false;  ///< It was waiting for input when the pause began, so one more item goes out.
  bool is_closing = false;       ///< It was half-closed by a close whose flush had timed out.
};
BOOST_DESCRIBE_STRUCT(Transport, (), (connection, next_offset, last_ack, replaying, sender_was_idle, is_closing))

/// What the SDK calls a stream: its buffer, its offsets and how far recovery has got.
struct StreamObject {
  StreamId id;
  Phase phase = Phase::closed;
  bool created = false;
  bool failed = false;
  std::optional<PersistentId> persistent_id;
  std::uint32_t failed_attempts = 0;
  bool retried_authentication = false;

  /// The SDK's two queues, which share one capacity: the first `sent` items, then the unsent.
  std::deque<Submission> buffer;
  std::uint32_t sent = 0;
  LogicalOffset next_offset;
  LogicalOffset watermark{-1};
  std::uint32_t submitted_records = 0;
  std::uint32_t acked_records = 0;
};
BOOST_DESCRIBE_STRUCT(StreamObject, (),
                      (id, phase, created, failed, persistent_id, failed_attempts, retried_authentication, buffer, sent,
                       next_offset, watermark, submitted_records, acked_records))

/// The Zerobus SDK, serving one application thread with one stream at a time.
struct Client {
  struct ConnectTimeout {};
  struct BackoffOver {};
  struct SendNext {};
  struct AckTimeout {};
  struct PauseOver {};
  struct WaitTimeout {};
  struct RunCallback {};
  struct CallbacksTimeout {};
  struct RunDeferred {};

  using Inputs = weir::Inputs<CreateStream, Ingest, WaitForOffset, Flush, Close, GetUnackedBatches, WaitTimeout,
                              RunCallback, CallbacksTimeout, CreateIngestStreamResponse, ResumeIngestStreamResponse,
                              IngestRecordResponse, CloseStreamSignal, FinalStatus, ConnectTimeout, BackoffOver,
                              SendNext, AckTimeout, PauseOver, RunDeferred>;

  ActorId server;
  ActorId application;
  StreamObject stream;
  Transport transport;
  std::optional<Ingest> blocked;
  std::optional<Waiter> waiter;
  std::optional<Closed> close_result;  ///< Held back until the callbacks have run.
  std::vector<Submission> unacked;
  std::deque<std::variant<OnAck, OnError>> callbacks;
  std::vector<Ingest> deferred;  ///< Their calls have returned, but they have yet to reach the stream.

  // Towards the application: client/api.cpp.
  void on(Context& ctx, const CreateStream& create);
  void on(Context& ctx, const Ingest& ingest);
  void on(Context& ctx, const RunDeferred& run);
  void on(Context& ctx, const WaitForOffset& wait);
  void on(Context& ctx, const Flush& flush);
  void on(Context& ctx, const Close& close);
  void on(Context& ctx, const GetUnackedBatches& get) const;
  void on(Context& ctx, const WaitTimeout& timeout);
  void on(Context& ctx, const RunCallback& run);
  void on(Context& ctx, const CallbacksTimeout& timeout);

  // Sending and acks: client/acks.cpp.
  void on(Context& ctx, const SendNext& next);
  void on(Context& ctx, const IngestRecordResponse& response);
  void on(Context& ctx, const AckTimeout& timeout);

  // Connecting, rotation and recovery: client/recovery.cpp.
  void on(Context& ctx, const CreateIngestStreamResponse& response);
  void on(Context& ctx, const ResumeIngestStreamResponse& response);
  void on(Context& ctx, const CloseStreamSignal& signal);
  void on(Context& ctx, const PauseOver& over);
  void on(Context& ctx, const FinalStatus& end);
  void on(Context& ctx, const Disconnected& disconnected);
  void on(Context& ctx, const ConnectTimeout& timeout);
  void on(Context& ctx, const BackoffOver& over);

 private:
  [[nodiscard]] bool is_full(const Context& ctx) const;
  Submission enqueue(Context& ctx, const Ingest& ingest);
  void admit(Context& ctx, const Ingest& ingest);
  void defer(Context& ctx, const Ingest& ingest);
  void announce_creation(Context& ctx);
  void begin_wait(Context& ctx, Waiter wait);
  void end_wait(Context& ctx, WaitResult result);
  void wake_application(Context& ctx);
  void queue_callback(Context& ctx, const std::variant<OnAck, OnError>& callback);
  void finish_close(Context& ctx, WaitResult flush);
  void return_from_close(Context& ctx);
  void shut(Context& ctx);
  void fail_terminally(Context& ctx);

  void pump(Context& ctx);
  [[nodiscard]] bool may_send() const;
  void send_next(Context& ctx);

  void accept_ack(Context& ctx, std::int32_t submissions, std::uint32_t eligible);
  void refuse_ack(Context& ctx, Status status);
  void restart_ack_timeout(Context& ctx) const;

  void connect(Context& ctx);
  void begin_streaming(Context& ctx);
  [[nodiscard]] bool is_owed_late_acks(const Context& ctx) const;
  void half_close(Context& ctx);
  void hang_up(Context& ctx);
  void reconnect(Context& ctx);
  void on_failure(Context& ctx, Status status);
};
BOOST_DESCRIBE_STRUCT(Client, (),
                      (server, application, stream, transport, blocked, waiter, close_result, unacked, callbacks,
                       deferred))

}  // namespace weir::zerobus
