#include <weir/detail/campaign.hpp>
#include <weir/detail/shrink.hpp>

#include "../../sim/explore/thrift.hpp"
#include "support/puppet.hpp"
#include "support/test.hpp"

namespace weir::test::explorations {

using namespace std::chrono_literals;

const std::array tumblers{Probe{"first"}, Probe{"second"}, Probe{"third"}, Probe{"fourth"}, Probe{"fifth"}};

struct Options {
  int idle_steps = 0;
};

/// Alice has one try at each tumbler, with odds of one in 20. So one seed in 3,200,000 opens the lock.
Protocol lock(const std::function<void(Context&)>& open) {
  SettingsTable<Options> table;
  table.add(&Options::idle_steps, "idle_steps", "", {.most = 5000, .varied = {0, 2000}});
  const auto build = [open](const Setup& setup) {
    return two_puppets([open, idle = setup.read<Options>().idle_steps](Context& ctx, Puppet& self, Cue cue) {
      if (ctx.self() == bob) {
        self.count++ < idle ? ctx.after(1ms, Tick{}) : void();
      } else if (cue.is_start()) {
        ctx.report(Mark{0});
        ctx.after(1s, Tick{});
      } else if (ctx.choose(20) == 1) {
        ctx.reach(tumblers.at(static_cast<std::size_t>(self.count)));
        ++self.count < std::ssize(tumblers) ? ctx.after(1s, Tick{}) : open(ctx);
      }
    });
  };
  return {.name = "lock", .settings = table.take(), .build = build};
}

void forbid(Context& ctx) { ctx.report(Mark{forbidden}); }

Scenario brief() { return {.settings = {{"idle_steps", {"0", {}}}}}; }

constexpr std::uint64_t budget = 20'000;

TEST_CASE("an exploration takes rare steps one by one where independent seeds need them all at once") {
  const Protocol protocol = lock(forbid);
  const Experiment experiment(protocol, brief());
  CHECK(run_campaign(experiment, {.seeds = budget, .jobs = 2}).verdict == Verdict::pass);
  const CampaignResult alone = run_campaign(experiment, {.seeds = budget, .explores = true});
  REQUIRE(alone.verdict == Verdict::fail);

  const CampaignResult shared = run_campaign(experiment, {.seeds = budget, .jobs = 3, .explores = true});
  const Lineage lineage = alone.failure.value_or(SeedFailure{}).lineage();
  CHECK(shared.tally.digest == alone.tally.digest);
  CHECK(shared.failure.value_or(SeedFailure{}).lineage() == lineage);

  const FailingRun failing = shrink(experiment, lineage, 0);
  const RunResult replayed =
      simulate(experiment.build(experiment.setup_of(failing.values)), experiment.rules(), {.script = &failing.script});
  CHECK(replayed.violation.has_value());
  CHECK(replayed.digest == failing.run.digest);
}

TEST_CASE("an exploration holds back what one rare step sends while all around it goes on") {
  constexpr int rare_at = 100;
  const auto build = [](const Setup& /*setup*/) {
    return two_puppets(
        [](Context& ctx, Puppet& self, Cue cue) {
          if (ctx.self() == bob) {
            const bool is_overtaken_alone = cue.is_note(0) && self.count > rare_at + 20 && self.fuel == 0;
            ctx.report(Mark{is_overtaken_alone ? forbidden : 0});
            self.fuel += cue.number != 0 && cue.number != ++self.count ? 1 : 0;
          } else if (cue.is_tick(0)) {
            ctx.send(bob, Note{0});
          } else if (self.count < 3 * rare_at) {
            ctx.send(bob, Note{++self.count});
            ctx.after(100us, Note{});
            self.count == rare_at ? ctx.after(50us, Tick{}) : void();
          }
        },
        {.link = {.latency = {10us, 10us}, .ordered = false}});
  };
  const Protocol protocol{.name = "straggler", .faults = {"delay"}, .build = build};
  const Experiment experiment(protocol, {});
  CHECK(run_campaign(experiment, {.seeds = 2000}).verdict == Verdict::pass);
  const CampaignResult result = run_campaign(experiment, {.seeds = 2000, .explores = true});
  REQUIRE(result.verdict == Verdict::fail);
  const FailingRun failing = shrink(experiment, result.failure.value_or(SeedFailure{}).lineage(), 1'000'000);
  CHECK(failing.script.faults.size() == 1);
}

TEST_CASE("a corpus begins with the run that failed and keeps what a short exploration did not get to") {
  const Protocol protocol = lock(forbid);
  const Experiment experiment(protocol, brief());
  const std::vector<Lineage> corpus =
      run_campaign(experiment, {.seeds = budget, .explores = true}).exploration.value_or(Exploration{}).corpus;
  const CampaignResult again = run_campaign(experiment, {.seeds = budget, .explores = true, .corpus = corpus});
  CHECK(again.verdict == Verdict::fail);
  CHECK(again.tally.runs == 1);
  CHECK(again.exploration.value_or(Exploration{}).corpus == corpus);
}

TEST_CASE("an exploration comes to prefer the settings whose runs are cheap but still tries the others") {
  const Protocol protocol = lock([](Context&) {});
  std::uint64_t dear = 0;
  const auto count = [&](std::uint64_t /*seed*/, const RunResult& run) { dear += run.events > 2000 ? 1 : 0; };
  const CampaignResult result =
      run_campaign(Experiment(protocol, {}), {.seeds = 2000, .on_run = count, .explores = true});
  CHECK(result.tally.runs == 2000);
  CHECK(dear < 2000 / 5);
  CHECK(dear > 2000 / 50);
}

// Branches favour cheap runs too, so the test above holds even if fresh runs learn nothing.
TEST_CASE("fresh runs lean towards the values that have been cheap") {
  const Protocol protocol = lock(forbid);
  detail::Thrift thrift(Experiment(protocol, {}));
  detail::Random random(1);
  int dear = 0;
  for (int run = 0; run < 1000; ++run) {
    const std::vector<Pick> picks = thrift.draw(random);
    const bool is_dear = picks.at(0).index == 1;
    thrift.learn(picks, is_dear ? 2000 : 200);
    dear += is_dear ? 1 : 0;
  }
  CHECK(dear < 250);
  CHECK(dear > 30);
}

TEST_CASE("an exploration says whether its last runs showed anything new") {
  const Protocol protocol = lock([](Context& ctx) { ctx.report(Mark{0}); });
  const Experiment experiment(protocol, brief());
  const auto explore = [&](std::uint64_t runs) {
    return run_campaign(experiment, {.seeds = runs, .explores = true}).exploration.value_or(Exploration{});
  };
  const Protocol failing = lock(forbid);
  const std::uint64_t runs_to_open =
      run_campaign(Experiment(failing, brief()), {.seeds = budget, .explores = true}).tally.runs;
  CHECK(explore(runs_to_open).late_behaviours > 0);
  CHECK(explore(2 * runs_to_open).late_behaviours == 0);
  CHECK(explore(2 * runs_to_open).behaviours == 2 + 1 + tumblers.size());
}

TEST_CASE("an actor that throws in an explored run ends the exploration and the next one at once") {
  const Protocol protocol = lock([](Context&) { throw std::runtime_error("open"); });
  const CampaignResult result =
      run_campaign(Experiment(protocol, brief()), {.seeds = budget, .jobs = 2, .explores = true});
  CHECK(result.verdict == Verdict::inconclusive);
  CHECK_CONTAINS(result.why_inconclusive, "an explored run: ");
  const std::vector<Lineage> corpus = result.exploration.value_or(Exploration{}).corpus;
  CHECK(run_campaign(Experiment(protocol, brief()), {.seeds = 1, .explores = true, .corpus = corpus}).crash);
}

TEST_CASE("the script of a crash has the faults and the choices that led to it up to the last") {
  const auto build = [](const Setup& /*setup*/) {
    return two_puppets([](Context& ctx, Puppet& /*self*/, Cue cue) {
      ctx.report(Mark{0});
      cue.is_start() && cue.number > 0 ? ctx.after(1ms, Tick{}) : void();
      if (cue.is_tick(0) && ctx.choose(3) == 2) {
        throw std::runtime_error("after a restart");
      }
    });
  };
  const Protocol protocol{.name = "restarts", .build = build};
  const Experiment experiment(protocol, {.timeline = {{.fault = {.at = 5s, .lasts = 1s}, .targets = {"alice"}}}});
  const CampaignResult result = run_campaign(experiment, {.seeds = 100, .explores = true});
  REQUIRE(result.crash);
  const Lineage lineage = result.crash.value_or(SeedCrash{}).explored.value_or(Lineage{});
  const Script script = script_of_crash(experiment, lineage, {}).value_or(Script{});
  CHECK_THROWS_AS(simulate(experiment.build(experiment.setup(0)), experiment.rules(), {.script = &script}),
                  std::runtime_error);
}

TEST_CASE("a crash before the run has begun has no script") {
  bool is_broken = false;
  const auto build = [&](const Setup& /*setup*/) {
    return is_broken ? throw std::runtime_error("in build") : two_puppets([](Context&, Puppet&, Cue) {});
  };
  const Protocol protocol{.name = "unbuilt", .build = build};
  const Experiment experiment(protocol, {});
  is_broken = true;
  CHECK_FALSE(script_of_crash(experiment, {1}, {}));
}

TEST_CASE("many failures of one cause do not crowd another out of the corpus") {
  const Protocol protocol = lock([](Context& ctx) {
    ctx.require(ctx.choose(10) != 1, "rare");
    ctx.require(false, "common");
  });
  const Experiment experiment(protocol, brief());
  const CampaignOptions options{
      .seeds = budget, .jobs = 2, .keep_going = true, .groups_failures = false, .explores = true};
  const std::vector<Lineage> corpus = run_campaign(experiment, options).exploration.value_or(Exploration{}).corpus;
  std::map<std::string, int> kept;
  for (const Lineage& one : corpus) {
    ++kept[shrink(experiment, one, 0).run.violation.value_or(Violation{}).rule];
  }
  kept.erase("");
  REQUIRE(kept.size() == 2);
  CHECK(std::max(kept.begin()->second, kept.rbegin()->second) == 8);
}

}  // namespace weir::test::explorations
