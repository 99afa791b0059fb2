#pragma once

#include <functional>
#include <shared_mutex>
#include <string>

#include "interner.hpp"

namespace weir::detail {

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

/// By the top bits, so that a table of any size is in the order of its fingerprints.
[[gnu::always_inline]] inline std::size_t home_of(Fingerprint fingerprint, std::size_t slots) {
  __extension__ using Wide = unsigned __int128;
  return static_cast<std::size_t>((Wide{fingerprint} * slots) >> 64U);
}

/// The fingerprints seen so far, in one open table that threads fill without locks.
class FingerprintSet {
 public:
  /// The right to add a number of fingerprints, during which the table does not move.
  class Batch {
   public:
    Batch(FingerprintSet& set, std::size_t room);
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;
    ~Batch() { set_->claimed_.fetch_sub(unused_, std::memory_order_relaxed); }

    bool insert(Fingerprint fingerprint) {
      fingerprint += fingerprint == 0 ? 1 : 0;  // 0 marks an empty slot.
      std::uint64_t* const slots = slots_.data();
      const std::size_t last = slots_.size() - 1;
      for (std::size_t index = home_of(fingerprint, slots_.size());; index = index == last ? 0 : index + 1) {
        std::uint64_t held = __atomic_load_n(&slots[index], __ATOMIC_RELAXED);
        if (held == fingerprint) {
          return false;
        }
        if (held == 0 &&
            __atomic_compare_exchange_n(&slots[index], &held, fingerprint, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
          --unused_;
          return true;
        }
        if (held == fingerprint) {
          return false;
        }
      }
    }

   private:
    FingerprintSet* set_;
    std::shared_lock<std::shared_mutex> lock_;
    std::span<std::uint64_t> slots_;
    std::size_t unused_;
  };

  /// `may_take(bytes)` is asked before the table grows; a refusal throws std::bad_alloc.
  explicit FingerprintSet(std::function<bool(std::uint64_t)> may_take);

  /// Where fingerprints go just now. The table may move meanwhile, since a prefetch cannot fault.
  struct Prefetcher {
    std::uintptr_t address;
    std::size_t slots;

    // Unless this is inlined at once, GCC takes it for a function without effect and drops the call.
    [[gnu::always_inline]] void operator()(Fingerprint fingerprint) const {
      const std::uintptr_t home = address + (home_of(fingerprint, slots) * sizeof fingerprint);
      __builtin_prefetch(reinterpret_cast<const void*>(home));  // NOLINT(*-int-to-ptr)
    }
  };
  [[nodiscard]] Prefetcher prefetcher() const {
    return {address_.load(std::memory_order_relaxed), size_.load(std::memory_order_relaxed)};
  }

 private:
  static constexpr std::size_t cache_line = 64;

  [[nodiscard]] bool has_room() const;
  void grow();
  void publish();

  std::function<bool(std::uint64_t)> may_take_;
  Pages pages_;
  std::atomic<std::uintptr_t> address_ = 0;
  std::atomic<std::size_t> size_ = 0;
  alignas(cache_line) std::shared_mutex mutex_;
  std::atomic<std::size_t> claimed_ = 0;
};

/// Whole states, for a search that leaves nothing to chance.
class ExactSet {
 public:
  struct Found {
    Fingerprint key;  ///< No other state has it.
    bool is_new;
  };

  Found insert(Fingerprint fingerprint, std::span<const Id> state);

 private:
  static constexpr std::size_t shards = 256;

  struct Shard {
    std::mutex mutex;
    boost::unordered_flat_map<Fingerprint, std::string> states;
  };

  std::vector<Shard> shards_{shards};
};

}  // namespace weir::detail
