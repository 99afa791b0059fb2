#pragma once

#include <mutex>

#include "stable_rows.hpp"
#include "state.hpp"

namespace weir::detail {

/// Numbers tuples of ids from 0, in the order in which they come. Only a new tuple takes a lock.
class TupleTable {
 public:
  explicit TupleTable(std::size_t width);

  [[gnu::always_inline]] Id intern(const Id* tuple) {
    const std::uint64_t hash = hash_of(tuple);
    const Id known = probe(*index_.load(std::memory_order_acquire), hash, tuple).second;
    return known != 0 ? known - 1 : add(hash, tuple);
  }
  [[nodiscard]] const Id* operator[](Id id) const { return tuples_[id]; }
  [[nodiscard]] Id size() const { return static_cast<Id>(tuples_.size()); }
  /// Frees the indices that were outgrown. No other thread may be at work.
  void tidy() { indices_.erase(indices_.begin(), indices_.end() - 1); }

 private:
  /// Each slot has a tuple's number plus one, or 0.
  using Index = std::vector<std::atomic<Id>>;

  [[nodiscard, gnu::always_inline]] std::uint64_t hash_of(const Id* tuple) const {
    std::uint64_t hash = 0;
    for (const Id id : std::span(tuple, width_)) {
      hash = (std::rotl(hash, 21) ^ id) * golden_ratio;
    }
    return hash ^ (hash >> 32U);
  }
  [[nodiscard, gnu::always_inline]] bool are_equal(const Id* one, const Id* other) const {
    Id differences = 0;
    for (std::size_t place = 0; place < width_; ++place) {
      differences |= one[place] ^ other[place];
    }
    return differences == 0;
  }
  /// The slot that has the tuple or would get it, and what that holds.
  [[gnu::always_inline]] std::pair<std::size_t, Id> probe(const Index& index, std::uint64_t hash,
                                                          const Id* tuple) const {
    for (std::size_t place = hash;; ++place) {
      place &= index.size() - 1;
      const Id held = index[place].load(std::memory_order_acquire);
      if (held == 0 || are_equal(tuple, tuples_[held - 1])) {
        return {place, held};
      }
    }
  }
  Id add(std::uint64_t hash, const Id* tuple);
  void grow();

  std::size_t width_;
  std::atomic<const Index*> index_;
  StableRows<Id> tuples_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Index>> indices_;  ///< The last is in use. Others may still have readers.
};

}  // namespace weir::detail
