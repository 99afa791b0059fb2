#include "tuple_table.hpp"

namespace weir::detail {

TupleTable::TupleTable(std::size_t width) : width_(width), tuples_(width) {
  constexpr std::size_t first_size = 64;
  index_ = indices_.emplace_back(std::make_unique<Index>(first_size)).get();
}

Id TupleTable::add(std::uint64_t hash, const Id* tuple) {
  const std::scoped_lock lock(mutex_);
  if (2 * tuples_.size() >= indices_.back()->size()) {
    grow();
  }
  Index& index = *indices_.back();
  const auto [place, held] = probe(index, hash, tuple);
  if (held != 0) {
    return held - 1;
  }
  if (size() == std::numeric_limits<Id>::max()) {
    throw std::bad_alloc();
  }
  tuples_.push_back(tuple);
  index[place].store(size(), std::memory_order_release);
  return size() - 1;
}

void TupleTable::grow() {
  auto larger = std::make_unique<Index>(2 * indices_.back()->size());
  const std::size_t last = larger->size() - 1;
  for (Id id = 0; id < size(); ++id) {
    std::size_t place = hash_of(tuples_[id]) & last;
    while ((*larger)[place].load(std::memory_order_relaxed) != 0) {
      place = (place + 1) & last;
    }
    (*larger)[place].store(id + 1, std::memory_order_relaxed);
  }
  index_.store(indices_.emplace_back(std::move(larger)).get(), std::memory_order_release);
}

}  // namespace weir::detail
