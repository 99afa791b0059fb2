#pragma once

#include "config_import.hpp"

namespace weir::zerobus {

/// Pins the defaults and the bugs of the SDK that the user named, and gives the system's name.
std::string take_version(detail::ConfigImport& config);

}  // namespace weir::zerobus
