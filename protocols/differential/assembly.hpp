// The parts from which protocol.cpp puts Project Differential together.
#pragma once

#include <weir/kafka/detail/deployment.hpp>
#include "options.hpp"

namespace weir::differential {

std::vector<Setting> settings();
/// Kafka's defaults, with the settings that this protocol shares laid over them.
kafka::Options cluster_of(const Setup& setup);
Workload make_workload(const Options& option, const kafka::Options& cluster);
const Catalogue<Bugs>& catalogue();

}  // namespace weir::differential
