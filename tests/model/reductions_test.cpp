// Each reduction saves states, and each of its provisos has a system whose verdict would be wrong without it.
#include "model/searches.hpp"

namespace weir::test::reductions {

using namespace std::chrono_literals;

constexpr int beat = 1;
constexpr int lapse = 2;
constexpr FaultPoint slip{"slip", ""};
const Cast alice_has_work{.alice = {.awaited = true}};

/// The verdict, which has to be the same with no reduction.
Verdict verdict_of(const System& system, const FaultRules& rules = no_faults(), const Bounds& bounds = {},
                   bool symmetry = false) {
  const CheckResult whole = search(system, rules, bounds, {.reduction = false});
  const CheckResult reduced = search(system, rules, bounds, {.symmetry = symmetry});
  CHECK(reduced.verdict == whole.verdict);
  CHECK(reduced.counterexample.length() == whole.counterexample.length());
  return reduced.verdict;
}

/// It takes a note only while its count is 0.
struct Choosy {
  using Inputs = InputsOf<Puppet>;
  Puppet inner;

  [[nodiscard]] bool can_receive(const Context& /*ctx*/, const Note& /*note*/) const { return inner.count == 0; }
  void on(Context& ctx, const HandledBy<Puppet> auto& input) { inner.on(ctx, input); }
};
BOOST_DESCRIBE_STRUCT(Choosy, (), (inner))

TEST_CASE("a state stands for its healed twin") {
  const System system = with_progress(
      two_puppets([](Context& ctx, Puppet& self, Cue) { ++self.count < 5 ? ctx.after(1s, Tick{}) : ctx.finish(); },
                  alice_has_work));
  CHECK(search(system, no_faults(), {}, {.reduction = false}).states == (2 * 25) + 5);
  CHECK(search(system).states == 25 + 5);
}

TEST_CASE("healing is not put off where only a fault keeps a timeout from being free") {
  const std::uint32_t budget = GENERATE(1U, unlimited);
  const System system = two_puppets(
      [=](Context& ctx, Puppet&, Cue cue) {
        if (cue.is_tick(lapse)) {
          ctx.report(Mark{forbidden});
        } else if (ctx.self() == alice && cue.is_start()) {
          ctx.timeout(5s, Tick{lapse}, bob);
          ctx.keep_alive(1s, Tick{beat});
        } else if (ctx.self() == alice) {
          budget == 1 && ctx.fails(slip) ? ctx.cancel(Tick{lapse}) : ctx.keep_alive(1s, Tick{beat});
          budget > 1 && ctx.fails(slip) ? ctx.timeout(5s, Tick{lapse}, bob) : void();
        }
      },
      alice_has_work);
  FaultRules rules = no_faults(std::array{&slip});
  rules.back().allowed = true;
  rules.back().count = budget;
  CHECK(verdict_of(system, rules) == Verdict::fail);
}

TEST_CASE("healing is not put off where only a fault makes a link count as late") {
  System system = two_puppets(
      [](Context& ctx, Puppet& self, Cue cue) {
        if (cue.is_start() && ctx.self() == alice) {
          ctx.send(bob, Note{});
        } else if (cue.is_start()) {
          self.count = 1;
          ctx.after(1s, Tick{});
        } else {
          cue.kind == Cue::Kind::tick ? void(self.count = 0) : ctx.report(Mark{forbidden});
        }
      },
      alice_has_work);
  system.wrap<Puppet, Choosy>();
  CHECK(verdict_of(system, allowing({FaultKind::drop}), {.late_links = 0}) == Verdict::fail);
}

TEST_CASE("healing is not put off where a set can lose messages") {
  // Bob sends again and again, and Alice never finishes.
  const System system = with_progress(two_puppets(
      [](Context& ctx, Puppet& self, Cue cue) {
        if (ctx.self() == bob) {
          ctx.send(alice, Note{});
          ctx.after(1s, Tick{});
        } else if (cue.kind == Cue::Kind::note) {
          self.count = 1;
        }
      },
      {.alice = {.awaited = true}, .link = {.lossy = true, .is_set = true}}));
  CHECK(verdict_of(system) == Verdict::fail);
}

TEST_CASE("a state whose work is done is no deadlock although only its twin must read back") {
  const System system = with_progress(two_puppets([](Context& ctx, Puppet&, Cue) { ctx.finish(); }, alice_has_work));
  CHECK(verdict_of(system) == Verdict::pass);
}

// Alice gives up a connection and opens another, four times. She may make the forbidden mark if she had the third slot.
System reconnecting(bool looks_at_slots) {
  return two_puppets([=](Context& ctx, Puppet& self, Cue) {
    if (ctx.self() == alice && self.count++ < 4) {
      self.connection ? ctx.close(self.connection) : void();
      const std::uint16_t before = self.connection.slot;
      self.connection = ctx.connect(bob);
      ctx.send(self.connection, Note{self.count});
      ctx.report(Mark{looks_at_slots && before == 2 ? forbidden : 0});
      ctx.after(1s, Tick{});
    }
  });
}

TEST_CASE("connections are numbered anew only on the word of whoever placed the actors") {
  System alike = reconnecting(false);
  const std::uint64_t whole = search(alike).states;
  alike.interchangeable_connections();
  CHECK(search(alike).states < whole * 3 / 4);
  CHECK(search(alike, no_faults(), {}, {.reduction = false}).states == whole);

  alike.place(alice, Puppet{});
  CHECK(search(alike).states > whole * 3 / 4);
}

TEST_CASE("a false word that slots do not matter is found out") {
  System system = reconnecting(true);
  SECTION("by an actor that looks at a slot") {}
  SECTION("by one that keeps the id of a closed connection") {
    system = two_puppets([](Context& ctx, Puppet& self, Cue cue) {
      if (ctx.self() == bob) {
        return;
      }
      if (cue.is_start()) {
        const ConnectionId first = ctx.connect(bob);
        self.connection = ctx.connect(bob);
        ctx.close(first);
      } else if (self.count == 1) {
        ctx.close(self.connection);
      } else if (self.count == 2) {
        self.fuel = ctx.connect(bob) != self.connection ? forbidden : 0;
      }
      ++self.count < 4 ? ctx.after(1s, Tick{}) : ctx.report(Mark{self.fuel});
    });
  }
  SECTION("by one that compares two") {
    system = two_puppets([](Context& ctx, Puppet& self, Cue cue) {
      if (ctx.self() == alice && cue.is_start()) {
        const ConnectionId old = ctx.connect(bob);
        ctx.send(old, Note{1});
        ctx.close(old);
        ctx.send(self.connection = ctx.connect(bob), Note{2});
      } else if (cue.kind == Cue::Kind::note) {
        self.connection&& self.connection < ctx.connection() && cue.is_note(2) ? ctx.after(1s, Tick{}) : void();
        self.connection = ctx.connection();
      } else {
        cue.kind == Cue::Kind::tick ? ctx.report(Mark{forbidden}) : void(self.connection = {});
      }
    });
  }
  system.interchangeable_connections();
  CHECK(verdict_of(system) == Verdict::fail);
  const CheckResult result = search(system);
  CHECK_CONTAINS(result.notes.at(0), "depends on their slots");
}

TEST_CASE("the bound on late links does not depend on which connection has which slot") {
  // Bob makes the forbidden mark if Alice's second connection overtakes her first, which she has given up, or if not.
  const int first_heard = GENERATE(1, 2);
  System system = two_puppets([=](Context& ctx, Puppet& self, Cue cue) {
    if (ctx.self() == alice && cue.is_start()) {
      const ConnectionId old = ctx.connect(bob);
      ctx.send(old, Note{1});
      ctx.close(old);
      ctx.send(self.connection = ctx.connect(bob), Note{2});
    } else if (cue.kind == Cue::Kind::note && self.count++ == 0) {
      ctx.after(1s, Tick{cue.number});
    } else if (cue.is_tick(first_heard)) {
      ctx.report(Mark{forbidden});
    }
  });
  system.interchangeable_connections();
  CHECK(verdict_of(system, no_faults(), {.late_links = 0}) == Verdict::fail);
}

/// Alice syncs an entry that holds 0 or 1, and then does `next`.
System journal(const std::function<void(Context&)>& next) {
  return two_puppets(
      [=](Context& ctx, Puppet&, Cue cue) {
        if (ctx.self() == alice && cue.is_start() && ctx.log_end({}) == Position{}) {
          ctx.append({}, Note{static_cast<int>(ctx.choose(2))});
          ctx.sync({}, Tick{beat});
        } else if (cue.is_tick(beat)) {
          ctx.after(1s, Tick{lapse});
        } else if (ctx.self() == alice) {
          next(ctx);
        }
      },
      {.alice = {.disk = Latency{}}});
}

TEST_CASE("synced entries are forgotten on a node that nothing can stop") {
  const System system = journal([](Context&) {});
  CHECK(search(system, no_faults(), {}, {.reduction = false}).states == 2 + 2 + 2);
  CHECK(search(system).states == 2 + 1 + 1);
}

TEST_CASE("they are kept if an actor comes to read them or to truncate them") {
  const auto reads = [](Context& ctx) { ctx.read<Note>({}, {}).number == 1 ? ctx.report(Mark{forbidden}) : void(); };
  CHECK(verdict_of(journal(reads)) == Verdict::fail);
  CHECK(check_on_ranks(2, journal(reads), no_faults(), {}, {}).verdict == Verdict::fail);
  const CheckResult truncated = search(journal([](Context& ctx) { ctx.truncate({}, {}); }));
  CHECK(truncated.states == 2 + 2 + 1);
  CHECK(truncated.notes ==
        std::vector<std::string>{"synced entries are not forgotten: some actor reads or truncates them"});
}

TEST_CASE("they are kept on a node that can start again") {
  const CheckResult result =
      search(journal([](Context& ctx) { static_cast<void>(ctx.read<Note>({}, {})); }), allowing({FaultKind::crash}, 1));
  CHECK(result.notes.empty());
}

// Two spokes pass a token through the hub for ever. The work ends once each spoke's timer has fired, unless it is
// endless.
System relay(bool is_endless) {
  System system;
  const ActorId hub = system.add("hub", Puppet{}, {.awaited = true});
  const std::vector spokes{system.add("left", Puppet{}), system.add("right", Puppet{})};
  for (const ActorId spoke : spokes) {
    system.allow_datagrams(std::array{hub, spoke});
  }
  system.interchangeable(spokes);
  system.promise_progress();
  system.configure(Strings([=](Context& ctx, Puppet& self, Cue cue) {
    if (ctx.self() != hub) {
      cue.is_start() ? ctx.after(1s, Tick{}) : ctx.send(hub, Note{cue.kind == Cue::Kind::tick ? lapse : beat});
    } else if (cue.is_note(lapse)) {
      ++self.count == 2 && !is_endless ? ctx.finish() : void();
    } else {
      ctx.send(cue.is_start() ? spokes[ctx.choose(2)] : spokes[ctx.sender() == spokes[0] ? 1 : 0], Note{});
    }
  }));
  return system;
}

TEST_CASE("under symmetry one search judges progress and fairness still tells the actors apart") {
  CHECK(verdict_of(relay(false), no_faults(), {}, true) == Verdict::pass);
  CHECK(search(relay(false), no_faults(), {}, {.symmetry = true}).states < search(relay(false)).states * 2 / 3);
  // Up to a swap the token is back after two steps, but the loop needs four.
  const CheckResult endless = search(relay(true), no_faults(), {}, {.symmetry = true});
  CHECK(endless.counterexample.steps.size() - endless.counterexample.loop_from.value_or(0) == 4);
  const CheckResult prompt = search(relay(false), no_faults(), {.late_links = 1}, {.symmetry = true});
  CHECK_CONTAINS(prompt.notes.at(0), "late links puts the actors' links in an order");
}

TEST_CASE("a message that a guard lets in only now and then can be starved") {
  System system = with_progress(two_puppets(
      [](Context& ctx, Puppet& self, Cue cue) {
        if (ctx.self() == bob) {
          ctx.send(alice, Note{});
        } else if (cue.kind == Cue::Kind::note) {
          ctx.finish();
        } else {
          self.count = cue.is_start() ? 0 : 1 - self.count;
          ctx.after(1s, Tick{});
        }
      },
      alice_has_work));
  system.wrap<Puppet, Choosy>();
  const CheckResult result = search(system);
  CHECK(result.counterexample.loop_from == 2);
}

TEST_CASE("a loop is found whose only way out is a timer that it keeps putting off") {
  const System system = with_progress(two_puppets(
      [](Context& ctx, Puppet& self, Cue cue) {
        if (ctx.self() == bob) {
          ctx.call(alice, Note{});
          ctx.after(1s, Tick{});
        } else if (self.count == 0) {
          self.count = cue.is_tick(lapse) ? 1 : 0;
          cue.is_tick(lapse) ? ctx.finish() : ctx.after(5s, Tick{lapse});
        }
      },
      alice_has_work));
  CHECK(verdict_of(system) == Verdict::fail);
}

TEST_CASE("a loop through more states than are judged at once is found and is not gone through for each of them") {
  constexpr int length = 6000;
  const bool has_way_out = GENERATE(false, true);
  const System system = with_progress(two_puppets(
      [=](Context& ctx, Puppet& self, Cue cue) {
        if (ctx.self() == bob) {
          self.count = (self.count + 1) % length;
          ctx.after(1s, Tick{});
        } else if (has_way_out) {
          cue.is_start() ? ctx.after(1s, Tick{}) : ctx.finish();
        }
      },
      alice_has_work));
  const CheckResult result = check(system, no_faults(), {}, {.deadline = Deadline::after(10min)});
  CHECK(result.verdict == (has_way_out ? Verdict::pass : Verdict::fail));
  CHECK(result.counterexample.length() == (has_way_out ? 0 : 1 + length));
}

}  // namespace weir::test::reductions
