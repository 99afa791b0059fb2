#pragma once

#include <weir/detail/activity.hpp>
#include <weir/detail/dispatch.hpp>

#include <numeric>

#include "claim_judge.hpp"
#include "idleness.hpp"
#include "monitor_set.hpp"
#include "phases.hpp"

namespace weir::detail {

/// The event loop: it picks the next step by virtual time, and is every actor's context meanwhile.
class Simulator final : public Context, DialSource {
 public:
  Simulator(const System& system, const FaultRules& rules, const RunOptions& options);

  void start_all();
  /// Runs to the end of the three phases, or to the first violation.
  void run();
  [[nodiscard]] RunResult result() const;

  // For a world that is driven by hand.
  void take_over();
  /// False if nothing was due before `limit`.
  bool step_before(Duration limit);
  void tell(ActorId to, ActorId from, const Value& message);
  void force(const FaultPoint& point) { forced_.push_back({&point}); }
  [[nodiscard]] SimulationState& state() { return state_; }
  [[nodiscard]] const Nodes& nodes() const { return nodes_; }
  [[nodiscard]] Network& network() { return network_; }
  [[nodiscard]] TimedFaults& faults() { return faults_; }
  [[nodiscard]] Phases& phases() { return phases_; }
  [[nodiscard]] Idleness& idleness() { return idleness_; }
  [[nodiscard]] ClaimJudge& claims() { return claims_; }

  // For a served run.
  void send_outputs_to(std::vector<Value>& outputs) { outputs_ = &outputs; }
  /// Through the faults of that instant, but not its events.
  void run_until(Duration time);
  void follow(const Recording& inputs, const Deadline& deadline);
  void run_to_the_end_alone();
  /// False if the point is due to fail already.
  bool force_once(const FaultPoint& point, std::uint32_t skips);

  // For its parts: whatever runs a handler or tells a monitor.
  void start(ActorId node);
  void stop(ActorId node, FaultKind kind);
  void begin_read_back();
  /// Gives the operation's actors their order, during which the fault point fails.
  void operate(const System::Operation& operation);
  void wake();
  void take_settings_of(const System& system) { configure(system.settings(), system.actors().size()); }
  void observe(ValueView fact) override;
  void observe_quietly(ValueView fact) override;
  /// Only the first counts.
  [[gnu::cold]] void violate(Violation violation);
  void enable_fault_points() { points_can_fail_ = true; }
  void disable_fault_points() { points_can_fail_ = false; }
  void add_to_digest(std::uint64_t word) { digest_ = fold(digest_, word); }
  [[nodiscard]] std::uint64_t events() const { return events_; }
  /// Rises with each fact, fault, output and reading of a clock.
  [[nodiscard]] std::uint64_t signs_of_work() const {
    return std::reduce(state_.faults.begin(), state_.faults.end(), signs_of_work_);
  }

  ConnectionId connect(ActorId to) override;
  void close(ConnectionId connection) override { network_.close(self(), connection); }
  Duration now() override {
    ++signs_of_work_;
    return nodes_.actor(self()).node->clock.read(state_.now());
  }
  void store(Value&& value) override;
  std::uint32_t choose(std::uint32_t count) override;
  void reach(const Probe& probe) override;
  void count_reached(const Probe& probe);
  void finish() override;
  void cut_off() override { phases_.cut_off(); }

 private:
  struct Forced {
    const FaultPoint* point = nullptr;
    std::uint32_t skips = 0;  ///< How often it is asked before it fails.
  };

  void transmit(ActorId to, Value&& message, SendOptions send_options) override;
  void transmit(ConnectionId on, Value&& message, SendOptions send_options) override;
  void arm(Duration delay, Value&& timer, const TimerRole& role) override;
  Duration draw(DelayRange range, ValueView timer) override;
  void disarm(ValueView timer) override { nodes_.actor(self()).timers.disarm(timer); }
  bool has_timer(ValueView timer) override { return nodes_.actor(self()).timers.is_armed(timer); }
  Disk& disk() override;
  void on_sync_requested() override;
  void pass_outside(Value&& output) override;
  bool strikes(const FaultPoint& point) override;
  [[gnu::cold]] bool strikes_if_forced(const FaultPoint& point);
  [[gnu::cold]] bool strikes_if_ordered(const FaultPoint& point);
  void on_failed_assertion(std::string_view sentence, std::source_location place) override;
  [[nodiscard]] Dials dials() const override { return {state_.now(), messages_, bytes_, syncs_}; }

  bool dispatch(Event* event);
  bool complete_sync(Event* event);
  void handle(ActorId to, ActorId from, ConnectionId connection, const Value& input,
              TraceEvent::Kind kind = TraceEvent::Kind::handled);
  [[gnu::noinline]] void trace_entry(TraceEvent::Kind kind, ActorId from, ValueView input);
  [[gnu::noinline]] void trace_return(ActorId from);
  void drain_calls();
  [[gnu::cold]] void hear(std::string_view property, const Judge& judge);
  void send_start(ActorId actor);
  void aim_at(ActorId actor);
  /// In a served run. True if the fact is for nothing else.
  [[gnu::cold]] bool paces_faults_by(ValueView fact);
  void damage_disk(ActorId node, FaultKind kind);

  // simulator_predicates.cpp
  bool must_wait(const Event& event);
  void offer_again(ActorId actor);
  /// `only` is the one actor that has changed, if that is known.
  void after_step(ActorId only);
  void end_step(ActorId only = {}) {
    if (has_predicates_) [[unlikely]] {
      after_step(only);
    }
  }

  const System* system_;
  std::uint64_t digest_ = 0;
  std::uint64_t events_ = 0;
  std::uint64_t messages_ = 0;
  std::uint64_t bytes_ = 0;
  std::uint64_t syncs_ = 0;
  std::uint64_t signs_of_work_ = 0;
  ValueView input_;
  std::vector<Call> calls_in_hand_;
  std::size_t calls_before_ = 0;  ///< When tracing: how many were waiting when this handler began.
  std::vector<Forced> forced_;
  const FaultPoint* ordered_ = nullptr;  ///< The operation of this step.
  bool has_operated_ = false;
  std::vector<Value>* outputs_ = nullptr;
  std::vector<std::uint8_t> probes_;
  std::optional<Violation> violation_;
  std::uint16_t variant_ = 0;
  bool has_stepped_ = false;
  bool has_only_forced_points_;
  bool has_predicates_;  ///< Guards or claims.

  MonitorSet monitors_;
  SimulationState state_;
  Nodes nodes_;
  ClaimJudge claims_;
  Network network_;
  TimedFaults faults_;
  Idleness idleness_;
  Phases phases_;
};

}  // namespace weir::detail
