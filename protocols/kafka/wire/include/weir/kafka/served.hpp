#pragma once

#include <weir/protocol.hpp>

namespace weir::kafka {

/// The cluster on Kafka's wire protocol, for `weir serve kafka`.
const Protocol& served();

}  // namespace weir::kafka
