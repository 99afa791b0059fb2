#include "key_set.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <mutex>
#include <vector>

namespace weir::detail {
namespace {

constexpr std::size_t first_slots = std::size_t{1} << 14U;
constexpr std::size_t slots_per_release = std::size_t{1} << 18U;  // one huge page
/// Beyond this, to double a table or to keep it sparse would waste more memory than it saves time.
constexpr std::size_t most_slots_doubled = std::size_t{1} << 24U;
constexpr std::size_t keys_per_batch = 256;

}  // namespace

Pages::Pages(std::size_t words) {
  const std::size_t bytes = words * sizeof(std::uint64_t);
  void* const address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address == MAP_FAILED) {
    throw std::bad_alloc();
  }
#ifdef MADV_HUGEPAGE
  madvise(address, bytes, MADV_HUGEPAGE);  // Every probe is a random access, so small pages would miss the TLB.
#endif
  words_ = {static_cast<std::uint64_t*>(address), words};
}

Pages::~Pages() { munmap(words_.data(), words_.size_bytes()); }

void Pages::swap(Pages& other) noexcept { std::swap(words_, other.words_); }

void Pages::release(std::size_t first, std::size_t count) {
  const std::span<std::uint64_t> part = words_.subspan(first, count);
  madvise(part.data(), part.size_bytes(), MADV_DONTNEED);
}

KeySet::KeySet(std::function<bool(std::uint64_t)> may_take) : may_take_(std::move(may_take)), pages_(first_slots) {
  adopt(pages_);
}

void KeySet::adopt(Pages& pages) {
  pages_.swap(pages);
  address_ = reinterpret_cast<std::uintptr_t>(pages_.words().data());
  slots_ = pages_.words().size();
  capacity_ = slots_ <= most_slots_doubled ? slots_ / 8 * 5 : slots_ / 4 * 3;
}

// A slot's place follows from the top bits, so both tables are walked in order, and the old one can be
// given back as the new one fills.
void KeySet::grow() {
  const std::span<Key> old = pages_.words();
  const std::size_t more =
      old.size() <= most_slots_doubled ? old.size() : ((old.size() / 3 / slots_per_release) + 1) * slots_per_release;
  if (const std::size_t brim = old.size() / 16 * 15; capacity_ < brim && !may_take_(more * sizeof(Key))) {
    capacity_ = brim;
    return;
  }
  Pages larger(old.size() + more);
  const std::span<Key> slots = larger.words();
  for (std::size_t first = 0; first < old.size(); first += slots_per_release) {
    const std::size_t count = std::min(slots_per_release, old.size());
    for (const Key key : old.subspan(first, count)) {
      std::size_t index = home_of(key, slots.size());
      while (key != 0 && slots[index] != 0) {
        index = index + 1 == slots.size() ? 0 : index + 1;
      }
      slots[index] |= key;
    }
    pages_.release(first, count);
  }
  adopt(larger);
}

KeySet::Batch::Batch(KeySet& set, std::size_t room) : set_(&set), lock_(set.mutex_), unused_(room) {
  set.claimed_.fetch_add(room, std::memory_order_relaxed);
  while (set.size() > set.capacity_) {
    lock_.unlock();
    if (const std::unique_lock alone(set.mutex_); set.size() > set.capacity_) {
      set.grow();
    }
    lock_.lock();
  }
  slots_ = set.pages_.words();
}

bool KeySet::contains(Key key) const {
  const std::span<const Key> slots = pages_.words();
  std::size_t index = home_of(key, slots.size());
  while (slots[index] != key && slots[index] != 0) {
    index = index + 1 == slots.size() ? 0 : index + 1;
  }
  return slots[index] == key;
}

void KeySet::insert_all(std::span<const Key> keys) {
  while (!keys.empty()) {
    const std::span<const Key> some = keys.first(std::min(keys.size(), keys_per_batch));
    Batch batch(*this, some.size());
    std::ranges::for_each(some, prefetcher());
    std::ranges::for_each(some, [&](Key key) { batch.insert(key); });
    keys = keys.subspan(some.size());
  }
}

void KeySet::drain(const std::function<void(std::span<const Key>)>& take) {
  Pages old(first_slots);
  adopt(old);
  claimed_ = 0;
  for (std::size_t first = 0; first < old.words().size(); first += slots_per_release) {
    const std::span<Key> stretch = old.words().subspan(first, std::min(slots_per_release, old.words().size()));
    take({stretch.begin(), std::ranges::remove(stretch, Key{0}).begin()});
    old.release(first, stretch.size());
  }
}

void KeySet::rekey(const std::function<Key(Key)>& new_key) {
  Pages same_size(slots_);
  std::vector<Key> keys;
  keys.reserve(size());
  drain([&](std::span<const Key> some) { std::ranges::transform(some, std::back_inserter(keys), new_key); });
  adopt(same_size);
  insert_all(keys);
}

}  // namespace weir::detail
