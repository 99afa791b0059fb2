#pragma once

#include "service.hpp"

namespace weir::kafka {

std::unique_ptr<detail::Wire> make_front_end(detail::WireHost& host, const Setup& setup, const System& system);

}  // namespace weir::kafka
