#include "interner.hpp"

#include <xxhash.h>

#include <weir/errors.hpp>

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

Id Interner::intern(Cell cell, Value value) {
  thread_local Words words;
  thread_local Words known_words;
  encode_afresh(value, words);
  const Fingerprint fingerprint = XXH3_64bits_withSeed(words.data(), words.size() * sizeof(words[0]), cell);
  Store& store = stores_[cell];
  std::unique_lock lock(store.mutex);
  const auto known = store.ids.find(fingerprint);
  if (known == store.ids.end()) {
    // The value goes in first, so that running out of memory leaves no id without one.
    const Entry entry{&store.values.emplace_back(std::move(value)), fingerprint};
    store.entries.push_back(&entry);
    ++novelties;
    return store.ids[fingerprint] = count(cell) - 1;
  }
  const Id id = known->second;
  lock.unlock();
  encode_afresh(this->value(cell, id), known_words);
  if (known_words != words) {
    throw ModelError("two values of one part of the state have the same 64-bit hash, so the search cannot go on");
  }
  return id;
}

std::optional<Id> Interner::find(Cell cell, Fingerprint fingerprint) const {
  const Store& store = stores_[cell];
  const std::scoped_lock lock(store.mutex);
  const auto known = store.ids.find(fingerprint);
  return known == store.ids.end() ? std::nullopt : std::optional(known->second);
}

Fingerprint Interner::fingerprint(const Id* state) const {
  Fingerprint sum = 0;
  for (Cell cell = 0; cell < cells(); ++cell) {
    sum ^= fingerprint(cell, state[cell]);
  }
  return sum;
}

}  // namespace weir::detail
