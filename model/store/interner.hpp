#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <mutex>

#include "stable_rows.hpp"
#include "state.hpp"

namespace weir::detail {

/// Goes up whenever this thread meets a value or a step that its process did not know. See Primer.
inline constinit thread_local std::uint64_t novelties = 0;

/// Keeps each distinct value of each cell once. Safe for any number of threads.
class Interner {
 public:
  /// The blank value of each cell gets id 0.
  explicit Interner(std::span<const Value> blank);

  Id intern(Cell cell, Value value);
  [[nodiscard]] std::optional<Id> find(Cell cell, Fingerprint fingerprint) const;

  [[nodiscard]] const Value& value(Cell cell, Id id) const { return *stores_[cell].entries[id]->value; }
  [[nodiscard]] Fingerprint fingerprint(Cell cell, Id id) const { return stores_[cell].entries[id]->fingerprint; }
  [[nodiscard]] Fingerprint fingerprint(const Id* state) const;
  [[nodiscard]] Id count(Cell cell) const { return static_cast<Id>(stores_[cell].entries.size()); }
  [[nodiscard]] Cell cells() const { return static_cast<Cell>(stores_.size()); }

 private:
  struct Entry {
    const Value* value;
    Fingerprint fingerprint;
  };
  struct Store {
    StableRows<Entry> entries;
    mutable std::mutex mutex;
    std::deque<Value> values;
    boost::unordered_flat_map<Fingerprint, Id> ids;
  };

  std::vector<Store> stores_;
};

/// One thread's notes on values, each made when it is first asked for.
template <class Note>
class ValueNotes {
 public:
  explicit ValueNotes(Cell cells) : notes_(cells) {}

  /// The reference lasts until the next call for that cell.
  template <class Make>
  [[gnu::always_inline]] const Note& get(Cell cell, Id id, Make make) {
    const std::vector<std::optional<Note>>& notes = notes_[cell];
    if (id < notes.size()) [[likely]] {
      if (const std::optional<Note>& note = notes[id]) [[likely]] {
        return *note;
      }
    }
    return add(cell, id, make);
  }

 private:
  template <class Make>
  [[gnu::noinline]] const Note& add(Cell cell, Id id, Make make) {
    notes_[cell].resize(std::max<std::size_t>(notes_[cell].size(), id + 1));
    return notes_[cell][id].emplace(make());
  }

  std::vector<std::vector<std::optional<Note>>> notes_;
};

}  // namespace weir::detail
