#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>
#include <pthread.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <bit>
#include <csignal>
#include <future>
#include <mutex>
#include <weir/detail/guard.hpp>
#include <weir/detail/reflect.hpp>
#include <weir/errors.hpp>

namespace weir::detail {

struct GuardedThread::Vitals {
  std::atomic<std::uint64_t> beats = 0;
  std::atomic<int> signal = 0;
  std::atomic<bool> is_done = false;
  std::atomic<int> reprieves = 0;  ///< How often a stalled thread may yet ask to be stopped a little later.
  std::chrono::milliseconds waited_for_hook{};
  std::vector<char> signal_stack = std::vector<char>(std::size_t{1} << 17U);  ///< For a stack overflow.
};

namespace {

struct Fatal {
  int signal;
  std::string_view name;
};
constexpr auto fatal_signals = std::to_array<Fatal>({{SIGSEGV, "SIGSEGV, a bad memory access or a stack overflow"},
                                                     {SIGABRT, "SIGABRT, as from a failed assertion"},
                                                     {SIGFPE, "SIGFPE, as from a division by zero"},
                                                     {SIGBUS, "SIGBUS"},
                                                     {SIGILL, "SIGILL"}});

thread_local GuardedThread::Vitals* own_vitals = nullptr;

// A loop that allocates is outside the allocator for a few percent of its time, so it takes many tries to meet it
// there.
constexpr int most_reprieves = 1000;
constexpr std::chrono::microseconds reprieve{100};
// A sanitizer empties its quarantine under a lock, for longer than all the reprieves together.
constexpr std::chrono::seconds wait_for_hook{1};

struct CodeRange {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  [[nodiscard]] bool has(std::uintptr_t address) const { return address >= begin && address < end; }
};

CodeRange code_around(const char* symbol) {
  const auto address = std::bit_cast<std::uintptr_t>(dlsym(RTLD_DEFAULT, symbol));
  CodeRange range{address, address};
  const auto look = [](dl_phdr_info* object, std::size_t /*size*/, void* result) {
    CodeRange& found = *static_cast<CodeRange*>(result);
    for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      const std::uintptr_t begin = object->dlpi_addr + segment.p_vaddr;
      if (const CodeRange code{begin, begin + segment.p_memsz}; segment.p_type == PT_LOAD && code.has(found.begin)) {
        found = code;
      }
    }
    return 0;
  };
  dl_iterate_phdr(look, &range);
  return range;
}

/// The C library, and the allocator if that is another's.
const std::array code_with_locks{code_around("getpid"), code_around("malloc")};

bool may_hold_a_lock([[maybe_unused]] const ucontext_t& context) {
#if defined(__x86_64__)
  const auto at = static_cast<std::uintptr_t>(context.uc_mcontext.gregs[REG_RIP]);
#elif defined(__aarch64__)
  const std::uintptr_t at = context.uc_mcontext.pc;
#else
  const std::uintptr_t at = 0;
#endif
  return std::ranges::any_of(code_with_locks, [&](const CodeRange& code) { return code.has(at); });
}

[[noreturn]] void fall(int signal) {
  own_vitals->signal = signal;
  for (;;) {
    pause();
  }
}

// A sanitizer's allocator may lie in the program itself, where no address tells it from an actor. So a thread that has
// been asked to stop does so in the allocator's hook, which runs with no lock held.
const bool has_allocator_hook = [] {
  using Install = int (*)(void (*)(const volatile void*, std::size_t), void (*)(const volatile void*));
  const auto install = std::bit_cast<Install>(dlsym(RTLD_DEFAULT, "__sanitizer_install_malloc_and_free_hooks"));
  static constexpr auto stop_if_asked = [](auto... /*block*/) {
    if (own_vitals != nullptr && own_vitals->reprieves > 0) {
      fall(SIGABRT);
    }
  };
  return install != nullptr && install(stop_if_asked, stop_if_asked) != 0;
}();

extern "C" void on_fatal_signal(int signal, siginfo_t* /*info*/, void* context) {
  if (own_vitals == nullptr) {
    static_cast<void>(std::signal(signal, SIG_DFL));
    static_cast<void>(std::raise(signal));
    return;
  }
  // Asleep inside malloc, it would hold a lock that the other threads need.
  if (own_vitals->reprieves > 0 && may_hold_a_lock(*static_cast<const ucontext_t*>(context))) {
    --own_vitals->reprieves;
    return;
  }
  fall(signal);
}

/// The handlers are ours only while some thread is guarded.
void count_guards(int change) {
  static std::mutex mutex;
  static int guards = 0;
  static std::array<struct sigaction, fatal_signals.size()> earlier{};
  const std::scoped_lock lock(mutex);
  const bool was_first = guards == 0;
  guards += change;
  struct sigaction ours{};
  ours.sa_sigaction = on_fatal_signal;
  ours.sa_flags = SA_ONSTACK | SA_SIGINFO;
  sigfillset(&ours.sa_mask);
  for (std::size_t index = 0; index < fatal_signals.size(); ++index) {
    if (was_first) {
      sigaction(fatal_signals.at(index).signal, &ours, &earlier.at(index));
    } else if (guards == 0) {
      sigaction(fatal_signals.at(index).signal, &earlier.at(index), nullptr);
    }
  }
}

void run_watched(GuardedThread::Vitals& vitals, const std::function<void()>& work) {
  // A sanitizer brings a stack of its own, and frees it when the thread ends.
  if (stack_t stack{}; sigaltstack(nullptr, &stack) == 0 && (stack.ss_flags & SS_DISABLE) != 0) {
    stack = {};
    stack.ss_sp = vitals.signal_stack.data();
    stack.ss_size = vitals.signal_stack.size();
    sigaltstack(&stack, nullptr);
  }
  own_vitals = &vitals;
  work();
  own_vitals = nullptr;
  vitals.is_done = true;
}

}  // namespace

