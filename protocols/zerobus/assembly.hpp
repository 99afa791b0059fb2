// The parts from which protocol.cpp puts Zerobus together.
#pragma once

#include <weir/common/assembly.hpp>

#include "shared.hpp"

namespace weir::zerobus {

std::vector<Setting> settings();
const common::Catalogue<Bugs>& catalogue();
std::vector<OpenBug> open_bugs();
Bugs bugs_of(const Setup& setup);

}  // namespace weir::zerobus
