// The hot path: from an event to its handler, and the handler's effects back into events.
#include "simulator.hpp"

namespace weir {

RunResult simulate(const System& system, const FaultRules& rules, const RunOptions& options) {
  detail::Simulator simulator(system, rules, options);
  simulator.start_all();
  simulator.run();
  return simulator.result();
}

namespace detail {

Simulator::Simulator(const System& system, const FaultRules& rules, const RunOptions& options)
    : Context(system.settings()),
      system_(&system),
      processes_(system.actors().size()),
      nodes_(system.actors().size()),
      probes_(Probe::count()),
      recording_(options.recording),
      stop_(options.stop),
      patience_events_(std::min(system.patience().events, options.patience_events)),
      panel_(system, this),
      stage_(system, rules, options),
      network_(stage_) {
  for (const ActorId id : system_->ids()) {
    const System::Actor& actor = system.actor(id);
    processes_[id.index].node = &nodes_[actor.node.index];
    processes_[id.index].handlers = actor.handlers->rows();
    if (actor.placement.disk) {
      nodes_[id.index].disk = Disk{id, {}, {}};
    }
    has_work_ = has_work_ || actor.placement.awaited || reads_back(actor);
  }
}

[[gnu::always_inline]] inline void Simulator::handle(ActorId to, ActorId from, ConnectionId connection,
                                                     const Value& input, TraceEvent::Kind kind) {
  Process& process = processes_[to.index];
  if (process.actor == nullptr) [[unlikely]] {
    stage_.trace(TraceEvent::Kind::lost, from, to, input);
    return;
  }
  const ValueView view = input.view();
  auto handler = process.handlers.find(*view.type);
  if (handler == nullptr) [[unlikely]] {
    handler = handler_for_unlisted(*system_, to, *view.type);
    if (handler == nullptr) {
      return;
    }
  }
  enter(to, from, connection);
  input_ = view;
  if (stage_.tracer != nullptr) [[unlikely]] {
    trace_entry(kind, from, view);
  }
  const std::uint64_t input_digest = handler(process.actor, *this, view);
  digest_ = fold(digest_, input_digest + (static_cast<std::uint64_t>(stage_.now().count()) << 16U) + to.index);
  ++events_;
  if (stage_.tracer != nullptr) [[unlikely]] {
    trace_return(from);
  }
}

void Simulator::trace_entry(TraceEvent::Kind kind, ActorId from, ValueView input) {
  pulse();
  calls_before_ = calls_.size();
  stage_.tracer->on({kind, self(), from, input, {}, stage_.now(), {}, processes_[self().index].state.view()});
  stops_debugger_ = stage_.tracer->stops_debugger();
}

void Simulator::trace_return(ActorId from) {
  for (const Call& call : std::span(calls_).subspan(calls_before_)) {
    stage_.trace(TraceEvent::Kind::call, self(), call.to, call.message);
  }
  stage_.trace(TraceEvent::Kind::returned, self(), from, processes_[self().index].state);
}

void Simulator::drain_calls() {
  const std::size_t actors = processes_.size();
  // Handlers add calls while theirs is being read, so each round is moved aside first.
  for (std::size_t made = 0; !calls_.empty(); calls_in_hand_.clear()) {
    calls_in_hand_.swap(calls_);
    for (const Call& call : calls_in_hand_) {
      if (++made > max_calls_per_step) {
        throw_endless_calls(*system_, call);
      }
      if (call.to.index >= actors) [[unlikely]] {
        throw_no_callee(*system_, call);
      }
      handle(call.to, call.from, {}, call.message, TraceEvent::Kind::called);
    }
  }
}

bool Simulator::complete_sync(Event* event) {
  Node& node = *processes_[event->to.index].node;
  if (event->subject != node.incarnation || !node.disk) {
    stage_.queue.recycle(event);
    return false;
  }
  event->to = node.disk->syncs.front().actor;  // Healing may have brought a later sync's event forward.
  enter(event->to, {}, {});
  event->input = node.disk->complete_oldest_sync(*this).completion;
  return true;
}

[[gnu::always_inline]] inline bool Simulator::dispatch(Event* event) {
  using Kind = Event::Kind;
  if (event->kind == Kind::cancelled || event->kind == Kind::fault_end) [[unlikely]] {
    const bool ends_fault = event->kind == Kind::fault_end;
    if (ends_fault) {
      end_fault(active_faults_[event->subject]);
    }
    stage_.queue.recycle(event);
    return ends_fault;
  }
  if (any_paused_ && processes_[event->to.index].node->paused) [[unlikely]] {
    stage_.park(event);
    return false;
  }

  ConnectionId connection;
  if (event->kind == Kind::stray || event->kind == Kind::datagram) {
    if (!network_.admit_datagram(event)) {
      return false;
    }
  } else if (event->kind == Kind::timer) {
    if (!processes_[event->to.index].timers.expire(stage_.queue, event)) {
      return false;
    }
  } else if (event->kind == Kind::segment) {
    connection = network_.admit_segment(event);
    if (!connection) {
      return false;
    }
  } else if (!complete_sync(event)) {
    return false;
  }

  const ActorId actor = event->to;
  has_stepped_ = true;
  handle(actor, event->from, connection, event->input);
  stage_.queue.recycle(event);
  if (!calls_.empty()) {
    drain_calls();
  }
  if (stage_.nemesis.on_step(actor, stage_.now())) [[unlikely]] {
    set_alarm();
  }
  return true;
}

void Simulator::run() {
  for (on_checkpoint(); !ended_; on_checkpoint()) {
    while (events_ < checkpoint_) {
      if (Event* const event = stage_.queue.pop_before(alarm_)) [[likely]] {
        dispatch(event);
      } else {
        on_alarm();
      }
    }
  }
  observe_quietly(ValueView::of(RunEnded{}));
}

bool Simulator::step_before(Duration limit) {
  while (!ended_) {
    Event* const event = stage_.queue.pop_before(limit);
    if (event == nullptr) {
      break;
    }
    if (dispatch(event)) {
      return true;
    }
  }
  return false;
}

void Simulator::tell(ActorId to, ActorId from, const Value& message) {
  handle(to, from, {}, message);
  drain_calls();
}

void Simulator::send_start(ActorId actor) {
  const std::uint16_t incarnation = processes_[actor.index].node->incarnation;
  handle(actor, {}, {}, Start{incarnation, incarnation == 0 ? variant_ : std::uint16_t{0}});
}

void Simulator::transmit(ActorId to, Value&& message, Postage postage) {
  ++messages_;
  bytes_ += postage.bytes;
  network_.send(self(), to, std::move(message), postage.bytes);
}

void Simulator::transmit(ConnectionId on, Value&& message, Postage postage) {
  ++messages_;
  bytes_ += postage.bytes;
  network_.send(self(), on, std::move(message), postage.bytes);
}

ConnectionId Simulator::connect(ActorId to) {
  aim_at(self());
  return network_.connect(self(), to, !processes_[network_.destination(self(), to).index].node->up);
}

void Simulator::arm(Duration delay, Value&& timer, TimerRole /*role*/) {
  Process& process = processes_[self().index];
  const Duration asked = delay;
  if (const std::uint32_t speed = process.node->clock.speed_percent; speed != true_speed) [[unlikely]] {
    delay = delay * true_speed / speed;
  }
  if (stage_.tracer != nullptr) [[unlikely]] {
    stage_.tell_tracer(TraceEvent::Kind::armed, self(), {}, timer.view(), delay);
  }
  // At least a microsecond, so that a loop of timers cannot stop the clock.
  process.timers.arm(stage_.queue, self(), std::move(timer), std::max(asked, Duration{1}),
                     std::max(delay, Duration{1}));
}

Disk& Simulator::disk() {
  std::optional<Disk>& disk = processes_[self().index].node->disk;
  if (!disk) {
    throw_no_disk(*system_, self());
  }
  return *disk;
}

void Simulator::on_sync_requested() {
  Node& node = *processes_[self().index].node;
  const Placement& machine = system_->actor(system_->node_of(self())).placement;
  Duration takes = stage_.decisions.within(machine.disk.value_or(Latency{}), self(), Purpose::sync, input_);
  if (machine.write_time.count() != 0) {
    takes += std::chrono::duration_cast<Duration>(machine.write_time * disk().records_of_latest_sync());
  }
  ++syncs_;
  node.disk_busy_until =
      std::max(node.disk_busy_until, stage_.now()) + std::max(takes + network_.spike(self()), Duration{1});
  node.disk_due = std::max(node.disk_due, stage_.now()) + std::max(takes, Duration{1});

  Event* const event = stage_.queue.make();
  event->kind = Event::Kind::sync;
  event->to = self();
  event->from = {};
  event->subject = node.incarnation;
  stage_.queue.schedule(event, node.disk_busy_until);
  aim_at(self());
}

std::uint32_t Simulator::choose(std::uint32_t count) {
  if (count == 0) {
    throw_empty_choice(*system_, self());
  }
  return stage_.decisions.below(count, self(), Purpose::choice, input_);
}

bool Simulator::strikes(const FaultPoint& point) {
  if (by_hand_) [[unlikely]] {
    const auto forced = std::ranges::find(forced_, &point);
    return forced != forced_.end() && (forced_.erase(forced), true);
  }
  const bool struck = stage_.strikes(index_of(point, *stage_.rules), self(), input_);
  // A traced run, as a campaign's double runs are, goes on asking, so that an unlisted point is noticed.
  points_can_fail_ = stage_.nemesis.has_live_points() || stage_.decisions.is_scripted() || stage_.tracer != nullptr;
  return struck;
}

void Simulator::reach(const Probe& probe) {
  // Only the first time counts: a probe that is reached all the time would draw every fault to itself.
  if (probe.index() >= probes_.size() || probes_[probe.index()] == 0) [[unlikely]] {
    probes_.resize(Probe::count());
    probes_[probe.index()] = 1;
    if (stage_.nemesis.on_new_probe(self(), stage_.now())) {
      set_alarm();
    }
  }
}

void Simulator::aim_at(ActorId actor) {
  if (stage_.nemesis.on_interesting_moment(actor, stage_.now())) {
    set_alarm();
  }
}

void Simulator::observe(ValueView fact) {
  if (stage_.tracer != nullptr) [[unlikely]] {
    stage_.tell_tracer(TraceEvent::Kind::fact, self(), {}, fact);
  }
  observe_quietly(fact);
}

void Simulator::observe_quietly(ValueView fact) {
  panel_.observe(fact, [this](std::string_view property, const Judge& judge) { hear(property, judge); });
}

void Simulator::hear(std::string_view property, const Judge& judge) {
  for (const Probe* probe : judge.reached()) {
    reach(*probe);
  }
  if (const std::optional<std::string>& sentence = judge.violation(); sentence && !violation_) {
    violation_ = {std::string(property), *sentence};
    end();
  }
}

}  // namespace detail
}  // namespace weir
