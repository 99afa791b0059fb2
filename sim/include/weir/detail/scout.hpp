#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <weir/detail/lineage.hpp>
#include <weir/detail/random.hpp>
#include <weir/detail/trace.hpp>
#include <weir/run_result.hpp>

namespace weir::detail {

/// One of the times at which a run showed a behaviour.
struct Sighting {
  std::uint64_t behaviour = 0;  ///< It differs between compilers, so it may only be compared for equality.
  Duration at{};
  std::uint32_t events = 0;  ///< Up to then.
  ActorId actor;
};

struct ScoutedRun {
  RunResult result;
  std::vector<Sighting> sightings;  ///< None unless it was scouted.
};

/// Notes the behaviours that a run shows between its last turn and the end of faults. A behaviour is a kind of step:
/// the type of the actor and of its input, and the set of all that the handler sent, armed, stored, reported and
/// reached.
class Scout final : public Tracer {
 public:
  Scout(const System& system, const Lineage& lineage);

  void on(const TraceEvent& event) override;
  bool follows_healing() override { return false; }
  /// In the order of their first steps.
  [[nodiscard]] const std::vector<Sighting>& sightings() const { return sightings_; }

 private:
  struct Seen {
    std::uint32_t index = 0;
    std::uint32_t times = 0;
  };

  void add_effect(std::uint64_t effect);
  void end_step(ActorId actor, Duration now);

  const System* system_;
  Random random_;
  Duration from_;
  std::uint32_t events_ = 0;
  std::uint64_t behaviour_ = 0;  ///< Of the step so far.
  std::vector<std::uint64_t> effects_;
  boost::unordered_flat_map<std::uint64_t, Seen> seen_;
  std::vector<Sighting> sightings_;
};

}  // namespace weir::detail
