#pragma once

#include <deque>
#include <map>
#include <string>

#include <weir/faults.hpp>
#include <weir/value.hpp>

namespace weir {

/// Names a decision by what it is about, so that it survives changes elsewhere in the run.
struct DecisionKey {
  std::string component;  ///< An actor's name.
  std::string purpose;    ///< Such as "latency", "choice" or a fault's name.
  std::string subject;    ///< The message or input concerned, as type, content hash and occurrence.

  auto operator<=>(const DecisionKey&) const = default;
};

/// When a script's latencies and choices are drawn from its seed instead of being listed. Faults are always listed.
enum class Drawn : std::uint8_t {
  never,
  after_healing,  ///< A protocol may count on chance to finish its work, as with a random election timeout.
  always,         ///< The list of a long run would take gigabytes.
};

/// What the host told a served run. At one instant, faults come first, then these, then the run's own events.
struct OutsideInput {
  Duration at{};
  ActorId to;
  ActorId from;
  Value input;
};
using Recording = std::deque<OutsideInput>;

/// All that chance decided in one simulation. What is absent is benign: no fault, the least delay.
struct Script {
  std::vector<Fault> faults;
  std::map<DecisionKey, std::uint32_t> decisions;
  Duration heal_at{};
  Drawn drawn = Drawn::never;
  std::uint64_t seed = 0;

  bool operator==(const Script&) const = default;
};

}  // namespace weir
