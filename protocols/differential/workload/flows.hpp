#pragma once

#include <weir/monitor.hpp>

#include "../options.hpp"

namespace weir::differential {

/// A worker began an event of this flow, or finished it.
struct FlowStep {
  std::uint32_t flow = 0;
  std::uint32_t stage = 0;
  bool has_strayed = false;
  bool is_finished = false;
};
BOOST_DESCRIBE_STRUCT(FlowStep, (), (flow, stage, has_strayed, is_finished))

/// Measures how many flows had an event begun before an earlier one was finished. No design promises none.
struct FlowObserver {
  using Inputs = weir::Inputs<FlowStep, RunEnded>;

  struct Flow {
    std::uint32_t furthest_begun = 0;
    std::uint32_t finished = 0;  ///< A bit for each stage.
    bool is_split = false;
    bool is_misordered = false;
  };
  std::vector<Flow> flows;

  void on(Judge& judge, const FlowStep& step);
  void on(Judge& judge, const RunEnded& ended) const;
};
BOOST_DESCRIBE_STRUCT(FlowObserver::Flow, (), (furthest_begun, finished, is_split, is_misordered))
BOOST_DESCRIBE_STRUCT(FlowObserver, (), (flows))

}  // namespace weir::differential
