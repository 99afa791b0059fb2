#pragma once

#include <weir/config/target.hpp>

namespace weir::tools {

/// The scenario for the protocol's form on the wire, with the settings that follow from its programs. Throws
/// InputError.
Scenario with_programs(const Protocols& protocols, Scenario scenario, const ScenarioOptions& options);

}  // namespace weir::tools
