// Processes, disks and clocks under faults.
#include <weir/world.hpp>

#include "support/puppet.hpp"
#include "support/test.hpp"

namespace weir::test::nodes {

using namespace std::chrono_literals;

constexpr LogId journal{0};
constexpr int write = 1;
constexpr int sync = 2;
constexpr int synced = 3;

struct Entry {
  Records records;
};
BOOST_DESCRIBE_STRUCT(Entry, (), (records))

// Counts what it finds on its disk at each start.
void keep_journal(Context& ctx, Puppet& self, Cue cue) {
  if (cue.is_start() && ctx.self() == alice) {
    self.count = static_cast<int>(ctx.log_end(journal).value);
  } else if (cue.is_tick(write) || cue.kind == Cue::Kind::stop) {
    ctx.append(journal, Entry{{{alice}, ctx.log_end(journal).value, 1}});
  } else if (cue.is_tick(sync)) {
    ctx.sync(journal, Tick{synced});
  } else if (cue.is_tick(synced)) {
    self.heard.push_back(synced);
  }
}

class CopyLog final : public Tracer {
 public:
  void on(const TraceEvent& event) override {
    if (const Copy* const copy = event.kind == TraceEvent::Kind::fact ? event.value.get_if<Copy>() : nullptr) {
      text +=
          std::string(boost::describe::enum_to_string(copy->state, "")) + std::to_string(copy->position.value) + " ";
    }
  }
  std::string text;
};

TEST_CASE("each way of stopping does its own thing to the disk and the disk reports it") {
  struct Case {
    FaultKind kind;
    int entries_left;
    std::string reports;
  };
  const Case expected = GENERATE(Case{FaultKind::crash, 2, ""}, Case{FaultKind::power_loss, 1, "gone1 "},
                                 Case{FaultKind::disk_loss, 0, "gone1 destroyed0 "},
                                 Case{FaultKind::restart, 3, "written2 synced1 synced2 "});
  CopyLog copies;
  World world(two_puppets(keep_journal, {.alice = {.disk = Latency{}}}), 0, &copies);
  for (const int order : {write, sync, write}) {
    world.tell(alice, Tick{order});
  }
  world.run_for(1s);
  CHECK(std::exchange(copies.text, "") == "written0 written1 synced0 ");

  world.inject({.kind = expected.kind, .nodes = {alice}, .lasts = 1s});
  CHECK_FALSE(world.state(alice));
  world.run_for(2s);
  CHECK(world.actor<Puppet>(alice).count == expected.entries_left);
  CHECK(world.actor<Puppet>(alice).heard.empty());
  CHECK(copies.text == expected.reports);
  CHECK((world.result().probes.at(crash_between_write_and_sync.index()) != 0) == (expected.kind != FaultKind::restart));
}

TEST_CASE("a sync that a crash interrupts never completes") {
  World world(two_puppets(keep_journal, {.alice = {.disk = Latency{}}}));
  world.tell(alice, Tick{write});
  world.tell(alice, Tick{sync});
  world.crash(alice);
  world.start(alice);
  world.run_for(1s);
  CHECK(world.actor<Puppet>(alice).heard.empty());
  world.lose_power(alice);
  world.start(alice);
  CHECK(world.actor<Puppet>(alice).count == 0);
}

// Note n arms a timer for n seconds, and note 0 cancels it.
void keep_time(Context& ctx, Puppet& self, Cue cue) {
  if (cue.is_note(0)) {
    ctx.cancel(Tick{});
  } else if (cue.kind == Cue::Kind::note) {
    ctx.after(std::chrono::seconds(cue.number), Tick{});
  } else if (cue.kind == Cue::Kind::tick) {
    self.heard.push_back(static_cast<int>(ctx.now() / 1s));
  }
}

Duration next_firing(World& world) {
  const std::size_t before = world.actor<Puppet>(alice).heard.size();
  return world.run_until([&] { return world.actor<Puppet>(alice).heard.size() > before; }) ? world.now()
                                                                                           : Duration::max();
}

TEST_CASE("arming a timer again moves it and cancelling or crashing stops it") {
  World world(two_puppets(keep_time));
  world.tell(alice, Note{5});
  SECTION("later") {
    world.tell(alice, Note{9});
    CHECK(next_firing(world) == 9s);
  }
  SECTION("sooner") {
    world.tell(alice, Note{2});
    CHECK(next_firing(world) == 2s);
  }
  SECTION("cancelled") { world.tell(alice, Note{0}); }
  SECTION("crashed") {
    world.crash(alice);
    world.start(alice);
  }
  CHECK(next_firing(world) == Duration::max());
}

TEST_CASE("timers follow their node's clock and wait for a paused process") {
  World world(two_puppets(keep_time));
  world.tell(alice, Note{8});
  SECTION("fast") {
    world.inject({.kind = FaultKind::clock, .nodes = {alice}, .speed_percent = 200});
    CHECK(next_firing(world) == 4s);
    CHECK(world.actor<Puppet>(alice).heard.back() == 8);
  }
  SECTION("set back") {
    world.inject({.kind = FaultKind::clock, .nodes = {alice}, .shift = -3s});
    CHECK(next_firing(world) == 11s);
    CHECK(world.actor<Puppet>(alice).heard.back() == 8);
  }
  SECTION("paused") {
    world.inject({.kind = FaultKind::pause, .nodes = {alice}, .lasts = 20s});
    CHECK(next_firing(world) == 20s);
  }
}

TEST_CASE("progress breaks when work stops or spins after healing") {
  const bool spins = GENERATE(false, true);
  System system = two_puppets([&](Context& ctx, Puppet&, Cue) { spins ? ctx.after(0s, Tick{}) : void(); },
                              {.alice = {.awaited = true}});
  system.promise_progress({1h, 1000});
  const RunResult run = simulate(system, no_faults(), {.seed = 1});
  CHECK_CONTAINS(run.violation.value_or(Violation{}).sentence,
                 spins ? "work of alice was still unfinished 1000 events" : "3600 s after");
  CHECK_FALSE(run.finished);
}

TEST_CASE("thousands of timers of one type are each found and cancelled and fired in order") {
  constexpr int many = 3000;
  const auto juggle = [](Context& ctx, Puppet& self, Cue cue) {
    if (cue.is_note(0)) {
      for (int number = self.count; number < self.count + many; ++number) {
        ctx.after(1s + Duration{number}, Tick{number});
      }
      for (int number = self.count; number < self.count + many; number += 2) {
        self.fuel += ctx.is_armed(Tick{number}) ? 1 : 0;
        ctx.cancel(Tick{number});
      }
      self.count += many;
    } else if (cue.kind == Cue::Kind::tick) {
      self.heard.push_back(cue.number);
    }
  };
  World world(two_puppets(juggle));
  for (int round = 0; round < 2; ++round) {
    world.tell(alice, Note{});
    world.run_for(600ms);
  }
  world.run_for(2s);
  std::vector<int> odd;
  for (int number = 1; number < 2 * many; number += 2) {
    odd.push_back(number);
  }
  CHECK(world.actor<Puppet>(alice).fuel == many);
  CHECK(world.actor<Puppet>(alice).heard == odd);
}

}  // namespace weir::test::nodes
