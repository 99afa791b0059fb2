#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <mutex>
#include <weir/detail/cells.hpp>

namespace weir::detail {

/// Stands for one value of one cell. Ids depend on the order of discovery, so nothing reported may.
using Id = std::uint32_t;
using State = std::vector<Id>;

/// A state's fingerprint is the exclusive or of its cells' keys, so a step updates it by what it changes.
using Fingerprint = std::uint64_t;

struct Interned {
  Id id = 0;
  Fingerprint key = 0;
};

/// Keeps each distinct value of each cell once. Safe for any number of threads.
class Interner {
 public:
  /// The blank value of each cell gets id 0.
  explicit Interner(std::span<const Value> blank);

  Interned intern(Cell cell, Value value);
  [[nodiscard]] const Value& value(Cell cell, Id id) const;
  [[nodiscard]] Fingerprint key(Cell cell, Id id) const;
  [[nodiscard]] Id count(Cell cell) const;
  [[nodiscard]] Fingerprint fingerprint(std::span<const Id> state) const;

 private:
  struct Store {
    mutable std::mutex mutex;
    std::deque<std::pair<Value, Fingerprint>> values;
    boost::unordered_flat_map<Fingerprint, Id> ids;
  };

  std::vector<Store> stores_;
};

}  // namespace weir::detail
