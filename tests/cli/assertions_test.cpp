// A broken invariant is a violation like any other, and a violation carries its records as data.
#include <thread>
#include <weir/weir.hpp>

#include <weir/zerobus/protocol.hpp>
#include "cli/shell.hpp"

namespace weir::test::assertions {

struct Limits {
  std::uint32_t parcels;
  std::uint32_t capacity;
  bool hangs;
};

struct Parcel {
  Records records;
};
BOOST_DESCRIBE_STRUCT(Parcel, (), (records))

struct Sender {
  using Inputs = weir::Inputs<>;
  ActorId shelf;

  void on(Context& ctx, const Start& /*start*/) const {
    for (std::uint32_t number = 0; number < ctx.settings<Limits>().parcels; ++number) {
      ctx.send(shelf, Parcel{{{ctx.self()}, number, 1}});
    }
  }
};
BOOST_DESCRIBE_STRUCT(Sender, (), (shelf))

struct Shelf {
  using Inputs = weir::Inputs<Parcel>;
  std::uint32_t held = 0;

  void on(Context& ctx, const Parcel& /*parcel*/) {
    if (ctx.settings<Limits>().hangs) {
      std::this_thread::sleep_for(std::chrono::hours(1));
    }
    ++held;
    ctx.require(held <= ctx.settings<Limits>().capacity, "The shelf holds no more than its capacity");
  }
};
BOOST_DESCRIBE_STRUCT(Shelf, (), (held))

const Protocol& shelves() {
  static const Protocol protocol = [] {
    SettingsTable<Limits> table;
    table.add(&Limits::parcels, "parcels", "", {.least = 1, .most = 6, .usual = 5, .varied = {5}});
    table.mark_as_size();
    table.add(&Limits::capacity, "capacity", "", {.least = 1, .most = 6, .usual = 2});
    table.add(&Limits::hangs, "hangs", "", {});
    return Protocol{.name = "shelves", .settings = table.take(), .build = [](const Setup& setup) {
                      System system;
                      const ActorId shelf = system.add("shelf", Shelf{});
                      system.allow_datagrams(system.add("sender", Sender{shelf}), shelf);
                      system.configure(setup.read<Limits>());
                      return system;
                    }};
  }();
  return protocol;
}

Output on_shelves(const std::string& line) { return Shell::weir(line, {}, {&shelves()}); }

TEST_CASE_METHOD(Shell, "a broken assertion is found by both drivers and stored and replayed") {
  const Output found = on_shelves(GENERATE("run", "check") + std::string(" shelves --json"));
  REQUIRE(found.status == 1);
  const nlohmann::json failure = found.json().at("failures").at(0);
  CHECK(failure.at("property") == "assertion");
  CHECK(failure.at("sentence") == "An assertion of shelf failed at Parcel: The shelf holds no more than its capacity.");
  const Output replayed = on_shelves("replay " + found.failure_file());
  CHECK(replayed.status == 1);
  CHECK_CONTAINS(replayed.out, "held: 1 -> 2");
  CHECK_CONTAINS(replayed.out, "FAIL: assertion is broken");
  CHECK(on_shelves("replay " + found.failure_file() + " --set capacity=6 --seeds 10").status == 0);
}

TEST_CASE_METHOD(Shell, "a broken assertion is shrunk and its page follows the record") {
  const Output found = on_shelves("run shelves --json");
  CHECK_CONTAINS(contents(found.failure_file()), R"("parcels" = "3")");
  CHECK_CONTAINS(written(".html"), R"("record":"record 2 of sender")");
}

TEST_CASE_METHOD(Shell, "an audit of a model that breaks an assertion decides nothing") {
  Protocol broken = zerobus::protocol();
  broken.build = [](const Setup& setup) {
    System system = zerobus::protocol().build(setup);
    const ActorId shelf = system.add("shelf", Shelf{});
    system.allow_datagrams(system.add("sender", Sender{shelf}), shelf);
    system.configure(Limits{.parcels = 2, .capacity = 1, .hangs = false});
    return system;
  };
  write("options.json", R"({"max_inflight_requests": 10})");
  const Output audit =
      weir("audit zerobus --config options.json --property no-loss --faults crash --seeds 20 --json", {}, {&broken});
  CHECK(audit.status == 4);
  CHECK_CONTAINS(audit.json().at("guarantees").at(0).at("reason"), "broke one of its own assertions");
}

struct Gambler {
  using Inputs = weir::Inputs<>;

  static void on(Context& ctx, const Start& /*start*/) {
    if (ctx.choose(8) == 5) {
      throw std::runtime_error("out of luck");
    }
  }
};

TEST_CASE_METHOD(Shell, "an audit of a model that crashes names a file that replays the crash") {
  Protocol broken = zerobus::protocol();
  broken.build = [](const Setup& setup) {
    System system = zerobus::protocol().build(setup);
    system.add("gambler", Gambler{});
    return system;
  };
  write("options.json", R"({"max_inflight_requests": 10})");
  const Output audit =
      weir("audit zerobus --config options.json --property no-loss --faults crash --seeds 99 --json", {}, {&broken});
  CHECK(audit.status == 4);
  const std::string reason = audit.json().at("guarantees").at(0).at("reason");
  REQUIRE(reason.ends_with(".toml replays it"));
  const std::size_t start = reason.find("weir-out/");
  const std::string file = reason.substr(start, reason.find(' ', start) - start);
  CHECK_CONTAINS(weir("replay", {file}, {&broken}).out, "out of luck");
}

TEST_CASE_METHOD(Shell, "under check a handler that never returns is named whether it stalls or a limit comes first") {
  const Output stalled = on_shelves("check shelves --set hangs=true --stall 200ms");
  CHECK(stalled.status == 4);
  CHECK_CONTAINS(stalled.out, "a handler had not returned after 200 ms, where shelf handles Parcel");
  const Output late = on_shelves("check shelves --set hangs=true --time 200ms");
  CHECK(late.status == 3);
  CHECK_CONTAINS(late.out, "the time limit was reached");
}

}  // namespace weir::test::assertions
