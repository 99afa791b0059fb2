#include <fmt/format.h>

#include <weir/detail/dispatch.hpp>
#include <weir/detail/layout.hpp>
#include <weir/errors.hpp>

namespace weir {

Bounds Bounds::of(const Experiment& experiment) {
  std::uint32_t early_timeouts = 0;
  for (const FaultKind kind : time_faults) {
    const FaultRule& rule = experiment.rules()[index_of(kind)];
    early_timeouts = std::max(early_timeouts, rule.allowed ? rule.count.value_or(1) : 0);
  }
  const Scenario& scenario = experiment.scenario();
  return {scenario.early_timeouts.value_or(early_timeouts),
          scenario.queue_bound.value_or(experiment.protocol().queue_bound),
          scenario.connection_bound.value_or(Bounds{}.connections),
          scenario.late_links.value_or(experiment.protocol().late_links)};
}

namespace detail {
namespace {

class CellView final : public SystemView {
 public:
  CellView(const Layout& layout, const std::function<const Value&(Cell)>& cells)
      : SystemView(layout.system()), layout_(&layout), cells_(&cells) {}

 private:
  [[nodiscard]] const Value& live_state(ActorId id) const override {
    return (*cells_)(Layout::actor(id)).as<ActorCell>().state;
  }
  [[nodiscard]] const Disk* disk_of(ActorId node) const override {
    const std::optional<Cell> cell = layout_->disk(node);
    return cell ? &(*cells_)(*cell).as<Disk>() : nullptr;
  }

