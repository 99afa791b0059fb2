#include <fmt/format.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <weir/errors.hpp>
#include <weir/host/sockets.hpp>

namespace weir::host {
namespace {

constexpr char tls_handshake = 0x16;
/// A client that does not read its answers is not read from either.
constexpr std::size_t most_unsent = std::size_t{1} << 22U;

template <class Option>
void set_option(const Descriptor& socket, int level, int name, const Option& value) {
  setsockopt(socket.number(), level, name, &value, sizeof value);
}

std::size_t room_for_sockets(std::size_t spared) {
  constexpr std::size_t least = 16;
  constexpr std::size_t most = 4096;
  rlimit limit{};
  checked(getrlimit(RLIMIT_NOFILE, &limit), "getrlimit");
  return std::clamp<std::size_t>(limit.rlim_cur, spared + least, spared + most) - spared;
}

std::string local_host_of(const Descriptor& socket) {
  sockaddr_in6 storage{};
  auto* const address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  checked(getsockname(socket.number(), address, &size), "getsockname");
  std::array<char, NI_MAXHOST> text{};
  getnameinfo(address, size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  // A listener on :: sees an IPv4 client under a name that the client may be unable to use.
  constexpr std::string_view mapped = "::ffff:";
  const std::string_view host = text.data();
  return std::string(host.substr(host.starts_with(mapped) ? mapped.size() : 0));
}

}  // namespace

Listener::Listener(const std::string& host, std::uint16_t wanted_port) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), std::to_string(wanted_port).c_str(), &hints, &found) != 0) {
    throw InputError(fmt::format("--host: '{}' is not an IP address", host));
  }
  const std::shared_ptr<addrinfo> address(found, freeaddrinfo);
  descriptor = Descriptor(socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  set_option(descriptor, SOL_SOCKET, SO_REUSEADDR, 1);
  if (!descriptor || bind(descriptor.number(), address->ai_addr, address->ai_addrlen) != 0 ||
      listen(descriptor.number(), SOMAXCONN) != 0) {
    const int error = errno;
    throw InputError(error == EADDRINUSE
                         ? fmt::format("port {} is in use; choose another, or --port 0 for any free one", wanted_port)
                         : fmt::format("cannot listen on port {} of {}: {}", wanted_port, host,
                                       std::generic_category().message(error)));
  }
  sockaddr_in6 bound{};  // Both families have the port at this place.
  socklen_t size = sizeof bound;
  checked(getsockname(descriptor.number(), reinterpret_cast<sockaddr*>(&bound), &size), "getsockname");
  port = ntohs(bound.sin6_port);
}

Sockets::Sockets(const Certificate* certificate, std::size_t spared_descriptors)
    : certificate_(certificate), most_open_(room_for_sockets(spared_descriptors)) {}

void Sockets::watch(Poller& poller, std::span<const Listener> listeners, detail::Wire& wire) {
  for (const auto& [id, connection] : open_) {
    if (!connection.is_closing && !connection.is_muted && connection.unsent.size() < most_unsent) {
      poller.on_readable(connection.descriptor, [this, socket = id, &wire] { receive(socket, wire); });
    }
    if (!connection.unsent.empty()) {
      poller.wake_when_writable(connection.descriptor);
    }
  }
  for (const Listener& listener : open_.size() < most_open_ ? listeners : listeners.first(0)) {
    poller.on_readable(listener.descriptor, [this, &listener, &wire] { accept(listener, wire); });
  }
}

void Sockets::accept(const Listener& listener, detail::Wire& wire) {
  if (open_.size() >= most_open_) {
    return;
  }
  if (Descriptor accepted{accept4(listener.descriptor.number(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)}) {
    set_option(accepted, IPPROTO_TCP, TCP_NODELAY, 1);
    const SocketId id = next_id_++;
    std::string host = local_host_of(accepted);
    open_[id] = {std::move(accepted), listener.program, std::move(host)};
    wire.on_accepted(id, listener.program, listener.server);
  }
}

void Sockets::adopt(Descriptor socket, ActorId program, std::uint32_t server, std::function<void()> on_reset,
                    detail::Wire& wire) {
  const SocketId id = next_id_++;
  open_[id] = {std::move(socket), program, {}, std::move(on_reset)};
  wire.on_accepted(id, program, server);
}

void Sockets::receive(SocketId id, detail::Wire& wire) {
  const auto found = open_.find(id);
  if (found == open_.end() || found->second.is_closing) {
    return;
  }
  Connection& connection = found->second;
  const ssize_t size = recv(connection.descriptor.number(), buffer_.data(), buffer_.size(), 0);
  bool is_open = size > 0 || (size < 0 && (errno == EAGAIN || errno == EINTR));
  std::string_view bytes(buffer_.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
  if (certificate_ != nullptr && !connection.has_spoken && bytes.starts_with(tls_handshake)) {
    connection.tls.emplace(*certificate_);
  }
  connection.has_spoken = connection.has_spoken || !bytes.empty();
  std::string plain;
  if (connection.tls && !bytes.empty()) {
    is_open = connection.tls->decrypt(bytes, plain);
    bytes = plain;
  }
  if (!bytes.empty()) {
    wire.on_bytes(id, bytes);
  }
  if (!is_open && open_.contains(id) && !connection.is_closing) {
    connection.is_closing = true;
    wire.on_closed(id);
  }
}

void Sockets::write(SocketId id, std::string_view bytes) {
  Connection& connection = open_.at(id);
  if (connection.tls) {
    connection.tls->encrypt(bytes);
  } else {
    connection.unsent += bytes;
  }
}

bool Sockets::has_open(ActorId program) const {
  return std::ranges::any_of(
      open_, [&](const auto& entry) { return entry.second.program == program && !entry.second.is_closing; });
}

void Sockets::close(SocketId id) { open_.at(id).is_closing = true; }

void Sockets::reset(SocketId id) {
  Connection& connection = open_.at(id);
  send(connection);
  set_option(connection.descriptor, SOL_SOCKET, SO_LINGER, linger{1, 0});
  connection.on_reset();
  has_news_ = true;
  open_.erase(id);
}

void Sockets::send(Connection& connection) {
  if (connection.tls) {
    connection.tls->take_output(connection.unsent);
  }
  if (connection.unsent.empty()) {
    return;
  }
  const ssize_t sent =
      ::send(connection.descriptor.number(), connection.unsent.data(), connection.unsent.size(), MSG_NOSIGNAL);
  if (sent >= 0) {
    has_news_ = true;
    connection.unsent.erase(0, static_cast<std::size_t>(sent));
  } else if (errno != EAGAIN && errno != EINTR) {
    connection.unsent.clear();  // The next read says that the peer has gone.
  }
}

bool Sockets::flush() {
  for (auto& [id, connection] : open_) {
    send(connection);
  }
  const std::size_t closed =
      std::erase_if(open_, [](const auto& entry) { return entry.second.is_closing && entry.second.unsent.empty(); });
  return std::exchange(has_news_, false) || closed > 0;
}

}  // namespace weir::host
