#pragma once

#include "commands.hpp"
#include "replayer.hpp"

namespace weir::cli {

/// One run with the system that it is a run of, made ready to replay.
struct ReplayTarget {
  ReplayTarget(Experiment whole, Setup settings, Replayer::Source source, Guard guard);
  ReplayTarget(const ReplayTarget&) = delete;
  ReplayTarget& operator=(const ReplayTarget&) = delete;
  ~ReplayTarget() = default;

  /// A failure file, or a scenario and `--seed`, with the flags laid over it. Throws InputError.
  static std::unique_ptr<ReplayTarget> of(const Invocation& invocation, const std::optional<Entry>& document,
                                          const std::atomic<bool>* stop);

  Experiment experiment;
  Setup setup;
  System system;
  Replayer replayer;
};

}  // namespace weir::cli
