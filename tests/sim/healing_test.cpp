#include <set>
#include <weir/detail/simulate.hpp>

#include "support/puppet.hpp"
#include "support/test.hpp"

namespace weir::test::healing {

using namespace std::chrono_literals;

/// Alice has ten seconds to finish once faults have stopped, half a second into the run.
RunResult after(const Fault& fault, const Strings& strings) {
  System system = two_puppets(strings, {.alice = {.disk = Latency{}, .awaited = true}});
  system.promise_progress({.time = 10s});
  const Script script{.faults = {fault}, .heal_at = 500ms};
  return simulate(system, allowing({fault.kind}), {.script = &script});
}

const Fault long_delay{.kind = FaultKind::delay, .nodes = {alice}, .at = 1ms, .lasts = 400ms, .shift = 1000s};

TEST_CASE("healing ends the delay of the syncs that are queued") {
  std::vector<int> order;
  const RunResult run = after(long_delay, [&](Context& ctx, Puppet&, Cue cue) {
    if (cue.is_start() && ctx.self() == alice) {
      ctx.after(2ms, Tick{});
    }
    for (int sync = 1; cue.is_tick(0) && sync <= 5; ++sync) {
      ctx.sync(LogId{}, Note{sync});
    }
    order.insert(order.end(), cue.kind == Cue::Kind::note ? 1 : 0, cue.number);
    cue.is_note(5) ? ctx.finish() : void();
  });
  CHECK(run.finished);
  CHECK(run.simulated >= 500ms);
  CHECK(order == std::vector{1, 2, 3, 4, 5});
}

TEST_CASE("healing ends the delay of the messages that are on their way and keeps their order") {
  const bool connects = GENERATE(false, true);
  std::vector<int> order;
  const RunResult run = after(long_delay, [&](Context& ctx, Puppet&, Cue cue) {
    if (cue.is_start() && ctx.self() == alice) {
      ctx.after(2ms, Tick{});
    }
    const ConnectionId connection = connects && cue.is_tick(0) ? ctx.connect(bob) : ConnectionId{};
    for (int note = 1; cue.is_tick(0) && note <= 3; ++note) {
      connects ? ctx.send(connection, Note{note}) : ctx.send(bob, Note{note});
    }
    order.insert(order.end(), cue.kind == Cue::Kind::note ? 1 : 0, cue.number);
    cue.is_note(3) ? ctx.send(alice, Note{4}) : void();
    cue.is_note(4) ? ctx.finish() : void();
  });
  CHECK(run.finished);
  CHECK(order == std::vector{1, 2, 3, 4});
}

TEST_CASE("healing sets a clock right and ends the wait that it added to a timer") {
  const auto [jump, speed] = GENERATE(std::pair{-1000s, 100U}, std::pair{0s, 1U}, std::pair{-1000s, 25U});
  Duration reading{};
  const Fault fault{.kind = FaultKind::clock, .nodes = {alice}, .at = 1ms, .shift = jump, .speed_percent = speed};
  const RunResult run = after(fault, [&](Context& ctx, Puppet&, Cue cue) {
    if (cue.is_start() && ctx.self() == alice) {
      ctx.after(1s, Tick{});
    } else if (cue.is_tick(0)) {
      reading = ctx.now();
      ctx.finish();
    }
  });
  CHECK(run.finished);
  CHECK(reading == run.simulated);
}

TEST_CASE("a busy run does not heal before the faults of its timeline") {
  System system = two_puppets([](Context& ctx, Puppet&, Cue) { ctx.after(1ms, Tick{}); });
  system.promise_progress({.events = 1000});
  system.set_timeline({{.fault = {.kind = FaultKind::crash, .at = 3s, .lasts = 1ms}, .targets = {"bob"}}});
  CHECK(simulate(system, no_faults(), {.seed = 1}).faults.at(index_of(FaultKind::crash)) == 1);
}

TEST_CASE("datagram faults pause within an operation of days but not around an incident") {
  static constexpr FaultPoint holiday{"holiday", "", FaultPoint::Timing::for_days};
  std::set<int> lossy_hours;
  System system = two_puppets([&](Context& ctx, Puppet& self, Cue cue) {
    if (ctx.self() == alice) {
      ctx.send(bob, Note{self.count++});
      ctx.after(1min, Tick{});
    } else if (cue.kind == Cue::Kind::note && std::exchange(self.count, cue.number + 1) != cue.number) {
      lossy_hours.insert(cue.number / 60);
    }
  });
  system.set_timeline({{.fault = {.at = 1h, .lasts = 10h, .point = "holiday"}},
                       {.fault = {.kind = FaultKind::pause, .at = 5h, .lasts = 1ms}, .targets = {"bob"}}});
  FaultRules rules = allowing({FaultKind::drop});
  rules.push_back({&holiday});
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    simulate(system, rules, {.seed = seed});
  }
  std::erase_if(lossy_hours, [](int hour) { return hour >= 10; });
  CHECK(lossy_hours == std::set{0, 1, 5});
}

TEST_CASE("the recording of a long run lists only its faults and gives the same run") {
  System system = two_puppets([](Context& ctx, Puppet&, Cue cue) {
    cue.is_start() || cue.is_tick(0) ? ctx.after(Duration{1 + ctx.choose(1000)}, Tick{}) : void();
    cue.is_tick(0) ? ctx.send(ctx.self() == alice ? bob : alice, Note{}) : void();
  });
  system.stop_after(25'000);
  const FaultRules rules = allowing({FaultKind::drop, FaultKind::crash}, 3);
  Script script;
  const RunResult run = simulate(system, rules, {.seed = 1, .recording = &script});
  CHECK(script.decisions.size() == 3);
  CHECK(simulate(system, rules, {.script = &script}).digest == run.digest);
}

}  // namespace weir::test::healing
