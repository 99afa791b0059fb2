// Who answers each system call, and the calls that ask about the machine.
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/times.h>

#include <bit>

#include "filter.hpp"
#include "machine.hpp"

namespace weir::host {

Machine::Handler Machine::handler_of(long number) {
  static const auto handlers = [] {
    std::array<Handler, 512> table{};
    const auto add = [&](Handler handler, std::initializer_list<std::size_t> numbers) {
      std::ranges::for_each(numbers, [&](std::size_t one) { table.at(one) = handler; });
    };
    table.fill(&Machine::refuse_unknown);
    add(&Machine::futex, {SYS_futex});
    add(&Machine::yield, {SYS_sched_yield});
    add(&Machine::poll, {SYS_poll, SYS_ppoll});
    add(&Machine::select, {SYS_select, SYS_pselect6});
    add(&Machine::epoll_wait, {SYS_epoll_wait, SYS_epoll_pwait});
    add(&Machine::read, {SYS_read, SYS_readv, SYS_recvfrom, SYS_recvmsg, SYS_accept, SYS_accept4});
    add(&Machine::write, {SYS_write, SYS_writev, SYS_sendto, SYS_sendmsg});
    add(&Machine::lock_file, {SYS_flock, SYS_fcntl});
    add(&Machine::open_socket, {SYS_socket});
    add(&Machine::bind, {SYS_bind});
    add(&Machine::connect, {SYS_connect});
    add(&Machine::name_socket, {SYS_getsockname, SYS_getpeername});
    add(&Machine::socket_option, {SYS_getsockopt, SYS_setsockopt});
    add(&Machine::tell_time, {SYS_clock_gettime, SYS_gettimeofday, SYS_time});
    add(&Machine::sleep, {SYS_nanosleep, SYS_clock_nanosleep});
    add(&Machine::set_alarm, {SYS_alarm, SYS_setitimer, SYS_getitimer});
    add(&Machine::create_timer, {SYS_timerfd_create});
    add(&Machine::set_timer, {SYS_timerfd_settime, SYS_timerfd_gettime});
    add(&Machine::exit_thread, {SYS_exit});
    add(&Machine::wait_for_child, {SYS_wait4, SYS_waitid});
    add(&Machine::send_signal,
        {SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo, SYS_pidfd_send_signal});
    add(&Machine::wait_for_signal, {SYS_pause, SYS_rt_sigsuspend});
    add(&Machine::take_signal, {SYS_rt_sigtimedwait});
    add(&Machine::get_random, {SYS_getrandom});
    add(&Machine::describe_machine, {SYS_sched_getaffinity, SYS_sched_setaffinity, SYS_sched_setscheduler,
                                     SYS_sched_setparam, SYS_getcpu, SYS_getrusage, SYS_times, SYS_sysinfo});
    return table;
  }();
  return static_cast<std::size_t>(number) < handlers.size() ? handlers.at(static_cast<std::size_t>(number))
                                                            : &Machine::refuse_unknown;
}

Outcome Machine::refuse_unknown(Thread& thread) {
  const bool has_operations = thread.number() == SYS_futex || thread.number() == SYS_fcntl;
  remark(Remark::Kind::unknown_call,
         fmt::format("made the system call {}{}, which Weir does not know and answered with ENOSYS",
                     name_of_call(thread.number()), has_operations ? fmt::format(" ({})", thread.integer(1)) : ""));
  return thread.gives(-ENOSYS);
}

Outcome Machine::yield(Thread& thread) {
  constexpr Duration moment = std::chrono::microseconds(10);
  thread.due = clock_.now() + moment;
  return thread.gives(0);
}

// It has one core, and memory to spare.
Outcome Machine::describe_machine(Thread& thread) {
  constexpr Duration tick = std::chrono::milliseconds(10);
  const auto seconds = std::chrono::floor<std::chrono::seconds>(clock_.now());
  switch (thread.number()) {
    case SYS_sched_getaffinity:
      thread.store(thread.word(2), std::uint64_t{1});
      return thread.gives(sizeof(std::uint64_t));
    case SYS_getcpu:
      thread.store(thread.word(0), 0U);
      thread.store(thread.word(1), 0U);
      break;
    case SYS_getrusage:
      thread.store(thread.word(1), rusage{.ru_utime = {seconds.count(), (clock_.now() - seconds).count()}});
      break;
    case SYS_times:
      thread.store(thread.word(0), tms{.tms_utime = clock_.now() / tick});
      return thread.gives(clock_.now() / tick);
    case SYS_sysinfo: {
      struct sysinfo machine{};
      machine.uptime = seconds.count();
      machine.totalram = machine.freeram = plan_.memory_bytes;
      machine.procs = 1;
      machine.mem_unit = 1;
      thread.store(thread.word(0), machine);
      break;
    }
    default:
      break;
  }
  return thread.gives(0);
}

long Machine::fill_at_random(const Thread& thread, std::span<const iovec> buffers) {
  constexpr std::size_t most_at_once = std::size_t{1} << 25U;
  long filled = 0;
  for (const iovec& buffer : buffers) {
    const std::size_t size = std::min(buffer.iov_len, most_at_once);
    std::vector<std::uint64_t> words((size / sizeof(std::uint64_t)) + 1);
    std::ranges::generate(words, [&] { return entropy_.next(); });
    thread.write(std::bit_cast<Address>(buffer.iov_base), std::as_bytes(std::span(words)).first(size));
    filled += static_cast<long>(size);
    if (size < buffer.iov_len) {
      break;
    }
  }
  return filled;
}

Outcome Machine::get_random(Thread& thread) {
  return thread.gives(fill_at_random(thread, std::array{iovec{std::bit_cast<void*>(thread.word(0)), thread.word(1)}}));
}

}  // namespace weir::host
