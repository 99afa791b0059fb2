#pragma once

#include "reduce/shapes.hpp"
#include "search/memo.hpp"

namespace weir::detail {

/// Which changes of a cell can be undone once faults have stopped.
///
/// In a loop of the whole system each cell comes back to its value. A finished search has taught the memo every change
/// that a cell can undergo, and those form a small graph. So a step that takes a cell from one component of that graph
/// to another is on no loop, and nor are its other changes, which may break up further components. Values are known by
/// their shapes, since a search that merges mirror images has seen only one of each.
class Recurrence {
 public:
  using Component = std::uint32_t;
  static constexpr Component none = std::numeric_limits<Component>::max();

  Recurrence(Memo& memo, Mirrors mirrors);

  /// None for a value that no step of a loop changes or starts from.
  [[nodiscard]] Component component_of(Shape shape) const {
    const auto found = components_.find(shape);
    return found == components_.end() ? none : found->second;
  }

 private:
  boost::unordered_flat_map<Shape, Component> components_;
};

}  // namespace weir::detail
