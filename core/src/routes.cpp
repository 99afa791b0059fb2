#include <fmt/format.h>

#include <algorithm>
#include <weir/detail/routes.hpp>
#include <weir/errors.hpp>

namespace weir::detail {

RouteTable::RouteTable(const System& system)
    : names_(system.names()), actors_(system.actors().size()), matrix_(2 * actors_ * actors_, none) {
  routes_.reserve(system.routes().size());
  for (System::Route route : system.routes()) {
    const ActorId addressed = route.to;
    route.to = route.link.via ? route.link.via : route.to;
    if (route.from.index >= actors_ || route.to.index >= actors_ || addressed.index >= actors_) {
      throw ModelError("a route names an actor that the system does not have");
    }
    if (route.link.latency.least > route.link.latency.most || route.link.latency.least < Duration::zero()) {
      throw ModelError(fmt::format("the link from {} has an empty range of latencies", route.from.text(names_)));
    }
    // A later declaration replaces an earlier one, so a user can change one link of a protocol.
    std::uint32_t& index = matrix_[at(route.from, route.to, route.is_connection)];
    if (index == none || routes_[index].to != route.to) {
      index = size();
      routes_.emplace_back();
    }
    routes_[index] = route;
    matrix_[at(route.from, addressed, route.is_connection)] = index;
  }
}

void RouteTable::throw_no_route(ActorId from, ActorId to, bool is_connection) const {
  throw ModelError(fmt::format("{} has no link to {}: see System::allow_{}", from.text(names_), to.text(names_),
                               is_connection ? "connections" : "datagrams"));
}

std::vector<bool> lossy_routes(const RouteTable& routes, const FaultRules& rules) {
  const bool has_faults = std::ranges::any_of(rules, &FaultRule::allowed);
  std::vector<bool> lossy(routes.size());
  for (std::uint32_t route = 0; route < routes.size(); ++route) {
    lossy[route] = routes[route].link.lossy || (routes[route].link.is_set && has_faults);
  }
  return lossy;
}

bool Cut::blocks(ActorId from_node, ActorId to_node) const {
  const bool leaves = std::ranges::find(side, from_node) != side.end();
  const bool enters = std::ranges::find(side, to_node) != side.end();
  return leaves != enters && direction != (leaves ? Direction::inbound : Direction::outbound);
}

}  // namespace weir::detail
