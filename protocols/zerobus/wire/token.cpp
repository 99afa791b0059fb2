#include "token.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/beast/core/detail/base64.hpp>

namespace weir::zerobus {
namespace {

constexpr std::string_view token_path = "/oidc/v1/token";
constexpr std::string_view issued_token = "weir.access.c2ltdWxhdGVk";

std::string_view header(const http::Headers& headers, const std::string& name) {
  const auto found = headers.find(name);
  return found == headers.end() ? std::string_view{} : found->second;
}

std::string form_field(std::string_view form, std::string_view name) {
  const std::string fields = fmt::format("&{}&", form);
  const std::size_t key = fields.find(fmt::format("&{}=", name));
  const std::size_t start = key + name.size() + 2;
  std::string value = key == std::string::npos ? "" : fields.substr(start, fields.find('&', start) - start);
  std::ranges::replace(value, '+', ' ');
  return detail::percent_decoded(value);
}

JsonResponse oauth_error(int status, std::string_view error, std::string_view description) {
  return {status, fmt::format(R"({{"error":"{}","error_description":"{}"}})", error, description)};
}

}  // namespace

void note_secrets(const http::Headers& headers, detail::WireHost& host) {
  namespace base64 = boost::beast::detail::base64;
  const std::string_view authorization = header(headers, "authorization");
  const std::string_view credentials = authorization.substr(authorization.rfind(' ') + 1);
  for (const auto& [name, value] : headers) {
    constexpr auto hints = std::to_array<std::string_view>({"auth", "cookie", "key", "password", "secret", "token"});
    const std::string_view words = name;
    if (!words.starts_with(':') &&
        std::ranges::any_of(hints, [&](std::string_view hint) { return words.find(hint) != std::string_view::npos; })) {
      host.add_secret(std::string_view(value).substr(value.rfind(' ') + 1));
    }
  }
  if (authorization.starts_with("Basic ")) {
    std::string pair(credentials.size(), '\0');
    pair.resize(base64::decode(pair.data(), credentials.data(), credentials.size()).first);
    host.add_secret(std::string_view(pair).substr(pair.find(':') + 1));
  }
}

JsonResponse answer_plain_request(const http::Headers& headers, std::string_view form, detail::WireHost& host) {
  const std::string secret = form_field(form, "client_secret");
  const std::string subject_token = form_field(form, "subject_token");
  for (const std::string_view text : {issued_token, std::string_view(secret), std::string_view(subject_token)}) {
    host.add_secret(text);
  }
  if (header(headers, ":method") != "POST" || header(headers, ":path") != token_path) {
    return oauth_error(404, "not_found",
                       fmt::format("This is Weir. It has the Zerobus gRPC service, and POST {}.", token_path));
  }
  if (form_field(form, "grant_type") != "client_credentials" && subject_token.empty()) {
    return oauth_error(400, "unsupported_grant_type", "grant_type must be client_credentials, or a token exchange");
  }
  if (!header(headers, "authorization").starts_with("Basic ") && secret.empty() && subject_token.empty()) {
    return oauth_error(401, "invalid_client", "The client's id and secret are missing");
  }
  return {200, fmt::format(R"({{"access_token":"{}","token_type":"Bearer","scope":"all-apis","expires_in":3600}})",
                           issued_token)};
}

}  // namespace weir::zerobus
