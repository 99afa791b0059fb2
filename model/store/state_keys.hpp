#pragma once

#include <weir/detail/layout.hpp>

#include "interner.hpp"
#include "key_set.hpp"
#include "tuple_table.hpp"

namespace weir::detail {

/// Gives each state a key of 64 bits that no other has.
///
/// Each bit of an id gets a bit of the key when it is first set. While those last, a key is *flat*: the exclusive or of
/// what its cells give, so that a step changes it by an amount that can be remembered. When they run out, cells are
/// grouped, and each group's values are numbered as they come. Since the cells of a group depend on each other, its
/// number needs fewer bits than they do. Each regrouping adds a level to this tree, until two groups are left.
///
/// A *row* is a state followed by the number of each group.
class StateKeys {
 public:
  /// Lossy keys are hashes, which are always flat.
  StateKeys(const Layout& layout, const Interner& interner, bool is_lossy);

  [[nodiscard]] bool is_flat() const { return groups_.empty(); }
  [[nodiscard]] std::size_t row_width() const { return cells_ + groups_.size(); }
  /// Then no key that was made since, or is made before the next regrouping, means anything.
  [[nodiscard]] bool has_run_out() const { return has_run_out_.load(std::memory_order_relaxed); }

  /// What a change of one cell does to a flat key.
  [[gnu::always_inline]] Key delta(Cell cell, Id before, Id after) {
    return is_lossy_ ? interner_->fingerprint(cell, before) ^ interner_->fingerprint(cell, after)
                     : spread(cell, code_of(cell, before) ^ code_of(cell, after));
  }
  /// What a change of these cells does to any key. It fills in the groups of `after`.
  Key delta(const Id* before, Id* after, CellMask changed);

  // These are for one thread, while no other is at work.
  /// Gives what turns the keys so far into the new ones. Each of them has to be turned before any other is made.
  std::function<Key(Key)> regroup();
  void tidy();

 private:
  static constexpr std::size_t bytes_per_id = sizeof(Id);
  static constexpr std::size_t byte_values = 256;

  /// A cell or a group, by its place in a row.
  using Part = std::uint32_t;
  struct Group {
    CellMask cells;
    std::vector<Part> parts;
    std::unique_ptr<TupleTable> numbers;
  };
  struct IdBit {
    Part part;
    Id bit;

    bool operator==(const IdBit&) const = default;
  };

  [[nodiscard, gnu::always_inline]] Id code_of(Part part, Id id) const { return id - std::min(id, first_ids_[part]); }
  [[gnu::always_inline]] Key spread(Part part, Id bits) {
    Key key = 0;
    for (std::size_t place = part * bytes_per_id * byte_values; bits != 0; bits >>= 8U, place += byte_values) {
      const Id byte = bits % byte_values;
      const Key known = __atomic_load_n(&worth_->words()[place + byte], __ATOMIC_ACQUIRE);
      key ^= known != 0 || byte == 0 ? known : take_bits(place + byte);
    }
    return key;
  }
  [[gnu::noinline]] Key take_bits(std::size_t place);
  [[gnu::always_inline]] static inline Id number_of(const Group& group, const Id* row);
  [[nodiscard]] std::vector<std::vector<Part>> fewer_roots() const;
  Part add_group(std::vector<Part> parts);

  const Interner* interner_;
  Cell cells_;
  bool is_lossy_;
  /// By part. An actor that cannot stop is blank only before the start, so that value needs no code of its own.
  std::vector<Id> first_ids_;
  std::vector<Group> groups_;
  std::vector<Part> roots_;  ///< The parts that a key is made of.
  /// By part, byte of its id, and value of that: what it adds to a key, or 0 if that is yet to be said.
  std::unique_ptr<Pages> worth_;
  std::atomic<bool> has_run_out_ = false;
  std::mutex mutex_;
  std::vector<IdBit> taken_;  ///< By the bit of the key.
};

}  // namespace weir::detail
