#include "ingest_call.hpp"

#include <fmt/format.h>

namespace weir::zerobus {
namespace {

bool is_one_run(const Requests& requests) {
  return requests.originals.size() == 1 && requests.originals.front().count == requests.count * requests.rows_each;
}

bool follows(const Requests& later, const Requests& earlier) {
  return is_one_run(earlier) && is_one_run(later) && later.rows_each == earlier.rows_each &&
         later.offset == earlier.offset + static_cast<std::int32_t>(earlier.count) &&
         later.first_row == earlier.first_row + earlier.originals.front().count &&
         later.originals.front().stream == earlier.originals.front().stream &&
         later.originals.front().first == earlier.originals.front().end();
}

}  // namespace

void IngestCall::on_message(std::string_view bytes) {
  Request request = decode_request(method_, bytes);
  if (static_cast<bool>(read_row_) != std::holds_alternative<IngestRequest>(request)) {
    throw Refusal(Status::failed_precondition,
                  "the first message of a call, and no other, creates or resumes its stream");
  }
  std::visit([this](auto& one) { on(one); }, request);
}

void IngestCall::on(const CreateRequest& create) {
  open(create, method_ == Method::persistent ? Opening::persistent : Opening::standard, {});
}

void IngestCall::on(const ResumeRequest& resume) {
  const auto named = names_->find(resume.stream_id);
  if (named == names_->end()) {
    throw Refusal(Status::not_found, "there is no such stream, or it has been retired");
  }
  CreateRequest stream = named->second.created_with;
  if (resume.encoding.value_or(stream.encoding) != stream.encoding) {
    throw Refusal(Status::invalid_argument, "the stream was created with another record_type");
  }
  if (stream.encoding == Encoding::proto) {
    stream.schema = resume.descriptor;
  }
  open(stream, Opening::resume, named->second.id);
}

void IngestCall::open(const CreateRequest& stream, Opening opening, PersistentId resumed) {
  read_row_ = row_reader(stream.encoding, stream.schema);
  stream_ = stream;
  host_->on_table_opened(stream.table);
  host_->tell_gateway(program_, CallOpened{id_, opening, resumed});
}

// A batch is taken or refused as a whole.
void IngestCall::on(IngestRequest& ingest) {
  if (ingest.encoding != stream_.encoding) {
    refuse_row("it is not of the stream's record_type");
  }
  std::size_t length = 0;
  for (std::string& record : ingest.records) {
    record = read_row_(std::move(record));
    length += record.size();
    require_within_limits(length, 0);
  }
  if (!host_->has_room_for(std::max<std::size_t>(ingest.records.size(), 1))) {
    throw Refusal(Status::resource_exhausted, "this run of Weir has reached its limit of records");
  }
  Requests request{.call = id_, .offset = ingest.offset};
  for (const std::string& row : ingest.records) {
    const std::uint32_t number = host_->add_row(stream_.table, row, {}, next_new_, request.originals);
    request.first_row = number - request.rows_each++;
  }
  hold(std::move(request));
}

void IngestCall::hold(Requests requests) {
  if (held_ && follows(requests, *held_)) {
    ++held_->count;
    held_->originals.front().count += requests.rows_each;
  } else {
    flush();
    held_ = std::move(requests);
  }
}

void IngestCall::flush() {
  if (held_) {
    host_->tell_gateway(program_, std::move(*held_));
    held_.reset();
  }
}

bool IngestCall::half_close() {
  flush();
  if (read_row_) {
    host_->tell_gateway(program_, CallHalfClosed{id_});
  }
  return static_cast<bool>(read_row_);
}

void IngestCall::end(Status status) {
  flush();
  if (read_row_) {
    host_->tell_gateway(program_, CallEnded{id_, status});
  }
}

std::string IngestCall::encode(const Response& response) {
  const auto* const created = std::get_if<CreateIngestStreamResponse>(&response);
  if (created == nullptr || !created->stream_id) {
    return encode_response(method_, response, fmt::format("standard-{}", id_));
  }
  const std::string name = fmt::format("persistent-{}-{}", created->stream_id->incarnation, created->stream_id->serial);
  (*names_)[name] = {*created->stream_id, stream_};
  return encode_response(method_, response, name);
}

}  // namespace weir::zerobus
