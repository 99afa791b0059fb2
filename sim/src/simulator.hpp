#pragma once

#include <weir/detail/dispatch.hpp>
#include <weir/detail/guard.hpp>

#include "network.hpp"
#include "panel.hpp"
#include "timers.hpp"

namespace weir::detail {

/// The event loop: it picks the next step by virtual time, and is every actor's context meanwhile.
class Simulator final : public Context, DialSource {
 public:
  Simulator(const System& system, const FaultRules& rules, const RunOptions& options);

  void start_all();
  /// Runs to the end of the three phases, or to the first violation.
  void run();
  [[nodiscard]] RunResult result() const;

  // For a world driven by hand, in which faults and healing come only from the test.
  void take_over();
  /// False if nothing was due before `limit`.
  bool step_before(Duration limit);
  void advance_to(Duration time) { stage_.queue.advance_to(time); }
  void tell(ActorId to, ActorId from, const Value& message);
  /// False if the fault found nothing to strike.
  bool inject(const Fault& fault);
  void end_faults(FaultKind kind);
  void start(ActorId node);
  void heal();
  void force(const FaultPoint& point) { forced_.push_back(&point); }
  [[nodiscard]] bool has_ended() const { return ended_; }
  [[nodiscard]] const Value& state(ActorId actor) const { return processes_.at(actor.index).state; }
  [[nodiscard]] Network& network() { return network_; }
  [[nodiscard]] Stage& stage() { return stage_; }

  ConnectionId connect(ActorId to) override;
  void close(ConnectionId connection) override { network_.close(self(), connection); }
  Duration now() override { return processes_[self().index].node->clock.read(stage_.now()); }
  std::uint32_t choose(std::uint32_t count) override;
  void reach(const Probe& probe) override;
  void finish() override;
  void cut_off() override {
    finished_ = !has_work_;
    end();
  }

 private:
  static constexpr std::uint32_t true_speed = 100;

  struct Clock {
    Duration set_at{};
    Duration reading{};
    std::uint32_t speed_percent = true_speed;

    [[nodiscard]] Duration read(Duration time) const {
      return reading + ((time - set_at) * speed_percent / true_speed);
    }
  };
  struct Node {
    std::optional<Disk> disk;
    Duration disk_busy_until{};
    Duration disk_due{};  ///< The same, had no fault slowed it.
    Clock clock;
    std::uint16_t incarnation = 0;
    bool up = false;
    bool paused = false;
  };
  struct Process {
    void* actor = nullptr;  ///< Inside `state`; null while the node is down.
    Handlers<Context>::Rows handlers;
    Value state;
    Node* node = nullptr;
    Timers timers;
    bool unfinished = false;
  };
  struct ActiveFault {
    Fault fault;
    bool over = false;
  };

  void transmit(ActorId to, Value&& message, Postage postage) override;
  void transmit(ConnectionId on, Value&& message, Postage postage) override;
  void arm(Duration delay, Value&& timer, TimerRole role) override;
  void disarm(ValueView timer) override { processes_[self().index].timers.disarm(timer); }
  bool has_timer(ValueView timer) override { return processes_[self().index].timers.is_armed(timer); }
  Disk& disk() override;
  void on_sync_requested() override;
  void observe(ValueView fact) override;
  void observe_quietly(ValueView fact) override;
  [[nodiscard]] Dials dials() const override { return {stage_.now(), messages_, bytes_, syncs_}; }
  bool strikes(const FaultPoint& point) override;

  bool dispatch(Event* event);
  bool complete_sync(Event* event);
  void handle(ActorId to, ActorId from, ConnectionId connection, const Value& input,
              TraceEvent::Kind kind = TraceEvent::Kind::handled);
  [[gnu::cold]] void trace_entry(TraceEvent::Kind kind, ActorId from, ValueView input);
  [[gnu::cold]] void trace_return(ActorId from);
  void drain_calls();
  [[gnu::cold]] void hear(std::string_view property, const Judge& judge);
  void create_actors(ActorId node);
  void send_start(ActorId actor);

  void on_alarm();
  void on_checkpoint();
  void set_alarm();
  void aim_at(ActorId actor);
  void advance_phase();
  void give_up(std::string_view when);
  void end();
  void note_heal_after_now();

  bool strike(const Fault& fault);
  void stop_node(ActorId node, FaultKind kind);
  void damage_disk(ActorId node, FaultKind kind);
  void end_fault(ActiveFault& active);
  void end_aftereffects();
  void apply_conditions();
  void set_clock(ActorId node, std::uint32_t speed_percent, Duration jump);

  const System* system_;
  std::uint64_t digest_ = 0;
  std::uint64_t events_ = 0;
  std::uint64_t messages_ = 0;
  std::uint64_t bytes_ = 0;
  std::uint64_t syncs_ = 0;
  std::uint64_t checkpoint_ = 0;  ///< The count of events at which the loop looks up from its work.
  Duration alarm_{};
  ValueView input_;
  std::vector<Process> processes_;
  std::vector<Node> nodes_;  ///< By the id of each node's first actor.
  std::vector<Call> calls_in_hand_;
  std::size_t calls_before_ = 0;  ///< When tracing: how many were waiting when this handler began.
  std::vector<ActiveFault> active_faults_;
  std::vector<const FaultPoint*> forced_;
  std::vector<std::uint8_t> probes_;
  std::optional<Violation> violation_;
  Script* recording_;
  const std::atomic<bool>* stop_;
  std::uint64_t patience_events_;
  Duration patience_ends_ = Duration::max();
  Duration waited_until_{};
  std::uint64_t phase_began_ = 0;
  std::uint32_t unfinished_ = 0;
  std::uint16_t variant_ = 0;
  bool has_work_ = false;
  bool has_stepped_ = false;
  bool by_hand_ = false;
  bool any_paused_ = false;
  bool reading_back_ = false;
  bool finished_ = false;
  bool abandoned_ = false;
  bool ended_ = false;
  Panel panel_;
  Stage stage_;
  Network network_;
};

}  // namespace weir::detail
