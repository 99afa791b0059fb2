#include "limits.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

namespace weir::detail {
namespace {

constexpr std::chrono::milliseconds look_interval{5};
constexpr std::chrono::milliseconds progress_interval{200};
constexpr std::uint64_t kibibyte = 1024;
constexpr std::uint64_t megabyte = 1'000'000;

std::uint64_t page_bytes() { return static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE)); }

std::optional<std::uint64_t> number_after(const std::string& file, std::string_view label) {
  std::ifstream in(file);
  for (std::string word; !label.empty() && in >> word && word != label;) {
  }
  std::uint64_t number = 0;
  return in >> number ? std::optional(number) : std::nullopt;
}

std::uint64_t resident_memory() {
  std::uint64_t size = 0;
  std::uint64_t pages = 0;
  return std::ifstream("/proc/self/statm") >> size >> pages ? pages * page_bytes() : Limits::peak_memory();
}

// Four fifths of what the machine, or its container, has free.
std::uint64_t default_memory_limit() {
  const std::optional<std::uint64_t> available = number_after("/proc/meminfo", "MemAvailable:");
  std::uint64_t room =
      available ? *available * kibibyte : static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * page_bytes();
  const auto keep_within = [&](const std::string& group, const char* limit_file, const char* used_label) {
    const std::uint64_t limit =
        number_after(group + limit_file, "").value_or(std::numeric_limits<std::uint64_t>::max());
    room = std::min(room, limit - std::min(limit, number_after(group + "/memory.stat", used_label).value_or(0)));
  };
  keep_within("/sys/fs/cgroup", "/memory.max", "anon");
  keep_within("/sys/fs/cgroup/memory", "/memory.limit_in_bytes", "total_rss");
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    for (std::string group = line.starts_with("0::/") ? line.substr(3) : ""; group.size() > 1;
         group.erase(group.rfind('/'))) {
      keep_within("/sys/fs/cgroup" + group, "/memory.max", "anon");
    }
  }
  return room / 5 * 4;
}

}  // namespace

Limits::Limits(const CheckOptions& options)
    : options_(&options), max_memory_(options.max_memory_bytes ? *options.max_memory_bytes : default_memory_limit()) {}

std::uint64_t Limits::peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
  return static_cast<std::uint64_t>(usage.ru_maxrss);
#else
  return static_cast<std::uint64_t>(usage.ru_maxrss) * kibibyte;
#endif
}

bool Limits::poll(const std::function<CheckProgress()>& progress) {
  const Clock::time_point now = Clock::now();
  if (now < next_look_.load(std::memory_order_relaxed)) {
    return reached();
  }
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) {
    return reached();
  }
  next_look_ = now + look_interval;
  const std::uint64_t memory = resident_memory();
  if (options_->interrupted != nullptr && *options_->interrupted) {
    stop("interrupted");
  } else if (options_->time && now - start_ >= *options_->time) {
    stop("the time limit was reached");
  } else if (memory > max_memory_) {
    stop_at_memory_limit();
  }
  if (progress && options_->on_progress && now - reported_ >= progress_interval) {
    reported_ = now;
    CheckProgress figures = progress();
    figures.memory_bytes = memory;
    options_->on_progress(figures);
  }
  return reached();
}

bool Limits::may_take(std::uint64_t bytes) {
  const bool fits = resident_memory() + bytes <= max_memory_;
  if (!fits) {
    stop_at_memory_limit();
  }
  return fits;
}

void Limits::run_out_of_memory() { stop("memory ran out (the system would give no more)"); }

void Limits::stop_at_memory_limit() {
  stop(fmt::format("memory ran out (the limit is {} MB)", max_memory_ / megabyte));
}

void Limits::stop(std::string reason) {
  const std::scoped_lock lock(mutex_);
  if (!reached_.exchange(true)) {
    reason_ = std::move(reason);
  }
}

void Limits::add_to_reason(const std::string& more) {
  const std::scoped_lock lock(mutex_);
  addition_ = addition_.empty() ? ", and " + more : addition_;
}

std::string Limits::reason() const {
  const std::scoped_lock lock(mutex_);
  return reason_ + addition_;
}

}  // namespace weir::detail
