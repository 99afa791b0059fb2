#include <weir/detail/pool.hpp>

// GCC says so in one way and Clang in another.
#if defined(__SANITIZE_ADDRESS__)
#define WEIR_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define WEIR_ADDRESS_SANITIZER
#endif
#endif

namespace weir::detail {

/// Opens a thread's shelves, and empties them when it ends.
struct Pool::Keeper {
#ifdef WEIR_ADDRESS_SANITIZER
  static constexpr std::size_t blocks_kept = 0;  // A reused block would hide a use after free.
#else
  static constexpr std::size_t blocks_kept = 8192;
#endif

  Keeper() { shelves.fill({nullptr, blocks_kept}); }
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  ~Keeper() {
    for (Shelf& shelf : shelves) {
      while (shelf.first != nullptr) {
        ::operator delete(std::exchange(shelf.first, shelf.first->next));
      }
      shelf.room = 0;
    }
  }
};

void* Pool::allocate_anew(std::size_t bytes) {
  [[maybe_unused]] thread_local const Keeper keeper;
  return ::operator new((shelf_of(bytes) + 1) * step);
}

}  // namespace weir::detail
