// The shipped protocols give their word that slots do not matter to them. This holds them to it.
#include <weir/kafka/protocol.hpp>
#include <weir/pulsar/protocol.hpp>
#include <weir/zerobus/protocol.hpp>

#include "protocols/experiments.hpp"

namespace weir::test::shipped_reductions {

/// Each combination of actors' values that the search meets, with the slots of connections left out.
std::set<std::uint64_t> situations(const Experiment& experiment, bool reduction, std::uint64_t& states) {
  const std::function<std::uint16_t(ConnectionId)> first_slot = [](ConnectionId) { return std::uint16_t{0}; };
  std::map<std::uint64_t, std::uint64_t> without_slots;
  std::set<std::uint64_t> seen;
  const auto note = [&](std::span<const Value> actors) {
    std::uint64_t digest = 0;
    for (const Value& actor : actors) {
      const auto [known, is_new] = without_slots.try_emplace(actor.view().digest());
      if (is_new) {
        Value renamed = actor;
        renamed.rename({.slot_of = &first_slot});
        known->second = renamed.view().digest();
      }
      digest = detail::fold(digest, known->second);
    }
    seen.insert(digest);
  };
  const CheckResult result = check(experiment, {.reduction = reduction, .on_state = note});
  CHECK(result.complete);
  states = result.states;
  return seen;
}

TEST_CASE("the reductions leave out no combination of the shipped actors' values", "[long]") {
  struct Case {
    const Protocol* protocol;
    Pins pins;
    std::vector<std::string_view> faults;
  };
  const Pins two_replicas{{"brokers", "2"}, {"default.replication.factor", "2"}, {"consumers", "0"}, {"records", "1"}};
  const Pins one_broker{{"brokers", "1"}, {"records", "1"}};
  for (const auto& [protocol, pins, faults] : {
           Case{&zerobus::protocol(), {{"records", "2"}}, {"disconnect"}},
           Case{&kafka::protocol(), two_replicas, {"crash"}},
           Case{
               &kafka::protocol(), one_broker | Pins{{"consumers", "0"}, {"transactional.id", "each"}}, {"disconnect"}},
           Case{&kafka::protocol(), one_broker | Pins{{"consumers", "1"}}, {"disconnect"}},
           Case{&pulsar::protocol(), one_broker | Pins{{"consumers", "1"}}, {"disconnect"}},
       }) {
    CAPTURE(protocol->name, faults, pins.size());
    Scenario scenario = pinning(pins);
    scenario.faults = named(faults);
    const Experiment experiment(*protocol, scenario, Driver::checker);
    std::uint64_t whole = 0;
    std::uint64_t reduced = 0;
    const std::set<std::uint64_t> all = situations(experiment, false, whole);
    const std::set<std::uint64_t> kept = situations(experiment, true, reduced);
    CAPTURE(whole, reduced, all.size(), kept.size());
    CHECK((all == kept));
    CHECK(reduced < whole / 2);
  }
}

}  // namespace weir::test::shipped_reductions
