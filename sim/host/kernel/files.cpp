// Opening, reading and writing. A real call is made only once it cannot block.
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <bit>
#include <climits>
#include <numeric>

#include "machine.hpp"

namespace weir::host {
namespace {

constexpr std::size_t longest_made_up_path = 64;
constexpr std::size_t most_printed_at_once = std::size_t{1} << 26U;
/// A line costs Weir more than its bytes.
constexpr std::uint64_t bytes_for_a_line = 16;
constexpr std::uint64_t most_printed = 256'000'000;
constexpr Duration time_between_tries_of_a_lock = std::chrono::milliseconds(10);

/// Files that would tell a program of the real machine's cores and load.
const std::map<std::string, std::string, std::less<>> made_up_files{
    {"/sys/devices/system/cpu/online", "0\n"},
    {"/sys/devices/system/cpu/possible", "0\n"},
    {"/sys/devices/system/cpu/present", "0\n"},
    {"/proc/self/cgroup", ""},
    {"/proc/cgroups", ""},
    {"/proc/self/mountinfo", "1 1 0:1 / / rw - rootfs rootfs rw\n"},  // Real ids depend on the other runs.
    {"/proc/loadavg", "0.00 0.00 0.00 1/1 1\n"},
    {"/proc/uptime", "3600.00 3600.00\n"},
    {"/proc/stat", "cpu  0 0 0 0 0 0 0 0 0 0\ncpu0 0 0 0 0 0 0 0 0 0 0\nbtime 0\n"}};

bool is_source_of_entropy(const OpenFile& file) {
  return S_ISCHR(file.status.st_mode) && (file.status.st_rdev == makedev(1, 8) || file.status.st_rdev == makedev(1, 9));
}

std::uint64_t message_flags_of(const Thread& thread) {
  const long number = thread.number();
  return number == SYS_recvfrom || number == SYS_sendto   ? thread.word(3)
         : number == SYS_recvmsg || number == SYS_sendmsg ? thread.word(2)
                                                          : 0;
}

bool may_block(const Thread& thread, const OpenFile& file) {
  return (message_flags_of(thread) & MSG_DONTWAIT) == 0 && (fcntl(file.descriptor.number(), F_GETFL) & O_NONBLOCK) == 0;
}

/// Empty if the call names none.
std::string destination_of(const Thread& thread) {
  if (thread.number() == SYS_sendmsg) {
    const auto message = thread.read<msghdr>(thread.word(1));
    return thread.read_up_to(std::bit_cast<Address>(message.msg_name),
                             std::min<std::size_t>(message.msg_namelen, sizeof(sockaddr_storage)));
  }
  const bool has_one = thread.number() == SYS_sendto && thread.word(4) != 0;
  return has_one ? thread.read_up_to(thread.word(4), std::min(thread.word(5), sizeof(sockaddr_storage))) : "";
}

/// After a wait, the descriptor may stand for another file.
OpenFile file_in_use(Thread& thread) {
  std::optional<OpenFile> file = std::exchange(thread.call.file, std::nullopt);
  return file ? std::move(*file) : thread.file_of(thread.integer(0));
}

std::size_t size_of(std::span<const iovec> buffers) {
  return std::accumulate(buffers.begin(), buffers.end(), std::size_t{0},
                         [](std::size_t sum, const iovec& buffer) { return sum + buffer.iov_len; });
}

}  // namespace

std::vector<iovec> Machine::buffers_of(const Thread& thread) {
  Address list = thread.word(1);
  std::size_t count = thread.word(2);
  if (thread.number() == SYS_sendmsg || thread.number() == SYS_recvmsg) {
    const auto message = thread.read<msghdr>(list);
    list = std::bit_cast<Address>(message.msg_iov);
    count = message.msg_iovlen;
  } else if (thread.number() != SYS_readv && thread.number() != SYS_writev) {
    return {{std::bit_cast<void*>(list), count}};
  }
  std::vector<iovec> buffers(std::min<std::size_t>(count, IOV_MAX));
  thread.read(list, std::as_writable_bytes(std::span(buffers)));
  return buffers;
}

std::string Machine::bytes_written_by(const Thread& thread, std::size_t from, std::size_t most) {
  std::string bytes;
  for (const iovec& buffer : buffers_of(thread)) {
    const std::size_t skipped = std::min(from, buffer.iov_len);
    const std::size_t before = bytes.size();
    from -= skipped;
    bytes.resize(before + std::min(buffer.iov_len - skipped, most - before));
    thread.read(std::bit_cast<Address>(buffer.iov_base) + skipped,
                std::as_writable_bytes(std::span(bytes).subspan(before)));
  }
  return bytes;
}

// So a cache on disk, which one run fills and the next finds, changes neither the time nor the order of threads.
bool Machine::is_dealt_with_at_once(Thread& thread) {
  if (thread.number() == SYS_open || thread.number() == SYS_openat) {
    open(thread);
    return true;
  }
  const Handler handler = handler_of(thread.number());
  if (handler != &Machine::read && handler != &Machine::write) {
    return false;
  }
  const bool is_on_disk = thread.call.file.emplace(thread.file_of(thread.integer(0))).is_on_disk();
  if (is_on_disk && handler == &Machine::read) {
    log_call(thread);
  }
  return is_on_disk;
}

void Machine::open(Thread& thread) {
  const std::size_t first = thread.number() == SYS_open ? 0 : 1;
  const std::string bytes = thread.read_up_to(thread.word(first), longest_made_up_path);
  const std::string_view path = bytes.c_str();
  std::string text;
  if (const auto found = made_up_files.find(path); found != made_up_files.end()) {
    text = found->second;
  } else if (path == "/proc/meminfo") {
    text = fmt::format("MemTotal: {0} kB\nMemFree: {0} kB\nMemAvailable: {0} kB\n", plan_.memory_bytes / 1024);
  } else if (path == "/etc/hosts") {
    text = hosts_file();
  } else if (path == "/proc/sys/kernel/random/uuid") {
    const std::string digits = fmt::format("{:016x}", entropy_.next());
    text = fmt::format("{}-{}-4{}-8000-{:012x}\n", digits.substr(0, 8), digits.substr(8, 4), digits.substr(12, 3),
                       entropy_.next() >> 16U);
  } else {
    return;
  }
  const bool closes_on_exec = (thread.word(first + 1) & O_CLOEXEC) != 0;
  if (const long number = thread.perform(SYS_memfd_create, {thread.word(first), closes_on_exec ? MFD_CLOEXEC : 0U});
      number >= 0) {
    std::ignore = pwrite(thread.copy_of(static_cast<int>(number)).number(), text.data(), text.size(), 0);
  }
}

Outcome Machine::wait_on(Thread& thread, OpenFile file, short events) {
  const auto timeout = [&]() -> std::optional<Duration> {
    timeval time{};
    socklen_t size = sizeof time;
    getsockopt(file.descriptor.number(), SOL_SOCKET, events == POLLIN ? SO_RCVTIMEO : SO_SNDTIMEO, &time, &size);
    const Duration set = std::chrono::seconds(time.tv_sec) + Duration(time.tv_usec);
    return set == Duration{} ? std::nullopt : std::optional(set);
  };
  const auto written = static_cast<long>(thread.call.written);
  if (has_timed_out(thread, timeout)) {
    return thread.gives(written > 0 ? written : -EAGAIN);
  }
  Wait wait{.if_interrupted = written > 0 ? std::optional(written) : std::nullopt};
  wait.files.emplace_back(std::move(file.descriptor), events);
  return wait;
}

Outcome Machine::read(Thread& thread) {
  OpenFile file = file_in_use(thread);
  if (is_source_of_entropy(file)) {
    return thread.gives(fill_at_random(thread, buffers_of(thread)));
  }
  if (Socket* const socket = socket_of(file); socket != nullptr && *socket->was_reset && !socket->has_failed) {
    if (int unread = 0; ioctl(file.descriptor.number(), FIONREAD, &unread) == 0 && unread == 0) {
      socket->has_failed = true;
      return thread.gives(-ECONNRESET);
    }
  }
  const bool is_of_nothing = thread.number() == SYS_read && thread.word(2) == 0;
  if (!file.descriptor || is_of_nothing || !may_block(thread, file) || file.descriptor.ready_for(POLLIN) != 0) {
    return goes_on;
  }
  return wait_on(thread, std::move(file), POLLIN);
}

Outcome Machine::write(Thread& thread) {
  OpenFile file = file_in_use(thread);
  if (file.is(outputs_[0]) || file.is(outputs_[1])) {
    const std::string bytes = bytes_written_by(thread, 0, most_printed_at_once);
    add_output(file.is(outputs_[0]), bytes);
    printed_ += bytes.size() + (bytes_for_a_line * static_cast<std::uint64_t>(std::ranges::count(bytes, '\n')));
    if (printed_ > most_printed) {
      remark(Remark::Kind::refusal, fmt::format("printed more than {} MB", most_printed / 1'000'000));
    }
    return thread.gives(static_cast<long>(bytes.size()));
  }
  are_files_stale_ = true;
  Socket* const socket = socket_of(file);
  const bool is_connected = socket != nullptr && socket->peer && socket->is_stream;
  if (const std::string address = is_connected ? "" : destination_of(thread);
      !address.empty() && is_out_of_reach(address)) {
    return thread.gives(-ENETUNREACH);
  }
  // TCP takes the first bytes after its peer has closed, or reports a reset, and only then raises SIGPIPE.
  if (is_connected && !socket->has_failed && (file.descriptor.ready_for(POLLOUT) & POLLHUP) != 0) {
    socket->has_failed = true;
    return thread.gives(*socket->was_reset ? -ECONNRESET : static_cast<long>(size_of(buffers_of(thread))));
  }
  return file.descriptor && may_block(thread, file) ? write_in_pieces(thread, std::move(file)) : goes_on;
}

// Room for more than PIPE_BUF bytes cannot be asked about, so Weir makes a longer write itself.
Outcome Machine::write_in_pieces(Thread& thread, OpenFile file) {
  const std::size_t size = size_of(buffers_of(thread));
  std::size_t& written = thread.call.written;
  while (written < size) {
    const short ready = file.descriptor.ready_for(POLLOUT);
    if (ready == 0) {
      return wait_on(thread, std::move(file), POLLOUT);
    }
    if (ready != POLLOUT || size <= PIPE_BUF || S_ISCHR(file.status.st_mode)) {
      break;
    }
    const std::string piece = bytes_written_by(thread, written, PIPE_BUF);
    const ssize_t taken = ::write(file.descriptor.number(), piece.data(), piece.size());
    if (taken <= 0) {
      break;
    }
    written += static_cast<std::size_t>(taken);
    has_been_active_ = true;
  }
  return written == 0 ? goes_on : thread.gives(static_cast<long>(written));
}

Outcome Machine::lock_file(Thread& thread) {
  Arguments arguments = thread.arguments();
  const bool is_flock = thread.number() == SYS_flock;
  if (is_flock ? (arguments[1] & LOCK_NB) != 0 : arguments[1] != F_SETLKW && arguments[1] != F_OFD_SETLKW) {
    return goes_on;
  }
  arguments[1] = is_flock ? arguments[1] | LOCK_NB : arguments[1] == F_SETLKW ? F_SETLK : F_OFD_SETLK;
  if (const long result = thread.perform(thread.number(), arguments); result != -EAGAIN && result != -EACCES) {
    return goes_on;
  }
  thread.rewind();
  return Wait{.look_again_at = clock_.now() + time_between_tries_of_a_lock};
}

}  // namespace weir::host
