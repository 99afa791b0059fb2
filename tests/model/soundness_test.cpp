#include <weir/detail/simulate.hpp>
#include "model/random_system.hpp"
#include "model/reference_search.hpp"
#include "model/searches.hpp"

namespace weir::test::soundness {

using namespace random_systems;

std::vector<FaultKind> untimed_faults() {
  return {FaultKind::disconnect, FaultKind::partition, FaultKind::drop,       FaultKind::duplicate, FaultKind::reorder,
          FaultKind::restart,    FaultKind::crash,     FaultKind::power_loss, FaultKind::disk_loss};
}

/// `./dev soundness` asks for more.
int random_systems_tried() {
  const char* const asked = std::getenv("WEIR_RANDOM_SYSTEMS");  // NOLINT(concurrency-mt-unsafe)
  return asked != nullptr ? std::stoi(asked) : 120;
}

struct Case {
  System system;
  FaultRules rules;
  Bounds bounds;
  bool holds_messages = false;
  bool may_keep_a_closed_id = false;

  [[nodiscard]] CheckResult check(const CheckOptions& options, unsigned ranks = 1) const {
    return check_on_ranks(ranks, system, rules, bounds, options);
  }
  void expect_replay(const CheckResult& result) const {
    if (result.violation) {
      const PathResult replayed = replay_path(system, rules, bounds, result.counterexample);
      RC_ASSERT(!replayed.diverged_at);
      RC_ASSERT(replayed.run.violation.value_or(Violation{}).property == result.violation->property);
    }
  }
};

Case any_case(bool has_claims) {
  Plan plan = any_plan(untimed_faults());
  // Predicates need counts that change.
  for (int left = has_claims ? 3 : 0; left > 0; --left) {
    plan.rules.push_back(
        {*any_below(2) == 0, *any_below(5), 2, *rc::gen::element(Act::count, Act::choose), *any_below(2)});
  }
  // And loops need a timer that is armed for ever.
  if (has_claims && *any_below(3) != 0) {
    plan.rules.insert(plan.rules.end(), {{true, 0, 2, Act::delay, 0}, {true, 3, 2, Act::delay, 0}});
  }
  // And a second slot needs a spoke that opens one connection in the place of another.
  if (const int cue = *rc::gen::element(1, 3, 5); !has_claims && *any_below(3) == 0) {
    plan.rules.insert(plan.rules.begin(), {false, 0, 2, Act::connect, 0});
    plan.rules.insert(
        plan.rules.end(),
        {{false, cue, 2, Act::close, 0}, {false, cue, 2, Act::connect, 0}, {false, cue, 2, Act::send, 0}});
  }
  System system = system_of(plan);
  system.promise(OneBeforeTwo{});
  has_claims ? add_any_claims(system, plan) : void();
  !has_claims || *any_below(3) == 0 ? system.promise_progress() : void();
  *any_below(4) != 0 ? system.interchangeable_connections() : void();
  return {std::move(system),
          rules_of(plan),
          {plan.early_timeouts, 2, 2},
          std::ranges::count(plan.rules, Act::store, &Rule::act) > 0,
          std::ranges::any_of(plan.rules, [](const Rule& rule) { return rule.of_hub && rule.act == Act::connect; })};
}

void expect_verdict(const Case& drawn, const CheckResult& result, const Reference& reference) {
  RC_ASSERT(static_cast<int>(result.verdict) == static_cast<int>(reference.verdict));
  RC_ASSERT(result.counterexample.loop_from.has_value() == reference.has_fair_loop);
  if (reference.shortest) {
    RC_ASSERT(result.counterexample.length() == *reference.shortest);
  }
  drawn.expect_replay(result);
}

void expect_same(const CheckResult& one, const CheckResult& other) {
  RC_ASSERT(static_cast<int>(one.verdict) == static_cast<int>(other.verdict));
  RC_ASSERT(one.states == other.states);
  RC_ASSERT(one.depth == other.depth);
  RC_ASSERT(one.transitions + one.pruned == other.transitions + other.pruned);
  RC_ASSERT(one.cut_off.total() == other.cut_off.total());
  RC_ASSERT(one.counterexample.loop_from == other.counterexample.loop_from);
}

/// Spilled, over two ranks, and stopped half way and resumed.
CheckResult check_the_hard_way(const Case& drawn, CheckOptions options, std::uint64_t states) {
  const Scratch scratch;
  options.storage = scratch.storage(states / 8);
  options.max_states = states / 2;
  static_cast<void>(drawn.check(options, 2));
  options.max_states.reset();
  return drawn.check(options, 2);
}

void agree_on_random_systems(bool has_claims) {
  std::map<std::string, int> seen;
  const int cases = random_systems_tried();
  for_all(cases, [&] {
    Case drawn = any_case(has_claims);
    constexpr std::size_t most = 600;
    const CheckResult whole = drawn.check({.reduction = false, .max_states = most});
    RC_PRE(whole.states <= most);
    const std::optional<Reference> found =
        ReferenceSearch().run(detail::Layout(drawn.system, drawn.rules, drawn.bounds), most);
    RC_PRE(found.has_value());
    const Reference reference = found.value_or(Reference{});
    ++seen[reference.has_fair_loop ? "loop" : boost::describe::enum_to_string(reference.verdict, "")];

    expect_verdict(drawn, whole, reference);
    RC_ASSERT(reference.shortest || whole.states == reference.states);
    RC_ASSERT(reference.shortest || whole.cut_off.by_constraints > 0 || whole.transitions == reference.transitions);
    const CheckResult reduced = drawn.check({.jobs = 3, .states_worth_a_thread = 1});
    expect_verdict(drawn, reduced, reference);
    RC_ASSERT(reduced.states <= whole.states);
    RC_ASSERT(drawn.may_keep_a_closed_id ||
              std::ranges::none_of(reduced.notes, [](const std::string& note) { return contains(note, "slots"); }));
    seen["reduced"] += reduced.states < whole.states ? 1 : 0;
    expect_same(drawn.check({.lossy = true}), reduced);
    const CheckResult symmetric = drawn.check({.jobs = 2, .symmetry = true, .states_worth_a_thread = 1});
    expect_verdict(drawn, symmetric, reference);
    // Messages that wait for a sync keep the order of their sending, so a swap can give states that are new.
    RC_ASSERT(drawn.holds_messages || symmetric.states <= reduced.states);
    const CheckResult stored = check_the_hard_way(drawn, {.symmetry = true}, symmetric.states);
    expect_same(stored, symmetric);
    drawn.expect_replay(stored);

    // The reference has no bound on late links.
    drawn.bounds.late_links = static_cast<std::uint32_t>(*any_below(2));
    const CheckResult prompt = drawn.check({});
    RC_ASSERT(static_cast<int>(prompt.verdict) == static_cast<int>(drawn.check({.reduction = false}).verdict));
    drawn.expect_replay(prompt);
  });
  // The systems must be varied enough for the agreement to mean something.
  for (const char* const outcome : {"pass", "fail", "loop", "reduced"}) {
    CAPTURE(outcome);
    CHECK(seen[outcome] >= effort(cases) / 40);
  }
}

TEST_CASE("the tuned search and each reduction agree with the reference on random systems") {
  agree_on_random_systems(false);
}

TEST_CASE("they agree under random invariants and constraints and claims of liveness too") {
  agree_on_random_systems(true);
}

using Actors = std::vector<Value>;

/// The actors' states between the steps of a simulation.
class Snapshots final : public Tracer {
 public:
  void on(const TraceEvent& event) override {
    if (event.kind == TraceEvent::Kind::returned) {
      actors_.at(event.actor.index) = Value::copy_of(event.value);
      // All actors start in one step, and Stop is part of the step that ends the process.
      if (++handled_ >= actors_.size() && !is_stopping_) {
        states.insert(actors_);
      }
    } else if (event.kind == TraceEvent::Kind::handled) {
      is_stopping_ = event.value.get_if<Stop>() != nullptr;
    } else if (const Died* const died = event.value.get_if<Died>()) {
      actors_.at(died->actor.index).reset();
    }
  }

