// Small actor systems made from a list of random rules: a hub and two interchangeable spokes.
#pragma once

#include <weir/detail/steps.hpp>

#include "support/puppet.hpp"
#include "support/test.hpp"

namespace weir::test::random_systems {

enum class Act : std::uint8_t {
  count,
  choose,
  send,
  send_keep_alive,
  connect,
  close,
  delay,
  timeout,
  keep_alive,
  cancel,
  mark,
  write,
  finish,
  store,
  read,
};
constexpr int acts = 15;
constexpr ActorId hub{0};
constexpr std::array spokes{ActorId{1}, ActorId{2}};

struct Rule {
  bool of_hub = false;
  int cue = 0;   ///< Start; note 0 or 1; tick 0 or 1; disconnected.
  int when = 0;  ///< Only while the actor's count is this, if it is 0 or 1.
  Act act = Act::count;
  int number = 0;
};

struct Plan {
  std::vector<Rule> rules;
  std::vector<FaultKind> faults;
  Link link;
  bool hub_has_work = false;
  bool hub_is_picky = false;
  std::uint32_t early_timeouts = 0;
  /// With fuel an actor takes only so many actions in a life, so that every simulation ends.
  int fuel = 0;
};

inline std::ostream& operator<<(std::ostream& out, const Rule& rule) {
  return out << (rule.of_hub ? "hub" : "spoke") << " cue " << rule.cue << " when " << rule.when << " act "
             << static_cast<int>(rule.act) << " " << rule.number;
}

inline Rule any_rule_of(int actor, int cue, int when, int act, int number) {
  return {actor == 0, cue, when, static_cast<Act>(act), number};
}

inline Plan any_plan(const std::vector<FaultKind>& kinds) {
  const auto rule = rc::gen::apply(any_rule_of, any_below(2), rc::gen::element(0, 0, 0, 1, 2, 3, 4, 1, 3, 5),
                                   any_below(5), any_below(acts), any_below(2));
  Plan plan;
  plan.rules = *rc::gen::resize(14, rc::gen::container<std::vector<Rule>>(rule));
  // Rules drawn blindly seldom talk or finish, so most plans also get an opening, an answer and an end.
  const auto add_mostly = [&](bool of_hub, int cue, Act act) {
    if (*any_below(4) != 0) {
      plan.rules.push_back({of_hub, cue, *any_below(2) == 0 ? 0 : 2, act, 0});
    }
  };
  add_mostly(false, 0, *any_below(2) == 0 ? Act::connect : Act::delay);
  add_mostly(false, 0, Act::send);
  add_mostly(true, 1, *rc::gen::element(Act::send, Act::write, Act::store, Act::delay, Act::timeout, Act::keep_alive));
  add_mostly(*any_below(2) == 0, 3, *rc::gen::element(Act::send, Act::delay, Act::keep_alive, Act::choose));
  add_mostly(true, *rc::gen::element(1, 2, 3), Act::finish);
  // And some a log that holds either number.
  if (*any_below(5) == 0) {
    plan.rules.insert(plan.rules.end(),
                      {{true, 1, 2, Act::choose, 0},
                       {true, 1, 0, Act::write, 0},
                       {true, 1, 1, Act::write, 1},
                       {true, *rc::gen::element(1, 4), 2, *rc::gen::element(Act::count, Act::read), 0}});
  }
  for (int left = *any_below(3); left > 0; --left) {
    plan.faults.push_back(kinds.at(static_cast<std::size_t>(*any_below(static_cast<int>(kinds.size())))));
  }
  plan.link = {.ordered = *any_below(3) != 0,
               .lossy = *any_below(5) == 0,
               .repeating = *any_below(6) == 0,
               .is_set = *any_below(4) == 0};
  plan.hub_is_picky = *any_below(4) == 0;
  plan.hub_has_work = *any_below(3) != 0;
  plan.early_timeouts = *any_below(3) == 0 ? 1 : 0;
  return plan;
}

struct Entry {
  int number = 0;
};
BOOST_DESCRIBE_STRUCT(Entry, (), (number))

inline void transmit(Context& ctx, const Puppet& self, const Rule& rule) {
  const auto send = [&](auto to) {
    rule.act == Act::send ? ctx.send(to, Note{rule.number}) : ctx.send_keep_alive(to, Note{rule.number});
  };
  if (self.connection) {
    send(self.connection);
  } else if (ctx.self() != hub) {
    send(hub);
  } else if (ctx.sender()) {
    send(ctx.sender());
  } else {
    std::ranges::for_each(spokes, send);
  }
}

inline void perform(Context& ctx, Puppet& self, const Rule& rule) {
  const Duration delay = std::chrono::microseconds(700);
  const Tick tick{rule.number};
  switch (rule.act) {
    case Act::count:
      self.count = rule.number;
      break;
    case Act::choose:
      self.count = static_cast<int>(ctx.choose(2));
      break;
    case Act::send:
    case Act::send_keep_alive:
      transmit(ctx, self, rule);
      break;
    case Act::connect:
      self.connection = ctx.self() == hub ? ctx.connection() : self.connection ? self.connection : ctx.connect(hub);
      break;
    case Act::close:
      self.connection ? ctx.close(std::exchange(self.connection, {})) : void();
      break;
    case Act::delay:
      ctx.after(delay, tick);
      break;
    case Act::timeout:
      ctx.timeout(delay, tick, ctx.self() == hub ? ctx.sender() : hub);
      break;
    case Act::keep_alive:
      ctx.keep_alive(delay, tick);
      break;
    case Act::cancel:
      ctx.cancel(tick);
      break;
    case Act::mark:
      ctx.report(Mark{rule.cue == 0 ? 0 : 1 + rule.number});
      break;
    case Act::write:
      if (ctx.self() == hub && ctx.log_end({}) < Position{2}) {
        ctx.append({}, Entry{rule.number});
        ctx.sync({}, tick);
      }
      break;
    case Act::read:
      self.count = ctx.self() == hub && ctx.log_end({}) > Position{} ? ctx.read<Entry>({}, {}).number : self.count;
      break;
    case Act::store:
      if (ctx.self() == hub) {
        ctx.store(Entry{self.count = 1 - rule.number});
        std::ranges::for_each(spokes, [&](ActorId spoke) { ctx.send_after_sync(spoke, Note{rule.number}); });
      }
      break;
    case Act::finish:
      ctx.finish();
      break;
  }
}

inline void follow(const Plan& plan, Context& ctx, Puppet& self, Cue cue) {
  if (cue.kind == Cue::Kind::disconnected && ctx.connection() == self.connection) {
    self.connection = {};
  }
  if (cue.is_start() && ctx.self() == hub) {
    self.count = ctx.load<Entry>().value_or(Entry{static_cast<int>(ctx.log_end({}).value)}).number;
  }
  const std::array codes{0, 1 + cue.number, 3 + cue.number, 5, 5};
  for (const Rule& rule : plan.rules) {
    if (rule.of_hub == (ctx.self() == hub) && rule.cue == codes.at(static_cast<std::size_t>(cue.kind)) &&
        (rule.when > 1 || rule.when == self.count) && (plan.fuel == 0 || self.fuel < plan.fuel)) {
      self.fuel += plan.fuel == 0 ? 0 : 1;
      perform(ctx, self, rule);
    }
  }
}

/// It takes only the note that has its count.
struct Picky {
  using Inputs = InputsOf<Puppet>;
  Puppet inner;

