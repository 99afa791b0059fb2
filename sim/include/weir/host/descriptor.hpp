#pragma once

#include <poll.h>

#include <functional>
#include <utility>
#include <vector>
#include <weir/ids.hpp>

namespace weir::host {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  explicit operator bool() const { return number_ >= 0; }
  [[nodiscard]] int number() const { return number_; }
  void close();
  /// Which of these events of `poll` are there now, with any error or hang-up.
  [[nodiscard]] short ready_for(short events) const;

 private:
  int number_ = -1;
};

/// The result of a system call. Throws std::system_error if it failed.
int checked(int result, const char* call);

/// One wait for several descriptors.
class Poller {
 public:
  void on_readable(const Descriptor& descriptor, std::function<void()> action);
  void on_writable(const Descriptor& descriptor, std::function<void()> action);
  /// An action that was just given for reading may then run with nothing to read.
  void wake_when_writable(const Descriptor& descriptor);
  /// A signal ends it too. True if any is ready.
  bool wait(Duration most);
  /// In the order in which they were added.
  void run_actions() const;

 private:
  std::vector<pollfd> descriptors_;
  std::vector<std::function<void()>> actions_;
};

}  // namespace weir::host
