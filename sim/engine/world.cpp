#include <fmt/format.h>

#include <weir/errors.hpp>
#include <weir/world.hpp>

#include "simulator.hpp"

namespace weir {
namespace {

Fault fault_of(FaultKind kind, ActorId node) {
  Fault fault;
  fault.kind = kind;
  fault.nodes = {node};
  return fault;
}

}  // namespace

World::World(System system, std::uint64_t seed, Tracer* tracer) : system_(std::move(system)) {
  system_.validate();
  const RunOptions options{.seed = seed, .script = seed == 0 ? &benign_ : nullptr, .tracer = tracer};
  simulator_ = std::make_unique<detail::Simulator>(system_, rules_, options);
  simulator_->take_over();
  simulator_->start_all();
}

World::~World() = default;

bool World::step() { return simulator_->step_before(Duration::max()); }

void World::run_for(Duration time) {
  const Duration end = now() + time;
  while (simulator_->step_before(end + Duration{1})) {
  }
  if (!simulator_->phases().has_ended()) {
    simulator_->state().queue.advance_to(end);
  }
}

bool World::run_until(const std::function<bool()>& condition, Duration limit) {
  const Duration end = now() + limit;
  while (!condition()) {
    if (!simulator_->step_before(end + Duration{1})) {
      return false;
    }
  }
  return true;
}

RunResult World::finish() {
  release();
  simulator_->phases().heal();
  simulator_->run();
  return result();
}

void World::tell(ActorId to, const Value& message, ActorId from) { simulator_->tell(to, from, message); }

void World::hold(const detail::Type& type) { simulator_->network().hold(type); }

std::vector<ValueView> World::all_held() const {
  std::vector<ValueView> messages;
  for (const detail::Event* event = simulator_->state().parked.first; event != nullptr; event = event->next) {
    if (event->kind != detail::Event::Kind::cancelled && simulator_->network().holds(*event)) {
      messages.push_back(event->input.view());
    }
  }
  return messages;
}

void World::release() {
  simulator_->network().release();
  simulator_->state().wake_parked();
}

void World::inject(Fault fault) {
  fault.at = now();
  for (ActorId& node : fault.nodes) {
    node = system_.node_of(node);
  }
  if (!simulator_->faults().inject(fault)) {
    throw ModelError(fmt::format("nothing to strike for a {}", fault.text(system_.names())));
  }
}

void World::fail_next(const FaultPoint& point) { simulator_->force(point); }

void World::partition(ActorId node, Direction direction) {
  Fault fault = fault_of(FaultKind::partition, node);
  fault.direction = direction;
  inject(std::move(fault));
}

void World::repair() { simulator_->faults().end_all(FaultKind::partition); }

void World::disconnect(ActorId node) { inject(fault_of(FaultKind::disconnect, node)); }

void World::crash(ActorId node) { inject(fault_of(FaultKind::crash, node)); }

void World::lose_power(ActorId node) { inject(fault_of(FaultKind::power_loss, node)); }

void World::start(ActorId node) { simulator_->start(system_.node_of(node)); }

const Value& World::state(ActorId id) const { return simulator_->nodes().actor(id).state; }

ActorId World::id(std::string_view name) const {
  const ActorId found = system_.find(name);
  if (!found) {
    throw ModelError(fmt::format("no actor is named {}", name));
  }
  return found;
}

Duration World::now() const { return simulator_->state().now(); }

RunResult World::result() const { return simulator_->result(); }

}  // namespace weir
