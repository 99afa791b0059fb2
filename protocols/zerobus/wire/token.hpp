// The workspace's OAuth endpoint, from which an SDK gets its bearer token. Any id and secret will do.
#pragma once

#include <weir/detail/wire.hpp>

#include "http/http.hpp"

namespace weir::zerobus {

struct JsonResponse {
  int status = 0;
  std::string body;
};

/// Any request that is not gRPC.
JsonResponse answer_plain_request(const http::Headers& headers, std::string_view form, detail::WireHost& host);

/// Tells the host of the token or the password in a request's headers.
void note_secrets(const http::Headers& headers, detail::WireHost& host);

}  // namespace weir::zerobus
