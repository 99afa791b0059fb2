// A program that asks for an internet socket gets a local one, whose other end is Weir's. Those pass bytes on within
// the call, where loopback TCP has timers of its own.
#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <sstream>
#include <weir/detail/spelling.hpp>

#include "machine.hpp"

namespace weir::host {
namespace {

constexpr std::uint32_t first_server_address = 0x0a00'0001;  // 10.0.0.1
constexpr std::uint32_t own_address = 0x0a01'0001;           // 10.1.0.1
constexpr std::uint16_t first_own_port = 32'768;
constexpr std::uint16_t dns_port = 53;
constexpr std::uint64_t type_bits = 0xf;

sockaddr_in internet_address(std::uint32_t host, std::size_t port) {
  return {AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(host)}};
}

std::string host_text(std::uint32_t host) {
  return fmt::format("{}.{}.{}.{}", host >> 24U, host >> 16U & 0xffU, host >> 8U & 0xffU, host & 0xffU);
}

template <class T>
T address_as(const std::string& bytes) {
  T address{};
  std::memcpy(&address, bytes.data(), std::min(bytes.size(), sizeof address));
  return address;
}

std::string address_given_to(const Thread& thread) {
  return thread.read_up_to(thread.word(1),
                           std::min<std::size_t>(static_cast<socklen_t>(thread.word(2)), sizeof(sockaddr_un)));
}

/// A file's path ends at a null, and an abstract name begins with one.
std::string local_name_of(const std::string& address) {
  const std::string name = address.substr(std::min(address.size(), offsetof(sockaddr_un, sun_path)));
  return name.starts_with('\0') ? "@" + name.substr(1) : name.substr(0, name.find('\0'));
}

void bind_to_any_name(const Descriptor& socket) {
  const sockaddr unnamed{AF_UNIX};
  checked(::bind(socket.number(), &unnamed, sizeof unnamed.sa_family), "bind");
}

/// As the kernel does, it cuts the value to the room that there is.
template <class T>
void store_sized(const Thread& thread, Address to, Address size_at, const T& value) {
  thread.write(
      to,
      std::as_bytes(std::span(&value, 1)).first(std::min<std::size_t>(thread.read<socklen_t>(size_at), sizeof value)));
  thread.store(size_at, socklen_t{sizeof value});
}

}  // namespace

std::string Machine::hosts_file() const {
  std::ostringstream text;
  for (std::uint32_t address = first_server_address; const std::string& host : plan_.cluster.hosts) {
    text << host_text(address++) << ' ' << host << '\n';
  }
  std::array<char, HOST_NAME_MAX + 1> own_name{};
  gethostname(own_name.data(), HOST_NAME_MAX);
  text << "127.0.0.1 localhost\n" << host_text(own_address) << ' ' << own_name.data() << '\n';
  return text.str();
}

Machine::Socket* Machine::socket_of(const OpenFile& file) {
  const auto found = S_ISSOCK(file.status.st_mode) ? sockets_.find(file.status.st_ino) : sockets_.end();
  return found == sockets_.end() ? nullptr : &found->second;
}

// Without IPv6 and netlink, every runtime falls back on IPv4.
Outcome Machine::open_socket(Thread& thread) {
  const std::uint64_t type = thread.word(1) & type_bits;
  if (thread.integer(0) != AF_INET || (type != SOCK_STREAM && type != SOCK_DGRAM)) {
    return thread.integer(0) == AF_UNIX ? goes_on : thread.gives(-EAFNOSUPPORT);
  }
  if (const long number = thread.perform(SYS_socket, {AF_UNIX, thread.word(1)}); number >= 0) {
    const sockaddr_in local = internet_address(own_address, first_own_port + (calls_ % first_own_port));
    sockets_[thread.file_of(static_cast<int>(number)).status.st_ino] = {type == SOCK_STREAM, local};
  }
  return goes_on;
}

// A program may listen, as for its metrics, but nobody comes.
Outcome Machine::bind(Thread& thread) {
  const OpenFile file = thread.file_of(thread.integer(0));
  Socket* const socket = socket_of(file);
  if (socket == nullptr) {
    own_addresses_.push_back(local_name_of(address_given_to(thread)));
    return goes_on;
  }
  const auto wanted = address_as<sockaddr_in>(address_given_to(thread));
  socket->local.sin_addr = wanted.sin_addr;
  socket->local.sin_port = wanted.sin_port != 0 ? wanted.sin_port : socket->local.sin_port;
  bind_to_any_name(file.descriptor);
  return thread.gives(0);
}

