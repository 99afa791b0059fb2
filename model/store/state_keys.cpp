#include "state_keys.hpp"

#include <numeric>
#include <weir/errors.hpp>

namespace weir::detail {
namespace {

constexpr std::size_t key_bits = std::numeric_limits<Key>::digits;
constexpr std::size_t most_roots_of_a_tree = 12;
constexpr std::size_t most_parts = 64;
constexpr int mixing_rounds = 4;

// Rounds of Marsaglia's xorshift. They spread keys over a table, and since they are linear and can be undone, keys can
// still be combined by exclusive or, and stay distinct.
Key mixed(Key bits) {
  for (int round = 0; round < mixing_rounds; ++round) {
    bits ^= bits << 13U;
    bits ^= bits >> 7U;
    bits ^= bits << 17U;
  }
  return bits;
}

Key unmixed(Key key) {
  const auto undo = [&](unsigned shift, bool is_left) {
    for (; shift < key_bits; shift *= 2) {
      key ^= is_left ? key << shift : key >> shift;
    }
  };
  for (int round = 0; round < mixing_rounds; ++round) {
    undo(17, true);
    undo(7, false);
    undo(13, true);
  }
  return key;
}

}  // namespace

StateKeys::StateKeys(const Layout& layout, const Interner& interner, bool is_lossy)
    : interner_(&interner),
      cells_(layout.size()),
      is_lossy_(is_lossy),
      first_ids_(cells_),
      roots_(cells_),
      worth_(std::make_unique<Pages>(cells_ * bytes_per_id * byte_values)) {
  // But for the first, which tells the world before its start from all others.
  for (const ActorId actor : layout.system().ids()) {
    first_ids_[Layout::actor(actor)] = actor.index == 0 || layout.node(actor) ? 0 : 1;
  }
  // Only neighbours are grouped, so each node stands with its disk and with the links that it sends on.
  std::iota(roots_.begin(), roots_.end(), 0);
  std::ranges::stable_sort(roots_, {}, [&](Cell cell) {
    const ActorId owner = layout.name(cell).first;
    return owner ? layout.system().node_of(owner) : owner;
  });
}

Key StateKeys::take_bits(std::size_t place) {
  const auto part = static_cast<Part>(place / byte_values / bytes_per_id);
  const std::scoped_lock lock(mutex_);
  Key bits = 0;
  for_each_bit((place % byte_values) << (8 * (place / byte_values % bytes_per_id)), [&](Cell bit) {
    const IdBit wanted{part, Id{1} << bit};
    const auto index = static_cast<std::size_t>(std::ranges::find(taken_, wanted) - taken_.begin());
    if (index == key_bits) {
      has_run_out_ = true;
      return;
    }
    taken_.insert(taken_.end(), index == taken_.size() ? 1 : 0, wanted);
    bits |= Key{1} << index;
  });
  __atomic_store_n(&worth_->words()[place], mixed(bits), __ATOMIC_RELEASE);
  return mixed(bits);
}

Id StateKeys::number_of(const Group& group, const Id* row) {
  std::array<Id, most_parts> tuple;  // NOLINT(*-member-init): filled at once
  std::ranges::transform(group.parts, tuple.begin(), [row](Part part) { return row[part]; });
  return group.numbers->intern(tuple.data());
}

Key StateKeys::delta(const Id* before, Id* after, CellMask changed) {
  Key key = 0;
  if (is_flat()) {
    for_each_cell(changed, cells_, [&](Cell cell) { key ^= delta(cell, before[cell], after[cell]); });
    return key;
  }
  for (Part part = cells_; const Group& group : groups_) {
    after[part] = (group.cells & changed) != 0 ? number_of(group, after) : before[part];
    ++part;
  }
  for (const Part root : roots_) {
    if (before[root] != after[root]) {
      key ^= spread(root, code_of(root, before[root]) ^ code_of(root, after[root]));
    }
  }
  return key;
}

// The two neighbours with the fewest bits are joined first, which keeps the groups' tables about equally small.
std::vector<std::vector<StateKeys::Part>> StateKeys::fewer_roots() const {
  std::vector<std::vector<Part>> joined;
  std::vector<std::size_t> weights;
  for (const Part root : roots_) {
    joined.push_back({root});
    weights.push_back(1 + (4 * static_cast<std::size_t>(std::ranges::count(taken_, root, &IdBit::part))));
  }
  while (joined.size() > std::min(most_roots_of_a_tree, ((2 * roots_.size()) + 2) / 3)) {
    std::size_t left = 0;
    for (std::size_t other = 1; other + 1 < joined.size(); ++other) {
      left = weights[other] + weights[other + 1] < weights[left] + weights[left + 1] ? other : left;
    }
    joined[left].insert(joined[left].end(), joined[left + 1].begin(), joined[left + 1].end());
    weights[left] += weights[left + 1];
    joined.erase(joined.begin() + static_cast<std::ptrdiff_t>(left + 1));
    weights.erase(weights.begin() + static_cast<std::ptrdiff_t>(left + 1));
  }
  return joined;
}

StateKeys::Part StateKeys::add_group(std::vector<Part> parts) {
  CellMask cells = 0;
  for (const Part part : parts) {
    cells |= part < cells_ ? mask_of(part) : groups_[part - cells_].cells;
  }
  if (parts.size() > most_parts) {
    const auto middle = parts.begin() + (std::ssize(parts) / 2);
    parts = {add_group({parts.begin(), middle}), add_group({middle, parts.end()})};
  }
  auto numbers = std::make_unique<TupleTable>(parts.size());
  numbers->intern(State(parts.size()).data());  // So that the blank row is all zeros.
  first_ids_.push_back(0);
  groups_.push_back({cells, std::move(parts), std::move(numbers)});
  return static_cast<Part>(row_width() - 1);
}

// A group needs more bits than its parts had only if they came in every combination, so the keys so far fit again.
std::function<Key(Key)> StateKeys::regroup() {
  const std::size_t old_groups = groups_.size();
  std::vector<Part> roots;
  for (std::vector<Part>& parts : fewer_roots()) {
    roots.push_back(parts.size() == 1 ? parts.front() : add_group(std::move(parts)));  // NOLINT(*-vector-operation)
  }
  worth_ = std::make_unique<Pages>(row_width() * bytes_per_id * byte_values);
  has_run_out_ = false;
  return [this, old_groups, old_roots = std::exchange(roots_, roots), old_bits = std::exchange(taken_, {}),
          row = State(row_width())](Key old) mutable {
    std::ranges::for_each(old_roots, [&](Part root) { row[root] = 0; });
    for_each_bit(unmixed(old), [&](Cell bit) { row[old_bits[bit].part] |= old_bits[bit].bit; });
    std::ranges::for_each(old_roots, [&](Part root) { row[root] += first_ids_[root]; });
    for (std::size_t group = old_groups; group < groups_.size(); ++group) {
      row[cells_ + group] = number_of(groups_[group], row.data());
    }
    Key key = 0;
    std::ranges::for_each(roots_, [&](Part root) { key ^= spread(root, code_of(root, row[root])); });
    if (has_run_out()) {
      throw ModelError("the keys of the states do not fit 64 bits; check with --lossy");
    }
    return key;
  };
}

void StateKeys::tidy() {
  for (const Group& group : groups_) {
    group.numbers->tidy();
  }
}

}  // namespace weir::detail
