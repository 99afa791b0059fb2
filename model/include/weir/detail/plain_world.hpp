#pragma once

#include <weir/detail/attempt.hpp>

namespace weir::detail {

struct PlainStep;

/// An untimed world as plain values, copied at every step. It is slow and obviously right, so it tells
/// the stories, draws the graphs, and is what the tuned search is tested against.
struct PlainWorld {
  const Layout* layout = nullptr;
  std::vector<Value> cells;
  bool begun = false;

  static PlainWorld blank(const Layout& layout) { return {&layout, layout.blank(), false}; }

  /// In the same order as the tuned search takes them.
  [[nodiscard]] std::vector<PlainStep> steps() const;
  /// Takes the step again, for a tracer.
  void trace(const PlainStep& step, Tracer& tracer) const;
  /// Takes this step and tries no other. Nothing if there is no such step.
  [[nodiscard]] std::optional<PlainStep> step_alone(const Step& wanted, Tracer* tracer) const;
  /// Runs every handler that a search would run from here, and tells `announce` the way to each first.
  void provoke(const std::function<void(const std::vector<Step>&)>& announce) const;

  [[nodiscard]] bool is_healed() const;
  [[nodiscard]] bool is_work_done() const;
  [[nodiscard]] ClaimSet owed() const;
  [[nodiscard]] bool is_done() const { return is_work_done() && owed() == 0; }
  [[nodiscard]] std::vector<ActorId> unfinished() const;
  /// Equal only for equal worlds.
  [[nodiscard]] Words key() const;
};

struct PlainStep {
  Step name;
  Fairness fairness = Fairness::optional;
  Task task = 0;
  Observations observations;
  std::vector<Task> resets;
  std::optional<std::size_t> fault_rule;
  std::uint32_t handler_calls = 0;
  std::uint64_t digest = 0;
  bool only_heals = false;
  bool completes = false;
  bool changes_nothing = false;
  PlainWorld next;
  Cell source = 0;
  std::vector<std::uint32_t> choices;

  [[nodiscard]] bool is_cut_off() const { return observations.cut_off != CutOff::none && !observations.violation; }
};

/// Stands for `progress` among the claims.
constexpr ClaimSet progress_claim = ClaimSet{1} << max_claims;

/// What a healed world still has to come to.
ClaimSet pending_in(const PlainWorld& world);
/// How one of those is broken, with nothing to do or in a loop of this many steps.
Violation stuck(const PlainWorld& world, ClaimSet pending, std::size_t loop_steps);

}  // namespace weir::detail
