// Faults under budgets, healing, and the steps that undo a fault.
#include <fmt/format.h>

#include "stepper.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t max_nodes_in_a_subset = 15;

}  // namespace

bool Stepper::can_spend(std::size_t rule, ActorId target) {
  const bool allowed =
      rule == layout_->early_timeout_rule() ? layout_->bounds().early_timeouts > 0 : layout_->may_strike(rule, target);
  const std::optional<Cell> budget = layout_->budget();
  return allowed && budget && attempt_->read<BudgetCell>(*budget).left[rule] > 0;
}

void Stepper::spend(std::size_t rule) {
  std::uint32_t& left = attempt_->write<BudgetCell>(layout_->budget().value_or(0)).left[rule];
  left -= left == unlimited ? 0 : 1;
  attempt_->fault_rule = rule;
}

bool Stepper::is_healed() {
  return layout_->can_heal() && attempt_->read<BudgetCell>(layout_->budget().value_or(0)).healed;
}

void Stepper::heal() {
  attempt_->heals = true;
  auto& budget = attempt_->write<BudgetCell>(layout_->budget().value_or(0));
  budget = budget.once_healed();
}

bool Stepper::is_down(ActorId actor) {
  const std::optional<Cell> cell = layout_->node(actor);
  return cell && !attempt_->read<NodeCell>(*cell).up;
}

bool Stepper::is_cut(ActorId from, ActorId to) {
  const std::optional<Cell> cell = layout_->cuts();
  return cell && std::ranges::any_of(attempt_->read<CutsCell>(*cell).cuts, [&](const CutsCell::Blocked& blocked) {
           return blocked.contains({system_->node_of(from), system_->node_of(to)});
         });
}

void Stepper::inject_or_heal(Cell cell) {
  const auto& budget = attempt_->read<BudgetCell>(cell);
  std::vector<FaultKind> kinds{FaultKind::disconnect, FaultKind::partition};
  kinds.insert(kinds.end(), stopping_faults.begin(), stopping_faults.end());
  std::erase_if(kinds, [&](FaultKind kind) { return budget.left[index_of(kind)] == 0 || targets(kind).empty(); });
  // Healing is always possible and cannot be undone, so `progress` is judged from every state.
  const std::size_t heals = layout_->can_heal() && !budget.healed ? 1 : 0;
  std::vector<const System::Operation*> operations;
  for (const System::Operation& operation : system_->operations()) {
    if (operation.point->timing == FaultPoint::Timing::at_a_time &&
        budget.left[index_of(*operation.point, layout_->rules())] > 0) {
      operations.push_back(&operation);
    }
  }
  const std::size_t ways = kinds.size() + heals + operations.size();
  if (ways == 0) {
    return;
  }
  const std::uint32_t way = attempt_->choose(ways);
  if (way >= kinds.size() + heals) {
    operate(*operations[way - kinds.size() - heals]);
    return;
  }
  if (way == kinds.size()) {
    heal();
    attempt_->only_heals = true;
    take_and_tell(Fairness::optional, 0, {}, [] { return std::string(faults_stop); });
    return;
  }
  spend(index_of(kinds[way]));
  if (kinds[way] == FaultKind::disconnect) {
    disconnect();
  } else if (kinds[way] == FaultKind::partition) {
    partition();
  } else {
    stop_nodes(kinds[way]);
  }
}

void Stepper::operate(const System::Operation& operation) {
  take(Fairness::optional, 0, {}, [&] { return std::string(operation.point->name); });
  ordered_ = operation.point;
  for (const ActorId actor : operation.actors) {
    if (!is_down(actor)) {
      handle(actor, {}, {}, operation.order);
    }
  }
}

bool Stepper::strikes_if_ordered(const FaultPoint& point) {
  if (&point == ordered_ && !std::exchange(has_operated_, true)) {
    const std::size_t rule = index_of(point, layout_->rules());
    layout_->note_chance(rule);
    spend(rule);
    trace(TraceEvent::Kind::fault, self(), {}, {}, point.name);
  }
  return &point == ordered_;
}

std::vector<ActorId> Stepper::targets(FaultKind kind) const {
  std::vector<ActorId> nodes = system_->fallible_nodes();
  std::erase_if(nodes, [&](ActorId node) { return !layout_->may_strike(index_of(kind), node); });
  return nodes;
}

std::vector<ActorId> Stepper::choose_some(const std::vector<ActorId>& nodes) {
  if (nodes.size() > max_nodes_in_a_subset) {
    throw_too_many_steps();
  }
  const std::uint32_t subset = 1 + attempt_->choose((std::size_t{1} << nodes.size()) - 1);
  std::vector<ActorId> chosen;
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    if (((subset >> index) & 1U) != 0) {
      chosen.push_back(nodes[index]);
    }
  }
  return chosen;
}

