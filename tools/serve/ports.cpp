#include "ports.hpp"

#include <fmt/format.h>

#include <weir/errors.hpp>
#include <weir/formats/files.hpp>

namespace weir::tools {

Ports::Ports(const ServeRequest& request, const Site& site)
    : host_(request.host), servers_(site.servers()), certificate_file_(folder_.path() / "certificate.pem") {
  for (std::size_t guest = 0; guest < std::max<std::size_t>(site.guests().size(), 1); ++guest) {
    for (std::uint32_t server = 0; server < servers_; ++server) {
      listeners_.emplace_back(host_, listeners_.empty() ? request.port : std::uint16_t{0}).server = server;
    }
  }
  if (site.wire().is_http) {
    write_text(certificate_file_, certificate_.emplace(host_).pem());
  }
}

void Ports::assign(std::size_t guest, ActorId node) {
  for (host::Listener& listener : std::span(listeners_).subspan(guest * servers_, servers_)) {
    listener.program = node;
  }
}

std::uint16_t Ports::port_of(ActorId node, std::uint32_t server) const {
  const auto found = std::ranges::find_if(
      listeners_, [&](const host::Listener& one) { return one.program == node && one.server == server; });
  if (found == listeners_.end()) {
    throw ModelError(fmt::format("the wire names server {}, but has only {}", server, servers_));
  }
  return found->port;
}

std::size_t Ports::descriptors_needed() const {
  constexpr std::size_t of_weir = 32;
  constexpr std::size_t of_a_program = 4;
  return of_weir + listeners_.size() + (of_a_program * listeners_.size() / servers_);
}

std::string Ports::announcement() const {
  return fmt::format("listening on {}\n", endpoint_text(first_endpoint())) +
         (certificate_ ? fmt::format("For TLS, on the same port, trust {}\n", certificate_file_.string()) : "");
}

}  // namespace weir::tools
