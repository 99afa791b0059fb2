#pragma once

#include <weir/trace/replay_request.hpp>
#include <weir/trace/replayer.hpp>

namespace weir::tools {

/// One run with the system that it is a run of, made ready to replay.
struct ReplayTarget {
  ReplayTarget(Experiment whole, Setup settings, Replayer::Source source, const ReplayLimits& limits);
  ReplayTarget(const ReplayTarget&) = delete;
  ReplayTarget& operator=(const ReplayTarget&) = delete;
  ~ReplayTarget() = default;

  /// A failure file, or a scenario and `--seed`, with the flags laid over it. Throws InputError.
  static std::unique_ptr<ReplayTarget> of(const ReplayRequest& request, const std::optional<Entry>& document);

  Experiment experiment;
  Setup setup;
  System system;
  Replayer replayer;
};

}  // namespace weir::tools
