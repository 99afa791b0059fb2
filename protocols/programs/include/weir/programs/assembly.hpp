// What every protocol needs so that real programs can be its clients.
#pragma once

#include <weir/detail/wire.hpp>
#include <weir/programs/programs.hpp>
#include <weir/protocol.hpp>

namespace weir::programs {

std::vector<Setting> with_settings(std::vector<Setting> of_servers, bool has_consumers = false);

/// Adds a node for each program, and the workload. The gateway calls that with each `Covered` and `CaughtUp`.
Programs add_programs(System& system, const Setup& setup);

/// The gateway's, with those that every served run has.
std::vector<detail::InputCodec> with_inputs(std::vector<detail::InputCodec> of_gateway);

}  // namespace weir::programs
