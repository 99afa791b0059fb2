#pragma once

#include "traced_run.hpp"

namespace weir::tools {

/// Keeps a failing run with programs, and replaces it by any simpler one that fails alike. Each candidate runs the
/// programs again, so there are few of them, and the coarsest changes come first.
class TracedShrinker {
 public:
  TracedShrinker(const Experiment& experiment, TracedRun failing, const WorkerLimits& limits, std::uint64_t runs)
      : experiment_(&experiment), limits_(limits), best_(std::move(failing)), runs_left_(runs) {}

  void shrink();
  void remove_kinds();

  [[nodiscard]] const TracedRun& best() const { return best_; }
  /// Sorted, each once.
  [[nodiscard]] std::vector<std::string> fault_names() const;
  [[nodiscard]] std::int64_t records() const { return best_.values[place_of("records")]; }

 private:
  [[nodiscard]] bool may_go_on() const { return runs_left_ > 0 && !limits_.deadline.has_passed(); }
  [[nodiscard]] std::size_t place_of(std::string_view setting) const;
  [[nodiscard]] std::int64_t weight() const;
  bool try_plan(const Experiment& experiment, const TracedPlan& plan);
  bool try_script(Script script, std::optional<std::int64_t> records = std::nullopt);
  void remove_faults();
  void remove_last_records();
  void remove_first_records();
  void thin_out_records();
  void search_smaller(std::uint64_t runs);

  const Experiment* experiment_;
  WorkerLimits limits_;
  TracedRun best_;
  std::uint64_t runs_left_;
};

}  // namespace weir::tools