void pulse() {
  if (own_vitals != nullptr) {
    own_vitals->beats.fetch_add(1, std::memory_order_relaxed);
  }
}

GuardedThread::GuardedThread(std::function<void()> work) : vitals_(std::make_shared<Vitals>()) {
  count_guards(1);
  try {
    thread_ = std::thread([vitals = vitals_, task = std::move(work)] { run_watched(*vitals, task); });
  } catch (const std::system_error&) {
    count_guards(-1);
    throw;
  }
}

GuardedThread::~GuardedThread() {
  has_fallen_ ? thread_.detach() : thread_.join();
  count_guards(-1);
}

std::optional<std::string> GuardedThread::check(std::chrono::milliseconds stall) {
  if (has_fallen_ || vitals_->is_done) {
    return std::nullopt;
  }
  if (const int signal = vitals_->signal; signal != 0) {
    has_fallen_ = true;
    return has_stalled_
               ? fmt::format("a handler had not returned after {}", duration_text(silence_))
               : fmt::format("an actor died of {}", std::ranges::find(fatal_signals, signal, &Fatal::signal)->name);
  }
  // Silence is counted in checks, so a process that was suspended has not stalled.
  const std::uint64_t beats = vitals_->beats.load(std::memory_order_relaxed);
  if (!has_stalled_) {
    silence_ = std::exchange(beats_seen_, beats) == beats ? silence_ + guard_interval : std::chrono::milliseconds{};
    has_stalled_ = silence_ >= stall;
    vitals_->reprieves = has_stalled_ ? most_reprieves : 0;
  }
  if (has_stalled_ && has_allocator_hook && vitals_->waited_for_hook < wait_for_hook) {
    vitals_->waited_for_hook += guard_interval;
    return std::nullopt;
  }
  for (int tries = 0; has_stalled_ && tries <= most_reprieves && vitals_->signal == 0; ++tries) {
    pthread_kill(thread_.native_handle(), SIGABRT);
    std::this_thread::sleep_for(reprieve);
  }
  return std::nullopt;
}

std::optional<std::string> run_guarded(const std::function<void()>& work, std::chrono::milliseconds stall,
                                       const std::atomic<bool>* stop) {
  std::packaged_task<void()> task(work);
  std::future<void> result = task.get_future();
  GuardedThread thread([&task] { task(); });
  while (result.wait_for(guard_interval) != std::future_status::ready) {
    stall = stop != nullptr && *stop ? std::min(stall, stall_when_stopped) : stall;
    if (std::optional<std::string> fall = thread.check(stall)) {
      return fall;
    }
  }
  try {
    result.get();
    return std::nullopt;
  } catch (const InputError&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an actor threw something that is not a std::exception";
  }
}

}  // namespace weir::detail
