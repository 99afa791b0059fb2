// Without time, a world is a short row of cells: actors, nodes, disks, links, monitors and budgets.
#pragma once

#include <map>
#include <set>
#include <weir/actor.hpp>

namespace weir::detail {

using Cell = std::uint32_t;

enum class CellKind : std::uint8_t { actor, node, disk, datagrams, connection, monitor, budget, work, cuts, owed };

/// What a cell belongs to: an actor or node, the two ends of a link and a slot, or a monitor's index.
struct CellName {
  CellKind kind = CellKind::actor;
  ActorId first;
  ActorId second;
  std::uint32_t index = 0;

  auto operator<=>(const CellName&) const = default;
};

struct ActorCell {
  Value state;  ///< Empty while its node is down.
  std::map<Value, TimerRole> timers;
};
BOOST_DESCRIBE_STRUCT(ActorCell, (), (state, timers))

struct NodeCell {
  bool up = true;
  std::uint16_t incarnation = 0;
};
BOOST_DESCRIBE_STRUCT(NodeCell, (), (up, incarnation))

struct InFlightMessage {
  Value message;
  bool keep_alive = false;
  bool has_met_fault = false;  ///< A fault has made or moved it, so it meets no other.
  bool echo = false;           ///< Nothing says that it must arrive: it has once, or a set may have lost it.

  bool operator==(const InFlightMessage&) const = default;
  std::strong_ordering operator<=>(const InFlightMessage&) const = default;
};
BOOST_DESCRIBE_STRUCT(InFlightMessage, (), (message, keep_alive, has_met_fault, echo))

struct DatagramCell {
  std::vector<InFlightMessage> queue;
  std::multiset<InFlightMessage> unordered;  ///< These keep no order.
};
BOOST_DESCRIBE_STRUCT(DatagramCell, (), (queue, unordered))

/// A reset is sure to reach the other end. Of a silent break the ends may never learn.
enum class Break : std::uint8_t { none, reset, silent };
BOOST_DESCRIBE_ENUM(Break, none, reset, silent)

struct ConnectionEnd {
  bool open = false;
  std::vector<InFlightMessage> inbound;
};
BOOST_DESCRIBE_STRUCT(ConnectionEnd, (), (open, inbound))

/// One slot. What a break loses is not chosen up front: an end may learn of it after any message.
struct ConnectionCell {
  ConnectionEnd opener;
  ConnectionEnd acceptor;
  bool accepted = false;
  Break broken = Break::none;

  ConnectionEnd& end(bool of_acceptor) { return of_acceptor ? acceptor : opener; }
  [[nodiscard]] const ConnectionEnd& end(bool of_acceptor) const { return of_acceptor ? acceptor : opener; }
  [[nodiscard]] bool carries() const { return opener.open && acceptor.open && broken == Break::none; }
  [[nodiscard]] bool is_free() const { return !opener.open && !acceptor.open; }
  /// Forgets what can no longer matter, so that a finished connection equals an unused slot.
  void settle();
};
BOOST_DESCRIBE_STRUCT(ConnectionCell, (), (opener, acceptor, accepted, broken))

struct BudgetCell {
  std::vector<std::uint32_t> left;  ///< By fault rule; the last is for early timeouts.
  bool healed = false;

  [[nodiscard]] BudgetCell once_healed() const { return {std::vector<std::uint32_t>(left.size()), true}; }
};
BOOST_DESCRIBE_STRUCT(BudgetCell, (), (left, healed))

struct WorkCell {
  std::set<ActorId> unfinished;
  bool reading_back = false;

  [[nodiscard]] bool is_done() const { return reading_back && unfinished.empty(); }
};
BOOST_DESCRIBE_STRUCT(WorkCell, (), (unfinished, reading_back))

/// The claims of liveness whose conditions have yet to come.
struct OwedCell {
  std::uint64_t claims = 0;
};
BOOST_DESCRIBE_STRUCT(OwedCell, (), (claims))

/// Each partition in force, as the directions between nodes that it blocks.
struct CutsCell {
  using Blocked = std::set<std::pair<ActorId, ActorId>>;
  std::set<Blocked> cuts;
};
BOOST_DESCRIBE_STRUCT(CutsCell, (), (cuts))

// Changes that a step makes to a cell without looking at it. A monitor's are the facts themselves.

struct Transmit {
  InFlightMessage in_flight;
  bool to_acceptor = false;
};
BOOST_DESCRIBE_STRUCT(Transmit, (), (in_flight, to_acceptor))

struct CloseEnd {
  bool of_acceptor = false;
  Break breaks = Break::none;
};
BOOST_DESCRIBE_STRUCT(CloseEnd, (), (of_acceptor, breaks))

struct Wipe {};

}  // namespace weir::detail
