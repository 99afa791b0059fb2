// One run, from a seed or from a file, which can be gone through any number of times.
#pragma once

#include <weir/detail/experiment.hpp>
#include <weir/detail/simulate.hpp>

#include "failure_file.hpp"
#include "story.hpp"

namespace weir::cli {

struct Replayed {
  RunResult run;
  std::optional<std::size_t> left_path_at;
  std::string why_inconclusive;
  std::optional<std::string> crash;

  [[nodiscard]] bool breaks(std::string_view property) const {
    return run.violation && run.violation->property == property;
  }
};

/// A run gone through once, without words.
struct Outline {
  Replayed replayed;
  std::unique_ptr<Chronicle> chronicle;
  std::optional<Records> subject;  ///< The record that the violation names.
  Selection story;
  std::uint64_t steps = 0;  ///< Of the story; of a path, all.
};

/// What ends a run before its time.
struct Guard {
  std::chrono::milliseconds stall{};
  const std::atomic<bool>* stop = nullptr;
};

class Replayer {
 public:
  using Source = std::variant<std::uint64_t, TimedRun, Path>;

  Replayer(const Experiment& experiment, const System& system, Source source, Guard guard)
      : experiment_(&experiment), system_(&system), source_(std::move(source)), guard_(guard) {}

  // These two throw Stopped.
  Replayed run(Tracer* tracer) const;
  /// Of a run that has been gone through once.
  [[nodiscard]] Outline outline(Replayed replayed) const;
  /// How long the run's story is; or the run itself, if there is no time or memory to find that.
  [[nodiscard]] std::uint64_t story_steps(const RunResult& result) const;
  /// A hash of each of the first steps, by which a later replay can tell where it leaves this run.
  [[nodiscard]] std::vector<std::uint16_t> trail() const;
  /// Where the run leaves its file; empty if it does not.
  [[nodiscard]] std::string divergence(const Replayed& replayed) const;

  [[nodiscard]] std::optional<std::uint64_t> seed() const;
  [[nodiscard]] bool is_timed() const { return !std::holds_alternative<Path>(source_); }
  [[nodiscard]] const System& system() const { return *system_; }
  [[nodiscard]] const Source& source() const { return source_; }
  [[nodiscard]] Guard guard() const { return guard_; }

 private:
  Replayed run_until(const std::atomic<bool>* stop, Tracer* tracer) const;

  const Experiment* experiment_;
  const System* system_;
  Source source_;
  Guard guard_;
};

}  // namespace weir::cli