  std::set<Actors> states;

 private:
  Actors actors_ = Actors(3);
  std::size_t handled_ = 0;
  bool is_stopping_ = false;
};

TEST_CASE("every state that the simulator visits within the same budgets is one that the checker found") {
  std::size_t compared = 0;
  for_all(150, [&] {
    std::vector<FaultKind> kinds = untimed_faults();
    kinds.insert(kinds.end(), time_faults.begin(), time_faults.end());
    Plan plan = any_plan(kinds);
    plan.fuel = 3;
    plan.hub_has_work = false;
    // The checker merges equal keep-alives, by design, so the simulator can deliver more of them.
    std::erase_if(plan.rules, [](const Rule& rule) { return rule.act == Act::send_keep_alive; });
    const System system = system_of(plan);
    const FaultRules rules = rules_of(plan);

    std::set<Actors> checked;
    std::atomic<bool> too_large = false;
    std::size_t states = 0;
    const auto keep = [&](std::span<const Value> actors) {
      checked.emplace(actors.begin(), actors.end());
      too_large = ++states > 20'000;
    };
    const CheckResult result = check(system, rules, {unlimited, 12, 6}, {.deadline = {&too_large}, .on_state = keep});
    RC_PRE(!too_large);
    RC_ASSERT(result.cut_off.total() == 0U);
    for (std::uint64_t seed = 1; seed <= 60; ++seed) {
      Snapshots snapshots;
      simulate(system, rules, {.seed = seed, .tracer = &snapshots});
      for (const Actors& actors : snapshots.states) {
        if (!checked.contains(actors)) {
          RC_FAIL("seed " + std::to_string(seed) + " reaches " +
                  detail::describe(&actors, detail::schema_of<Actors>, system.names()).line());
        }
      }
      compared += snapshots.states.size() - 1;
    }
  });
  CHECK(compared > 0);
}

}  // namespace weir::test::soundness
