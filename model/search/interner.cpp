#include "interner.hpp"

#include <xxhash.h>

namespace weir::detail {
namespace {

void encode_afresh(const Value& value, Words& words) {
  words.clear();
  Encoder encoder{&words};
  value.encode_into(encoder);
}

}  // namespace

Interner::Interner(std::span<const Value> blank) : stores_(blank.size()) {
  for (Cell cell = 0; cell < blank.size(); ++cell) {
    intern(cell, blank[cell]);
  }
}

Interned Interner::intern(Cell cell, Value value) {
  thread_local Words words;
  thread_local Words known_words;
  encode_afresh(value, words);
  Store& store = stores_[cell];
  // Values are compared whole, so two that share a hash still get different ids and keys.
  for (Fingerprint key = XXH3_64bits_withSeed(words.data(), words.size() * sizeof(words[0]), cell);;
       key = scramble(key + 1)) {
    std::unique_lock lock(store.mutex);
    const auto entry = store.ids.find(key);
    if (entry == store.ids.end()) {
      // The value goes in first, so that running out of memory leaves no id without one.
      const auto id = static_cast<Id>(store.values.size());
      store.values.emplace_back(std::move(value), key);
      store.ids.emplace(key, id);
      return {id, key};
    }
    const Id id = entry->second;
    const Value& known = store.values[id].first;
    lock.unlock();
    encode_afresh(known, known_words);
    if (known_words == words) {
      return {id, key};
    }
  }
}

const Value& Interner::value(Cell cell, Id id) const {
  const std::scoped_lock lock(stores_[cell].mutex);
  return stores_[cell].values[id].first;
}

Fingerprint Interner::key(Cell cell, Id id) const {
  const std::scoped_lock lock(stores_[cell].mutex);
  return stores_[cell].values[id].second;
}

Id Interner::count(Cell cell) const {
  const std::scoped_lock lock(stores_[cell].mutex);
  return static_cast<Id>(stores_[cell].values.size());
}

Fingerprint Interner::fingerprint(std::span<const Id> state) const {
  Fingerprint fingerprint = 0;
  for (Cell cell = 0; cell < state.size(); ++cell) {
    fingerprint ^= key(cell, state[cell]);
  }
  return fingerprint;
}

}  // namespace weir::detail