void Stepper::disconnect() {
  std::vector<Cell> slots;
  for (const Cell cell : layout_->sources()) {
    if (layout_->name(cell).kind == CellKind::connection) {
      slots.push_back(cell);
    }
  }
  if (slots.empty()) {
    return;
  }
  const Cell cell = slots[attempt_->choose(slots.size())];
  const CellName& name = layout_->name(cell);
  const auto& before = attempt_->read<ConnectionCell>(cell);
  const std::size_t rule = index_of(FaultKind::disconnect);
  if (before.broken == Break::none && ((before.opener.open && layout_->may_strike(rule, name.first)) ||
                                       (before.acceptor.open && layout_->may_strike(rule, name.second)))) {
    take_and_tell(Fairness::optional, 0, name.first, [&] { return "disconnect of " + layout_->text(cell); });
    auto& connection = attempt_->write<ConnectionCell>(cell);
    connection.broken = Break::silent;
    connection.settle();
  }
}

void Stepper::partition() {
  Fault fault{.kind = FaultKind::partition, .nodes = choose_some(targets(FaultKind::partition))};
  fault.direction = static_cast<Direction>(attempt_->choose(3));
  const Cut cut{fault.nodes, fault.direction};
  CutsCell::Blocked blocked;
  for (std::uint32_t index = 0; index < layout_->routes().size(); ++index) {
    const ActorId from = system_->node_of(layout_->routes()[index].from);
    const ActorId to = system_->node_of(layout_->routes()[index].to);
    for (const auto& way : {std::pair{from, to}, std::pair{to, from}}) {
      if (cut.blocks(way.first, way.second)) {
        blocked.insert(way);
      }
    }
  }
  if (!blocked.empty()) {
    take_and_tell(Fairness::optional, 0, fault.nodes.front(), [&] { return fault.text(system_->names()); });
    attempt_->write<CutsCell>(layout_->cuts().value_or(0)).cuts.insert(std::move(blocked));
  }
}

void Stepper::repair(Cell cell) {
  if (const auto& cuts = attempt_->read<CutsCell>(cell).cuts; !cuts.empty()) {
    take_and_tell(Fairness::eventual, scramble(cell), {}, [] { return "partition ends"; });
    auto& remaining = attempt_->write<CutsCell>(cell).cuts;
    remaining.erase(std::next(remaining.begin(), choose_openly(remaining.size())));
  }
}

void Stepper::stop_nodes(FaultKind kind) {
  const std::vector<ActorId> nodes = targets(kind);
  const Fault fault{
      .kind = kind,
      .nodes = kind == FaultKind::power_loss ? choose_some(nodes) : std::vector{nodes[attempt_->choose(nodes.size())]}};
  if ((kind == FaultKind::restart || kind == FaultKind::crash) && is_down(fault.nodes.front())) {
    return;
  }
  take_and_tell(Fairness::optional, 0, fault.nodes.front(), [&] { return fault.text(system_->names()); });
  for (const ActorId node : fault.nodes) {
    if (!is_down(node)) {
      stop_node(node, kind);
    }
    damage_disk(node, kind);
  }
}

void Stepper::stop_node(ActorId node, FaultKind kind) {
  const std::vector<ActorId> residents = system_->actors_on(node);
  for (const ActorId actor : kind == FaultKind::restart ? residents : std::vector<ActorId>{}) {
    handle(actor, {}, {}, Stop{});
    drain_calls();
  }
  const Break sudden = kind == FaultKind::crash ? Break::reset : Break::silent;
  for (const Cell cell : layout_->sources()) {
    const CellName& name = layout_->name(cell);
    for (const bool of_acceptor : {false, true}) {
      if (name.kind == CellKind::connection && system_->node_of(of_acceptor ? name.second : name.first) == node) {
        attempt_->post(cell, CloseEnd{of_acceptor, kind == FaultKind::restart ? Break::none : sudden});
      }
    }
  }
  auto& machine = attempt_->write<NodeCell>(layout_->node(node).value_or(0));
  machine.up = false;
  ++machine.incarnation;
  for (const ActorId actor : residents) {
    attempt_->post(Layout::actor(actor), Wipe{});
    if (const std::optional<Cell> work = layout_->work(); work && system_->actor(actor).placement.awaited) {
      attempt_->write<WorkCell>(*work).unfinished.insert(actor);
    }
    enter(actor, {}, {});
    observe(ValueView::of(Died{actor}));
  }
}

void Stepper::damage_disk(ActorId node, FaultKind kind) {
  if (const std::optional<Cell> cell = layout_->disk(node)) {
    enter(node, {}, {});
    const auto lost = [&](std::uint32_t unsynced) { return choose_openly(unsynced + 1); };
    if (attempt_->write<Disk>(*cell).suffer(kind, lost, *this)) {
      reach(crash_between_write_and_sync);
    }
  }
}

void Stepper::restart(Cell cell) {
  if (attempt_->read<NodeCell>(cell).up) {
    return;
  }
  const ActorId node = layout_->name(cell).first;
  take_and_tell(Fairness::eventual, scramble(cell), node, [] { return "starts again"; });
  auto& machine = attempt_->write<NodeCell>(cell);
  machine.up = true;
  create_actors(node);
  for (const ActorId actor : system_->actors_on(node)) {
    handle(actor, {}, {}, Start{machine.incarnation, 0});
  }
}

}  // namespace weir::detail
