#pragma once

#include <netinet/in.h>
#include <sys/uio.h>

#include <list>
#include <weir/detail/random.hpp>
#include <weir/host/kernel.hpp>

#include "thread.hpp"
#include "vdso.hpp"

namespace weir::host {

/// How often `isolate` has a timer interrupt Weir's waits, so that it can look at a thread that does not come back.
constexpr std::chrono::milliseconds watch_interval{100};

/// What one life of a program runs on: a processor, a clock, a source of entropy and a network card.
/// A thread stands still at the start of each call that the filter stops. To give it a turn is to deal with that call,
/// and to let it run up to its next.
class Machine final : public TracedProcess {
 public:
  explicit Machine(Plan plan);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine() override { kill_all(); }

  void run(ClockReading clock) override;
  [[nodiscard]] Duration next_due() const override;
  void wake() override { are_files_stale_ = true; }
  bool take_activity() override { return std::exchange(has_been_active_, false); }
  std::vector<Remark> take_remarks() override { return std::exchange(remarks_, {}); }
  [[nodiscard]] std::uint64_t calls() const override { return calls_; }
  pid_t hand_over() override;
  void signal(int number) override;

 private:
  using Handler = Outcome (Machine::*)(Thread&);

  /// An internet socket, for which the program has been given a local one.
  struct Socket {
    bool is_stream = true;
    sockaddr_in local{};
    std::optional<sockaddr_in> peer;
    std::shared_ptr<bool> was_reset = std::make_shared<bool>(false);
    bool has_failed = false;  ///< The program has been told, or has sent into the void once.
  };
  struct Timer {
    Duration due = never;
    Duration interval{};
    Descriptor counter;  ///< A timerfd is an eventfd to the program. Without one it sends SIGALRM.
    clockid_t clock = CLOCK_MONOTONIC;
  };
  using TimerKey = std::pair<pid_t, int>;

  void on_input_sent() override { wake(); }

  // scheduler.cpp
  void set_clock(ClockReading clock);
  Thread* pick();
  void poll_files();
  void take_turn(Thread& thread);
  Outcome deal_with_call(Thread& thread);
  [[nodiscard]] static bool is_interrupted(Thread& thread, const Wait& wait);
  void charge(Thread& thread);
  void wake(Thread& thread);
  void remark(Remark::Kind kind, std::string text);

  // running.cpp
  void run_to_next_call(Thread& thread);
  bool is_turn_over(Thread& thread, int status);
  bool on_call(Thread& thread);
  std::pair<pid_t, int> wait_for_news(Thread& running);
  void log_call(const Thread& thread);

  // processes.cpp
  void launch();
  Thread& add_thread(pid_t id, ThreadGroup* group);
  void on_clone(Thread& parent, bool is_vfork);
  void on_exec(pid_t process);
  void on_death(pid_t id, int status);
  void remove(pid_t thread);
  void bury(ThreadGroup& group, std::optional<int> status = std::nullopt);
  void bury_the_killed();
  void kill_all();
  void on_family_news(pid_t process);
  void note_signal(pid_t thread = 0);
  Outcome exit_thread(Thread& thread);
  Outcome wait_for_child(Thread& thread);
  Outcome send_signal(Thread& thread);
  Outcome wait_for_signal(Thread& thread);
  Outcome take_signal(Thread& thread);

  // calls.cpp
  static Handler handler_of(long number);
  Outcome refuse_unknown(Thread& thread);
  Outcome yield(Thread& thread);
  Outcome describe_machine(Thread& thread);
  Outcome get_random(Thread& thread);
  long fill_at_random(const Thread& thread, std::span<const iovec> buffers);

  // time.cpp
  /// Fixes the call's deadline when it is first looked at. `timeout` gives nothing for none.
  bool has_timed_out(Thread& thread, const std::function<std::optional<Duration>()>& timeout,
                     std::optional<clockid_t> absolute_on = std::nullopt);
  static std::optional<Duration> timespec_at(const Thread& thread, Address address);
  static std::optional<Duration> timeval_at(const Thread& thread, Address address);
  Outcome tell_time(Thread& thread);
  Outcome sleep(Thread& thread);
  Outcome set_alarm(Thread& thread);
  Outcome create_timer(Thread& thread);
  Outcome set_timer(Thread& thread);
  void fire_timers();

  // futexes.cpp
  Outcome futex(Thread& thread);
  Outcome wait_on_futex(Thread& thread, const Wait::Futex& futex, std::optional<clockid_t> absolute_on);
  long wake_futex(const Thread& waker, const Wait::Futex& futex, int most);
  void wake_changed_futexes();

  // polling.cpp
  Outcome poll(Thread& thread);
  Outcome select(Thread& thread);
  Outcome epoll_wait(Thread& thread);

  // files.cpp
  bool is_dealt_with_at_once(Thread& thread);
  void open(Thread& thread);
  Outcome read(Thread& thread);
  Outcome write(Thread& thread);
  Outcome write_in_pieces(Thread& thread, OpenFile file);
  Outcome wait_on(Thread& thread, OpenFile file, short events);
  Outcome lock_file(Thread& thread);
  static std::vector<iovec> buffers_of(const Thread& thread);
  static std::string bytes_written_by(const Thread& thread, std::size_t from, std::size_t most);

  // network.cpp
  [[nodiscard]] std::string hosts_file() const;
  Socket* socket_of(const OpenFile& file);
  Outcome open_socket(Thread& thread);
  Outcome bind(Thread& thread);
  Outcome connect(Thread& thread);
  void join_to_server(const OpenFile& file, Socket& socket, std::uint32_t server);
  /// True, and remarked upon, unless it is a local socket of the program's own.
  bool is_out_of_reach(const std::string& address);
  Outcome name_socket(Thread& thread);
  Outcome socket_option(Thread& thread);

  Plan plan_;
  Vdso clock_;
  Duration jumped_{};
  detail::Random schedule_;
  detail::Random entropy_;
  std::uint32_t switch_odds_;
  std::uint32_t stall_odds_;

  pid_t first_process_ = 0;
  std::list<ThreadGroup> groups_;
  std::list<Thread> threads_;
  std::vector<pid_t> early_threads_;  ///< They have stopped before their parent told of them.
  Thread* current_ = nullptr;
  std::uint32_t threads_begun_ = 0;
  std::map<TimerKey, Timer> timers_;

  Descriptor terminal_;
  std::array<struct stat, 2> outputs_{};
  std::uint64_t printed_ = 0;
  Descriptor listener_;
  std::map<ino_t, Socket> sockets_;
  std::vector<std::string> own_addresses_;

  std::uint64_t calls_ = 0;
  std::uint64_t calls_since_idle_ = 0;
  std::uint32_t calls_at_once_ = 0;
  bool is_idle_ = false;
  bool is_paused_ = false;
  bool is_stopped_ = false;
  bool are_files_stale_ = false;
  bool has_been_active_ = false;
  std::vector<Remark> remarks_;
};

}  // namespace weir::host
