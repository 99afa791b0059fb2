// Whole requests and responses: a length, a header and a message. Everything here may throw Malformed.
#pragma once

#include "codec.hpp"

namespace weir::kafka::api {

struct RequestHeader {
  std::int16_t key = 0;
  std::int16_t version = 0;
  std::int32_t correlation_id = 0;
  std::string client_id;  ///< Null reads as empty.
};

/// Takes the header off a frame that has lost its length. Its tags stay, as only the API knows whether it has any.
RequestHeader read_header(std::string_view& frame);

namespace detail {

std::string begin_request(const RequestHeader& header);
std::string begin_response(std::int32_t correlation_id);
std::string end_frame(std::string frame);
bool response_header_has_tags(const ApiInfo& api);

}  // namespace detail

/// Reads what `read_header` has left. Like Kafka, ignores bytes after the message.
template <class Request>
Request decode(std::string_view body, std::int16_t version) {
  Request request;
  Codec codec = Codec::reader(Request::api, version, body);
  codec.end_tags();
  codec(request);
  return request;
}

/// A whole frame, with its length. May change `response` to what this version can say of it.
template <class Request>
std::string encode_response(std::int32_t correlation_id, std::int16_t version, typename Request::Response& response) {
  std::string frame = detail::begin_response(correlation_id);
  Codec codec = Codec::writer(Request::api, version, frame);
  if (detail::response_header_has_tags(Request::api)) {
    codec.end_tags();
  }
  codec(response);
  return detail::end_frame(std::move(frame));
}

// The client's side.

/// A whole frame, with its length.
template <class Request>
std::string encode_request(std::int32_t correlation_id, std::int16_t version, Request request,
                           std::string_view client_id = "") {
  std::string frame = detail::begin_request({Request::api.key, version, correlation_id, std::string(client_id)});
  Codec codec = Codec::writer(Request::api, version, frame);
  codec.end_tags();
  codec(request);
  return detail::end_frame(std::move(frame));
}

/// Reads a frame that has lost its length, and so starts with its correlation id.
template <class Request>
typename Request::Response decode_response(std::string_view frame, std::int16_t version) {
  typename Request::Response response;
  take<std::int32_t>(frame);
  Codec codec = Codec::reader(Request::api, version, frame);
  if (detail::response_header_has_tags(Request::api)) {
    codec.end_tags();
  }
  codec(response);
  return response;
}

}  // namespace weir::kafka::api