  const Layout* layout_;
  const std::function<const Value&(Cell)>* cells_;
};

/// A message that must arrive takes the place of an equal one that need not.
void add_to_set(std::multiset<InFlightMessage>& set, const InFlightMessage& in_flight) {
  InFlightMessage twin = in_flight;
  twin.echo = !twin.echo;
  set.erase(twin);
  if (!set.contains(in_flight)) {
    set.insert(in_flight);
  }
}

}  // namespace

void ConnectionCell::settle() {
  if (!accepted && acceptor.inbound.empty() && (!opener.open || broken != Break::none)) {
    acceptor.open = false;  // It never knew of the connection, so there is nothing to tell.
  }
  accepted = accepted && acceptor.open;
  if (is_free()) {
    *this = {};
  }
}

Layout::Layout(const System& system, const FaultRules& rules, const Bounds& bounds, LayoutOptions options)
    : system_(&system),
      rules_(&rules),
      bounds_(bounds),
      options_(options),
      routes_(system),
      is_lossy_(lossy_routes(routes_, rules)),
      claims_(system) {
  system.validate();
  for (const ActorId id : system.ids()) {
    if (system.actor(id).is_opaque) {
      throw InputError(system.name(id) +
                       " is opaque: check has to copy and compare every actor's state, so this system can only be run");
    }
    add({CellKind::actor, id}, ActorCell{});
  }
  add_nodes();
  add_links();
  add_controls();
  for (Cell cell = 0; cell < size(); ++cell) {
    sources_.push_back(cell);
  }
  if (claims_.of_liveness() != 0) {
    owed_ = add({CellKind::owed}, OwedCell{claims_.owed_at_first()});
  }
  for (std::uint32_t index = 0; index < system.monitors().size(); ++index) {
    const System::Monitor& monitor = system.monitors()[index];
    if (!monitor.claim && (monitor.role != System::Role::observer || monitor.initial.view().type->is_empty ||
                           options.with_stateful_observers)) {
      monitors_.push_back(add({CellKind::monitor, {}, {}, index}, monitor.initial));
    }
  }
}

Cell Layout::add(const CellName& name, Value blank) {
  cells_.emplace(name, size());
  names_.push_back(name);
  blank_.push_back(std::move(blank));
  return size() - 1;
}

void Layout::add_nodes() {
  for (const ActorId id : system_->ids()) {
    const auto stops = [&](FaultKind kind) { return may_strike(index_of(kind), id); };
    if (system_->node_of(id) == id && std::ranges::any_of(stopping_faults, stops)) {
      add({CellKind::node, id}, NodeCell{});
    }
    if (system_->actor(id).placement.disk) {
      add({CellKind::disk, id}, Disk{id, {}, {}});
    }
  }
}

void Layout::add_links() {
  for (std::uint32_t index = 0; index < routes_.size(); ++index) {
    const System::Route& route = routes_[index];
    route_cells_.push_back(size());
    if (!route.is_connection) {
      add({CellKind::datagrams, route.from, route.to}, DatagramCell{});
    }
    for (std::uint32_t slot = 0; route.is_connection && slot < bounds_.connections; ++slot) {
      add({CellKind::connection, route.from, route.to, slot}, ConnectionCell{});
    }
  }
}

void Layout::add_controls() {
  BudgetCell budget;
  for (const FaultRule& rule : *rules_) {
    budget.left.push_back(rule.allowed ? rule.count.value_or(1) : 0);
  }
  budget.left.push_back(bounds_.early_timeouts);
  if (budget.left[index_of(FaultKind::partition)] > 0) {
    cuts_ = add({CellKind::cuts}, CutsCell{});
  }
  if (std::ranges::any_of(system_->actors(),
                          [](const System::Actor& one) { return one.placement.awaited || reads_back(one); })) {
    work_ = add({CellKind::work}, WorkCell{});
  }
  if (work_ || claims_.of_liveness() != 0 ||
      std::ranges::any_of(budget.left, [](std::uint32_t left) { return left > 0; })) {
    budget_ = add({CellKind::budget}, std::move(budget));
  }
}

bool Layout::may_strike(std::size_t rule, ActorId actor) const {
  const ActorId node = system_->node_of(actor);
  const bool spares_reliable = rule < fault_kinds.size() && !is_datagram_fault(static_cast<FaultKind>(rule));
  return system_->may_strike((*rules_)[rule], node) && (*rules_)[rule].count != 0U &&
         !(spares_reliable && system_->actor(node).placement.reliable);
}

bool Layout::has_guards() const {
  return std::ranges::any_of(system_->actors(), [](const System::Actor& one) { return one.handlers->has_guards(); });
}

// A message that waits for a sync is only late, or if its process ends, lost. So its link has to allow for that anyway.
bool Layout::stores_at_once(ActorId actor) const {
  const auto may = [&](FaultKind kind) { return may_strike(index_of(kind), actor); };
  const bool may_stop = std::ranges::any_of(stopping_faults, may);
  for (std::uint32_t index = 0; index < routes_.size(); ++index) {
    const System::Route& route = routes_[index];
    if (route.from == actor && !route.is_connection && !route.link.is_set && (route.link.ordered || may_stop)) {
      return false;
    }
  }
  return !may(FaultKind::power_loss);
}

Truths Layout::truths_in(const std::function<const Value&(Cell)>& cells) const {
  return claims_.bounded_truths_in(CellView(*this, cells));
}

std::optional<Cell> Layout::find(const CellName& name) const {
  const auto found = cells_.find(name);
  return found == cells_.end() ? std::nullopt : std::optional(found->second);
}

std::string Layout::text(Cell cell) const {
  const CellName& name = names_[cell];
  std::string first = name.first.text(system_->names());
  switch (name.kind) {
    case CellKind::actor:
      return first;
    case CellKind::node:
      return "the node of " + first;
    case CellKind::disk:
      return "the disk of " + first;
    case CellKind::datagrams:
      return fmt::format("{}>{}", first, name.second.text(system_->names()));
    case CellKind::connection:
      return ConnectionId{name.first, name.second, static_cast<std::uint16_t>(name.index)}.text(system_->names());
    case CellKind::monitor:
      return fmt::format("the monitor {}", blank_[cell].view().type_name());
    case CellKind::budget:
      return "budgets";
    case CellKind::work:
      return "work";
    case CellKind::owed:
      return "the claims that are owed";
    case CellKind::cuts:
      break;
  }
  return "partitions";
}

void Layout::apply(Cell cell, Value& value, const Value& change, Observations& observations) const {
  const CellName& name = names_[cell];
  if (name.kind == CellKind::monitor) {
    judge(name.index, value, change, observations);
  } else if (name.kind == CellKind::actor) {
    value = ActorCell{};
  } else if (name.kind == CellKind::datagrams) {
    const InFlightMessage& in_flight = change.as<Transmit>().in_flight;
    const Link& link = this->link(name);
    auto& datagrams = value.as<DatagramCell>();
    if (link.is_set) {
      add_to_set(datagrams.unordered, in_flight);
    } else if (link.ordered) {
      enqueue(datagrams.queue, in_flight, observations);
    } else if (!(link.repeating || in_flight.keep_alive) || !datagrams.unordered.contains(in_flight)) {
      datagrams.unordered.insert(in_flight);
      observations.cut_off = datagrams.unordered.size() > bounds_.queue ? CutOff::queue : observations.cut_off;
    }
  } else if (auto& connection = value.as<ConnectionCell>(); const auto* transmit = change.get_if<Transmit>()) {
    if (connection.carries()) {
      enqueue(connection.end(transmit->to_acceptor).inbound, transmit->in_flight, observations);
    }
  } else if (const auto& close = change.as<CloseEnd>(); connection.end(close.of_acceptor).open) {
    connection.end(close.of_acceptor) = {};
    connection.broken = connection.broken == Break::none ? close.breaks : connection.broken;
    connection.settle();
  }
}

void Layout::enqueue(std::vector<InFlightMessage>& queue, const InFlightMessage& in_flight,
                     Observations& observations) const {
  if (!in_flight.keep_alive || std::ranges::find(queue, in_flight) == queue.end()) {
    queue.push_back(in_flight);
    observations.cut_off = queue.size() > bounds_.queue ? CutOff::queue : observations.cut_off;
  }
}

void Layout::judge(std::uint32_t index, Value& monitor, const Value& fact, Observations& observations) const {
  const System::Monitor& spec = system_->monitors()[index];
  Judge judge(system_->names());
  const InHandler in_handler(spec.name.empty() ? "an observer" : spec.name, fact.view().type->name);
  spec.handlers->find (*fact.view().type)(monitor.data(), judge, fact.view());
  if (const std::optional<Violation>& violation = judge.violation(); violation && !observations.violation) {
    observations.violation.emplace(*violation).property = spec.name;
  }
  if (judge.times_exercised() > 0 && std::ranges::find(observations.exercised, index) == observations.exercised.end()) {
    observations.exercised.push_back(index);
  }
  observations.probes.insert(observations.probes.end(), judge.reached().begin(), judge.reached().end());
}

}  // namespace detail
}  // namespace weir
