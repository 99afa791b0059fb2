// The hot path: from an event to its handler, and the handler's effects back into events.
#include "simulator.hpp"
#include <weir/detail/outside.hpp>

namespace weir {

RunResult simulate(const System& system, const FaultRules& rules, const RunOptions& options) {
  detail::Simulator simulator(system, rules, options);
  simulator.start_all();
  if (options.inputs != nullptr) {
    simulator.follow(*options.inputs, options.deadline);
  } else {
    simulator.run();
  }
  return simulator.result();
}

namespace detail {

Simulator::Simulator(const System& system, const FaultRules& rules, const RunOptions& options)
    : Context(system.settings(), system.actors().size()),
      system_(&system),
      probes_(Probe::count()),
      has_only_forced_points_(system.is_served()),
      has_predicates_(std::ranges::any_of(system.monitors(), [](const auto& one) { return one.claim != nullptr; }) ||
                      std::ranges::any_of(system.actors(), [](const auto& one) { return one.handlers->has_guards(); })),
      monitors_(system, this),
      state_(system, rules, options),
      nodes_(state_),
      claims_(system, nodes_),
      network_(state_),
      faults_(*this, state_, nodes_, network_),
      idleness_(*this, state_, nodes_, network_),
      phases_(*this, state_, nodes_, faults_, options) {}

[[gnu::always_inline]] inline void Simulator::handle(ActorId to, ActorId from, ConnectionId connection,
                                                     const Value& input, TraceEvent::Kind kind) {
  LiveActor& live = nodes_.actor(to);
  if (live.address == nullptr) [[unlikely]] {
    state_.trace(TraceEvent::Kind::lost, from, to, input);
    return;
  }
  const ValueView view = input.view();
  auto handler = live.handlers.find(*view.type);
  if (handler == nullptr) [[unlikely]] {
    handler = handler_for_unlisted(*system_, to, *view.type);
    if (handler == nullptr) {
      return;
    }
  }
  enter(to, from, connection);
  input_ = view;
  if (state_.tracer != nullptr) [[unlikely]] {
    trace_entry(kind, from, view);
  }
  std::uint64_t input_digest = 0;
  try {
    input_digest = handler(live.address, *this, view);
  } catch (const AssertionFailed&) {
    live.address = nullptr;  // Its state is half changed, so it is spared the rest of the step.
  }
  digest_ = fold(digest_, input_digest + (static_cast<std::uint64_t>(state_.now().count()) << 16U) + to.index);
  ++events_;
  if (state_.tracer != nullptr) [[unlikely]] {
    trace_return(from);
  }
}

void Simulator::trace_entry(TraceEvent::Kind kind, ActorId from, ValueView input) {
  pulse();
  calls_before_ = calls_.size();
  state_.tracer->on({kind, self(), from, input, {}, state_.now(), {}, nodes_.actor(self()).state.view(), connection()});
  stops_debugger_ = state_.tracer->stops_debugger();
}

void Simulator::trace_return(ActorId from) {
  for (const Call& call : std::span(calls_).subspan(calls_before_)) {
    state_.trace(TraceEvent::Kind::call, self(), call.to, call.message);
  }
  state_.trace(TraceEvent::Kind::returned, self(), from, nodes_.actor(self()).state);
}

void Simulator::drain_calls() {
  const std::size_t actors = nodes_.size();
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
  Node& node = *nodes_.actor(event->to).node;
  if (event->subject != node.incarnation || !node.disk) {
    state_.queue.recycle(event);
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
      faults_.end(event->subject);
    }
    state_.queue.recycle(event);
    return ends_fault;
  }
  if (nodes_.is_paused(event->to)) [[unlikely]] {
    state_.park(event);
    return false;
  }
  if (has_predicates_ && must_wait(*event)) [[unlikely]] {
    nodes_.actor(event->to).refused.push(event);
    return false;
  }

