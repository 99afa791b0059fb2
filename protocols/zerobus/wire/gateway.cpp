#include "gateway.hpp"

#include <weir/detail/wire.hpp>
#include <weir/programs/facts.hpp>

#include "../shared.hpp"
#include "grpc.hpp"

namespace weir::zerobus {
namespace {

/// The wire keeps to all this, but a failure file may have been edited.
bool is_sound(const Requests& requests, std::uint32_t room) {
  std::uint64_t records = 0;
  for (const Records& run : requests.originals) {
    records += run.count;
    if (run.count == 0 || run.end() < run.first) {
      return false;
    }
  }
  const bool is_one_run =
      requests.originals.size() == 1 && records == std::uint64_t{requests.count} * requests.rows_each;
  return requests.count > 0 && requests.count <= room && records <= longest_message && requests.offset > no_offset &&
         (requests.count == 1 || is_one_run) &&
         std::int64_t{requests.offset.value} + requests.count <= std::numeric_limits<std::int32_t>::max();
}

std::uint32_t count_through(WireOffset offset) { return static_cast<std::uint32_t>(offset.value) + 1; }

}  // namespace

Requests Requests::part(std::uint32_t place, std::uint32_t many) const {
  if (many == count) {
    return *this;
  }
  const Records& run = originals.front();
  return {call,      offset + static_cast<std::int32_t>(place),
          many,      first_row + (place * rows_each),
          rows_each, {{run.stream, run.first + (place * rows_each), many * rows_each}}};
}

void Gateway::on(Context& ctx, const CallOpened& opened) {
  const ConnectionId connection = ctx.connect(peers_.server);
  connections_[opened.call] = connection;
  Call& call = calls_[connection] = {opened.call, ctx.sender(), {ctx.self(), 0, opened.call}};
  if (opened.opening == Opening::resume) {
    call.persistent_id = opened.resumed;
    call.stream = persistent_[opened.resumed].stream;
    ctx.send(connection, ResumeIngestStreamRequest{opened.resumed});
  } else if (opened.opening == Opening::persistent) {
    ctx.send(connection, CreatePersistentStreamRequest{});
  } else {
    ctx.send(connection, CreateIngestStreamRequest{});
  }
  ctx.report(facts::Connected{call.stream});
}

void Gateway::on(Context& ctx, const Requests& requests) {
  const auto found = connections_.find(requests.call);
  if (found == connections_.end() ||
      !is_sound(requests, ctx.settings<detail::ProgramOptions>().max_records - payloads_)) {
    return;
  }
  Call& call = calls_.at(found->second);
  const Records submissions{call.stream, static_cast<std::uint32_t>(requests.offset.value), requests.count};
  for (const Records& originals : requests.originals) {
    ctx.report(programs::Carried{call.program, call.id, submissions, originals});
  }
  ctx.note(facts::Submitted{submissions});
  ctx.report(facts::Sent{submissions});
  // The server refuses an offset that comes twice, so an ack of it is of the first.
  if (submissions.first >= call.offsets_sent) {
    call.unacked.push_back(requests);
    call.offsets_sent = submissions.end();
  }
  ledger_.push_back({payloads_, requests});
  for (std::uint32_t offset = submissions.first; offset < submissions.end(); ++offset) {
    const IngestRecordRequest request{
        {static_cast<std::int32_t>(offset)}, {call.stream, offset}, {ctx.self(), payloads_++}};
    if (requests.rows_each == 1) {
      ctx.send(found->second, request);
    } else {
      ctx.send(found->second, IngestRecordBatchRequest{request});
    }
  }
}

void Gateway::on(Context& ctx, const CallHalfClosed& closed) {
  if (const auto found = connections_.find(closed.call); found != connections_.end()) {
    ctx.send(found->second, HalfClose{});
  }
}

void Gateway::on(Context& ctx, const CallEnded& ended) {
  if (const auto found = connections_.find(ended.call); found != connections_.end()) {
    forget(ctx, found->second);
  }
}

Gateway::Call& Gateway::call_here(Context& ctx) {
  const auto found = calls_.find(ctx.connection());
  ctx.require(found != calls_.end(), "A connection that the gateway has closed brings nothing more");
  return found->second;
}

void Gateway::on(Context& ctx, const CreateIngestStreamResponse& response) {
  Call& call = call_here(ctx);
  call.persistent_id = response.stream_id;
  if (response.stream_id) {
    persistent_[*response.stream_id] = {call.stream};
  }
  ctx.emit(Respond{call.id, response});
}

// The answer acknowledges what the stream's other calls had sent, whether or not the gateway has seen them end.
void Gateway::on(Context& ctx, const ResumeIngestStreamResponse& response) {
  const Call& call = call_here(ctx);
  const WireOffset committed = response.last_committed_offset.value_or(no_offset);
  std::deque<Requests> left = std::exchange(persistent_[call.persistent_id.value_or(PersistentId{})].unacked, {});
  acknowledge(ctx, call, left, committed);
  for (auto& [connection, other] : calls_) {
    if (other.persistent_id == call.persistent_id && other.id != call.id) {
      acknowledge(ctx, call, other.unacked, committed);
      other.unacked.clear();  // It has been fenced.
    }
  }
  ctx.emit(Respond{call.id, response});
}

void Gateway::on(Context& ctx, const IngestRecordResponse& response) {
  Call& call = call_here(ctx);
  // A fault's false ack goes to the client too, but covers nothing.
  if (const auto ack = response.durability_ack_up_to_offset; ack && *ack != server_options(ctx).never_sent) {
    acknowledge(ctx, call, call.unacked, *ack);
  }
  ctx.emit(Respond{call.id, response});
}

void Gateway::acknowledge(Context& ctx, const Call& call, std::deque<Requests>& unacked, WireOffset through) {
  if (unacked.empty() || unacked.front().offset > through) {
    return;
  }
  std::uint32_t acked = count_through(through);
  if (call.persistent_id) {
    std::uint32_t& of_all_calls = persistent_[*call.persistent_id].acked;
    acked = of_all_calls = std::max(of_all_calls, acked);
  }
  ctx.report(facts::Acked{call.stream, acked});
  std::vector<Records> covered;
  while (!unacked.empty() && unacked.front().offset <= through) {
    Requests& oldest = unacked.front();
    const std::uint32_t count = std::min(oldest.count, count_through({through - oldest.offset}));
    for (const Records& originals : oldest.part(0, count).originals) {
      detail::append_run(covered, originals);
    }
    if (count == oldest.count) {
      unacked.pop_front();
    } else {
      oldest = oldest.part(count, oldest.count - count);
    }
  }
  for (const Records& originals : covered) {
    ctx.report(programs::Covered{originals});
    if (originals.stream.incarnation == StreamId::of_tokens) {
      ctx.call(peers_.workload, programs::Covered{originals});
    }
  }
}

void Gateway::on(Context& ctx, const CloseStreamSignal& signal) { ctx.emit(Respond{call_here(ctx).id, signal}); }

void Gateway::on(Context& ctx, const FinalStatus& end) {
  ctx.emit(EndCall{call_here(ctx).id, end.status});
  forget(ctx, ctx.connection());
}

void Gateway::on(Context& ctx, const Disconnected& /*disconnected*/) {
  constexpr std::uint32_t breakages = 3;
  ctx.emit(BreakCall{call_here(ctx).id, static_cast<Breakage>(ctx.choose(breakages))});
  forget(ctx, ctx.connection());
}

void Gateway::forget(Context& ctx, ConnectionId connection) {
  Call call = std::move(calls_.extract(connection).mapped());
  connections_.erase(call.id);
  ctx.close(connection);
  ctx.report(facts::Ended{call.stream});
  if (call.persistent_id && !call.unacked.empty()) {
    persistent_[*call.persistent_id].unacked = std::move(call.unacked);
  }
}

// What is still on its way may yet be stored, and a read-back that did not wait would call it lost.
void Gateway::on(Context& ctx, const detail::OutsideEnded& /*ended*/) {
  while (!calls_.empty()) {
    forget(ctx, calls_.begin()->first);
  }
  const Options& option = ctx.settings<Options>();
  constexpr int margin = 4;
  ctx.after(margin * (option.latency + option.recovery_time + option.group_commit + option.sync_time), Drained{});
}

}  // namespace weir::zerobus
