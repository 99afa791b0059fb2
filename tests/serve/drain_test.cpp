// When a run with consumers has drained.
#include <weir/detail/experiment.hpp>
#include <weir/world.hpp>

#include "programs/workload.hpp"
#include "toy_broker.hpp"

namespace weir::test::draining {

using namespace std::chrono_literals;

System with_one_of_each() {
  const Experiment experiment(toy::protocol(),
                              {.settings = {{"producers", {"1"}}, {"consumers", {"1"}}, {"records", {"3"}}}});
  return experiment.build(experiment.setup(1));
}

/// The topic has the producer's three records.
struct Stage {
  World world{with_one_of_each()};

  Stage() {
    tell("producer-0", detail::Started{});
    tell("consumer-0", detail::Started{});
    world.run_for(1s);
    world.tell(world.id("gateway"), toy::Put{{{detail::token_stream(world.id("producer-0"), 0), 0, 3}}});
  }

  void tell(std::string_view from, const Value& input) { world.tell(world.id("workload"), input, world.id(from)); }
  void print(std::uint32_t first, std::uint32_t count = 1) {
    tell("consumer-0", detail::Consumed{{{0, first, count}}});
  }
  void calm_down() {
    tell("producer-0", detail::Exited{});
    tell("gateway", detail::FaultsStopped{});
  }
  bool closes_within(Duration time) {
    world.run_for(time);
    return world.actor<programs::Workload>(world.id("workload")).is_winding_down;
  }
  std::string verdict() {
    tell("gateway", detail::OutsideEnded{});
    world.tell(world.id("gateway"), detail::OutsideEnded{});
    return world.finish().violation.value_or(Violation{"none"}).property;
  }
};

TEST_CASE_METHOD(Stage, "nothing drains while faults or a producer go on") {
  print(0, 3);
  tell("producer-0", GENERATE(0, 1) == 0 ? Value(detail::Exited{}) : Value(detail::FaultsStopped{}));
  CHECK_FALSE(closes_within(100s));
}

TEST_CASE_METHOD(Stage, "once nothing is missing, a second without any effect drains a run") {
  print(0, 2);
  calm_down();
  CHECK_FALSE(closes_within(30s));
  print(2);
  CHECK_FALSE(closes_within(900ms));
  print(0);
  CHECK_FALSE(closes_within(900ms));
  CHECK(closes_within(200ms));
}

TEST_CASE_METHOD(Stage, "consumers that are caught up have drain_ms for each first effect") {
  calm_down();
  tell("gateway", programs::CaughtUp{true});
  CHECK_FALSE(closes_within(9s));
  tell("gateway", programs::CaughtUp{false});
  CHECK_FALSE(closes_within(20s));
  tell("gateway", programs::CaughtUp{true});
  CHECK_FALSE(closes_within(9s));
  print(0);
  CHECK_FALSE(closes_within(9s));
  print(0);
  CHECK(closes_within(2s));
}

TEST_CASE_METHOD(Stage, "other consumers have patience_ms, and are accused only once they have ended") {
  calm_down();
  CHECK_FALSE(closes_within(119s));
  print(0, 2);
  CHECK_FALSE(closes_within(119s));
  CHECK(closes_within(2s));
  const detail::Exited terminated{.signal = 15, .was_stopped = true};
  SECTION("still closing") { CHECK(verdict() == "none"); }
  SECTION("ended") {
    tell("consumer-0", terminated);
    CHECK(verdict() == "at-least-once");
  }
  SECTION("the last effect comes as it closes") {
    print(2);
    tell("consumer-0", terminated);
    CHECK(verdict() == "none");
  }
}

}  // namespace weir::test::draining
