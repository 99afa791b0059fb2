#pragma once

#include "memo.hpp"

namespace weir::detail {

/// One step from one state, found without running a handler or building the next state.
struct Move {
  const Leaf* leaf;
  Key delta;
  CellMask writes;
  bool has_findings;
};

/// Lists the steps of a state by walking the memo, teaching it where it ends. One for each thread.
class Explorer {
 public:
  explicit Explorer(Memo& memo) : memo_(&memo), cells_(memo.layout().size()), after_first_read_(cells_) {}

  /// The state's address may be used again for another, so the explorer has to be told.
  void forget_state() { idleness_.known = false; }

  /// Calls `visit(move)` for each step of a source, in the order of PlainWorld::steps. Gives the cells on
  /// which these depend.
  template <bool IsBeginning, class Visit>
  [[gnu::always_inline]] CellMask expand(const Id* state, Cell source, Visit&& visit) {
    const Walk walk{state, source};
    if constexpr (IsBeginning) {
      return descend(root(walk), walk, visit);
    }
    return mask_of(source) | descend(after_own_cell(walk), walk, visit);
  }

  template <class Visit>
  [[gnu::always_inline]] void for_each_change(const Leaf& leaf, const Id* state, Visit visit) const {
    for (const Change& change : leaf.changes) {
      visit(change);
    }
    for (const Post* post : leaf.posts) {
      for (const Change& change : memo_->outcome(*post, state[post->subject]).changes) {
        visit(change);
      }
    }
  }

  [[gnu::always_inline]] void apply(const Leaf& leaf, const Id* state, Id* next) const {
    copy_ids(state, cells_, next);
    for_each_change(leaf, state, [next](const Change& change) { next[change.cell] = change.after; });
  }

  template <class Visit>
  [[gnu::always_inline]] void for_each_observation(const Leaf& leaf, const Id* state, Visit visit) const {
    if (leaf.observations != nullptr) {
      visit(*leaf.observations);
    }
    for (const Post* post : leaf.posts) {
      if (const KeptObservations* const observations = memo_->outcome(*post, state[post->subject]).observations) {
        visit(*observations);
      }
    }
  }

 private:
  /// The choices on the way to a node, kept on the stack.
  struct Choice {
    std::uint32_t taken;
    const Choice* earlier;
  };
  struct Walk {
    const Id* state;
    Cell source = 0;
    const Choice* choices = nullptr;
    bool skips_timeouts = false;
  };

  [[gnu::always_inline]] const MemoNode* root(const Walk& walk) {
    if (const MemoNode* const known = memo_->root(walk.source)) [[likely]] {
      return known;
    }
    learn(walk);
    return memo_->root(walk.source);
  }

  [[gnu::always_inline]] const MemoNode* after_own_cell(const Walk& walk) {
    const std::vector<const MemoNode*>& known = after_first_read_[walk.source];
    const Id own = walk.state[walk.source];
    const MemoNode* const node = own < known.size() ? known[own] : nullptr;
    return node != nullptr ? node : first_read(walk);
  }

  [[gnu::always_inline]] const MemoNode* child(const MemoNode& node, std::uint32_t answer, const Walk& walk) {
    if (const MemoNode* const known = node.find(answer)) [[likely]] {
      return known;
    }
    learn(walk);
    return node.find(answer);
  }

  template <class Visit>
  [[gnu::always_inline]] CellMask descend(const MemoNode* node, const Walk& walk, Visit& visit) {
    CellMask reads = 0;
    while (node->kind == MemoNode::Kind::read) {
      reads |= mask_of(node->subject);
      node = child(*node, walk.state[node->subject], walk);
    }
    if (node->kind == MemoNode::Kind::leaf) {
      const Leaf& leaf = as_leaf(*node);
      Move move{&leaf, leaf.delta, leaf.writes, leaf.observations != nullptr};
      for (const Post* post : leaf.posts) {
        const Leaf& outcome = memo_->outcome(*post, walk.state[post->subject]);
        move.delta ^= outcome.delta;
        move.writes |= outcome.writes;
        move.has_findings = move.has_findings || outcome.observations != nullptr;
      }
      visit(move);
      return reads | leaf.reads;
    }
    return node->kind == MemoNode::Kind::nothing ? reads : reads | branch(*node, walk, visit);
  }

  template <class Visit>
  [[gnu::noinline]] CellMask branch(const MemoNode& node, Walk walk, Visit& visit) {
    const bool is_choice = node.kind == MemoNode::Kind::choose;
    if (!is_choice && walk.skips_timeouts) {
      return 0;
    }
    CellMask reads = is_choice ? 0 : all_cells;
    Choice choice{is_choice || !is_idle(walk.state, node.subject) ? 0U : 1U, walk.choices};
    walk.choices = is_choice ? &choice : walk.choices;
    do {
      reads |= descend(child(node, choice.taken, walk), walk, visit);
    } while (is_choice && ++choice.taken < node.subject);
    return reads;
  }

  [[gnu::noinline]] const MemoNode* first_read(const Walk& walk);
  [[gnu::noinline]] void learn(Walk walk);
  bool is_idle(const Id* state, std::uint32_t timeout);
  bool has_work(const Id* state);
  void study_idleness(const Id* state);

  struct Idleness {
    bool known = false;
    bool has_work = false;
    std::vector<std::uint32_t> resets;
  };

  Memo* memo_;
  Cell cells_;
  /// Every source reads its own cell first, so that step of the walk is a plain index by source and id.
  std::vector<std::vector<const MemoNode*>> after_first_read_;
  Cell busy_source_ = 0;
  Idleness idleness_;  ///< Of the state being expanded.
};

}  // namespace weir::detail
