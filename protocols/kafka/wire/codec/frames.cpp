#include "frames.hpp"

#include "cluster.hpp"

namespace weir::kafka::api {

RequestHeader read_header(std::string_view& frame) {
  RequestHeader header{take<std::int16_t>(frame), take<std::int16_t>(frame), take<std::int32_t>(frame), {}};
  if (const auto size = take<std::int16_t>(frame); size != -1) {
    header.client_id = take_bytes(frame, size);
  }
  return header;
}

namespace detail {

std::string begin_request(const RequestHeader& header) {
  std::string frame(sizeof(std::int32_t), '\0');
  put(frame, header.key);
  put(frame, header.version);
  put(frame, header.correlation_id);
  put(frame, static_cast<std::int16_t>(header.client_id.size()));
  return frame + header.client_id;
}

std::string begin_response(std::int32_t correlation_id) {
  std::string frame(sizeof(std::int32_t), '\0');
  put(frame, correlation_id);
  return frame;
}

std::string end_frame(std::string frame) {
  overwrite(frame, 0, static_cast<std::uint32_t>(frame.size() - sizeof(std::int32_t)));
  return frame;
}

/// A client reads the answer to ApiVersions before it knows which versions the server has.
bool response_header_has_tags(const ApiInfo& api) { return api.key != ApiVersionsRequest::api.key; }

}  // namespace detail
}  // namespace weir::kafka::api
