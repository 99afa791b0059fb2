#pragma once

#include <weir/monitor.hpp>

namespace weir {

enum class Verdict : std::uint8_t { pass, fail, inconclusive };
BOOST_DESCRIBE_ENUM(Verdict, pass, fail, inconclusive)

struct PropertyCount {
  std::string_view name;
  std::uint64_t exercised = 0;
};

/// A property that had no say in the verdict.
struct WatchedProperty {
  PropertyCount count;
  std::optional<std::string> broken;  ///< The sentence, if it was.
};

struct RunResult {
  std::optional<Violation> violation;
  std::uint64_t events = 0;  ///< Handler calls.
  std::uint64_t digest = 0;
  Duration simulated{};
  bool finished = false;   ///< The work and the read-back were completed, if the system has any.
  bool abandoned = false;  ///< Its deadline ended the run.
  std::vector<PropertyCount> properties;
  std::vector<std::uint32_t> faults;  ///< Indexed like the FaultRules.
  std::vector<std::uint8_t> probes;   ///< 1 if reached, by Probe::index.
  std::vector<Gauge> gauges;
  std::vector<WatchedProperty> watched;
};

}  // namespace weir
