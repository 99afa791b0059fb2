#pragma once

#include <weir/protocol.hpp>

namespace weir::zerobus {

/// The service with real programs as its clients, for `weir serve zerobus`.
const Protocol& served();

}  // namespace weir::zerobus
