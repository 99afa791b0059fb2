// What client and server say to each other, under the names of the service's own messages.
#pragma once

#include <optional>
#include <weir/ids.hpp>

namespace weir::zerobus {

/// Numbers the requests of one connection from 0; on a persistent stream, those of the stream.
using WireOffset = Number<struct WireOffsetTag>;
constexpr WireOffset no_offset{-1};

/// The server's name for a persistent stream.
struct PersistentId {
  std::uint16_t incarnation = 0;
  std::uint32_t serial = 0;
  auto operator<=>(const PersistentId&) const = default;
};
BOOST_DESCRIBE_STRUCT(PersistentId, (), (incarnation, serial))

/// Stands for the bytes of a submission: which of an upstream source's records it begins with.
struct Payload {
  ActorId source;
  std::uint32_t first = 0;

  [[nodiscard]] Records originals(std::uint32_t count) const { return {{source, 0, 0}, first, count}; }
  [[nodiscard]] std::string text(Names names) const { return source.text(names) + "[" + std::to_string(first) + "]"; }
};
BOOST_DESCRIBE_STRUCT(Payload, (), (source, first))

enum class Status : std::uint8_t {
  ok,
  unavailable,
  deadline_exceeded,
  failed_precondition,
  invalid_argument,
  unauthenticated,
  not_found,
  out_of_range,
  unimplemented,
  resource_exhausted,
  internal,
  cancelled,
};
BOOST_DESCRIBE_ENUM(Status, ok, unavailable, deadline_exceeded, failed_precondition, invalid_argument, unauthenticated,
                    not_found, out_of_range, unimplemented, resource_exhausted, internal, cancelled)

/// The SDK retries every other status, even a stream that ends with OK.
constexpr bool is_fatal(Status status) {
  return status == Status::invalid_argument || status == Status::unauthenticated || status == Status::not_found ||
         status == Status::out_of_range || status == Status::unimplemented;
}

struct CreateIngestStreamRequest {};
struct CreatePersistentStreamRequest {};

struct CreateIngestStreamResponse {
  std::optional<PersistentId> stream_id;  ///< A standard stream's id is never used again, so it is left out.
};
BOOST_DESCRIBE_STRUCT(CreateIngestStreamResponse, (), (stream_id))

struct ResumeIngestStreamRequest {
  PersistentId stream_id;
};
BOOST_DESCRIBE_STRUCT(ResumeIngestStreamRequest, (), (stream_id))

struct ResumeIngestStreamResponse {
  std::optional<WireOffset> last_committed_offset;
};
BOOST_DESCRIBE_STRUCT(ResumeIngestStreamResponse, (), (last_committed_offset))

struct IngestRecordRequest {
  WireOffset offset_id;
  Records records;
  Payload payload;
  std::uint32_t bytes = 0;
};
BOOST_DESCRIBE_STRUCT(IngestRecordRequest, (), (offset_id, records, payload, bytes))

/// Several records under one offset. They succeed or fail together.
struct IngestRecordBatchRequest : IngestRecordRequest {};
BOOST_DESCRIBE_STRUCT(IngestRecordBatchRequest, (), (offset_id, records, payload, bytes))

/// The client will send no more on this call, but still takes acks.
struct HalfClose {};

struct IngestRecordResponse {
  std::optional<WireOffset> durability_ack_up_to_offset;  ///< Cumulative and inclusive.
};
BOOST_DESCRIBE_STRUCT(IngestRecordResponse, (), (durability_ack_up_to_offset))

struct CloseStreamSignal {
  Duration duration{};  ///< Until the server closes the stream by force.
};
BOOST_DESCRIBE_STRUCT(CloseStreamSignal, (), (duration))

/// The status that ends the call. There is no rejection of a single record.
struct FinalStatus {
  Status status = Status::ok;
};
BOOST_DESCRIBE_STRUCT(FinalStatus, (), (status))

}  // namespace weir::zerobus
