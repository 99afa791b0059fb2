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
  std::ifstream("/proc/self/statm") >> size >> pages;
  return pages * page_bytes();
}

/// What this control group (of version 2) may still take.
std::uint64_t room_in(const std::string& group) {
  const std::string folder = "/sys/fs/cgroup" + group;
  const std::uint64_t limit =
      number_after(folder + "/memory.max", "").value_or(std::numeric_limits<std::uint64_t>::max());
  return limit - std::min(limit, number_after(folder + "/memory.stat", "anon").value_or(0));
}

// Four fifths of what the machine, or its container, has free.
std::uint64_t default_memory_limit() {
  std::uint64_t room = std::min(number_after("/proc/meminfo", "MemAvailable:").value_or(0) * kibibyte, room_in(""));
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    for (std::string group = line.starts_with("0::/") ? line.substr(3) : ""; group.size() > 1;
         group.erase(group.rfind('/'))) {
      room = std::min(room, room_in(group));
    }
  }
  return room / 5 * 4;
}

}  // namespace

Limits::Limits(const CheckOptions& options, std::size_t neighbours)
    : options_(&options),
      max_memory_(options.max_memory_bytes ? *options.max_memory_bytes : default_memory_limit() / neighbours) {}

std::uint64_t Limits::peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::uint64_t>(usage.ru_maxrss) * kibibyte;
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
  is_tight_ = memory > max_memory_ / 5 * 4;
  if (options_->deadline.has_passed()) {
    stop(options_->deadline.reason());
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

std::uint64_t Limits::room() const { return max_memory_ - std::min(max_memory_, resident_memory()); }

std::uint64_t Limits::easy_room() const { return std::max(room(), max_memory_ / 5) - (max_memory_ / 5); }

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

std::string Limits::reason() const {
  const std::scoped_lock lock(mutex_);
  return reason_;
}

}  // namespace weir::detail
