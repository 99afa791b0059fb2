#pragma once

#include <sys/mman.h>

#include <weir/detail/activity.hpp>
#include <weir/detail/workers.hpp>

namespace weir::detail {

/// Objects in memory that a fork shares instead of copying.
template <class T>
class SharedArray {
 public:
  explicit SharedArray(std::size_t size) {
    void* const memory = mmap(nullptr, size * sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
      throw std::bad_alloc();
    }
    items_ = {static_cast<T*>(memory), size};
    std::ranges::uninitialized_default_construct(items_);
  }
  SharedArray(const SharedArray&) = delete;
  SharedArray& operator=(const SharedArray&) = delete;
  ~SharedArray() { munmap(items_.data(), items_.size_bytes()); }

  T& operator[](std::size_t index) { return items_[index]; }
  [[nodiscard]] std::span<T> items() { return items_; }

 private:
  std::span<T> items_;
};

struct SharedWithWorkers {
  struct Control {
    std::atomic<bool> stop = false;
    std::atomic<std::uint64_t> next_task = 0;
  };
  struct alignas(Activity) Position {
    std::atomic<std::uint64_t> value = 0;
  };

  SharedWithWorkers(std::size_t workers, std::size_t threads_of_each)
      : threads(threads_of_each), control(1), positions(workers), activities(workers * threads) {}

  std::span<Activity> activities_of(std::size_t worker) {
    return activities.items().subspan(worker * threads, threads);
  }

  std::size_t threads;
  SharedArray<Control> control;
  SharedArray<Position> positions;
  SharedArray<Activity> activities;
};

/// What a worker writes to its pipe: a header, then so many bytes.
struct Frame {
  enum class Kind : std::uint64_t { message, loss, finished };

  Kind kind = Kind::message;
  std::uint64_t size = 0;
};

/// The whole life of a process that has just been forked.
[[noreturn]] void become_worker(SharedWithWorkers& shared, std::size_t index, int pipe, int parent,
                                const Deadline& deadline, const Work& work);

}  // namespace weir::detail