bool Machine::is_out_of_reach(const std::string& address) {
  std::string place;
  if (const auto peer = address_as<sockaddr_in>(address); peer.sin_family == AF_INET) {
    place = ntohs(peer.sin_port) == dns_port
                ? "a name server"
                : fmt::format("{}:{}", host_text(ntohl(peer.sin_addr.s_addr)), ntohs(peer.sin_port));
  } else {
    place = local_name_of(address);
    if (std::ranges::count(own_addresses_, place) > 0) {
      return false;
    }
    // The C library tries these before it reads a file.
    if (place.find("/nscd/") != std::string::npos || place.starts_with("/run/systemd/")) {
      return true;
    }
  }
  remark(Remark::Kind::unreachable,
         fmt::format("tried to reach {}, but only the simulated servers can be reached", detail::printable(place)));
  return true;
}

void Machine::join_to_server(const OpenFile& file, Socket& socket, std::uint32_t server) {
  if (!listener_) {
    listener_ = Descriptor(checked(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "socket"));
    bind_to_any_name(listener_);
    checked(listen(listener_.number(), SOMAXCONN), "listen");
  }
  sockaddr_un name{};
  socklen_t size = sizeof name;
  getsockname(listener_.number(), reinterpret_cast<sockaddr*>(&name), &size);
  checked(::connect(file.descriptor.number(), reinterpret_cast<sockaddr*>(&name), size), "connect");
  // Anyone on this machine can connect to an abstract name.
  for (ucred peer{}; peer.pid != getpid();) {
    Descriptor accepted(checked(accept4(listener_.number(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC), "accept"));
    size = sizeof peer;
    getsockopt(accepted.number(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
    if (peer.pid == getpid()) {
      plan_.cluster.accept(std::move(accepted), server, [was_reset = socket.was_reset] { *was_reset = true; });
    }
  }
}

Outcome Machine::connect(Thread& thread) {
  const OpenFile file = thread.file_of(thread.integer(0));
  const std::string address = address_given_to(thread);
  const auto peer = address_as<sockaddr_in>(address);
  Socket* const socket = socket_of(file);
  if (socket == nullptr) {
    are_files_stale_ = true;
    return peer.sin_family == AF_UNIX && is_out_of_reach(address) ? thread.gives(-ENOENT) : goes_on;
  }
  if (peer.sin_family != AF_INET || (socket->is_stream && socket->peer)) {
    return thread.gives(peer.sin_family == AF_UNSPEC ? 0 : socket->peer ? -EISCONN : -EAFNOSUPPORT);
  }
  // A resolver connects a datagram socket to each address that it has found, to learn of the route.
  const std::uint32_t server = ntohl(peer.sin_addr.s_addr) - first_server_address;
  if (server >= plan_.cluster.hosts.size() || (socket->is_stream && ntohs(peer.sin_port) != plan_.cluster.port)) {
    if (socket->is_stream || ntohs(peer.sin_port) == dns_port) {
      is_out_of_reach(address);
    }
    return thread.gives(-ENETUNREACH);
  }
  socket->peer = peer;
  if (!socket->is_stream) {
    return thread.gives(0);
  }
  join_to_server(file, *socket, server);
  are_files_stale_ = true;
  return thread.gives((fcntl(file.descriptor.number(), F_GETFL) & O_NONBLOCK) != 0 ? -EINPROGRESS : 0);
}

Outcome Machine::name_socket(Thread& thread) {
  const Socket* const socket = socket_of(thread.file_of(thread.integer(0)));
  if (socket == nullptr) {
    return goes_on;
  }
  const std::optional<sockaddr_in> name = thread.number() == SYS_getsockname ? socket->local : socket->peer;
  if (name) {
    store_sized(thread, thread.word(1), thread.word(2), *name);
  }
  return thread.gives(name ? 0 : -ENOTCONN);
}

// The options of TCP and IP are taken and forgotten.
Outcome Machine::socket_option(Thread& thread) {
  const int option = thread.integer(2);
  const bool is_of_any_socket = thread.integer(1) == SOL_SOCKET && option != SO_DOMAIN && option != SO_REUSEPORT;
  if (is_of_any_socket || socket_of(thread.file_of(thread.integer(0))) == nullptr) {
    return goes_on;
  }
  if (thread.number() == SYS_getsockopt) {
    store_sized(thread, thread.word(3), thread.word(4),
                thread.integer(1) == SOL_SOCKET && option == SO_DOMAIN ? AF_INET : 0);
  }
  return thread.gives(0);
}

}  // namespace weir::host
