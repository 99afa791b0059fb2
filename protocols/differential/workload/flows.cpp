#include "flows.hpp"

namespace weir::differential {

void FlowObserver::on(Judge& judge, const FlowStep& step) {
  flows.resize(std::max<std::size_t>(flows.size(), step.flow + 1));
  Flow& flow = flows[step.flow];
  const std::uint32_t bit = 1U << step.stage;
  flow.is_split = flow.is_split || step.has_strayed;
  flow.furthest_begun = std::max(flow.furthest_begun, step.stage);
  if (!step.is_finished || (flow.finished & bit) != 0) {
    return;
  }
  flow.finished |= bit;
  if (flow.furthest_begun > step.stage) {
    flow.is_misordered = true;
    judge.reach(probes::flow_misordered);
  }
}

void FlowObserver::on(Judge& judge, const RunEnded& /*ended*/) const {
  const auto measure = [&](std::string_view name, bool only_split) {
    std::uint64_t all = 0;
    std::uint64_t misordered = 0;
    for (const Flow& flow : flows) {
      if (std::popcount(flow.finished) > 1 && (flow.is_split || !only_split)) {
        ++all;
        misordered += flow.is_misordered ? 1 : 0;
      }
    }
    judge.measure(name, 100 * misordered, all);
  };
  measure("misordered_flows_percent", false);
  measure("misordered_split_flows_percent", true);
}

}  // namespace weir::differential