  [[nodiscard]] bool can_receive(const Context& /*ctx*/, const Note& note) const { return note.number == inner.count; }
  void on(Context& ctx, const HandledBy<Puppet> auto& input) { inner.on(ctx, input); }
};
BOOST_DESCRIBE_STRUCT(Picky, (), (inner))

/// Some of each kind, over predicates that may or may not treat the spokes alike.
inline void add_any_claims(System& system, const Plan& plan) {
  const auto any_predicate = [&]() -> StatePredicate {
    const int table = *any_below(256) | (*any_below(2) == 0 ? 0 : *any_below(256));
    return [table, is_alike = *any_below(3) != 0, is_picky = plan.hub_is_picky](const SystemView& view) {
      const int of_hub = (is_picky ? view.actor<Picky>(hub).inner : view.actor<Puppet>(hub)).count % 2;
      const int one = view.actor<Puppet>(spokes[0]).count;
      const int other = view.actor<Puppet>(spokes[1]).count;
      return ((table >> ((4 * of_hub) + one + (is_alike ? other : 2 * other))) & 1) != 0;
    };
  };
  const auto mostly = [&]() -> StatePredicate {
    return
        [one = any_predicate(), other = any_predicate()](const SystemView& view) { return one(view) || other(view); };
  };
  *any_below(3) == 0 ? system.invariant("always", mostly()) : void();
  *any_below(3) == 0 ? system.constrain("within", mostly()) : void();
  *any_below(2) == 0 ? system.eventually("once", std::not_fn(mostly())) : void();
  *any_below(3) == 0 ? system.leads_to("then", any_predicate(), mostly()) : void();
}

inline System system_of(const Plan& plan) {
  System system;
  system.add("hub", Puppet{}, {.disk = Latency{}, .awaited = plan.hub_has_work});
  plan.hub_is_picky ? system.wrap<Puppet, Picky>() : void();
  for (const ActorId spoke : spokes) {
    system.add("spoke-" + std::to_string(spoke.index), Puppet{});
    system.allow_connections(spoke, hub);
    system.allow_datagrams(spoke, hub, plan.link);
    system.allow_datagrams(hub, spoke, plan.link);
  }
  system.interchangeable({{spokes[0]}, {spokes[1]}});
  system.configure(Strings([plan](Context& ctx, Puppet& self, Cue cue) { follow(plan, ctx, self, cue); }));
  return system;
}

inline FaultRules rules_of(const Plan& plan) {
  FaultRules rules = no_faults();
  for (const FaultKind kind : plan.faults) {
    rules[index_of(kind)].allowed = true;
    rules[index_of(kind)].count = 1;
  }
  return rules;
}

}  // namespace weir::test::random_systems
