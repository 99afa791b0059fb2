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

/// What the seeds of one command share. Each program has a port of its own, by which the server knows it. The first
/// one's is the port that was asked for.
class Site {
 public:
  /// Throws InputError.
  Site(const ServeRequest& request, const Experiment& experiment);

  [[nodiscard]] std::span<const Guest> guests() const { return guests_; }
  [[nodiscard]] std::span<host::Listener> listeners() { return listeners_; }
  [[nodiscard]] const host::Certificate& certificate() const { return certificate_; }
  [[nodiscard]] Secrets& secrets() { return secrets_; }

  /// `host:port`.
  [[nodiscard]] std::string endpoint() const;
  [[nodiscard]] std::string announcement() const;
  [[nodiscard]] host::Command command_of(std::size_t guest, const std::filesystem::path& own_folder) const;

 private:
  const ServeRequest* request_;
  std::string_view topic_;
  std::vector<Guest> guests_;
  std::vector<host::Listener> listeners_;
  host::Certificate certificate_;
  TemporaryFolder folder_;
  std::filesystem::path certificate_file_;
  Secrets secrets_;
};

}  // namespace weir::tools
