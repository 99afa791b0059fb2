#pragma once

#include <memory_resource>
#include <weir/detail/attempt.hpp>

#include "spot_checks.hpp"
#include "store/state_keys.hpp"

namespace weir::detail {

/// A question that an attempt asked, with a branch for each answer seen so far. Readers take no lock.
class MemoNode {
 public:
  /// The first three match Attempt::Question::Kind.
  enum class Kind : std::uint8_t { read, choose, idle, leaf, nothing };

  MemoNode(Kind node_kind, std::uint32_t node_subject) : kind(node_kind), subject(node_subject) {}

  [[nodiscard, gnu::always_inline]] const MemoNode* find(std::uint32_t answer) const {
    const Slot* const table = table_.load(std::memory_order_acquire);
    for (std::uint32_t index = spread(answer);; ++index) {
      const Slot& slot = table[1 + (index & table[0].answer)];
      const MemoNode* const child = slot.child.load(std::memory_order_acquire);
      if (child == nullptr || slot.answer == answer) {
        return child;
      }
    }
  }
  /// One thread at a time. A table that is outgrown stays behind for whoever is still reading it.
  void add(std::uint32_t answer, const MemoNode* child, std::pmr::memory_resource& arena) const;

  Kind kind;
  std::uint32_t subject;  ///< The cell, the count of choices, or the task's number.

 private:
  /// A table's first slot is its header, and holds the index mask.
  struct Slot {
    std::atomic<const MemoNode*> child{nullptr};
    std::uint32_t answer = 0;
    std::uint32_t used = 0;
  };

  static std::uint32_t spread(std::uint32_t answer) { return answer + (answer >> 7U); }
  static void put(Slot* table, std::uint32_t answer, const MemoNode* child);
  static Slot* no_branches();

  mutable std::atomic<Slot*> table_{no_branches()};
};

struct Change {
  Cell cell;
  Id before;
  Id after;
};

/// Changes posted to one cell, with a branch for each value that the cell had.
struct Post : MemoNode {
  Post(Cell cell, const std::vector<Value>& posted) : MemoNode(Kind::read, cell), changes(&posted) {}
  const std::vector<Value>* changes;
};

/// Equal observations are kept once, under a dense number.
struct KeptObservations : Observations {
  std::uint32_t number = 0;
};

/// The outcome of a step, or of a post.
struct Leaf : MemoNode {
  Leaf() : MemoNode(Kind::leaf, 0) {}

  Key delta = 0;  ///< While keys are flat.
  CellMask reads = 0;
  CellMask writes = 0;
  const KeptObservations* observations = nullptr;
  std::span<const Post* const> posts;
  std::span<const Change> changes;
  std::span<const std::uint32_t> resets;
  std::uint32_t task = 0;  ///< A dense number; 0 if the step need never happen.
  Fairness fairness = Fairness::optional;
  bool only_heals = false;  ///< No bound holds it back.
  bool completes = false;
  bool is_fault = false;  ///< It spends a budget.

  /// A timer that is armed again has not been starved: it may be put off for ever.
  [[nodiscard]] bool serves(std::uint32_t other) const {
    return task == other || std::ranges::find(resets, other) != resets.end();
  }
};

inline const Leaf& as_leaf(const MemoNode& node) { return static_cast<const Leaf&>(node); }

/// Remembers every attempt as a path of questions and answers, so no handler runs twice for the same
/// ones, spot checks aside. All threads share it.
class Memo {
 public:
  /// A step that can be taken once faults have stopped, with the value of its source.
  struct HealedStep {
    const Leaf* leaf;
    Cell source;
    Id value;
  };
  struct PostOutcome {
    const Post* post;
    const Leaf* leaf;
  };

  Memo(const Layout& layout, bool has_lossy_keys);

  [[nodiscard]] const Layout& layout() const { return *layout_; }
  [[nodiscard]] Interner& interner() { return interner_; }
  [[nodiscard]] StateKeys& keys() { return keys_; }
  // Only where liveness is judged, and while no thread learns.
  [[nodiscard]] const std::deque<HealedStep>& healed_steps() const { return healed_steps_; }
  [[nodiscard]] const std::deque<PostOutcome>& post_outcomes() const { return post_outcomes_; }
  [[nodiscard]] const MemoNode* root(Cell source) const { return roots_[source].load(std::memory_order_acquire); }
  [[nodiscard]] std::uint32_t task_number(Task task);

  /// Set when keep-alives led to more than `max_idle_states` states.
  std::atomic<bool> gave_up_on_idleness = false;
  std::atomic<bool> has_seen_input = false;
  [[nodiscard]] const SpotChecks& spot_checks() const { return spot_checks_; }

  /// Runs one attempt, and adds its path. Without `is_idle`, the path ends where it asks that.
  void learn(Cell source, const Id* state, std::span<const std::uint32_t> choices,
             const std::function<bool(std::uint32_t task)>& is_idle);

  [[gnu::always_inline]] const Leaf& outcome(const Post& post, Id id) {
    const MemoNode* const known = post.find(id);
    return known != nullptr ? as_leaf(*known) : learn(post, id);
  }

 private:
  /// A leaf in the making.
  struct Outcome {
    Key delta = 0;
    CellMask writes = 0;
    std::vector<Change> changes;
    std::vector<const Post*> posts;
  };

  [[gnu::noinline]] const Leaf& learn(const Post& post, Id id);
  void add_change(Outcome& outcome, Cell cell, Id before, Value after);
  const Post* post_for(Cell cell, std::vector<Value> changes);

  // These need the mutex held.
  Leaf& keep(const Outcome& outcome, Observations observations);
  const Leaf& keep_step(Attempt& attempt, const Outcome& outcome);
  void add_path(Cell source, const Id* state, const Attempt& attempt, Id junction, const MemoNode* end);
  std::uint32_t number_of(Task task);
  template <class T>
  std::span<const T> keep_all(const std::vector<T>& items);

  const Layout* layout_;
  Interner interner_;
  StateKeys keys_;
  Interner posted_;
  SpotChecks spot_checks_;
  std::vector<std::atomic<const MemoNode*>> roots_;

  std::mutex mutex_;
  std::pmr::monotonic_buffer_resource arena_;
  boost::unordered_flat_map<std::pair<Cell, Id>, const Post*> posts_;
  boost::unordered_flat_map<std::pair<Cell, Id>, const MemoNode*> junctions_;  ///< By source and key.
  boost::unordered_flat_map<Task, std::uint32_t> tasks_;
  std::map<std::tuple<CellMask, std::uint32_t, Fairness>, const Leaf*> idle_leaves_;
  std::deque<HealedStep> healed_steps_;
  std::deque<PostOutcome> post_outcomes_;
  std::deque<KeptObservations> observations_;
  std::map<std::tuple<CutOff, std::vector<std::uint32_t>, std::vector<const Probe*>>, const KeptObservations*>
      common_observations_;
};

}  // namespace weir::detail
