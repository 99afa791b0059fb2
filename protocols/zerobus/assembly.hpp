// The parts from which protocol.cpp puts Zerobus together.
#pragma once

#include <weir/common/assembly.hpp>

#include "shared.hpp"

namespace weir::zerobus {

struct Service {
  ActorId server;
  ActorId materialiser;
  ActorId table;
};

// In two steps, since the table and its reader name each other.
Service reserve_service(System& system, const ServerOptions& option);
void place_service(System& system, const Service& service, ActorId reader);

std::vector<Setting> settings();
const common::Catalogue<Bugs>& catalogue();
std::vector<OpenBug> open_bugs();
Bugs bugs_of(const Setup& setup);

}  // namespace weir::zerobus
