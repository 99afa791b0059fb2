// Each way in which dropping time could give a false verdict.
#include <weir/errors.hpp>

#include <weir/detail/simulate.hpp>
#include "model/searches.hpp"

namespace weir::test::traps {

using namespace std::chrono_literals;

constexpr int beat = 1;
constexpr int lapse = 2;
const Cast alice_has_work{.alice = {.awaited = true}};

std::string sentence(const CheckResult& result) { return result.violation.value_or(Violation{}).sentence; }

// Bob sends heartbeats for ever, and Alice's timeout on him makes the forbidden mark.
Strings heartbeats(bool beats_reset_timeout) {
  return [=](Context& ctx, Puppet&, Cue cue) {
    if (ctx.self() == bob) {
      ctx.send_keep_alive(alice, Note{beat});
      ctx.keep_alive(1s, Tick{beat});
    } else if (cue.is_start() || (cue.is_note(beat) && beats_reset_timeout)) {
      ctx.timeout(5s, Tick{lapse}, bob);
    } else if (cue.is_tick(lapse)) {
      ctx.report(Mark{forbidden});
    }
  };
}

TEST_CASE("a timeout that heartbeats reset fires only on a budget or when its peer is unreachable") {
  const System system = two_puppets(heartbeats(true));
  const CheckResult calm = search(system);
  CHECK(calm.verdict == Verdict::pass);
  CHECK(calm.states == 2);  // One keep-alive is outstanding, or none.
  CHECK(calm.cut_off.total() == 0);
  CHECK(search(system, no_faults(), {.early_timeouts = 1}).counterexample.length() == 1);
  CHECK(search(system, allowing({FaultKind::crash})).counterexample.length() == 2);
  CHECK(search(system, allowing({FaultKind::partition})).counterexample.length() == 2);
}

TEST_CASE("a timeout is free when only keep-alives remain that do not reset it") {
  CHECK(search(two_puppets(heartbeats(false))).verdict == Verdict::fail);
}

TEST_CASE("a dead leader is replaced although other heartbeats go on") {
  const System system = with_progress(two_puppets(
      [](Context& ctx, Puppet&, Cue cue) {
        if (ctx.self() == alice && cue.is_start()) {
          ctx.timeout(5s, Tick{lapse}, bob);
          ctx.keep_alive(1s, Tick{beat});
        } else if (cue.is_tick(beat)) {
          ctx.keep_alive(1s, Tick{beat});
        } else if (cue.is_tick(lapse)) {
          ctx.finish();
        }
      },
      alice_has_work));
  CHECK(search(system, allowing({FaultKind::crash})).verdict == Verdict::pass);
}

TEST_CASE("a timeout is not free while a keep-alive can still lead to work") {
  const System system = two_puppets([](Context& ctx, Puppet&, Cue cue) {
    if (cue.is_start() && ctx.self() == alice) {
      ctx.timeout(5s, Tick{lapse}, bob);
      ctx.keep_alive(1s, Tick{beat});
    } else if (cue.is_tick(beat)) {
      ctx.send(bob, Note{});
    } else if (cue.is_tick(lapse)) {
      ctx.report(Mark{forbidden});
    } else if (cue.kind == Cue::Kind::note) {
      ctx.self() == bob ? ctx.send(alice, Note{}) : ctx.cancel(Tick{lapse});
    }
  });
  CHECK(search(system).verdict == Verdict::pass);
}

TEST_CASE("retries that wait for quiet do not starve a timeout") {
  const System system = with_progress(two_puppets(
      [](Context& ctx, Puppet&, Cue cue) {
        if (ctx.self() == bob) {
          cue.is_tick(beat) ? ctx.send(alice, Note{}) : ctx.timeout(1s, Tick{beat}, ActorId{});
        } else if (cue.is_start()) {
          ctx.timeout(5s, Tick{lapse}, bob);
        } else {
          cue.is_tick(lapse) ? ctx.finish() : ctx.send(bob, Note{});
        }
      },
      alice_has_work));
  CHECK(search(system).verdict == Verdict::pass);
}

// Alice asks once over a connection, and finishes when Bob answers.
Strings request(bool has_timeout) {
  return [=](Context& ctx, Puppet& self, Cue cue) {
    if (ctx.self() == bob) {
      cue.kind == Cue::Kind::note ? ctx.send(ctx.connection(), Note{}) : void();
      return;
    }
    if (self.connection) {
      ctx.close(std::exchange(self.connection, {}));
    }
    ctx.cancel(Tick{lapse});
    if (cue.kind == Cue::Kind::note) {
      ctx.finish();
      return;
    }
    self.connection = ctx.connect(bob);
    ctx.send(self.connection, Note{});
    has_timeout ? ctx.timeout(1s, Tick{lapse}, self.connection) : void();
  };
}

TEST_CASE("progress is judged from every state after a healing that is always possible") {
  const System patient = with_progress(two_puppets(request(false), alice_has_work));
  CHECK(search(patient).verdict == Verdict::pass);
  const CheckResult half_open = search(patient, allowing({FaultKind::disconnect}));
  CHECK_CONTAINS(sentence(half_open), "Deadlock");
  CHECK(half_open.counterexample.length() == 2);
  CHECK(
      search(with_progress(two_puppets(request(true), alice_has_work)), allowing({FaultKind::disconnect}, 2)).verdict ==
      Verdict::pass);
}

TEST_CASE("a search in which no read-back completes is inconclusive") {
  const CheckResult result = search(two_puppets([](Context&, Puppet&, Cue) {}, alice_has_work));
  CHECK(result.complete);
  CHECK(result.verdict == Verdict::inconclusive);
  CHECK_CONTAINS(result.why_inconclusive, "read-back");
}

TEST_CASE("endless reconnecting closes into a loop because connection slots are reused") {
  const System system = with_progress(two_puppets(
      [](Context& ctx, Puppet&, Cue cue) {
        ctx.self() == alice ? ctx.send(ctx.connect(bob), Note{})
        : cue.is_start()    ? void()
                            : ctx.close(ctx.connection());
      },
      alice_has_work));
  const CheckResult result = search(system);
  CHECK_CONTAINS(sentence(result), "the last 2 steps can repeat for ever");
  CHECK(result.counterexample.loop_from == 2);
  CHECK(result.cut_off.total() == 0);
}

// Bob spins for ever. Alice finishes once she has sent `notes` at once, if she ever gets her turn.
Strings spinner(int notes) {
  return [=](Context& ctx, Puppet&, Cue cue) {
    if (ctx.self() == bob ? cue.kind != Cue::Kind::note : cue.is_start()) {
      ctx.after(1s, Tick{});
    } else if (ctx.self() == alice) {
      for (int note = 0; note < notes; ++note) {
        ctx.send(bob, Note{});
      }
      ctx.finish();
    }
  };
}

TEST_CASE("a loop that starves a task is no counterexample") {
  CHECK(search(with_progress(two_puppets(spinner(1), alice_has_work))).verdict == Verdict::pass);
}

TEST_CASE("a timer that is armed again and again need never fire") {
  const bool is_timeout = GENERATE(false, true);
  const System system = with_progress(two_puppets(
      [=](Context& ctx, Puppet&, Cue cue) {
        if (cue.is_tick(lapse)) {
          ctx.finish();
        } else if (ctx.self() == alice) {
          is_timeout ? ctx.timeout(5s, Tick{lapse}, bob) : ctx.after(5s, Tick{lapse});
          ctx.keep_alive(1s, Tick{beat});
        }
      },
      alice_has_work));
  CHECK(simulate(system, no_faults(), {.seed = 1}).violation);
  CHECK_CONTAINS(sentence(search(system)), "can repeat for ever");
}

TEST_CASE("a step that a bound cuts off counts as enabled and leaves progress undecided") {
  const CheckResult result = search(with_progress(two_puppets(spinner(3), alice_has_work)), no_faults(), {.queue = 2});
  CHECK(result.verdict == Verdict::inconclusive);
  CHECK_CONTAINS(result.why_inconclusive, "can reach a bound but never completion");
  CHECK(result.cut_off.queue == 1);
}

TEST_CASE("a message that arrived once on a repeating link is not counted on to arrive again") {
  const System system = with_progress(two_puppets(
      [](Context& ctx, Puppet& self, Cue cue) {
        if (cue.is_start() && ctx.self() == bob) {
          ctx.send(alice, Note{});
        } else if (cue.kind == Cue::Kind::note && std::exchange(self.count, 1) == 1) {
          ctx.finish();
        }
      },
      {.alice = {.awaited = true}, .link = {.repeating = true}}));
  CHECK(search(system).verdict == Verdict::fail);
}

// Each has one timer. The tests below try both ways round, as the reduction keeps one order of steps.
Strings each_once(const std::function<void(Context&)>& act) {
  return [=](Context& ctx, Puppet&, Cue cue) { cue.is_start() ? ctx.after(1s, Tick{}) : act(ctx); };
}

TEST_CASE("steps that touch nothing in common are taken in one order") {
  const CheckResult result = search(two_puppets(each_once([](Context&) {})));
  CHECK(result.states == 4);
  CHECK(result.pruned == 1);
}

TEST_CASE("steps that share a monitor do not commute") {
  const ActorId first = GENERATE(alice, bob);
  System system = two_puppets(each_once([=](Context& ctx) { ctx.report(Mark{ctx.self() == first ? 1 : 2}); }));
  system.promise(OneBeforeTwo{});
  CHECK(sentence(search(system)) == "Two came first.");
}

constexpr FaultPoint slip{"slip", ""};

TEST_CASE("steps that share a budget do not commute") {
  const System system = two_puppets([](Context& ctx, Puppet& self, Cue cue) {
    cue.is_start() ? ctx.after(1s, Tick{}) : void(self.count = ctx.fails(slip) ? 2 : 1);
  });
  FaultRules rules = no_faults(std::array{&slip});
  rules.back().allowed = true;
  CHECK(search(system, rules).states == 8);  // Three ways each, less that in which both slip.
}

TEST_CASE("a step that makes a timeout free does not commute with it") {
  const ActorId watcher = GENERATE(alice, bob);
  const System system = two_puppets([=](Context& ctx, Puppet&, Cue cue) {
    if (cue.is_start()) {
      ctx.self() == watcher ? ctx.timeout(5s, Tick{lapse}, watcher == alice ? bob : alice) : ctx.after(1s, Tick{});
    } else if (cue.is_tick(lapse)) {
      ctx.report(Mark{forbidden});
    }
  });
  CHECK(search(system).counterexample.length() == 2);
}

TEST_CASE("a bound on late links cuts off the orders that need more of them") {
  const System system = two_puppets([](Context& ctx, Puppet&, Cue cue) {
    if (cue.is_start() && ctx.self() == alice) {
      ctx.send(bob, Note{});
    } else if (cue.is_start()) {
      ctx.after(1s, Tick{lapse});
    } else if (cue.is_tick(lapse)) {
      ctx.after(1s, Tick{beat});
    } else {
      cue.is_tick(beat) ? ctx.report(Mark{forbidden}) : ctx.cancel(Tick{lapse});
    }
  });
  const CheckResult prompt = search(system, no_faults(), {.late_links = 0});
  CHECK(prompt.verdict == Verdict::pass);
  CHECK(prompt.cut_off.late_links == 1);
  CHECK(search(system, no_faults(), {.late_links = 1}).verdict == Verdict::fail);
}

TEST_CASE("a path says which of two equal messages it means") {
  // The keep-alive has to arrive first, since only then can a second one be sent.
  const System system = two_puppets(
      [](Context& ctx, Puppet& self, Cue cue) {
        if (ctx.self() == alice) {
          cue.is_start() ? ctx.send(bob, Note{}) : void();
          self.count++ < 2 ? ctx.send_keep_alive(bob, Note{}) : void();
        } else if (cue.kind == Cue::Kind::note) {
          ++self.count == 1 ? ctx.call(alice, Note{}) : ctx.report(Mark{self.count == 3 ? forbidden : 0});
        }
      },
      {.link = {.ordered = false}});
  CHECK(search(system).counterexample.length() == 3);
}

TEST_CASE("a way of starting that a bound cuts off takes nothing from the transitions") {
  const System system = two_puppets([](Context& ctx, Puppet&, Cue cue) {
    for (std::uint32_t left = cue.is_start() && ctx.self() == alice ? 1 + ctx.choose(2) : 0; left > 0; --left) {
      ctx.send(bob, Note{});
    }
  });
  CHECK(search(system, no_faults(), {.queue = 1}).transitions == 1);
}

TEST_CASE("reading the clock is refused") {
  const System system = two_puppets([](Context& ctx, Puppet&, Cue) { ctx.now(); });
  CHECK_CONTAINS(error_of<InputError>([&] { search(system); }), "alice reads the clock");
}

}  // namespace weir::test::traps