  ConnectionId connection;
  if (event->kind == Kind::unordered || event->kind == Kind::datagram) {
    if (!network_.admit_datagram(event)) {
      return false;
    }
  } else if (event->kind == Kind::timer) {
    if (!nodes_.actor(event->to).timers.expire(state_.queue, event)) {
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
  state_.queue.recycle(event);
  if (calls_.empty()) {
    end_step(actor);
  } else {
    drain_calls();
    end_step();
  }
  if (state_.nemesis.on_step(actor, state_.now())) [[unlikely]] {
    phases_.set_alarm();
  }
  return true;
}

void Simulator::run() {
  for (phases_.on_checkpoint(); !phases_.has_ended(); phases_.on_checkpoint()) {
    while (events_ < phases_.checkpoint()) {
      if (Event* const event = state_.queue.pop_before(state_.alarm)) [[likely]] {
        dispatch(event);
      } else {
        phases_.on_alarm();
      }
    }
  }
  observe_quietly(ValueView::of(RunEnded{}));
}

bool Simulator::step_before(Duration limit) {
  while (!phases_.has_ended()) {
    Event* const event = state_.queue.pop_before(limit);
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
  wake();
  handle(to, from, {}, message);
  drain_calls();
  end_step();
}

void Simulator::send_start(ActorId actor) {
  const std::uint16_t incarnation = nodes_.actor(actor).node->incarnation;
  handle(actor, {}, {}, Start{incarnation, incarnation == 0 ? variant_ : std::uint16_t{0}});
}

void Simulator::transmit(ActorId to, Value&& message, SendOptions send_options) {
  ++messages_;
  bytes_ += send_options.bytes;
  network_.send(self(), to, std::move(message), send_options.bytes);
}

void Simulator::transmit(ConnectionId on, Value&& message, SendOptions send_options) {
  ++messages_;
  bytes_ += send_options.bytes;
  network_.send(self(), on, std::move(message), send_options.bytes);
}

ConnectionId Simulator::connect(ActorId to) {
  aim_at(self());
  return network_.connect(self(), to, !nodes_.actor(network_.destination(self(), to)).node->up);
}

void Simulator::arm(Duration delay, Value&& timer, const TimerRole& role) {
  LiveActor& live = nodes_.actor(self());
  const Duration asked = delay;
  if (const std::uint32_t speed = live.node->clock.speed_percent; speed != true_speed) [[unlikely]] {
    delay = delay * true_speed / speed;
  }
  if (state_.tracer != nullptr) [[unlikely]] {
    state_.tell_tracer(TraceEvent::Kind::armed, self(), {}, timer.view(), delay, role.kind == TimerKind::keep_alive);
  }
  // At least a microsecond, so that a loop of timers cannot stop the clock.
  const Duration takes = std::max(delay, Duration{1});
  // A timeout is mostly cancelled.
  if (state_.nemesis.aims_at_inputs() && role.kind <= TimerKind::keep_alive) [[unlikely]] {
    state_.offer_to_aim(timer, self(), state_.now() + takes);
  }
  live.timers.arm(state_.queue, self(), std::move(timer), std::max(asked, Duration{1}), takes);
}

Duration Simulator::draw(DelayRange range, ValueView timer) {
  const auto spread = static_cast<std::uint64_t>((range.most - range.least).count());
  const std::uint64_t grain = 1 + (spread >> 31U);  // A decision has 32 bits.
  const auto grains = static_cast<std::uint32_t>(spread / grain);
  return range.least + Duration(grain * state_.decisions.below(grains + 1, self(), Purpose::choice, timer));
}

void Simulator::store(Value&& value) {
  state_.trace(TraceEvent::Kind::stored, self(), {}, value);
  if (disk().store(self(), std::move(value))) {
    on_sync_requested();
  }
}

Disk& Simulator::disk() {
  std::optional<Disk>& disk = nodes_.actor(self()).node->disk;
  if (!disk) {
    throw_no_disk(*system_, self());
  }
  return *disk;
}

void Simulator::on_sync_requested() {
  Node& node = *nodes_.actor(self()).node;
  const Placement& machine = system_->actor(system_->node_of(self())).placement;
  Duration takes = state_.decisions.within(machine.disk.value_or(Latency{}), self(), Purpose::sync, input_);
  if (machine.write_time.count() != 0) {
    takes += std::chrono::duration_cast<Duration>(machine.write_time * disk().records_of_latest_sync());
  }
  ++syncs_;
  node.disk_busy_until =
      std::max(node.disk_busy_until, state_.now()) + std::max(takes + network_.spike(self()), Duration{1});
  node.disk_due = std::max(node.disk_due, state_.now()) + std::max(takes, Duration{1});

  Event* const event = state_.queue.make();
  event->kind = Event::Kind::sync;
  event->to = self();
  event->from = {};
  event->subject = node.incarnation;
  state_.queue.schedule(event, node.disk_busy_until);
  aim_at(self());
}

std::uint32_t Simulator::choose(std::uint32_t count) {
  if (count == 0) {
    throw_empty_choice(*system_, self());
  }
  return state_.decisions.below(count, self(), Purpose::choice, input_);
}

bool Simulator::strikes(const FaultPoint& point) {
  if (point.is_operation()) [[unlikely]] {
    return strikes_if_ordered(point);
  }
  if (has_only_forced_points_) [[unlikely]] {
    return !forced_.empty() && strikes_if_forced(point);
  }
  const bool struck = state_.strikes(index_of(point, *state_.rules), self(), input_);
  // A traced run, as a campaign's double runs are, goes on asking, so that an unlisted point is noticed.
  points_can_fail_ = state_.nemesis.has_live_points() || state_.decisions.counts_every_chance() ||
                     state_.tracer != nullptr || ordered_ != nullptr;
  return struck;
}

void Simulator::reach(const Probe& probe) {
  if (state_.tracer != nullptr) [[unlikely]] {
    state_.trace(TraceEvent::Kind::probe, self(), probe.name());
  }
  count_reached(probe);
}

void Simulator::count_reached(const Probe& probe) {
  // Only the first time counts: a probe that is reached all the time would draw every fault to itself.
  if (probe.index() >= probes_.size() || probes_[probe.index()] == 0) [[unlikely]] {
    probes_.resize(Probe::count());
    probes_[probe.index()] = 1;
    if (state_.nemesis.on_new_probe(self(), state_.now())) {
      phases_.set_alarm();
    }
  }
}

void Simulator::aim_at(ActorId actor) {
  if (state_.nemesis.on_interesting_moment(actor, state_.now())) {
    phases_.set_alarm();
  }
}

bool Simulator::paces_faults_by(ValueView fact) {
  if (const auto* const exposed = fact.get_if<Exposed>()) {
    if (state_.nemesis.on_exposed(exposed->node, state_.now())) {
      phases_.set_alarm();
    }
    return true;
  }
  // A cluster that never syncs shows only by its facts that it is at work.
  if (system_->failover_time() && !system_->actor(system_->node_of(self())).placement.reliable) {
    aim_at(self());
  }
  return false;
}

void Simulator::observe(ValueView fact) {
  if (has_only_forced_points_ && paces_faults_by(fact)) [[unlikely]] {
    return;
  }
  if (state_.tracer != nullptr) [[unlikely]] {
    state_.tell_tracer(TraceEvent::Kind::fact, self(), {}, fact);
  }
  observe_quietly(fact);
}

void Simulator::observe_quietly(ValueView fact) {
  ++signs_of_work_;
  monitors_.observe(fact, [this](std::string_view property, const Judge& judge) { hear(property, judge); });
}

void Simulator::hear(std::string_view property, const Judge& judge) {
  for (const Probe* probe : judge.reached()) {
    count_reached(*probe);
  }
  if (std::optional<Violation> violation = judge.violation(); violation && !monitors_.is_watched(property)) {
    violation->property = property;
    violate(std::move(*violation));
  }
}

void Simulator::on_failed_assertion(std::string_view sentence, std::source_location place) {
  violate(failed_assertion(*system_, self(), input_, sentence, place));
}

void Simulator::violate(Violation violation) {
  if (!violation_) {
    violation_ = std::move(violation);
    phases_.end(Ending::unfinished);
  }
}

void Simulator::finish() {
  if (nodes_.finish(self())) {
    phases_.on_work_finished();
  }
}

}  // namespace detail
}  // namespace weir
