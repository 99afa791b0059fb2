#pragma once

#include <mutex>
#include <weir/detail/attempt.hpp>

#include "store/interner.hpp"

namespace weir::detail {

/// The memo runs no handler twice, so it would never notice one that depends on something outside its actor, such as
/// a `static`. This runs a few of each handler's steps again. Each throws ModelError if the outcome differs.
class SpotChecks {
 public:
  SpotChecks(const Layout& layout, const Interner& interner) : layout_(&layout), interner_(&interner) {}

  /// For an attempt that has just run.
  void sample(const Attempt& attempt, Cell source, const Id* state, std::span<const std::uint32_t> choices);
  /// For changes that have just been applied to the cell's value `before`.
  void sample(Cell cell, Id before, std::span<const Value> changes, const Value& after,
              const Observations& observations);
  /// Once the search has ended, when other handlers have had their chance to change what these read.
  void repeat_all() const;

 private:
  struct Sample {
    Cell source = 0;
    State state;
    std::vector<std::uint32_t> choices;
    std::vector<Attempt::Question> questions;
    std::uint64_t outcome = 0;
    ActorId actor;
    const Type* input = nullptr;
  };

  bool is_due(std::uint64_t handler);
  void repeat(const Sample& sample) const;

  const Layout* layout_;
  const Interner* interner_;
  std::array<std::atomic<std::uint32_t>, 1U << 12U> counts_{};  ///< By a hash of the handler.
  std::mutex mutex_;
  std::vector<Sample> samples_;
};

}  // namespace weir::detail
