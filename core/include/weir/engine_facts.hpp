// Facts that only the engine reports. No protocol declares its own data durable.
#pragma once

#include <weir/ids.hpp>

namespace weir {

/// `destroyed`: it had been synced, and was lost with its whole disk.
enum class CopyState : std::uint8_t { written, synced, gone, destroyed };
BOOST_DESCRIBE_ENUM(CopyState, written, synced, gone, destroyed)

/// A copy of some records on one node's disk has entered a new state.
struct Copy {
  Records records;
  ActorId node;
  CopyState state = CopyState::written;
  LogId log;
  Position position;
};
BOOST_DESCRIBE_STRUCT(Copy, (), (records, node, state, log, position))

/// The actor's process has ended, and with it all that the actor knew.
struct Died {
  ActorId actor;
};
BOOST_DESCRIBE_STRUCT(Died, (), (actor))

/// All work and the read-back are done.
struct RunFinished {};

// Only a simulation reports these two, for metrics.

/// A node is back, a cut has healed, or a connection has broken.
struct FaultEnded {};
/// The run is over, whether or not it finished.
struct RunEnded {};

template <class Fact>
concept EngineFact = std::same_as<Fact, Copy> || std::same_as<Fact, Died> || std::same_as<Fact, RunFinished> ||
                     std::same_as<Fact, FaultEnded> || std::same_as<Fact, RunEnded>;

}  // namespace weir
