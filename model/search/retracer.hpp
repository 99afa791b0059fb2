#pragma once

#include <weir/detail/plain_world.hpp>

#include "memo.hpp"
#include "reduce/normal_form.hpp"
#include "store/block.hpp"

namespace weir::detail {

/// Takes the steps of a path again on plain values, to learn their names.
class Retracer {
 public:
  /// `ordinals` lead from the start of all actors through the states as the search had them.
  Retracer(Memo& memo, Mirrors mirrors, std::span<const Ordinal> ordinals);

  /// Takes the step in which faults stop, unless they have.
  void heal();
  /// By its place among all steps of this world.
  void take_any(Ordinal ordinal);

  [[nodiscard]] const PlainWorld& world() const { return world_; }
  [[nodiscard]] State state() const { return state_of(world_); }

  Path path;
  std::optional<Violation> violation;

 private:
  /// What a step has in common with its mirror images.
  struct Likeness {
    Shape next;
    std::string violated;
    std::vector<const Probe*> probes;

    bool operator==(const Likeness&) const = default;
  };

  [[nodiscard]] State state_of(const PlainWorld& world) const;
  Likeness likeness_of(const PlainStep& step);
  std::vector<Likeness> as_searched(std::span<const Ordinal> ordinals, Mirrors mirrors);
  void follow(std::span<const Likeness> wanted);
  void take(PlainStep step);

  Interner* interner_;
  Shapes shapes_;
  PlainWorld world_;
};

}  // namespace weir::detail
