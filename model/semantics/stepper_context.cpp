// Runs handlers, and turns their effects into changes of cells.
#include <fmt/format.h>

#include <weir/errors.hpp>

#include "stepper.hpp"

namespace weir::detail {
namespace {

// Stands in for the connection that a cut-off step could not have.
constexpr std::uint16_t no_slot = std::numeric_limits<std::uint16_t>::max();

}  // namespace

Stepper::Stepper(Attempt& attempt)
    : Context(attempt.layout().system().settings(), attempt.layout().system().actors().size()),
      attempt_(&attempt),
      layout_(&attempt.layout()),
      system_(&layout_->system()) {}

void Stepper::trace(TraceEvent::Kind kind, ActorId actor, ActorId peer, ValueView value, std::string_view text) const {
  if (Tracer* const tracer = attempt_->options().tracer) {
    tracer->on({kind, actor, peer, value, text, std::nullopt});
  }
}

void Stepper::handle(ActorId to, ActorId from, ConnectionId connection, const Value& input, TraceEvent::Kind kind) {
  if (has_failed_assertion_ || attempt_->options().skips_handlers) {
    return;
  }
  if (!attempt_->read<ActorCell>(Layout::actor(to)).state) {
    trace(TraceEvent::Kind::lost, from, to, input.view());
    return;
  }
  const Type& type = *input.view().type;
  const auto listed = system_->actor(to).handlers->find(type);
  const auto handler = listed != nullptr ? listed : handler_for_unlisted(*system_, to, type);
  if (handler == nullptr) {
    return;
  }
  Value& state = attempt_->write<ActorCell>(Layout::actor(to)).state;
  enter(to, from, connection);
  input_ = input.view();
  if (Tracer* const tracer = attempt_->options().tracer) {
    tracer->on({.kind = kind, .actor = to, .peer = from, .value = input_, .state = state.view()});
    stops_debugger_ = tracer->stops_debugger();
  }
  count_handler(kind);
  const std::size_t calls_before = calls_.size();
  attempt_->digest = fold(attempt_->digest, invoke(handler, state) + to.index);
  for (const Call& call : std::span(calls_).subspan(calls_before)) {
    trace(TraceEvent::Kind::call, to, call.to, call.message.view());
  }
  trace(TraceEvent::Kind::returned, to, from, state.view());
}

bool Stepper::can_receive(ActorId to, ActorId from, const Value& message) {
  const Type& type = *message.view().type;
  const auto guard = system_->actor(to).handlers->guard_of(type);
  if (guard == nullptr) {
    return true;
  }
  const Value& state = attempt_->read<ActorCell>(Layout::actor(to)).state;
  const InHandler in_handler(system_->name(to), type.name);
  enter(to, from, {});
  return !state || guard(state.data(), *this, message.view());
}

void Stepper::count_handler(TraceEvent::Kind kind) {
  const Type& type = *input_.type;
  if (attempt_->handler_calls == 0) {
    attempt_->first_actor = self();
    attempt_->first_input = &type;
    attempt_->has_input = kind == TraceEvent::Kind::handled && &type != &type_of<Start> && &type != &type_of<Stop>;
  }
  ++attempt_->handler_calls;
  attempt_->handlers =
      fold(attempt_->first_input->identity + attempt_->first_actor.index, type.identity + self().index);
}

std::uint64_t Stepper::invoke(Handlers<Context>::Handler handler, Value& state) {
  const InHandler in_handler(system_->name(self()), input_.type->name);
  std::uint64_t digest = 0;
  try {
    digest = handler(state.data(), *this, input_);
  } catch (const AssertionFailed&) {
    has_failed_assertion_ = true;
  }
  if (has_asserted_ && !layout_->has_asserted()) {
    layout_->note_assertion();
  }
  return digest;
}

void Stepper::on_failed_assertion(std::string_view sentence, std::source_location place) {
  if (std::optional<Violation>& violation = attempt_->observations.violation; !violation) {
    violation = failed_assertion(*system_, self(), input_, sentence, place);
  }
}

void Stepper::drain_calls() {
  while (!calls_.empty()) {
    for (const Call& call : std::exchange(calls_, {})) {
      if (attempt_->handler_calls > max_calls_per_step) {
        throw_endless_calls(*system_, call);
      }
      if (call.to.index >= system_->actors().size()) {
        throw_no_callee(*system_, call);
      }
      handle(call.to, call.from, {}, call.message, TraceEvent::Kind::called);
    }
  }
}

void Stepper::transmit(ActorId to, Value&& message, SendOptions send_options) {
  const std::uint32_t route = layout_->routes().find(self(), to, false);
  trace(TraceEvent::Kind::sent, self(), layout_->routes()[route].to, message.view());
  // Only liveness can tell whether it must arrive, and to note that would add states.
  const bool may_be_lost =
      layout_->routes()[route].link.is_set && !is_healed() && (layout_->is_lossy(route) || !layout_->can_heal());
  attempt_->post(layout_->route(route), Transmit{{std::move(message), send_options.keep_alive, false, may_be_lost}});
}

std::optional<Cell> Stepper::cell_of(ConnectionId connection) const {
  if (connection.slot == no_slot) {
    return std::nullopt;
  }
  if (!connection || (self() != connection.opener && self() != connection.acceptor) ||
      connection.slot >= layout_->bounds().connections) {
    throw_foreign_connection(*system_, self(), connection);
  }
  return layout_->route(layout_->routes().find(connection)) + connection.slot;
}

void Stepper::transmit(ConnectionId on, Value&& message, SendOptions send_options) {
  if (const std::optional<Cell> cell = cell_of(on)) {
    trace(TraceEvent::Kind::sent, self(), on.peer_of(self()), message.view());
    if (attempt_->options().tracer != nullptr && !attempt_->read<ConnectionCell>(*cell).carries()) {
      trace(TraceEvent::Kind::lost, self(), on.peer_of(self()), message.view());
    }
    attempt_->post(*cell, Transmit{{std::move(message), send_options.keep_alive}, self() == on.opener});
  }
}

ConnectionId Stepper::connect(ActorId to) {
  const std::uint32_t route = layout_->routes().find(self(), to, true);
  const ActorId acceptor = layout_->routes()[route].to;
  for (std::uint32_t slot = 0; slot < layout_->bounds().connections; ++slot) {
    if (const Cell cell = layout_->route(route) + slot; attempt_->read<ConnectionCell>(cell).is_free()) {
      const bool refused = is_down(acceptor);
      attempt_->write<ConnectionCell>(cell) = {{true, {}}, {!refused, {}}, false, refused ? Break::reset : Break::none};
      return {self(), acceptor, static_cast<std::uint16_t>(slot)};
    }
  }
  attempt_->observations.cut_off = CutOff::connections;
  return {self(), acceptor, no_slot};
}

void Stepper::close(ConnectionId connection) {
  if (const std::optional<Cell> cell = cell_of(connection)) {
    attempt_->post(*cell, CloseEnd{self() != connection.opener});
  }
}

Task Stepper::task_of(ActorId actor, ValueView timer) { return scramble(timer.digest() + Layout::actor(actor)); }

void Stepper::arm(Duration /*delay*/, Value&& timer, const TimerRole& role) {
  if (Tracer* const tracer = attempt_->options().tracer) {
    tracer->on({.kind = TraceEvent::Kind::armed,
                .actor = self(),
                .value = timer.view(),
                .is_keep_alive = role.kind == TimerKind::keep_alive});
  }
  attempt_->resets.push_back(task_of(self(), timer.view()));
  attempt_->write<ActorCell>(Layout::actor(self())).timers[std::move(timer)] = role;
}

void Stepper::disarm(ValueView timer) {
  auto& timers = attempt_->write<ActorCell>(Layout::actor(self())).timers;
  if (std::erase_if(timers, [&](const auto& armed) { return armed.first.view() == timer; }) > 0) {
    attempt_->resets.push_back(task_of(self(), timer));
  }
}

bool Stepper::has_timer(ValueView timer) {
  return std::ranges::any_of(attempt_->read<ActorCell>(Layout::actor(self())).timers,
                             [&](const auto& armed) { return armed.first.view() == timer; });
}

Duration Stepper::now() {
  throw InputError(
      fmt::format("{} reads the clock, and `check` has no time: arm a timer instead", system_->name(self())));
}

Disk& Stepper::disk() {
  const std::optional<Cell> cell = layout_->disk(self());
  if (!cell) {
    throw_no_disk(*system_, self());
  }
  return attempt_->write<Disk>(*cell);
}

// The search will start again, so this step need only end harmlessly.
void Stepper::on_forgotten_entry() {
  layout_->note_forgotten_entry();
  attempt_->observations.cut_off = CutOff::by_protocol;
  throw AssertionFailed{};
}

void Stepper::store(Value&& value) {
  trace(TraceEvent::Kind::stored, self(), {}, value.view());
  Disk& own = disk();
  if (layout_->stores_at_once(self())) {
    own.cells[self()] = std::move(value);
  } else {
    own.store(self(), std::move(value));
  }
}

// The messages wait in a queue like any other, but those for a set are a set already.
void Stepper::on_held(std::vector<HeldMessage>& all) {
  const auto is_for_a_set = [&](const HeldMessage& one) {
    return layout_->routes()[layout_->routes().find(self(), one.to, false)].link.is_set;
  };
  if (!is_for_a_set(all.back()) && std::ranges::count(all, all.back().to, &HeldMessage::to) > layout_->bounds().queue) {
    attempt_->observations.cut_off = CutOff::queue;
  }
  const auto sets = std::ranges::stable_partition(all, std::not_fn(is_for_a_set));
  std::ranges::sort(sets);
  all.erase(std::ranges::unique(sets).begin(), all.end());
}

void Stepper::tell_name() const {
  if (const auto* const on_named = attempt_->options().on_named) {
    (*on_named)(attempt_->step);
  }
}

std::uint32_t Stepper::choose_openly(std::size_t count) {
  const std::uint32_t choice = attempt_->choose(count);
  if (count > 1 && attempt_->options().names_step) {
    attempt_->step.choices.push_back(choice);
    tell_name();
  }
  return choice;
}

std::uint32_t Stepper::choose(std::uint32_t count) {
  if (count == 0) {
    throw_empty_choice(*system_, self());
  }
  return choose_openly(count);
}

bool Stepper::strikes(const FaultPoint& point) {
  if (point.is_operation()) {
    return strikes_if_ordered(point);
  }
  const std::size_t rule = index_of(point, layout_->rules());
  if (!can_spend(rule, self())) {
    return false;
  }
  layout_->note_chance(rule);
  if (choose_openly(2) == 0) {
    return false;
  }
  spend(rule);
  trace(TraceEvent::Kind::fault, self(), {}, {}, point.name);
  return true;
}

void Stepper::finish() {
  if (const std::optional<Cell> cell = layout_->work()) {
    has_finished_ = attempt_->write<WorkCell>(*cell).unfinished.erase(self()) > 0 || has_finished_;
  }
}

void Stepper::observe(ValueView fact) {
  trace(TraceEvent::Kind::fact, self(), {}, fact);
  for (const Cell cell : layout_->monitors()) {
    if (system_->monitors()[layout_->name(cell).index].handlers->find(*fact.type) != nullptr) {
      attempt_->post(cell, Value::copy_of(fact));
    }
  }
}

}  // namespace weir::detail
