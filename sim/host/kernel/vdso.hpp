#pragma once

#include <ctime>
#include <weir/ids.hpp>

#include "tracee.hpp"

namespace weir::host {

/// A program's clock, and a vDSO that reads it with no system call. All of its processes share the memory with Weir.
/// Each reading takes a microsecond, so that a loop which waits for a time gets there.
class Vdso {
 public:
  Vdso();
  Vdso(const Vdso&) = delete;
  Vdso& operator=(const Vdso&) = delete;
  ~Vdso();

  /// Maps it into a process that has just begun, and gives its address there.
  Address map_into(Tracee& tracee) const;

  [[nodiscard]] Duration now() const { return page_->now; }
  void advance_to(Duration time) { page_->now = std::max(page_->now, time); }
  /// What that clock reads, less `now`.
  [[nodiscard]] Duration offset_of(clockid_t clock) const;
  [[nodiscard]] static bool is_time_of_day(clockid_t clock);
  void set_jump(Duration jumped);
  /// After so many more readings the next is a system call, so that another thread can have its turn.
  void allow_readings(std::int64_t count) { page_->readings_left = count; }
  /// For a reading by other means. False once none is left.
  bool take_reading();

 private:
  /// The code knows this layout.
  struct Page {
    Duration now{};
    std::int64_t readings_left = 0;
    std::array<Duration, 16> offsets{};
  };
  struct Image;

  int segment_;
  Image* image_;
  Page* page_;
};

}  // namespace weir::host
