#pragma once

#include <weir/faults.hpp>
#include <weir/system.hpp>

namespace weir::detail {

/// Finds the route between two actors. A route through a proxy is stored as one that ends at the proxy.
class RouteTable {
 public:
  explicit RouteTable(const System& system);

  /// Throws ModelError if the system has no such route.
  [[nodiscard]] std::uint32_t find(ActorId from, ActorId to, bool is_connection) const {
    const std::uint32_t route =
        from.index < actors_ && to.index < actors_ ? matrix_[at(from, to, is_connection)] : none;
    if (route == none) {
      throw_no_route(from, to, is_connection);
    }
    return route;
  }
  [[nodiscard]] std::uint32_t find(ConnectionId id) const { return find(id.opener, id.acceptor, true); }
  [[nodiscard]] const System::Route& operator[](std::uint32_t route) const { return routes_[route]; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(routes_.size()); }

 private:
  static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

  [[nodiscard]] std::size_t at(ActorId from, ActorId to, bool is_connection) const {
    return (((is_connection ? actors_ : 0) + from.index) * actors_) + to.index;
  }
  [[noreturn]] void throw_no_route(ActorId from, ActorId to, bool is_connection) const;

  Names names_;
  std::size_t actors_;
  std::vector<std::uint32_t> matrix_;
  std::vector<System::Route> routes_;
};

/// For each route, whether it may lose a message at no cost to any budget, until faults stop. A set may if any fault
/// is allowed.
std::vector<bool> lossy_routes(const RouteTable& routes, const FaultRules& rules);

/// A partition: `side` against all other nodes.
struct Cut {
  std::vector<ActorId> side;
  Direction direction = Direction::both;

  [[nodiscard]] bool blocks(ActorId from_node, ActorId to_node) const;
};

}  // namespace weir::detail
