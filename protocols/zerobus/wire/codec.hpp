// The service's messages, from bytes and to bytes.
#pragma once

#include <stdexcept>

#include "calls.hpp"

namespace weir::zerobus {

/// Ends the call with this status.
struct Refusal : std::runtime_error {
  Refusal(Status why, const std::string& message) : std::runtime_error(message), status(why) {}

  Status status;
};

enum class Method : std::uint8_t { ephemeral, persistent };
/// By their numbers on the wire.
enum class Encoding : std::uint8_t { proto = 1, json = 2, avro = 4 };

struct CreateRequest {
  std::string table;
  Encoding encoding = Encoding::proto;
  std::string schema;  ///< A descriptor, or Avro's JSON.
};
struct ResumeRequest {
  std::string stream_id;
  std::optional<Encoding> encoding;
  std::string descriptor;
};
struct IngestRequest {
  WireOffset offset;
  Encoding encoding = Encoding::proto;
  std::vector<std::string> records;
};
using Request = std::variant<CreateRequest, ResumeRequest, IngestRequest>;

// These throw Refusal.
Request decode_request(Method method, std::string_view bytes);
std::string decode_retired_id(std::string_view bytes);

std::string encode_response(Method method, const Response& response, std::string_view stream_id);
int grpc_code(Status status);

}  // namespace weir::zerobus
