// Runs of states as bytes: in the queue, on disk, and on their way to another rank.
#pragma once

#include <weir/errors.hpp>

#include "state.hpp"

namespace weir::detail {

/// Numbers states in the order in which their rank queued them. 0 is the world before its start.
using StateNumber = std::uint64_t;
/// Numbers the steps of one state that change or find something; in a loop, all of its steps.
using Ordinal = std::uint16_t;

/// How a state was first reached.
struct Origin {
  StateNumber parent = 0;
  Ordinal ordinal = 0;
};

/// The step that led to a state, for the pruning of those that commute with it. A source of 0 prunes nothing.
struct Arrival {
  Cell source = 0;
  CellMask reads = 0;
  CellMask writes = 0;
};

/// Neighbours are mostly siblings, so each state is its difference from the one before, and the first from blank.
struct Block {
  std::uint32_t size = 0;
  std::string states;
  std::string origins;
  std::string arrivals;  ///< Empty unless steps are pruned.
};

/// By cell: what each id of another process is in this one.
using Translation = std::vector<std::vector<Id>>;

namespace varint {

constexpr std::size_t max_bytes = 10;
/// A parent is seldom far beyond the one before, so most origins take a byte. The last gap says that more follows.
constexpr StateNumber short_gaps = 6;

/// Seven bits to a byte: most ids take one.
[[gnu::always_inline]] inline void put(std::uint64_t number, char*& out) {
  for (; number >= 0x80; number >>= 7U) {
    *out++ = static_cast<char>(number | 0x80U);
  }
  *out++ = static_cast<char>(number);
}

[[gnu::always_inline]] inline std::uint64_t take(const char*& in) {
  std::uint64_t number = 0;
  for (unsigned shift = 0;; shift += 7) {
    const auto byte = static_cast<unsigned char>(*in++);
    number |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) [[likely]] {
      return number;
    }
  }
}

}  // namespace varint

class BlockWriter {
 public:
  explicit BlockWriter(Cell cells) : last_(cells), changed_(cells + 1) {}

  [[nodiscard]] bool is_empty() const { return size_ == 0; }
  [[nodiscard]] bool is_full() const { return states_.used >= full_bytes; }

  /// The state may differ from the last only in the cells of `may_differ`. An end is a state that is not expanded.
  [[gnu::always_inline]] void push(const Id* state, Origin origin, CellMask may_differ = all_cells,
                                   bool is_end = false) {
    std::size_t count = 0;
    Cell* const changed = changed_.data();
    Id* const last = last_.data();
    for_each_cell(size_ == 0 ? all_cells : may_differ, static_cast<Cell>(last_.size()),
                  [&](Cell cell) __attribute__((always_inline)) {
                    changed[count] = cell;
                    count += std::exchange(last[cell], state[cell]) != state[cell] ? 1U : 0U;
                  });
    char* out = states_.room_for(1 + (2 * count));
    varint::put((count << 1U) | (is_end ? 1U : 0U), out);
    for (const Cell cell : std::span(changed, count)) {
      varint::put(cell, out);
      varint::put(state[cell], out);
    }
    states_.end_at(out);

    const StateNumber gap = origin.parent - std::exchange(last_parent_, origin.parent);
    out = origins_.room_for(2);
    varint::put((origin.ordinal * varint::short_gaps) + std::min(gap, varint::short_gaps - 1), out);
    if (gap >= varint::short_gaps - 1) {
      varint::put(gap, out);
    }
    origins_.end_at(out);
    ++size_;
  }

  /// For each state of the block, or for none.
  [[gnu::always_inline]] void push(const Arrival& arrival) {
    char* out = arrivals_.room_for(3);
    varint::put(arrival.source, out);
    varint::put(arrival.reads, out);
    varint::put(arrival.writes, out);
    arrivals_.end_at(out);
  }

