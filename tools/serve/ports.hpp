#pragma once

#include <weir/host/sockets.hpp>
#include <weir/serve/serve.hpp>

#include "site.hpp"
#include "temporary_folder.hpp"

namespace weir::tools {

/// Where `serve` listens. Each program has a port of its own for each server, by which it is known. The very first is
/// the port that was asked for.
class Ports {
 public:
  /// Throws InputError.
  Ports(const ServeRequest& request, const Site& site);

  [[nodiscard]] std::span<const host::Listener> listeners() const { return listeners_; }
  /// Null unless the protocol is one of HTTP.
  [[nodiscard]] const host::Certificate* certificate() const { return certificate_ ? &*certificate_ : nullptr; }
  [[nodiscard]] const std::filesystem::path& certificate_file() const { return certificate_file_; }

  /// Whoever connects to this guest's ports is that node. Without guests, 0 stands for any client.
  void assign(std::size_t guest, ActorId node);
  [[nodiscard]] std::uint16_t port_of(ActorId node, std::uint32_t server) const;
  /// That the listeners, the programs and Weir's own files can take.
  [[nodiscard]] std::size_t descriptors_needed() const;

  [[nodiscard]] detail::Endpoint first_endpoint() const { return {host_, listeners_.front().port}; }
  [[nodiscard]] std::string announcement() const;

 private:
  std::string host_;
  std::uint32_t servers_;
  std::vector<host::Listener> listeners_;  ///< By guest, then server.
  std::optional<host::Certificate> certificate_;
  TemporaryFolder folder_;
  std::filesystem::path certificate_file_;
};

}  // namespace weir::tools
