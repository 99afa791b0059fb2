#include "visited.hpp"

#include <sys/mman.h>

#include "frontier.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t first_slots = std::size_t{1} << 14U;
constexpr std::size_t slots_per_release = std::size_t{1} << 18U;  // one huge page
/// Beyond this, doubling would waste more memory than it saves time.
constexpr std::size_t most_slots_doubled = std::size_t{1} << 22U;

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

FingerprintSet::FingerprintSet(std::function<bool(std::uint64_t)> may_take)
    : may_take_(std::move(may_take)), pages_(first_slots) {
  publish();
}

void FingerprintSet::publish() {
  address_ = reinterpret_cast<std::uintptr_t>(pages_.words().data());
  size_ = pages_.words().size();
}

bool FingerprintSet::has_room() const {
  return claimed_.load(std::memory_order_relaxed) <= pages_.words().size() / 4 * 3;
}

// A slot's place follows from the top bits, so both tables are walked in order, and the old one can be
// given back as the new one fills.
void FingerprintSet::grow() {
  const std::span<std::uint64_t> old = pages_.words();
  const std::size_t more =
      old.size() <= most_slots_doubled ? old.size() : ((old.size() / 3 / slots_per_release) + 1) * slots_per_release;
  if (!may_take_(more * sizeof(Fingerprint))) {
    throw std::bad_alloc();
  }
  Pages larger(old.size() + more);
  const std::span<std::uint64_t> slots = larger.words();
  for (std::size_t first = 0; first < old.size(); first += slots_per_release) {
    const std::size_t count = std::min(slots_per_release, old.size());
    for (const Fingerprint fingerprint : old.subspan(first, count)) {
      std::size_t index = home_of(fingerprint, slots.size());
      while (fingerprint != 0 && slots[index] != 0) {
        index = index + 1 == slots.size() ? 0 : index + 1;
      }
      slots[index] |= fingerprint;
    }
    pages_.release(first, count);
  }
  pages_.swap(larger);
  publish();
}

FingerprintSet::Batch::Batch(FingerprintSet& set, std::size_t room) : set_(&set), lock_(set.mutex_), unused_(room) {
  set.claimed_.fetch_add(room, std::memory_order_relaxed);
  while (!set.has_room()) {
    lock_.unlock();
    if (const std::unique_lock alone(set.mutex_); !set.has_room()) {
      set.grow();
    }
    lock_.lock();
  }
  slots_ = set.pages_.words();
}

ExactSet::Found ExactSet::insert(Fingerprint fingerprint, std::span<const Id> state) {
  thread_local std::vector<std::uint8_t> buffer;
  buffer.resize(state.size() * max_packed_bytes);
  std::uint8_t* end = buffer.data();
  for (const Id id : state) {
    pack(id, end);
  }
  const std::string packed(buffer.data(), end);
  for (Fingerprint key = fingerprint;; key = scramble(key + 1)) {
    Shard& shard = shards_[key % shards];
    const std::scoped_lock lock(shard.mutex);
    if (const auto [entry, is_new] = shard.states.try_emplace(key, packed); is_new || entry->second == packed) {
      return {key, is_new};
    }
  }
}

}  // namespace weir::detail
