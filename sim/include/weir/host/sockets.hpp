#pragma once

#include <map>
#include <weir/detail/wire.hpp>
#include <weir/host/descriptor.hpp>
#include <weir/host/tls.hpp>

namespace weir::host {

using detail::SocketId;

/// A TCP port, and the program that is taken to be whoever connects to it.
struct Listener {
  /// Port 0 is any free one. Throws InputError.
  Listener(const std::string& host, std::uint16_t wanted_port);

  Descriptor descriptor;
  std::uint16_t port = 0;
  ActorId program;
  std::uint32_t server = 0;
};

/// The connections of a wire protocol's server. With a certificate each may be TLS, as its first byte shows.
class Sockets {
 public:
  /// The certificate may be null. So many of the process's descriptors are left for other uses.
  Sockets(const Certificate* certificate, std::size_t spared_descriptors);

  void watch(Poller& poller, std::span<const Listener> listeners, detail::Wire& wire);
  /// A connection that came by other means than a listener. `on_reset` is called if the server resets it.
  void adopt(Descriptor socket, ActorId program, std::uint32_t server, std::function<void()> on_reset,
             detail::Wire& wire);
  void write(SocketId id, std::string_view bytes);
  void close(SocketId id);
  void reset(SocketId id);
  void mute(SocketId id, bool is_muted) {
    has_unmuted_ = (std::exchange(open_.at(id).is_muted, is_muted) && !is_muted) || has_unmuted_;
  }
  /// Whether one may have bytes to read that were there before.
  bool take_unmuted() { return std::exchange(has_unmuted_, false); }
  /// Sends as much of what was written as the kernel takes now. True if a client has news since the last time.
  bool flush();
  [[nodiscard]] ActorId program_of(SocketId id) const { return open_.at(id).program; }
  /// The address that its client connected to.
  [[nodiscard]] const std::string& local_host(SocketId id) const { return open_.at(id).local_host; }
  [[nodiscard]] bool has_open(ActorId program) const;
  [[nodiscard]] bool are_all_closed() const { return open_.empty(); }

 private:
  struct Connection {
    Descriptor descriptor;
    ActorId program;
    std::string local_host;
    std::function<void()> on_reset = [] {};
    std::optional<TlsSession> tls;
    std::string unsent;
    bool has_spoken = false;
    bool is_closing = false;
    bool is_muted = false;
  };

  void accept(const Listener& listener, detail::Wire& wire);
  void receive(SocketId id, detail::Wire& wire);
  void send(Connection& connection);

  const Certificate* certificate_;
  std::size_t most_open_;  ///< Further clients wait until one has left.
  std::map<SocketId, Connection> open_;
  SocketId next_id_;
  bool has_news_ = false;
  bool has_unmuted_ = false;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{1} << 18U);
};

}  // namespace weir::host
