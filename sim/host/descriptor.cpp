#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <weir/host/descriptor.hpp>

namespace weir::host {

void Descriptor::close() {
  if (number_ >= 0) {
    ::close(std::exchange(number_, -1));
  }
}

short Descriptor::ready_for(short events) const {
  pollfd one{number_, events, 0};
  checked(static_cast<int>(TEMP_FAILURE_RETRY(poll(&one, 1, 0))), "poll");
  return one.revents;
}

int checked(int result, const char* call) {
  if (result < 0) {
    throw std::system_error(errno, std::generic_category(), call);
  }
  return result;
}

void Poller::on_readable(const Descriptor& descriptor, std::function<void()> action) {
  descriptors_.push_back({descriptor.number(), POLLIN, 0});
  actions_.push_back(std::move(action));
}

void Poller::on_writable(const Descriptor& descriptor, std::function<void()> action) {
  descriptors_.push_back({descriptor.number(), POLLOUT, 0});
  actions_.push_back(std::move(action));
}

// The kernel takes no more entries than the process may have descriptors, so a socket has only one.
void Poller::wake_when_writable(const Descriptor& descriptor) {
  if (!descriptors_.empty() && descriptors_.back().fd == descriptor.number()) {
    descriptors_.back().events |= POLLOUT;
  } else {
    on_writable(descriptor, [] {});
  }
}

bool Poller::wait(Duration most) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(most);
  const timespec timeout{seconds.count(), std::chrono::nanoseconds(most - seconds).count()};
  int ready = 0;
  do {
    ready = ppoll(descriptors_.data(), descriptors_.size(), &timeout, nullptr);
  } while (ready < 0 && errno == EINTR && most == Duration{});
  return checked(ready < 0 && errno == EINTR ? 0 : ready, "ppoll") > 0;
}

void Poller::run_actions() const {
  for (std::size_t index = 0; index < descriptors_.size(); ++index) {
    if (descriptors_[index].revents != 0) {
      actions_[index]();
    }
  }
}

}  // namespace weir::host
