#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <memory>

namespace weir::detail {

/// Rows that never move, so that threads can read them without a lock while one thread adds more.
template <class T>
class StableRows {
 public:
  explicit StableRows(std::size_t width = 1) : width_(width) {}

  [[nodiscard, gnu::always_inline]] const T* operator[](std::size_t index) const { return row(index); }
  [[nodiscard]] std::size_t size() const { return size_.load(std::memory_order_acquire); }

  void push_back(const T* values) {
    const std::size_t index = size_.load(std::memory_order_relaxed);
    if (const std::size_t place = index + first_rows; std::has_single_bit(place)) {
      segments_[segment_of(place)] = std::make_unique_for_overwrite<Segment>(place * width_);
    }
    std::copy_n(values, width_, row(index));
    size_.store(index + 1, std::memory_order_release);
  }

 private:
  using Segment = T[];  // NOLINT(*-avoid-c-arrays): a vector would touch all its pages
  /// Each segment is twice as long as the one before.
  static constexpr std::size_t first_rows = 16;

  static std::size_t segment_of(std::size_t place) {
    return static_cast<std::size_t>(63 - std::countl_zero(place | 1U));
  }
  [[nodiscard, gnu::always_inline]] T* row(std::size_t index) const {
    const std::size_t place = index + first_rows;
    const std::size_t segment = segment_of(place);
    return segments_[segment].get() + ((place ^ (std::size_t{1} << segment)) * width_);
  }

  std::size_t width_;
  std::array<std::unique_ptr<Segment>, 33> segments_;
  std::atomic<std::size_t> size_ = 0;
};

}  // namespace weir::detail
