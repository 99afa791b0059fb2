#include "codec.hpp"

#include <fmt/format.h>
#include <zerobus.pb.h>

#include <algorithm>

namespace weir::zerobus {
namespace {

template <class Message>
Message parsed(std::string_view bytes) {
  Message message;
  if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    throw Refusal(Status::internal, "the message is not valid protobuf");
  }
  return message;
}

Encoding encoding_of(std::int32_t record_type) {
  for (const Encoding known : {Encoding::proto, Encoding::json, Encoding::avro}) {
    if (record_type == static_cast<std::int32_t>(known)) {
      return known;
    }
  }
  throw Refusal(Status::invalid_argument, fmt::format("record_type {} is none of PROTO, JSON and AVRO", record_type));
}

CreateRequest decode_create(const pb::Create& create) {
  const std::string& table = create.table_name();
  if (std::ranges::count(table, '.') != 2 || ("." + table + ".").find("..") != std::string::npos) {
    throw Refusal(Status::invalid_argument, "table_name must be catalog.schema.table");
  }
  const Encoding encoding = encoding_of(create.record_type());
  return {table, encoding, encoding == Encoding::avro ? create.avro_schema_json() : create.descriptor_proto()};
}

// No run is long enough for a greater offset, so to the server it is a gap like any other.
WireOffset offset_of(const auto& request) {
  if (!request.has_offset_id() || request.offset_id() < 0) {
    throw Refusal(Status::invalid_argument, "offset_id must be given, and not negative");
  }
  constexpr std::int64_t greatest = std::numeric_limits<std::int32_t>::max() - 1;
  return {static_cast<std::int32_t>(std::min(request.offset_id(), greatest))};
}

/// The field that holds the records, whichever it is.
auto contents_of(auto& request) {
  if (request.has_json()) {
    return std::pair(Encoding::json, request.mutable_json());
  }
  if (request.has_avro()) {
    return std::pair(Encoding::avro, request.mutable_avro());
  }
  if (!request.has_proto()) {
    throw Refusal(Status::invalid_argument, "the request has no record");
  }
  return std::pair(Encoding::proto, request.mutable_proto());
}

IngestRequest decode_ingest(auto& envelope) {
  if (envelope.has_record()) {
    const auto [encoding, record] = contents_of(*envelope.mutable_record());
    IngestRequest request{offset_of(envelope.record()), encoding};
    request.records.push_back(std::move(*record));
    return request;
  }
  if (!envelope.has_batch()) {
    throw Refusal(Status::invalid_argument, "the request is empty");
  }
  const auto [encoding, batch] = contents_of(*envelope.mutable_batch());
  auto& records = *batch->mutable_records();
  return {
      offset_of(envelope.batch()), encoding, {std::move_iterator(records.begin()), std::move_iterator(records.end())}};
}

template <class Envelope>
Envelope envelope_of(const Response& response, std::string_view stream_id) {
  Envelope envelope;
  if (const auto* const ack = std::get_if<IngestRecordResponse>(&response)) {
    pb::Ack& encoded = *envelope.mutable_ack();
    if (ack->durability_ack_up_to_offset) {
      encoded.set_durability_ack_up_to_offset(ack->durability_ack_up_to_offset->value);
    }
  } else if (const auto* const signal = std::get_if<CloseStreamSignal>(&response)) {
    const auto seconds = std::chrono::floor<std::chrono::seconds>(signal->duration);
    pb::CloseSignal::Duration& duration = *envelope.mutable_close_signal()->mutable_duration();
    duration.set_seconds(seconds.count());
    duration.set_nanos(static_cast<std::int32_t>(std::chrono::nanoseconds(signal->duration - seconds).count()));
  } else {
    envelope.mutable_created()->set_stream_id(std::string(stream_id));
  }
  return envelope;
}

}  // namespace

Request decode_request(Method method, std::string_view bytes) {
  if (method == Method::ephemeral) {
    auto envelope = parsed<pb::EphemeralRequest>(bytes);
    return envelope.has_create_stream() ? Request(decode_create(envelope.create_stream())) : decode_ingest(envelope);
  }
  auto envelope = parsed<pb::PersistentRequest>(bytes);
  if (envelope.has_resume_stream()) {
    const pb::Resume& resume = envelope.resume_stream();
    return ResumeRequest{resume.stream_id(),
                         resume.has_record_type() ? std::optional(encoding_of(resume.record_type())) : std::nullopt,
                         resume.descriptor_proto()};
  }
  return envelope.has_create_stream() ? Request(decode_create(envelope.create_stream().create_stream()))
                                      : decode_ingest(envelope);
}

std::string decode_retired_id(std::string_view bytes) {
  const auto request = parsed<pb::RetireRequest>(bytes);
  if (!request.has_stream_id()) {
    throw Refusal(Status::invalid_argument, "stream_id must be given");
  }
  return request.stream_id();
}

std::string encode_response(Method method, const Response& response, std::string_view stream_id) {
  if (const auto* const resumed = std::get_if<ResumeIngestStreamResponse>(&response)) {
    pb::PersistentResponse envelope;
    pb::Resumed& encoded = *envelope.mutable_resumed();
    if (resumed->last_committed_offset) {
      encoded.set_last_committed_offset(resumed->last_committed_offset->value);
    }
    return envelope.SerializeAsString();
  }
  return method == Method::ephemeral ? envelope_of<pb::EphemeralResponse>(response, stream_id).SerializeAsString()
                                     : envelope_of<pb::PersistentResponse>(response, stream_id).SerializeAsString();
}

int grpc_code(Status status) {
  switch (status) {
    case Status::ok:
      return 0;
    case Status::cancelled:
      return 1;
    case Status::invalid_argument:
      return 3;
    case Status::deadline_exceeded:
      return 4;
    case Status::not_found:
      return 5;
    case Status::resource_exhausted:
      return 8;
    case Status::failed_precondition:
      return 9;
    case Status::out_of_range:
      return 11;
    case Status::unimplemented:
      return 12;
    case Status::internal:
      return 13;
    case Status::unavailable:
      return 14;
    case Status::unauthenticated:
      return 16;
  }
  return 2;
}

}  // namespace weir::zerobus
