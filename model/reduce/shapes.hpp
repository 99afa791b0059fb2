#pragma once

#include <weir/detail/layout.hpp>

#include "store/interner.hpp"

namespace weir::detail {

/// Which renamings of a state a search takes for the state itself.
struct Mirrors {
  bool of_actors = false;
  bool of_slots = false;

  [[nodiscard]] bool any() const { return of_actors || of_slots; }
};

/// A hash of a value and its cell that none of those renamings changes. Other values may have it too.
using Shape = std::uint64_t;

/// One for each thread.
class Shapes {
 public:
  Shapes(const Layout& layout, const Interner& interner, Mirrors mirrors);

  Shape of(Cell cell, Id id) {
    return mirrors_.any() ? known_.get(cell, id, [&] { return make(cell, id); }) : interner_->fingerprint(cell, id);
  }
  Shape of(std::span<const Id> state);

 private:
  [[nodiscard]] Shape make(Cell cell, Id id) const;

  const Layout* layout_;
  const Interner* interner_;
  Mirrors mirrors_;
  std::vector<ActorId> names_;
  ValueNotes<Shape> known_;
};

}  // namespace weir::detail