  Block seal() {
    std::ranges::fill(last_, 0);
    last_parent_ = 0;
    return {std::exchange(size_, 0), states_.take(), origins_.take(), arrivals_.take()};
  }

 private:
  static constexpr std::size_t full_bytes = 16'000;

  struct Stream {
    std::string bytes;
    std::size_t used = 0;

    [[gnu::always_inline]] char* room_for(std::size_t numbers) {
      if (const std::size_t most = used + (numbers * varint::max_bytes); most > bytes.size()) [[unlikely]] {
        bytes.resize(2 * most);
      }
      return bytes.data() + used;
    }
    void end_at(const char* end) { used = static_cast<std::size_t>(end - bytes.data()); }
    std::string take() { return bytes.substr(0, std::exchange(used, 0)); }
  };

  State last_;
  std::vector<Cell> changed_;
  StateNumber last_parent_ = 0;
  std::uint32_t size_ = 0;
  Stream states_;
  Stream origins_;
  Stream arrivals_;
};

/// Goes through each of a block's three parts on its own.
class BlockReader {
 public:
  /// Without a translation, the block is of this process.
  explicit BlockReader(const Block& block, const Translation* translation = nullptr)
      : states_(block.states.data()),
        origins_(block.origins.data()),
        arrivals_(block.arrivals.empty() ? nullptr : block.arrivals.data()),
        translation_(translation) {}

  /// Calls `change(cell, id)` for each cell in which the next state differs from the last. True for an end.
  template <class Change>
  [[gnu::always_inline]] bool next_state(Change change) {
    const char* in = states_;
    const std::uint64_t head = varint::take(in);
    for (std::uint64_t left = head >> 1U; left > 0; --left) {
      const auto cell = static_cast<Cell>(varint::take(in));
      const auto id = static_cast<Id>(varint::take(in));
      change(cell, translation_ == nullptr ? id : translated(cell, id));
    }
    states_ = in;
    return (head & 1U) != 0;
  }
  bool next_state(State& state) {
    return next_state([&](Cell cell, Id id) { state[cell] = id; });
  }

  Origin next_origin() {
    const std::uint64_t both = varint::take(origins_);
    parent_ += both % varint::short_gaps < varint::short_gaps - 1 ? both % varint::short_gaps : varint::take(origins_);
    return {parent_, static_cast<Ordinal>(both / varint::short_gaps)};
  }

  [[gnu::always_inline]] Arrival next_arrival() {
    Arrival arrival;
    if (arrivals_ != nullptr) {
      arrival.source = static_cast<Cell>(varint::take(arrivals_));
      arrival.reads = varint::take(arrivals_);
      arrival.writes = varint::take(arrivals_);
    }
    return arrival;
  }

  static constexpr Id untranslated = std::numeric_limits<Id>::max();

 private:
  [[nodiscard]] Id translated(Cell cell, Id id) const {
    const std::vector<Id>& ids = (*translation_)[cell];
    if (id >= ids.size() || ids[id] == untranslated) [[unlikely]] {
      throw ModelError("nondeterminism: a handler gave another result in another process");
    }
    return ids[id];
  }

  const char* states_;
  const char* origins_;
  const char* arrivals_;
  const Translation* translation_;
  StateNumber parent_ = 0;
};

/// Fills one block after another.
class Blocks {
 public:
  explicit Blocks(Cell cells) : writer_(cells) {}

  void push(const Id* state, Origin origin) {
    writer_.push(state, origin);
    if (writer_.is_full()) {
      sealed_.push_back(writer_.seal());
    }
  }
  /// Adds them to `all`, and starts afresh.
  void move_into(std::vector<Block>& all) {
    std::ranges::move(std::exchange(sealed_, {}), std::back_inserter(all));
    if (!writer_.is_empty()) {
      all.push_back(writer_.seal());
    }
  }

 private:
  BlockWriter writer_;
  std::vector<Block> sealed_;
};

}  // namespace weir::detail
