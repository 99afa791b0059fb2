#pragma once

#include <weir/detail/shrink.hpp>

namespace weir::detail {

/// Keeps a failing run, and replaces it by any simpler one that fails alike. Every candidate is simulated
/// from the start, so the result is a legal timed run.
class Shrinker {
 public:
  Shrinker(const Experiment& experiment, const Lineage& lineage, const Deadline& deadline);

  /// Until removing any one makes the failure vanish, or `spent` reaches the limit.
  void remove_faults(std::uint64_t limit);
  void shrink_settings(std::uint64_t limit);
  void soften_faults(std::uint64_t limit);
  void hasten_faults(std::uint64_t limit);
  /// A run that is stuck for an hour has millions of events, of which only the first can matter.
  void cut_short_if_stuck();
  /// A fault that comes after a day of heartbeats makes every candidate too dear, so that is tried first.
  void skip_idle_time();
  void remove_decisions(std::uint64_t limit);
  /// A fault that hits record 150 misses a run of two records, so small runs are also searched afresh.
  void search_smaller(std::uint64_t limit);

  [[nodiscard]] const FailingRun& best() const { return best_; }
  [[nodiscard]] std::uint64_t spent() const { return spent_; }
  [[nodiscard]] std::vector<std::string> fault_names() const;

 private:
  using Values = std::vector<std::int64_t>;
  enum class Accept : std::uint8_t { any_failure, no_longer, shorter };

  [[nodiscard]] std::optional<System> build(const Values& values) const;
  std::optional<FailingRun> run(const System& system, const FaultRules& rules, const Values& values,
                                RunOptions options);
  /// Two assertions have only their property's name in common.
  [[nodiscard]] bool is_alike(const Violation& violation) const {
    return violation.property == property_ && (property_ != assertion_property || violation.rule == rule_);
  }
  [[nodiscard]] bool is_acceptable(const FailingRun& found, Accept accept) const;
  bool try_script(const Script& script, Accept accept);
  bool try_values(const Values& values, Accept accept);
  bool try_value(std::size_t index, std::int64_t value, Accept accept);
  void shrink_sizes(std::uint64_t limit);
  bool remove_one_of_each(std::uint64_t limit);
  bool soften(std::size_t index, std::uint64_t limit);
  [[nodiscard]] std::vector<DecisionKey> fault_decisions() const;
  [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> weight() const;
  [[nodiscard]] Values capped(Values values, std::int64_t cap) const;

  const Experiment* experiment_;
  std::uint64_t seed_;
  std::vector<Turn> turns_;
  Deadline deadline_;
  FailingRun best_;
  System system_;  ///< Of the best.
  std::string property_;
  std::string rule_;
  bool is_of_liveness_ = false;
  std::uint64_t original_events_ = 0;
  std::uint64_t spent_ = 0;
};

}  // namespace weir::detail
