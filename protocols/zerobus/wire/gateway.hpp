#pragma once

#include <deque>
#include <weir/detail/outside.hpp>
#include <weir/zerobus/table.hpp>

#include "calls.hpp"

namespace weir::zerobus {

/// Stands between the real clients and the simulated network, and reports what passes it. To the server a request is
/// one record, whose payload is its number in the gateway's ledger. So the gateway also reads the table.
class Gateway {
 public:
  struct Peers {
    ActorId server;
    ActorId materialiser;
    ActorId table;
    ActorId workload;
  };
  struct Drained {};

  using Inputs = weir::Inputs<CallOpened, Requests, CallHalfClosed, CallEnded, detail::OutsideEnded, Drained,
                              CreateIngestStreamResponse, ResumeIngestStreamResponse, IngestRecordResponse,
                              CloseStreamSignal, FinalStatus, TableChanged, Rows, CaughtUp>;

  explicit Gateway(const Peers& peers) : peers_(peers) {}

  // Calls: gateway.cpp.
  void on(Context& ctx, const CallOpened& opened);
  void on(Context& ctx, const Requests& requests);
  void on(Context& ctx, const CallHalfClosed& closed);
  void on(Context& ctx, const CallEnded& ended);
  void on(Context& ctx, const CreateIngestStreamResponse& response);
  void on(Context& ctx, const ResumeIngestStreamResponse& response);
  void on(Context& ctx, const IngestRecordResponse& response);
  void on(Context& ctx, const CloseStreamSignal& signal);
  void on(Context& ctx, const FinalStatus& end);
  void on(Context& ctx, const Disconnected& disconnected);
  void on(Context& ctx, const detail::OutsideEnded& ended);
  static void on(Context& ctx, const Drained& /*drained*/) { ctx.finish(); }

  // The table: gateway_reader.cpp.
  void on(Context& ctx, const TableChanged& changed) const;
  void on(Context& ctx, const Rows& answer);
  void on(Context& ctx, const FinalRead& read) const;
  void on(Context& ctx, const CaughtUp& caught_up);

 private:
  struct Call {
    CallId id = 0;
    ActorId program;
    StreamId stream;  ///< Its records are the offsets. The calls of a persistent stream share it.
    std::optional<PersistentId> persistent_id;
    std::deque<Requests> unacked;
    std::uint32_t offsets_sent = 0;
  };
  struct Persistent {
    StreamId stream;
    std::uint32_t acked = 0;
    std::deque<Requests> unacked;  ///< Of the call that ended last.
  };
  struct LedgerEntry {
    std::uint32_t first_payload = 0;
    Requests requests;
  };

  Call& call_here(Context& ctx);
  void acknowledge(Context& ctx, const Call& call, std::deque<Requests>& unacked, WireOffset through);
  void forget(Context& ctx, ConnectionId connection);
  /// Calls `visit` with what the rows hold, in their order and as few parts as can be.
  void look_up(std::span<const Row> rows, const std::function<void(const Requests&)>& visit) const;
  void read_back(Context& ctx, std::span<const Row> rows) const;

  Peers peers_;
  std::map<ConnectionId, Call> calls_;
  std::map<CallId, ConnectionId> connections_;
  std::map<PersistentId, Persistent> persistent_;
  std::deque<LedgerEntry> ledger_;
  std::uint32_t payloads_ = 0;
  Position next_row_;
  bool is_reading_back_ = false;
};

}  // namespace weir::zerobus
