// The queue of the breadth-first search, and the trail by which any state's path is found again.
#pragma once

#include "memo.hpp"

namespace weir::detail {

constexpr std::size_t max_packed_bytes = 10;

/// Seven bits to a byte: most ids take one.
[[gnu::always_inline]] inline void pack(std::uint64_t number, std::uint8_t*& out) {
  for (; number >= 0x80; number >>= 7U) {
    *out++ = static_cast<std::uint8_t>(number | 0x80U);
  }
  *out++ = static_cast<std::uint8_t>(number);
}

[[gnu::always_inline]] inline std::uint64_t unpack(const std::uint8_t*& in) {
  std::uint64_t number = *in++;
  if (number >= 0x80) {
    number &= 0x7fU;
    for (unsigned shift = 7; in[-1] >= 0x80; shift += 7) {
      number |= std::uint64_t{*in++ & 0x7fU} << shift;
    }
  }
  return number;
}

/// Numbers states in the order in which they were queued. 0 is the world before its start.
using StateNumber = std::uint32_t;
/// Numbers the steps of one state that change or find something; in a loop, all of its steps.
using Ordinal = std::uint16_t;

/// How a state was first reached.
struct Origin {
  StateNumber parent = 0;
  Ordinal ordinal = 0;
};

/// The origins of one block's states. Every state keeps one, and a parent is seldom far beyond the one before, so most
/// take a single byte.
class Origins {
 public:
  explicit Origins(std::span<const Origin> origins) {
    thread_local std::vector<std::uint8_t> buffer;
    buffer.resize(std::max(buffer.size(), origins.size() * 2 * max_packed_bytes));
    std::uint8_t* out = buffer.data();
    for (StateNumber before = 0; const Origin& origin : origins) {
      const StateNumber gap = origin.parent - std::exchange(before, origin.parent);
      pack((std::uint64_t{origin.ordinal} * gaps) + std::min(gap, gaps - 1), out);
      if (gap >= gaps - 1) {
        pack(gap, out);
      }
    }
    bytes_.assign(buffer.data(), out);
  }

  [[nodiscard]] Origin at(std::size_t index) const {
    Origin origin;
    const std::uint8_t* in = bytes_.data();
    for (std::size_t read = 0; read <= index; ++read) {
      const std::uint64_t both = unpack(in);
      const std::uint64_t gap = both % gaps < gaps - 1 ? both % gaps : unpack(in);
      origin = {origin.parent + static_cast<StateNumber>(gap), static_cast<Ordinal>(both / gaps)};
    }
    return origin;
  }

 private:
  /// The last of them says that the gap follows in full.
  static constexpr StateNumber gaps = 6;

  std::vector<std::uint8_t> bytes_;
};

/// What is queued with a state.
struct Arrival {
  Fingerprint fingerprint = 0;
  bool healed = false;
  // The step that led here, for the reduction. A source of 0 prunes nothing.
  Cell source = 0;
  CellMask reads = 0;
  CellMask writes = 0;
};

/// A run of states, filled by one thread and later expanded by one. Neighbours are mostly siblings, so
/// each is stored as its difference from the one before.
class Block {
 public:
  static constexpr std::size_t full_bytes = 16'000;

  [[nodiscard]] bool is_full() const { return used_ >= full_bytes; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const std::uint8_t* data() const { return bytes_.data(); }

  /// `changed` lists the cells in which the state differs from the last, or from blank for the first.
  [[gnu::always_inline]] void push(const Arrival& arrival, const Id* state, std::span<const Cell> changed) {
    // Small levels are common, so a block starts small and then goes to its full size at once.
    if (const std::size_t most = (changed.size() + 4) * max_packed_bytes; used_ + most > bytes_.size()) {
      bytes_.resize((used_ == 0 ? most : full_bytes) + most);
    }
    std::uint8_t* out = bytes_.data() + used_;
    std::memcpy(out, &arrival.fingerprint, sizeof arrival.fingerprint);
    out += sizeof arrival.fingerprint;
    pack((changed.size() << 2U) | (arrival.source != 0 ? 2U : 0U) | (arrival.healed ? 1U : 0U), out);
    if (arrival.source != 0) {
      pack(arrival.source, out);
      pack(arrival.reads, out);
      pack(arrival.writes, out);
    }
    for (const Cell cell : changed) {
      pack(cell, out);
      pack(state[cell], out);
    }
    used_ = static_cast<std::size_t>(out - bytes_.data());
    ++size_;
  }

  /// Turns the last state into the next, and adds the cells that differ to `changed`.
  [[gnu::always_inline]] static Arrival pop(const std::uint8_t*& cursor, Id* state, CellMask& changed) {
    const std::uint8_t* in = cursor;
    Arrival arrival;
    std::memcpy(&arrival.fingerprint, in, sizeof arrival.fingerprint);
    in += sizeof arrival.fingerprint;
    const std::uint64_t head = unpack(in);
    arrival.healed = (head & 1U) != 0;
    if ((head & 2U) != 0) {
      arrival.source = static_cast<Cell>(unpack(in));
      arrival.reads = unpack(in);
      arrival.writes = unpack(in);
    }
    for (std::uint64_t left = head >> 2U; left > 0; --left) {
      const auto cell = static_cast<Cell>(unpack(in));
      state[cell] = static_cast<Id>(unpack(in));
      changed |= mask_of(cell);
    }
    cursor = in;
    return arrival;
  }

  StateNumber first = 0;

 private:
  std::vector<std::uint8_t> bytes_;
  std::size_t used_ = 0;
  std::size_t size_ = 0;
};

class Frontier {
 public:
  /// Adds a block to the next level, and numbers its states. Throws std::bad_alloc when numbers run out.
  void add(Block block, std::span<const Origin> origins) {
    Origins packed(origins);
    const std::scoped_lock lock(mutex_);
    if (numbered_ + origins.size() > std::numeric_limits<StateNumber>::max()) {
      throw std::bad_alloc();
    }
    block.first = static_cast<StateNumber>(std::exchange(numbered_, numbered_ + origins.size()));
    trail_.emplace_back(block.first, std::move(packed));
    queued_ += block.size();
    next_.push_back(std::move(block));
  }

  std::optional<Block> take() {
    const std::scoped_lock lock(mutex_);
    if (taken_ == current_.size()) {
      return std::nullopt;
    }
    queued_ -= current_[taken_].size();
    return std::move(current_[taken_++]);
  }

  /// Between levels only. Gives the number of states in the new one.
  std::uint64_t advance() {
    current_ = std::exchange(next_, {});
    taken_ = 0;
    return queued_;
  }

  [[nodiscard]] std::uint64_t queued() const { return queued_; }

  /// Once the search has stopped: the ordinals of the steps to a state, from the start of all actors.
  [[nodiscard]] std::vector<Ordinal> path_to(StateNumber state) const {
    std::vector<Ordinal> path;
    while (state != 0) {
      const auto& [first, origins] = *std::prev(std::ranges::upper_bound(trail_, state, {}, &Leg::first));
      const Origin origin = origins.at(state - first);
      path.push_back(origin.ordinal);
      state = origin.parent;
    }
    std::ranges::reverse(path);
    return path;
  }

 private:
  using Leg = std::pair<StateNumber, Origins>;

  std::mutex mutex_;
  std::vector<Block> current_;
  std::vector<Block> next_;
  std::size_t taken_ = 0;
  std::atomic<std::uint64_t> queued_ = 0;
  std::uint64_t numbered_ = 0;
  std::vector<Leg> trail_;
};

}  // namespace weir::detail
