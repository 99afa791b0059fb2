#pragma once

#include <weir/detail/attempt.hpp>
#include <weir/detail/dispatch.hpp>

namespace weir::detail {

/// The untimed semantics, written as one nondeterministic program: which steps a cell offers, and what
/// a handler's effects do to the other cells. It is every actor's context meanwhile.
class Stepper final : public Context {
 public:
  explicit Stepper(Attempt& attempt);

  void step_from(Cell source);

  ConnectionId connect(ActorId to) override;
  void close(ConnectionId connection) override;
  Duration now() override;
  void store(Value&& value) override;
  std::uint32_t choose(std::uint32_t count) override;
  void reach(const Probe& probe) override {
    trace(TraceEvent::Kind::probe, self(), {}, {}, probe.name());
    attempt_->observations.probes.push_back(&probe);
  }
  void finish() override;
  void cut_off() override { attempt_->observations.cut_off = CutOff::by_protocol; }

 private:
  // Handlers and their effects: stepper_context.cpp.
  void transmit(ActorId to, Value&& message, SendOptions send_options) override;
  void transmit(ConnectionId on, Value&& message, SendOptions send_options) override;
  void arm(Duration delay, Value&& timer, const TimerRole& role) override;
  Duration draw(DelayRange range, ValueView /*timer*/) override { return range.least; }
  void disarm(ValueView timer) override;
  bool has_timer(ValueView timer) override;
  Disk& disk() override;
  void on_forgotten_entry() override;
  void on_sync_requested() override {}
  void on_held(std::vector<HeldMessage>& all) override;
  void observe(ValueView fact) override;
  bool strikes(const FaultPoint& point) override;
  void on_failed_assertion(std::string_view sentence, std::source_location place) override;
  void handle(ActorId to, ActorId from, ConnectionId connection, const Value& input,
              TraceEvent::Kind kind = TraceEvent::Kind::handled);
  void count_handler(TraceEvent::Kind kind);
  /// Gives the digest of the input.
  std::uint64_t invoke(Handlers<Context>::Handler handler, Value& state);
  [[nodiscard]] bool can_receive(ActorId to, ActorId from, const Value& message);
  void drain_calls();
  [[nodiscard]] std::optional<Cell> cell_of(ConnectionId connection) const;
  void trace(TraceEvent::Kind kind, ActorId actor, ActorId peer, ValueView value, std::string_view text = {}) const;
  static Task task_of(ActorId actor, ValueView timer);

  // The ordinary steps: stepper_steps.cpp.
  void begin();
  void fire_timer(ActorId actor);
  [[nodiscard]] bool is_unreachable(ActorId watcher, const TimerRole& role);
  void complete_sync(Cell cell);
  void move_datagram(Cell cell);
  void receive_from_set(Cell cell, InFlightMessage in_flight);
  void deliver_datagram(Cell cell, const InFlightMessage& in_flight, bool from_queue, bool duplicates);
  void deliver_segment(Cell cell);
  void begin_read_back(Cell cell);
  void complete_if_done();
  void create_actors(ActorId node);

  // Faults, their budgets and their ends: stepper_faults.cpp.
  void inject_or_heal(Cell cell);
  void heal();
  void operate(const System::Operation& operation);
  bool strikes_if_ordered(const FaultPoint& point);
  void disconnect();
  void partition();
  void stop_nodes(FaultKind kind);
  void stop_node(ActorId node, FaultKind kind);
  void damage_disk(ActorId node, FaultKind kind);
  void restart(Cell cell);
  void repair(Cell cell);
  [[nodiscard]] std::vector<ActorId> targets(FaultKind kind) const;
  std::vector<ActorId> choose_some(const std::vector<ActorId>& nodes);
  [[nodiscard]] bool can_spend(std::size_t rule, ActorId target);
  void spend(std::size_t rule);
  [[nodiscard]] bool is_healed();
  [[nodiscard]] bool is_down(ActorId actor);
  [[nodiscard]] bool is_cut(ActorId from, ActorId to);

  /// Declares that there is a step. `action()` names it, and is only called when a name is wanted.
  template <class Action>
  void take(Fairness fairness, Task task, ActorId actor, Action action) {
    attempt_->enabled = true;
    attempt_->fairness = fairness;
    attempt_->task = task;
    if (attempt_->options().names_step) {
      attempt_->step.actor = actor ? system_->name(actor) : "";
      attempt_->step.action = action();
      tell_name();
    }
  }
  /// The same for a step that runs no handler of its own, and so has to tell the tracer itself.
  template <class Action>
  void take_and_tell(Fairness fairness, Task task, ActorId actor, Action action) {
    take(fairness, task, actor, action);
    const bool is_fault = fairness == Fairness::optional && !attempt_->heals;
    trace(is_fault ? TraceEvent::Kind::fault : TraceEvent::Kind::note, actor, {}, {}, attempt_->step.action);
  }
  void tell_name() const;
  /// A choice that the step's name does not already tell.
  std::uint32_t choose_openly(std::size_t count);
  [[nodiscard]] std::string text(const Value& value) const { return value.describe(system_->names()).line(); }

  Attempt* attempt_;
  const Layout* layout_;
  const System* system_;
  ValueView input_;
  const FaultPoint* ordered_ = nullptr;  ///< The operation of this step.
  bool has_operated_ = false;
  bool has_finished_ = false;
  bool has_failed_assertion_ = false;  ///< No further handler runs in this step.
};

}  // namespace weir::detail
