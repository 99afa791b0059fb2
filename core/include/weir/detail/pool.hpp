// Messages are made and destroyed at every step, so a free list for each size saves much of a simulation's time.
#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <utility>

namespace weir::detail {

/// Each thread keeps a few freed blocks of each small size. A block may be freed by another thread.
class Pool {
 public:
  [[gnu::always_inline]] static void* allocate(std::size_t bytes) {
    if (bytes > largest) {
      return ::operator new(bytes);
    }
    Shelf& shelf = shelves[shelf_of(bytes)];
    if (shelf.first == nullptr) {
      return allocate_anew(bytes);
    }
    ++shelf.room;
    return std::exchange(shelf.first, shelf.first->next);
  }

  [[gnu::always_inline]] static void release(void* block, std::size_t bytes) noexcept {
    if (bytes > largest || shelves[shelf_of(bytes)].room == 0) {
      ::operator delete(block);
      return;
    }
    Shelf& shelf = shelves[shelf_of(bytes)];
    --shelf.room;
    shelf.first = new (block) Spare{shelf.first};
  }

 private:
  static constexpr std::size_t step = 32;
  static constexpr std::size_t largest = 512;

  struct Spare {
    Spare* next;
  };
  struct Shelf {
    Spare* first;
    std::size_t room;  ///< 0 until the thread has allocated, and again once it is ending.
  };
  struct Keeper;

  static constexpr std::size_t shelf_of(std::size_t bytes) { return bytes / step; }
  static void* allocate_anew(std::size_t bytes);

  static inline constinit thread_local std::array<Shelf, (largest / step) + 1> shelves{};
};

template <class T>
struct PoolAllocator {
  using value_type = T;

  PoolAllocator() = default;
  template <class Other>
  explicit PoolAllocator(const PoolAllocator<Other>& /*other*/) {}

  [[gnu::always_inline]] T* allocate(std::size_t count) { return static_cast<T*>(Pool::allocate(count * sizeof(T))); }
  [[gnu::always_inline]] void deallocate(T* block, std::size_t count) noexcept {
    Pool::release(static_cast<void*>(block), count * sizeof(T));
  }
  bool operator==(const PoolAllocator&) const = default;
};

template <class T, class Source>
T* make_pooled(Source&& source) {
  static_assert(alignof(T) <= alignof(std::max_align_t), "weir: over-aligned types are not supported");
  return new (Pool::allocate(sizeof(T))) T(std::forward<Source>(source));
}

template <class T>
void destroy_pooled(void* value) {
  static_cast<T*>(value)->~T();
  Pool::release(value, sizeof(T));
}

}  // namespace weir::detail
