#pragma once

#include <weir/host/process.hpp>
#include <weir/host/sockets.hpp>
#include <weir/serve/serve.hpp>

#include "secrets.hpp"

namespace weir::tools {

/// It is removed with all that it holds.
class TemporaryFolder {
 public:
  /// Throws InputError.
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// One of the programs to be started.
struct Guest {
  std::string name;
  const Program* program = nullptr;
  std::uint32_t rank = 0;
};

/// What the seeds of one command share. Each program has a port of its own for each server, by which it is
/// known. The very first is the port that was asked for.
class Site {
 public:
  /// Throws InputError.
  Site(const ServeRequest& request, const Experiment& experiment);

  [[nodiscard]] std::span<const Guest> guests() const { return guests_; }
  [[nodiscard]] const detail::WireProtocol& wire() const { return *wire_; }
  [[nodiscard]] std::span<const host::Listener> listeners() const { return listeners_; }
  /// Null unless the protocol is one of HTTP.
  [[nodiscard]] const host::Certificate* certificate() const { return certificate_ ? &*certificate_ : nullptr; }
  [[nodiscard]] Secrets& secrets() { return secrets_; }

  /// Whoever connects to this guest's ports is that node. Without guests, 0 stands for any client.
  void assign(std::size_t guest, ActorId node);
  [[nodiscard]] std::uint16_t port_of(ActorId node, std::uint32_t server) const;
  /// That the listeners, the programs and Weir's own files can take.
  [[nodiscard]] std::size_t descriptors_needed() const;

  /// Tells each text once, and only the first few dozen.
  void warn(std::string_view text);
  [[nodiscard]] std::span<const std::string> warnings() const { return warnings_; }

  /// `host:port`.
  [[nodiscard]] std::string endpoint() const;
  [[nodiscard]] std::string announcement() const;
  [[nodiscard]] host::Command command_of(std::size_t guest, const std::filesystem::path& own_folder) const;

 private:
  const ServeRequest* request_;
  const detail::WireProtocol* wire_;
  std::uint32_t servers_;
  std::vector<Guest> guests_;
  std::vector<host::Listener> listeners_;  ///< By guest, then server.
  std::optional<host::Certificate> certificate_;
  TemporaryFolder folder_;
  std::filesystem::path certificate_file_;
  Secrets secrets_;
  std::vector<std::string> warnings_;
};

}  // namespace weir::tools
