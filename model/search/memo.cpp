#include "memo.hpp"

#include <weir/errors.hpp>

#include "place.hpp"

namespace weir::detail {
namespace {

class InternedStateView final : public StateView {
 public:
  InternedStateView(Memo& memo, const Id* state, const std::function<bool(std::uint32_t)>& is_idle)
      : memo_(&memo), state_(state), is_idle_(&is_idle) {}

  const Value& cell(Cell cell) override { return memo_->interner().value(cell, state_[cell]); }
  bool is_idle(Task timeout) override { return *is_idle_ && (*is_idle_)(memo_->task_number(timeout)); }

 private:
  Memo* memo_;
  const Id* state_;
  const std::function<bool(std::uint32_t)>* is_idle_;
};

template <class T, class... Argument>
T* make(std::pmr::memory_resource& arena, Argument&&... arguments) {
  return new (arena.allocate(sizeof(T), alignof(T))) T(std::forward<Argument>(arguments)...);
}

CellMask reads_of(const Attempt& attempt, std::span<const Post* const> posts) {
  // Nothing follows the last step, so it commutes with none.
  CellMask reads = attempt.completes ? all_cells : 0;
  for (const Post* post : posts) {
    reads |= mask_of(post->subject);
  }
  for (const Attempt::Question& question : attempt.questions) {
    using Kind = Attempt::Question::Kind;
    // Any step at all can change whether the system is idle.
    reads |= question.kind == Kind::idle ? all_cells : 0;
    reads |= question.kind == Kind::read ? mask_of(static_cast<Cell>(question.subject)) : 0;
  }
  return reads;
}

const MemoNode* nothing() {
  static const MemoNode node(MemoNode::Kind::nothing, 0);
  return &node;
}

}  // namespace

MemoNode::Slot* MemoNode::no_branches() {
  static std::array<Slot, 2> empty;
  return empty.data();
}

void MemoNode::put(Slot* table, std::uint32_t answer, const MemoNode* child) {
  std::uint32_t index = spread(answer);
  while (table[1 + (index & table[0].answer)].child.load(std::memory_order_relaxed) != nullptr) {
    ++index;
  }
  Slot& slot = table[1 + (index & table[0].answer)];
  slot.answer = answer;
  slot.child.store(child, std::memory_order_release);
  ++table[0].used;
}

void MemoNode::add(std::uint32_t answer, const MemoNode* child, std::pmr::memory_resource& arena) const {
  Slot* table = table_.load(std::memory_order_relaxed);
  if (const std::uint32_t size = table[0].answer + 1; 2 * (table[0].used + 1) > size) {
    const std::size_t slots = 1 + (std::size_t{2} * size);
    auto* const larger = static_cast<Slot*>(arena.allocate(slots * sizeof(Slot), alignof(Slot)));
    std::uninitialized_default_construct_n(larger, slots);
    larger[0].answer = (2 * size) - 1;
    for (const Slot& slot : std::span(table + 1, size)) {
      if (const MemoNode* const old = slot.child.load(std::memory_order_relaxed)) {
        put(larger, slot.answer, old);
      }
    }
    table_.store(table = larger, std::memory_order_release);
  }
  put(table, answer, child);
}

Memo::Memo(const Layout& layout, bool has_lossy_keys)
    : layout_(&layout),
      interner_(layout.blank()),
      keys_(layout, interner_, has_lossy_keys),
      posted_(std::vector<Value>(layout.size())),
      spot_checks_(layout, interner_),
      roots_(layout.size() + 1) {}

std::uint32_t Memo::task_number(Task task) {
  const std::scoped_lock lock(mutex_);
  return number_of(task);
}

std::uint32_t Memo::number_of(Task task) {
  return tasks_.try_emplace(task, static_cast<std::uint32_t>(tasks_.size() + 1)).first->second;
}

template <class T>
std::span<const T> Memo::keep_all(const std::vector<T>& items) {
  if (items.empty()) {
    return {};
  }
  auto* const kept = static_cast<T*>(arena_.allocate(items.size() * sizeof(T), alignof(T)));  // NOLINT(*-sizeof-*)
  std::ranges::uninitialized_copy(items, std::span(kept, items.size()));
  return {kept, items.size()};
}

Leaf& Memo::keep(const Outcome& outcome, Observations observations) {
  Leaf& leaf = *make<Leaf>(arena_);
  leaf.delta = outcome.delta;
  leaf.writes = outcome.writes;
  leaf.changes = keep_all(outcome.changes);
  const auto add = [&] {
    return &observations_.emplace_back(
        KeptObservations{std::move(observations), static_cast<std::uint32_t>(observations_.size())});
  };
  if (observations.violation) {
    leaf.observations = add();
  } else if (!observations.empty()) {
    const KeptObservations*& common =
        common_observations_[{observations.cut_off, observations.exercised, observations.probes}];
    leaf.observations = common = common != nullptr ? common : add();
  }
  return leaf;
}

void Memo::add_change(Outcome& outcome, Cell cell, Id before, Value after) {
  if (const Id id = interner_.intern(cell, std::move(after)); id != before) {
    outcome.changes.push_back({cell, before, id});
    outcome.delta ^= keys_.is_flat() ? keys_.delta(cell, before, id) : 0;
    outcome.writes |= mask_of(cell);
  }
}

const Post* Memo::post_for(Cell cell, std::vector<Value> changes) {
  const Id id = posted_.intern(cell, std::move(changes));
  const std::scoped_lock lock(mutex_);
  const Post*& post = posts_[{cell, id}];
  if (post == nullptr) {
    post = make<Post>(arena_, cell, posted_.value(cell, id).as<std::vector<Value>>());
  }
  return post;
}

const Leaf& Memo::learn(const Post& post, Id id) {
  ++novelties;
  publish_place(interner_);
  Value value = interner_.value(post.subject, id);
  Observations observations;
  for (const Value& change : *post.changes) {
    layout_->apply(post.subject, value, change, observations);
  }
  spot_checks_.sample(post.subject, id, *post.changes, value, observations);
  Outcome outcome;
  add_change(outcome, post.subject, id, std::move(value));

  const std::scoped_lock lock(mutex_);
  if (post.find(id) == nullptr) {
    const Leaf& leaf = keep(outcome, std::move(observations));
    if (layout_->judges_liveness()) {
      post_outcomes_.push_back({&post, &leaf});
    }
    post.add(id, &leaf, arena_);
  }
  return as_leaf(*post.find(id));
}

void Memo::learn(Cell source, const Id* state, std::span<const std::uint32_t> choices,
                 const std::function<bool(std::uint32_t task)>& is_idle) {
  ++novelties;
  publish_place(interner_);
  InternedStateView view(*this, state, is_idle);
  Attempt attempt(*layout_, view, choices, {.defers_posts = true});
  attempt.run(source);
  const auto idle = std::ranges::find(attempt.questions, Attempt::Question::Kind::idle, &Attempt::Question::kind);
  if (!is_idle && idle != attempt.questions.end()) {
    attempt.questions.erase(idle + 1, attempt.questions.end());
    const std::scoped_lock lock(mutex_);
    add_path(source, state, attempt, 0, nullptr);
    return;
  }
  spot_checks_.sample(attempt, source, state, choices);
  if (attempt.has_input && !has_seen_input) {
    has_seen_input = true;
  }

  Outcome outcome;
  if (attempt.enabled) {
    for (auto& [cell, value] : attempt.written) {
      add_change(outcome, cell, state[cell], std::move(value));
    }
    for (auto& [cell, changes] : attempt.posts) {
      outcome.posts.push_back(post_for(cell, std::move(changes)));
    }
  }
  const Id junction = attempt.junction ? posted_.intern(source, attempt.junction->second) : 0;
  const std::scoped_lock lock(mutex_);
  const Leaf* const leaf = attempt.enabled ? &keep_step(attempt, outcome) : nullptr;
  if (leaf != nullptr && layout_->judges_liveness() && !leaf->is_fault && !attempt.heals && source < layout_->size()) {
    healed_steps_.push_back({leaf, source, state[source]});
  }
  add_path(source, state, attempt, junction, leaf != nullptr ? leaf : nothing());
}

const Leaf& Memo::keep_step(Attempt& attempt, const Outcome& outcome) {
  const CellMask reads = reads_of(attempt, outcome.posts);
  const std::uint32_t task = attempt.fairness == Fairness::optional ? 0 : number_of(attempt.task);
  // Many steps do nothing, and if they share a leaf, that stays in the cache.
  const bool does_nothing = outcome.changes.empty() && outcome.posts.empty() && attempt.observations.empty() &&
                            attempt.resets.empty() && !attempt.fault_rule;
  const Leaf* unshared = nullptr;
  const Leaf*& kept = does_nothing ? idle_leaves_[{reads, task, attempt.fairness}] : unshared;
  if (kept != nullptr) {
    return *kept;
  }
  Leaf& leaf = keep(outcome, std::move(attempt.observations));
  leaf.reads = reads;
  leaf.posts = keep_all(outcome.posts);
  leaf.fairness = attempt.fairness;
  leaf.task = task;
  leaf.only_heals = attempt.only_heals;
  leaf.is_fault = attempt.fault_rule.has_value();
  leaf.completes = attempt.completes;
  std::vector<std::uint32_t> resets(attempt.resets.size());
  std::ranges::transform(attempt.resets, resets.begin(), [&](Task reset) { return number_of(reset); });
  leaf.resets = keep_all(resets);
  return *(kept = &leaf);
}

void Memo::add_path(Cell source, const Id* state, const Attempt& attempt, Id junction, const MemoNode* end) {
  const MemoNode* parent = nullptr;
  std::uint32_t answer = 0;
  std::size_t depth = 0;
  const auto descend = [&](MemoNode::Kind kind, std::uint32_t subject, const MemoNode* ready) {
    const MemoNode* node = parent == nullptr ? root(source) : parent->find(answer);
    const MemoNode* unshared = nullptr;
    const MemoNode*& shared =
        attempt.junction && attempt.junction->first == depth ? junctions_[{source, junction}] : unshared;
    ++depth;
    if (node == nullptr) {
      node = shared != nullptr ? shared : ready != nullptr ? ready : make<MemoNode>(arena_, kind, subject);
      shared = node;
      if (parent == nullptr) {
        roots_[source].store(node, std::memory_order_release);
      } else {
        parent->add(answer, node, arena_);
      }
    }
    if (node->kind != kind || node->subject != subject) {
      throw ModelError("nondeterminism: a handler behaved differently when it was run again from the same state");
    }
    parent = node;
  };
  for (const Attempt::Question& question : attempt.questions) {
    using Kind = Attempt::Question::Kind;
    const auto subject =
        question.kind == Kind::idle ? number_of(question.subject) : static_cast<std::uint32_t>(question.subject);
    descend(static_cast<MemoNode::Kind>(question.kind), subject, nullptr);
    answer = question.kind == Kind::read ? state[subject] : question.answer;
  }
  if (end != nullptr) {
    descend(end->kind, end->subject, end);
  }
}

}  // namespace weir::detail
