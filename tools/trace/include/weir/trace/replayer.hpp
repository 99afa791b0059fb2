// One run, from a seed or from a file, which can be gone through any number of times.
#pragma once

#include <weir/detail/experiment.hpp>
#include <weir/detail/simulate.hpp>
#include <weir/detail/workers.hpp>

#include <weir/formats/failure_file.hpp>

namespace weir::tools {

struct Replayed {
  RunResult run;
  std::optional<std::size_t> left_path_at;
  std::string why_inconclusive;
  std::optional<std::string> crash;
  std::uint64_t fatal_handler = 0;  ///< With a crash: how many handlers had begun.

  [[nodiscard]] bool breaks(std::string_view property) const {
    return run.violation && run.violation->property == property;
  }
};

/// The deadline has ended a run, which therefore has no result.
struct Stopped : std::runtime_error {
  Stopped() : std::runtime_error("stopped") {}
};

struct ReplayLimits {
  WorkerLimits worker;
  /// Someone who steps through a handler is in no hurry, and wants to see a crash happen.
  bool is_debugged = false;
};

class Replayer {
 public:
  using Source = std::variant<std::uint64_t, TimedRun, Path>;

  Replayer(const Experiment& experiment, const System& system, Source source, const ReplayLimits& limits)
      : experiment_(&experiment), system_(&system), source_(std::move(source)), limits_(limits) {}

  // These two throw Stopped.

  /// Runs it in a worker, where it may crash or hang.
  [[nodiscard]] Replayed try_out() const;
  /// Runs it in this process, as far as `try_out` has shown that to be safe.
  void follow(const Replayed& tried, Tracer& tracer) const;

  /// A hash of each of the first steps, by which a later replay can tell where it leaves this run.
  [[nodiscard]] std::vector<std::uint16_t> trail(const Replayed& tried) const;
  /// Where the run leaves its file; empty if it does not.
  [[nodiscard]] std::string divergence(const Replayed& tried) const;

  /// Of a timed run.
  [[nodiscard]] Replayer branched(const Branch& branch) const;

  [[nodiscard]] const System& system() const { return *system_; }
  [[nodiscard]] std::optional<std::uint64_t> seed() const;
  [[nodiscard]] bool is_explored() const;
  [[nodiscard]] bool is_timed() const { return !std::holds_alternative<Path>(source_); }
  [[nodiscard]] const Source& source() const { return source_; }
  [[nodiscard]] const ReplayLimits& limits() const { return limits_; }

 private:
  Replayed run(Tracer& tracer, const Deadline& deadline) const;
  void follow_until(const Deadline& deadline, const Replayed& tried, Tracer& tracer) const;

  const Experiment* experiment_;
  const System* system_;
  Source source_;
  ReplayLimits limits_;
  std::optional<Branch> branch_;
};

}  // namespace weir::tools
