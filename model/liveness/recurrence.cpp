#include "recurrence.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

#include "components.hpp"

namespace weir::detail {
namespace {

/// The steps and the outcomes of posts that may yet be on a loop.
class Suspects {
 public:
  Suspects(Memo& memo, Mirrors mirrors)
      : shapes_(memo.layout(), memo.interner(), mirrors),
        vertices_(memo.layout().size()),
        steps_(memo.healed_steps().begin(), memo.healed_steps().end()),
        outcomes_(memo.post_outcomes().begin(), memo.post_outcomes().end()) {
    while (clear_some()) {
    }
  }

  boost::unordered_flat_map<Shape, Recurrence::Component> components() {
    boost::unordered_flat_map<Shape, Recurrence::Component> by_shape;
    for (const auto& [from, to] : arcs()) {
      by_shape.emplace(shape_of_vertex_[from], components_[from]);
    }
    return by_shape;
  }

 private:
  std::uint32_t vertex(Cell cell, Id id) {
    return vertices_.get(cell, id, [&] {
      const auto [known, is_new] = vertex_of_shape_.emplace(shapes_.of(cell, id), shape_of_vertex_.size());
      shape_of_vertex_.insert(shape_of_vertex_.end(), is_new ? 1 : 0, known->first);
      return known->second;
    });
  }

  std::vector<Arc> arcs() {
    std::vector<Arc> all;
    const auto add = [&](const Leaf& leaf) {
      for (const auto& [cell, before, after] : leaf.changes) {
        all.emplace_back(vertex(cell, before), vertex(cell, after));
      }
    };
    for (const auto& [leaf, source, value] : steps_) {
      add(*leaf);
      all.emplace_back(vertex(source, value), vertex(source, value));
    }
    std::ranges::for_each(outcomes_, [&](const Memo::PostOutcome& outcome) { add(*outcome.leaf); });
    return all;
  }

  bool is_one_way(const Leaf& leaf) {
    return std::ranges::any_of(leaf.changes, [&](const Change& change) {
      return components_[vertex(change.cell, change.before)] != components_[vertex(change.cell, change.after)];
    });
  }

  /// False if all are still suspect.
  bool clear_some() {
    const std::vector<Arc> all = arcs();
    components_ = strong_components(static_cast<std::uint32_t>(shape_of_vertex_.size()), all);
    std::size_t cleared = std::erase_if(outcomes_, [&](const Memo::PostOutcome& one) { return is_one_way(*one.leaf); });
    boost::unordered_flat_set<const Post*> undoable;
    std::ranges::for_each(outcomes_, [&](const Memo::PostOutcome& outcome) { undoable.insert(outcome.post); });
    cleared += std::erase_if(steps_, [&](const Memo::HealedStep& step) {
      return is_one_way(*step.leaf) ||
             !std::ranges::all_of(step.leaf->posts, [&](const Post* post) { return undoable.contains(post); });
    });
    boost::unordered_flat_set<const Post*> made;
    std::ranges::for_each(steps_,
                          [&](const auto& step) { made.insert(step.leaf->posts.begin(), step.leaf->posts.end()); });
    return cleared + std::erase_if(outcomes_, [&](const Memo::PostOutcome& one) { return !made.contains(one.post); }) >
           0;
  }

  Shapes shapes_;
  ValueNotes<std::uint32_t> vertices_;
  boost::unordered_flat_map<Shape, std::uint32_t> vertex_of_shape_;
  std::vector<Shape> shape_of_vertex_;
  std::vector<Memo::HealedStep> steps_;
  std::vector<Memo::PostOutcome> outcomes_;
  std::vector<Recurrence::Component> components_;
};

}  // namespace

Recurrence::Recurrence(Memo& memo, Mirrors mirrors) : components_(Suspects(memo, mirrors).components()) {}

}  // namespace weir::detail
