#pragma once

#include <weir/detail/intake.hpp>

namespace weir::zerobus {

/// Pins the defaults and the bugs of the SDK that the user named, and gives the system's name.
std::string take_version(detail::Intake& intake);

}  // namespace weir::zerobus
