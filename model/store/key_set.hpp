#pragma once

#include <atomic>
#include <functional>
#include <shared_mutex>
#include <span>

namespace weir::detail {

/// Stands for a state: see StateKeys. 0 is the world before its start.
using Key = std::uint64_t;

/// Zeroed pages straight from the kernel. They cost nothing until touched, and can be given back early.
class Pages {
 public:
  /// Throws std::bad_alloc.
  explicit Pages(std::size_t words);
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  void swap(Pages& other) noexcept;
  [[nodiscard]] std::span<std::uint64_t> words() const { return words_; }
  void release(std::size_t first, std::size_t count);

 private:
  std::span<std::uint64_t> words_;
};

/// By the top bits, so that a table of any size is in the order of its keys.
[[gnu::always_inline]] inline std::size_t home_of(Key key, std::size_t slots) {
  __extension__ using Wide = unsigned __int128;
  return static_cast<std::size_t>((Wide{key} * slots) >> 64U);
}

/// One open table that threads fill without locks. 0 marks an empty slot, and counts as a member.
class KeySet {
 public:
  /// The right to add a number of keys, during which the table does not move.
  class Batch {
   public:
    Batch(KeySet& set, std::size_t room);
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;
    ~Batch() { set_->claimed_.fetch_sub(unused_, std::memory_order_relaxed); }

    bool insert(Key key) {
      Key* const slots = slots_.data();
      const std::size_t last = slots_.size() - 1;
      for (std::size_t index = home_of(key, slots_.size());; index = index == last ? 0 : index + 1) {
        Key held = __atomic_load_n(&slots[index], __ATOMIC_RELAXED);
        if (held == key) {
          return false;
        }
        if (held == 0 &&
            __atomic_compare_exchange_n(&slots[index], &held, key, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
          --unused_;
          return true;
        }
        if (held == key) {
          return false;
        }
      }
    }

   private:
    KeySet* set_;
    std::shared_lock<std::shared_mutex> lock_;
    std::span<Key> slots_;
    std::size_t unused_;
  };

  /// `may_take(bytes)` is asked before the table grows. After a refusal it fills up nearly whole, and then grows
  /// anyway.
  explicit KeySet(std::function<bool(std::uint64_t)> may_take);

  /// Where keys go just now. The table may move meanwhile, since a prefetch cannot fault.
  struct Prefetcher {
    std::uintptr_t address;
    std::size_t slots;

    // Unless this is inlined at once, GCC takes it for a function without effect and drops the call.
    [[gnu::always_inline]] void operator()(Key key) const {
      const std::uintptr_t home = address + (home_of(key, slots) * sizeof key);
      __builtin_prefetch(reinterpret_cast<const void*>(home));  // NOLINT(*-int-to-ptr)
    }
  };
  [[nodiscard]] Prefetcher prefetcher() const {
    return {address_.load(std::memory_order_relaxed), slots_.load(std::memory_order_relaxed)};
  }
  /// With the room that batches have claimed.
  [[nodiscard]] std::size_t size() const { return claimed_.load(std::memory_order_relaxed); }

  // These are for one thread, while no other has a batch.
  [[nodiscard]] bool contains(Key key) const;
  void insert_all(std::span<const Key> keys);
  /// Hands over all keys, a stretch at a time and nearly in order, and gives back their memory as it goes.
  void drain(const std::function<void(std::span<const Key>)>& take);
  void rekey(const std::function<Key(Key)>& new_key);

 private:
  static constexpr std::size_t cache_line = 64;

  void grow();
  void adopt(Pages& pages);

  std::function<bool(std::uint64_t)> may_take_;
  Pages pages_;
  std::size_t capacity_ = 0;
  std::atomic<std::uintptr_t> address_ = 0;
  std::atomic<std::size_t> slots_ = 0;
  alignas(cache_line) std::shared_mutex mutex_;
  std::atomic<std::size_t> claimed_ = 0;
};

}  // namespace weir::detail
