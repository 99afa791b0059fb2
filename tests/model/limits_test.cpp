#include <weir/detail/check.hpp>
#include <weir/errors.hpp>

#include "support/puppet.hpp"
#include "support/test.hpp"

namespace weir::test::limits {

using namespace std::chrono_literals;

// Bob's list grows for ever.
System endless(std::atomic<bool>* flag = nullptr) {
  return two_puppets([=](Context& ctx, Puppet& self, Cue) {
    if (ctx.self() == bob) {
      self.heard.push_back(static_cast<int>(ctx.choose(2)));
      ctx.after(1s, Tick{});
      if (flag != nullptr && self.heard.size() > 11) {
        *flag = true;
      }
    }
  });
}

TEST_CASE("a limit ends a search as inconclusive") {
  const CheckResult timed = check(endless(), no_faults(), {}, {.jobs = 2, .deadline = Deadline::after(50ms)});
  CHECK(timed.verdict == Verdict::inconclusive);
  CHECK_FALSE(timed.complete);
  CHECK_CONTAINS(timed.why_inconclusive, "time limit");
  CHECK(timed.states >= (std::uint64_t{4} << timed.depth) - 2);
  CHECK_CONTAINS(check(endless(), no_faults(), {}, {.max_memory_bytes = 1000}).why_inconclusive, "memory ran out");
}

TEST_CASE("an interrupted search names the field that was growing") {
  std::atomic<bool> interrupted = false;
  const CheckResult result = check(endless(&interrupted), no_faults(), {}, {.deadline = {&interrupted}});
  CHECK(result.why_inconclusive == "interrupted");
  REQUIRE(result.notes.size() == 2);
  CHECK_CONTAINS(result.notes.front(), "bob was still growing, perhaps without bound: its field `heard`");
}

TEST_CASE("a hopeless number of choices is refused before it is gone through", "[long]") {
  const System system = two_puppets([](Context& ctx, Puppet&, Cue) { ctx.choose(30'000); });
  CHECK_CONTAINS(error_of<InputError>([&] { check(system, no_faults(), {}, {}); }), "too many to search");
}

TEST_CASE("symmetry says why it does not apply") {
  System system;
  system.add("alice", Puppet{});
  system.add("bob", Puppet{});
  system.configure(Strings([](Context&, Puppet&, Cue) {}));
  FaultRules rules = allowing({FaultKind::delay});
  const auto note = [&] { return check(system, rules, {}, {.symmetry = true}).notes.at(0); };
  CHECK_CONTAINS(note(), "no two actors are interchangeable");
  system.interchangeable({{alice}, {bob}});
  CHECK_CONTAINS(note(), "commuting steps are not pruned beside another reduction");
  rules[index_of(FaultKind::delay)].targets = {"bob"};
  CHECK_CONTAINS(note(), "delay is aimed at only some of them");
  system.place(alice, Puppet{.count = 1});
  CHECK_CONTAINS(note(), "alice starts out telling them apart");
  system.allow_datagrams(alice, bob);
  CHECK_CONTAINS(note(), "alice>bob has no counterpart");
}

TEST_CASE("a path that no longer applies goes on to a verdict of its own") {
  const auto marking = [](int mark) {
    return two_puppets(
        [=](Context& ctx, Puppet&, Cue cue) { cue.is_start() ? ctx.after(1s, Tick{mark}) : ctx.report(Mark{mark}); });
  };
  const Path path{{{"", "start", {}}, {"alice", "timer Tick{number: 5}", {}}}, std::nullopt};
  const PathResult still_broken = replay_path(marking(forbidden), no_faults(), {}, path);
  CHECK(still_broken.diverged_at == 1);
  CHECK(still_broken.run.violation);
  CHECK_FALSE(replay_path(marking(0), no_faults(), {}, path).run.violation);
}

struct Quoted {
  std::string text = R"(a "b" \N &amp;)";
};
BOOST_DESCRIBE_STRUCT(Quoted, (), (text))

TEST_CASE("a graph keeps users' text as text and is refused when large") {
  System system;
  system.add("quoted", Quoted{});
  CHECK_CONTAINS(state_graph_dot(system, no_faults(), {}), R"(a \"b\" \\N &amp;amp;)");
  CHECK_CONTAINS(error_of<InputError>([] { state_graph_dot(endless(), no_faults(), {}); }), "too many to draw");
}

}  // namespace weir::test::limits
