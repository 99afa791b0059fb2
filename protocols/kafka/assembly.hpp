// The parts from which protocol.cpp puts Kafka together.
#pragma once

#include <weir/kafka/detail/deployment.hpp>

namespace weir::kafka {

/// Those of `settings` that no client has a part in.
std::vector<Setting> server_settings();
void reconcile(Draft& draft);
/// With the catalogue's bugs.
Options options_of(const Setup& setup);
void add_promises(System& system, const Options& option);

}  // namespace weir::kafka
