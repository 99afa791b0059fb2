#pragma once

#include <weir/detail/experiment.hpp>
#include <weir/detail/wire.hpp>
#include <weir/formats/notices.hpp>
#include <weir/host/process.hpp>

#include "secrets.hpp"

namespace weir::tools {

/// One of the programs to be started.
struct Guest {
  std::string name;
  const Program* program = nullptr;
  std::uint32_t rank = 0;
};

/// The programs, and what Weir learns of them that outlasts a run.
class Site {
 public:
  Site(const Experiment& experiment, Notices::Listener on_warning);

  [[nodiscard]] std::span<const Guest> guests() const { return guests_; }
  [[nodiscard]] const detail::WireProtocol& wire() const { return *wire_; }
  [[nodiscard]] std::uint32_t servers() const { return servers_; }
  [[nodiscard]] Secrets& secrets() { return secrets_; }

  /// Tells each text once, and only the first few dozen.
  void warn(std::string_view text);
  [[nodiscard]] std::span<const std::string> warnings() const { return warnings_; }

  [[nodiscard]] host::Command command_of(const Guest& guest, const detail::Endpoint& server,
                                         const std::filesystem::path& own_folder,
                                         const std::filesystem::path& certificate = {}, bool uses_tls = false) const;

 private:
  const detail::WireProtocol* wire_;
  std::uint32_t servers_;
  std::vector<Guest> guests_;
  Notices::Listener on_warning_;
  Secrets secrets_;
  std::vector<std::string> warnings_;
};

/// `host:port`.
std::string endpoint_text(const detail::Endpoint& endpoint);

}  // namespace weir::tools
