#include <set>
#include <weir/detail/campaign.hpp>
#include <weir/errors.hpp>

#include "support/puppet.hpp"
#include "support/test.hpp"

namespace weir::test::campaigns {

using namespace std::chrono_literals;

const Probe vital{"vital", Probe::Need::vital};
constexpr FaultPoint hiccup{"hiccup", "A test's own fault"};

struct Options {
  int rounds = 0;
  std::optional<Duration> pause;
};

Protocol protocol_of(const Strings& strings) {
  SettingsTable<Options> table;
  table.add(&Options::rounds, "rounds", "", {.least = 1, .most = 5000, .usual = 3, .varied = {3, 4, 5}});
  table.add(&Options::pause, "pause_ms", "", {.usual = unset});
  return {.name = "puppets",
          .settings = table.take(),
          .fault_points = {&hiccup},
          .faults = {"crash", "drop", "delay", "hiccup"},
          .build = [strings](const Setup&) { return two_puppets(strings); }};
}

// A rally that breaks the property about once in 300 runs.
void rally(Context& ctx, Puppet& self, Cue /*cue*/) {
  if (++self.count < 10 && !ctx.fails(hiccup)) {
    ctx.send(ctx.self() == alice ? bob : alice, Note{self.count});
    ctx.report(Mark{ctx.choose(5000) == 1 ? forbidden : 0});
  }
}

CampaignResult run(const Protocol& protocol, const CampaignOptions& options, const Scenario& scenario = {}) {
  return run_campaign(Experiment(protocol, scenario), options);
}

TEST_CASE("a campaign reports the seeds up to the lowest that fails for any number of threads") {
  const Protocol protocol = protocol_of(rally);
  const CampaignResult alone = run(protocol, {.seeds = 100'000});
  const std::uint64_t seed = alone.failure.value_or(SeedFailure{}).seed;
  REQUIRE(seed > 1);
  CHECK(alone.tally.runs == seed);
  CHECK(run(protocol, {.seeds = seed - 1, .jobs = 3}).verdict == Verdict::pass);
  for (const unsigned jobs : {2U, 7U}) {
    const CampaignResult shared = run(protocol, {.seeds = 100'000, .jobs = jobs});
    CHECK(shared.tally.runs == seed);
    CHECK(shared.tally.digest == alone.tally.digest);
    CHECK(shared.tally.faults == alone.tally.faults);
  }
}

TEST_CASE("a failure is kept although an earlier seed was still running when the campaign was stopped") {
  Protocol protocol = protocol_of(rally);
  // The seed with 3 rounds never ends, and the next one fails at once.
  protocol.build = [](const Setup& setup) {
    System system = two_puppets([endless = setup.read<Options>().rounds == 3](Context& ctx, Puppet&, Cue) {
      endless ? ctx.after(1ms, Tick{}) : ctx.report(Mark{forbidden});
    });
    system.stop_after(std::uint64_t{1} << 60U);
    return system;
  };
  const Experiment experiment(protocol, {});
  std::uint64_t seed = 1;
  while (experiment.setup(seed).read<Options>().rounds != 3 || experiment.setup(seed + 1).read<Options>().rounds == 3) {
    ++seed;
  }
  const CampaignResult result = run_campaign(
      experiment, {.first_seed = seed, .seeds = 2, .jobs = 2, .limits = {.deadline = Deadline::after(1s)}});
  CHECK(result.failure.value_or(SeedFailure{}).seed == seed + 1);
}

TEST_CASE("the digests of two ranges of seeds add up to that of both") {
  const Protocol protocol = protocol_of(rally);
  const auto digest = [&](std::uint64_t first, std::uint64_t seeds) {
    return run(protocol, {first, seeds}).tally.digest;
  };
  CHECK(digest(1, 3) + digest(4, 2) == digest(1, 5));
  CHECK(digest(1, 1) != digest(2, 1));
}

TEST_CASE("a draw added to one actor shifts no other's") {
  const auto draws_of_bob = [](int draws_of_alice) {
    std::vector<std::uint32_t> drawn;
    const System system = two_puppets([&](Context& ctx, Puppet&, Cue) {
      for (int left = ctx.self() == alice ? draws_of_alice : 4; left > 0; --left) {
        drawn.push_back(ctx.choose(1000));
      }
    });
    simulate(system, no_faults(), {.seed = 5});
    return std::vector(drawn.end() - 4, drawn.end());
  };
  CHECK(draws_of_bob(1) == draws_of_bob(2));
}

TEST_CASE("a nondeterministic actor is named with the first step that differs") {
  int outside = 0;
  const Protocol protocol = protocol_of([&](Context& ctx, Puppet&, Cue cue) {
    if (cue.is_start() && ctx.self() == alice) {
      ctx.send(bob, Note{1});
    } else if (cue.is_note(1) && ctx.self() == bob) {
      ctx.send(alice, Note{++outside + 1});
    }
  });
  CHECK_CONTAINS(run(protocol, {.seeds = 10}, {.faults = std::vector<Sourced>{}}).why_inconclusive,
                 "seed 2: nondeterminism: two runs first differ at step 3, where bob handles Note");
}

TEST_CASE("an actor that throws yields its seed") {
  const Protocol protocol = protocol_of([](Context&, Puppet&, Cue) { throw std::out_of_range("no such session"); });
  CHECK(run(protocol, {.first_seed = 40, .seeds = 50, .jobs = 2}).why_inconclusive == "seed 40: no such session");
}

TEST_CASE("a campaign that showed nothing is inconclusive") {
  Protocol protocol = protocol_of([](Context&, Puppet&, Cue) {});
  CHECK(run(protocol, {.seeds = 5}).why_inconclusive == "every property had nothing to judge");
  CHECK(run(protocol, {.seeds = 5}, {.properties = {{"never-forbidden", ""}}}).why_inconclusive ==
        "never-forbidden had nothing to judge");
  const std::atomic<bool> interrupted = true;
  CHECK(run(protocol, {.seeds = std::uint64_t{1} << 60U, .limits = {.deadline = {&interrupted}}}).why_inconclusive ==
        "interrupted");
  protocol.probes = {&vital};
  CHECK(run(protocol, {.seeds = 5}).why_inconclusive == "this never happened: vital");
}

TEST_CASE("a fault keeps to its count and its targets") {
  static const Probe second_restart{"second restart"};
  const Protocol protocol = protocol_of([](Context& ctx, Puppet& self, Cue cue) {
    ctx.require(!cue.is_start() || cue.number <= (ctx.self() == bob ? 2 : 0), "Only Bob restarts, and at most twice");
    if (cue.is_start() && cue.number == 2) {
      ctx.reach(second_restart);
    }
    if (++self.count < 100) {
      ctx.after(10ms, Tick{});
    }
  });
  const CampaignResult result =
      run(protocol, {.seeds = 200}, {.faults = {{{"crash", ""}}}, .limits = {{"crash", {2, {"bob"}, ""}}}});
  const Tally& tally = result.tally;
  CHECK_FALSE(result.failure);
  CHECK(tally.runs == 200);
  CHECK(tally.reached(second_restart) > 0);
  CHECK(tally.faults.at(index_of(FaultKind::delay)) == 0);
}

TEST_CASE("a fault point that the protocol does not list is an error") {
  Protocol protocol = protocol_of(rally);
  protocol.fault_points.clear();
  protocol.faults.clear();
  CHECK_CONTAINS(run(protocol, {}).why_inconclusive, "hiccup is not listed");
}

TEST_CASE("open settings vary by seed and pinned ones do not") {
  const Protocol protocol = protocol_of(rally);
  const auto drawn = [&](const Scenario& scenario) {
    std::set<int> rounds;
    for (std::uint64_t seed = 1; seed <= 40; ++seed) {
      rounds.insert(Experiment(protocol, scenario).setup(seed).read<Options>().rounds);
    }
    return rounds;
  };
  CHECK(drawn({}) == std::set{3, 4, 5});
  CHECK(drawn({.defaults = true}) == std::set{3});
  CHECK(drawn({.settings = {{"rounds", {" 1,200 ", ""}}}}) == std::set{1200});
  CHECK(Experiment(protocol, {.settings = {{"pause_ms", {"7", ""}}}}).setup(1).read<Options>().pause == 7ms);
  for (const char* const bad : {"0", "5001", "-3", "1,2", "1.5", "", "unset", "99999999999999999999"}) {
    CHECK_CONTAINS(error_of<InputError>([&] { drawn({.settings = {{"rounds", {bad, "a.toml:4"}}}}); }),
                   "from 1 to 5000");
  }
}

}  // namespace weir::test::campaigns
