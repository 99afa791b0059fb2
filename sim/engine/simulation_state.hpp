#pragma once

#include "decisions.hpp"
#include "event_queue.hpp"
#include "nemesis.hpp"

namespace weir::detail {

/// Faults strike in the first. In the second the work has to finish, and in the third the read-back.
enum class Phase : std::uint8_t { faults, healing, read_back };

/// What the parts of one simulation share: the clock, chance, the count of faults and the trace.
struct SimulationState {
  SimulationState(const System& simulated, const FaultRules& fault_rules, const RunOptions& options)
      : system(&simulated),
        rules(&fault_rules),
        tracer(options.tracer),
        decisions(simulated, fault_rules, options),
        nemesis(simulated, fault_rules, options),
        faults(fault_rules.size()),
        recording(options.recording) {}

  [[nodiscard]] Duration now() const { return queue.now(); }
  [[nodiscard]] bool is_healed() const { return phase != Phase::faults; }

  [[gnu::always_inline]] void trace(TraceEvent::Kind kind, ActorId actor, ActorId peer, const Value& value) const {
    if (tracer != nullptr) [[unlikely]] {
      tell_tracer(kind, actor, peer, value.view());
    }
  }
  void trace(TraceEvent::Kind kind, ActorId actor, std::string_view text) const {
    if (tracer != nullptr) {
      tracer->on({kind, actor, {}, {}, text, now()});
    }
  }
  [[gnu::noinline]] void tell_tracer(TraceEvent::Kind kind, ActorId actor, ActorId peer, ValueView value,
                                     Duration delay = {}, bool is_keep_alive = false) const {
    tracer->on({kind, actor, peer, value, {}, now(), delay, {}, {}, is_keep_alive});
  }

  [[nodiscard]] bool has_room_for(std::size_t rule) const {
    const FaultRule& limits = (*rules)[rule];
    return limits.allowed && (!limits.count || faults[rule] < *limits.count);
  }

  /// Whether a datagram fault or a fault point strikes this subject.
  bool strikes(std::size_t rule, ActorId actor, ValueView subject) {
    return (nemesis.odds(rule) != 0 || decisions.counts_every_chance()) && try_strike(rule, actor, subject);
  }
  [[gnu::noinline]] bool try_strike(std::size_t rule, ActorId actor, ValueView subject) {
    if (is_healed() || !has_room_for(rule) || !system->may_strike((*rules)[rule], system->node_of(actor)) ||
        !decisions.one_in(nemesis.odds_at(rule, now()), actor, Decisions::purpose_of_rule(rule), subject)) {
      return false;
    }
    nemesis.on_struck(rule);
    count_strike(rule, actor, subject);
    return true;
  }
  void count_strike(std::size_t rule, ActorId actor, ValueView subject) {
    ++faults[rule];
    if (tracer != nullptr) {
      tracer->on({TraceEvent::Kind::fault, actor, {}, subject, (*rules)[rule].fault->name, now()});
    }
  }

  /// Puts a message in the queue. One that waits behind another comes here only when it is the next to arrive.
  [[gnu::always_inline]] void schedule_arrival(Event* event, Duration time) {
    if (nemesis.aims_at_inputs()) [[unlikely]] {
      offer_to_aim(event->input, event->to, time);
    }
    queue.schedule(event, time);
  }
  // A fault comes before the steps of its instant, and those of this one have begun.
  [[gnu::noinline]] void offer_to_aim(const Value& input, ActorId actor, Duration due) {
    if (due > now() && nemesis.on_input_due(*input.view().type, actor, due)) {
      alarm = std::min(alarm, nemesis.next_alarm());
    }
  }

  /// Sets an event aside until `wake_parked`, when whatever stopped it may have ended.
  void park(Event* event) { parked.push(event); }
  void wake_parked() {
    while (!parked.empty()) {
      queue.schedule(parked.pop(), now());
    }
  }

  const System* system;
  const FaultRules* rules;
  Tracer* tracer;
  Decisions decisions;
  Nemesis nemesis;
  std::vector<std::uint32_t> faults;
  Duration alarm{};  ///< No event runs until the phases have seen to it.
  Phase phase = Phase::faults;
  bool is_driven_by_hand = false;  ///< Faults and healing come only from a test.
  Script* recording;
  EventList parked;
  EventQueue queue;
};

}  // namespace weir::detail
