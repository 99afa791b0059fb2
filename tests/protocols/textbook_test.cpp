// State counts published with Stateright and the TLA+ examples, or derived from the same rules.
#include <weir/textbook/protocols.hpp>

#include "protocols/experiments.hpp"

namespace weir::test::classics {

CheckResult search(const Protocol& protocol, const Pins& pins, const CheckOptions& options = {}) {
  return check(Experiment(protocol, pinning(pins), Driver::checker), options);
}

TEST_CASE("two-phase commit has its published states under every kind of search") {
  const auto [managers, states] =
      GENERATE(std::pair{"1", 12U}, std::pair{"2", 56U}, std::pair{"3", 288U}, std::pair{"5", 8832U});
  for (const CheckOptions& options :
       {CheckOptions{.reduction = false}, CheckOptions{.jobs = 3}, CheckOptions{.jobs = 2, .lossy = true}}) {
    const CheckResult result = search(textbook::two_phase(), {{"managers", managers}}, options);
    CHECK(result.verdict == Verdict::pass);
    CHECK(result.states == states);
  }
}

TEST_CASE("the table of keys grows under several threads", "[long]") {
  CHECK(search(textbook::two_phase(), {{"managers", "7"}}, {.jobs = 4}).states == 296'448);
}

TEST_CASE("symmetry leaves exactly one state of each class") {
  const auto [managers, classes] =
      GENERATE(std::pair{"2", 34U}, std::pair{"3", 80U}, std::pair{"5", 314U}, std::pair{"9", 2232U});
  CHECK(search(textbook::two_phase(), {{"managers", managers}}, {.jobs = 2, .symmetry = true}).states == classes);
}

TEST_CASE("a counterexample is as short and a search as large for any number of threads") {
  const Pins hasty{{"managers", "6"}, {"commits_on_first_vote", "true"}};
  const CheckResult alone = search(textbook::two_phase(), hasty);
  const CheckResult shared = search(textbook::two_phase(), hasty, {.jobs = 4});
  CHECK(alone.counterexample.length() == 5);
  CHECK(shared.counterexample.length() == 5);
  CHECK(shared.states == alone.states);
  CHECK(search(textbook::two_phase(), hasty, {.symmetry = true}).counterexample.length() == 5);
}

TEST_CASE("ping-pong has its published states on each kind of network") {
  const auto states = [](const char* limit, const char* lossy, const char* duplicating) {
    return search(textbook::ping_pong(), {{"limit", limit}, {"lossy", lossy}, {"duplicating", duplicating}}).states;
  };
  CHECK(states("1", "true", "true") == 14);
  CHECK(states("5", "true", "true") == 4094);
  CHECK(states("5", "false", "true") == 11);
  CHECK(states("5", "false", "false") == 11);
  CHECK(states("5", "true", "false") == 22);
}

TEST_CASE("alternating bit has 240 states") {
  const CheckResult result = search(textbook::alternating_bit(), {}, {.reduction = false});
  CHECK(result.states == 240);
  // With its 8 initial states, the published counts of states generated without and with the constraint.
  CHECK(8 + result.transitions == 1204);
  CHECK(8 + result.transitions + result.cut_off.queue == 1392);
}

TEST_CASE("Paxos and ABD have the states of Stateright's examples") {
  const CheckOptions options{.jobs = 2, .reduction = GENERATE(false, true)};
  for (const auto& [result, states] :
       {std::pair(search(textbook::paxos(), {}, options), 16'668U),
        {search(textbook::abd(), {}, options), 544U},
        {search(textbook::abd(), {{"servers", "3"}, {"clients", "1"}}, options), 1449U}}) {
    CHECK(result.verdict == Verdict::pass);
    CHECK(result.states == states);
  }
}

TEST_CASE("Raft passes and symmetry leaves about a sixth of it although its servers keep maps of each other",
          "[long]") {
  const CheckResult whole = search(textbook::raft(), {}, {.jobs = 2});
  const CheckResult merged = search(textbook::raft(), {}, {.jobs = 2, .symmetry = true});
  CHECK(whole.verdict == Verdict::pass);
  CHECK(merged.verdict == Verdict::pass);
  CHECK((6 * merged.states >= whole.states && 600 * merged.states < 101 * whole.states));
  CHECK(merged.examples.at("all-commit").length() == whole.examples.at("all-commit").length());
}

TEST_CASE("the consensus protocols hold under their faults", "[long]") {
  for (const Protocol* protocol : {&textbook::raft(), &textbook::paxos(), &textbook::abd()}) {
    CHECK(outcome(campaign(*protocol, {}, static_cast<int>(protocol->default_seeds / 40))) == "pass");
  }
}

TEST_CASE("the jugs puzzle takes six steps") {
  const CheckResult solved = search(textbook::jugs(), {});
  CHECK(solved.counterexample.length() == 6);
  CHECK(solved.violation.value_or(Violation{}).sentence == "The big jug holds 4 and the small one 3.");
  const CheckResult whole = search(textbook::jugs(), {{"target", "unset"}});
  CHECK(whole.states == 16);
  CHECK(1 + whole.transitions == 97);
  CHECK(1 + whole.depth == 8);
}

TEST_CASE("phold keeps 256 messages in flight for half a millisecond each") {
  const Tally tally = run_campaign(Experiment(textbook::phold(), pinning({{"events", "100000"}})), {}).tally;
  CHECK(tally.events == 100'000);
  CHECK(std::abs(tally.simulated.count() - (100'000 / 256 / 2)) < 4);
}

}  // namespace weir::test::classics
