#include "peer.hpp"

#include <fmt/format.h>

#include "token.hpp"

namespace weir::zerobus {
namespace {

constexpr std::string_view service_path = "/databricks.zerobus.Zerobus/";
constexpr std::string_view grpc_type = "application/grpc";
constexpr std::size_t longest_form = 65'536;

}  // namespace

void Peer::receive(std::string_view bytes) {
  if (connection_) {
    connection_->receive(bytes);
  } else if (first_bytes_.append(bytes).size() >= http::http2_start.size()) {
    connection_ =
        first_bytes_.starts_with(http::http2_start) ? http::http2_connection(*this) : http::http1_connection(*this);
    connection_->receive(std::exchange(first_bytes_, {}));
  }
  for (auto& [exchange, open] : open_) {
    if (open.call) {
      open.call->flush();
    }
  }
}

void Peer::on_request(http::Exchange exchange, const http::Headers& headers) {
  note_secrets(headers, *directory_->host);
  const auto type = headers.find("content-type");
  if (type != headers.end() && type->second.starts_with(grpc_type) && headers.contains(":path")) {
    begin_call(exchange, headers.at(":path"));
  } else {
    open_[exchange].plain = headers;
  }
}

// The headers go out at once, since an SDK waits for them before it sends its first message.
void Peer::begin_call(http::Exchange exchange, std::string_view path) {
  connection_->begin_response(exchange, 200, grpc_type);
  const std::string_view method = path.starts_with(service_path) ? path.substr(service_path.size()) : "";
  if (method == "RetireStream") {
    open_.try_emplace(exchange);
  } else if (method != "EphemeralStream" && method != "PersistentStream") {
    finish(exchange, Status::unimplemented, fmt::format("Weir has no method {}", path));
  } else if (directory_->calls.size() >= Directory::most_open_calls) {
    finish(exchange, Status::resource_exhausted,
           fmt::format("Weir takes {} calls at once", Directory::most_open_calls));
  } else {
    const CallId id = directory_->next_call++;
    directory_->calls[id] = {socket_, exchange};
    open_[exchange].call.emplace(*directory_->host, directory_->streams, program_, id,
                                 method == "EphemeralStream" ? Method::ephemeral : Method::persistent);
  }
}

void Peer::on_body(http::Exchange exchange, std::string_view bytes) {
  const auto found = open_.find(exchange);
  if (found == open_.end()) {
    return;
  }
  Open& open = found->second;
  if (open.plain) {
    open.form += bytes.substr(0, longest_form - open.form.size());
    return;
  }
  try {
    open.messages.add(bytes);
    read_messages(exchange, open);
  } catch (const Refusal& refusal) {
    finish(exchange, refusal.status, refusal.what());
  }
}

void Peer::read_messages(http::Exchange exchange, Open& open) {
  while (const std::optional<std::string_view> message = open.messages.next()) {
    if (!open.call) {
      directory_->streams.erase(decode_retired_id(*message));
      connection_->add_body(exchange, framed(""));
      finish(exchange, Status::ok, "");
      return;
    }
    open.call->on_message(*message);
  }
}

void Peer::on_body_ended(http::Exchange exchange) {
  const auto found = open_.find(exchange);
  if (found == open_.end()) {
    return;
  }
  Open& open = found->second;
  if (open.plain) {
    const JsonResponse response = answer_plain_request(*open.plain, open.form, *directory_->host);
    connection_->begin_response(exchange, response.status, "application/json");
    connection_->add_body(exchange, response.body);
    connection_->end_response(exchange, {});
    open_.erase(found);
  } else if (open.messages.is_within_a_message() || !open.call) {
    finish(exchange, Status::internal, "the request ended before its message did");
  } else if (!open.call->half_close()) {
    finish(exchange, Status::ok, "");
  }
}

void Peer::respond(http::Exchange exchange, const Response& response) {
  if (std::optional<IngestCall>& call = open_.at(exchange).call) {
    connection_->add_body(exchange, framed(call->encode(response)));
  }
}

void Peer::finish(http::Exchange exchange, Status status, std::string_view message) {
  connection_->end_response(exchange, status_trailers(status, message));
  forget(exchange, status);
}

void Peer::reset(http::Exchange exchange) {
  connection_->reset(exchange);
  forget(exchange, Status::unavailable);
}

std::string Peer::cut_frame(http::Exchange exchange) {
  constexpr std::size_t cut_off = 3;
  std::string bytes = take_output();
  respond(exchange, IngestRecordResponse{WireOffset{0}});
  const std::string frame = take_output();
  return bytes.append(frame, 0, frame.size() - std::min(cut_off, frame.size()));
}

void Peer::forget(http::Exchange exchange, Status status) {
  auto forgotten = open_.extract(exchange);
  if (std::optional<IngestCall> call = forgotten ? std::move(forgotten.mapped().call) : std::nullopt;
      call && directory_->calls.erase(call->id()) > 0) {
    call->end(status);
  }
}

void Peer::end_all_calls() {
  while (!open_.empty()) {
    forget(open_.begin()->first, Status::unavailable);
  }
}

}  // namespace weir::zerobus
