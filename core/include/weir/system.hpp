#pragma once

#include <algorithm>
#include <memory>
#include <weir/detail/opaque.hpp>
#include <weir/view.hpp>

namespace weir {

/// An actor that is an ordinary class: it need not be copyable, and lists no fields. `make` gives a
/// `std::unique_ptr` to a new one each time that its process starts. It can be simulated, but not checked.
template <class Make>
auto opaque(Make make) {
  return detail::Opaque<typename std::invoke_result_t<Make>::element_type>(std::move(make));
}

/// For an actor that holds another and passes on what it does not change: the other's inputs, and these.
template <class A, class... More>
using InputsOf = boost::mp11::mp_append<typename detail::ListedInputs<A>::type, Inputs<More...>>;
template <class Input, class A>
concept HandledBy = detail::Handles<A, Context, Input>;

/// A time that the simulator draws evenly from a range.
struct Latency {
  Duration least{100};
  Duration most{1000};

  bool operator==(const Latency&) const = default;
};

struct Placement {
  ActorId beside;               ///< Shares this actor's node: process, disk and clock. Else a node of its own.
  std::optional<Latency> disk;  ///< The node has a disk, whose syncs take this long.
  bool reliable = false;        ///< The node stands outside the fault model.
  bool awaited = false;         ///< The read-back starts only once this actor has called `finish`.
  /// What a sync takes longer for each record that it covers.
  std::chrono::nanoseconds write_time{};
  /// Of all that the node sends on links that have a bandwidth. 0: unlimited.
  std::uint64_t bytes_per_second = 0;
  /// The node stands for a real process, which a fault can only stop or pause.
  bool is_program = false;
};

struct Link {
  Latency latency;
  std::uint64_t bytes_per_second = 0;  ///< Each way. 0: unlimited.
  ActorId via;                         ///< An actor that gets the traffic instead, such as a proxy.

  // What datagrams do by nature, with no fault.
  bool ordered = true;
  bool lossy = false;      ///< Any may be lost, until faults stop.
  bool repeating = false;  ///< Any may arrive any number of times.
  /// As in a specification: a message joins a set and stays there, to be received any number of times or, while a
  /// fault could strike, never. To send it again adds no state, and nor does a loss.
  bool is_set = false;
};

namespace detail {

/// A property that is a predicate over the actors' states.
struct Claim {
  enum class Kind : std::uint8_t { invariant, sometimes, eventually, leads_to };

  Kind kind = Kind::invariant;
  StatePredicate condition;
  StatePredicate trigger;  ///< Of `leads_to`.
};

}  // namespace detail

/// How long a simulation waits, once faults have stopped, before `progress` is broken.
struct Patience {
  Duration time = std::chrono::hours(1);
  std::uint64_t events = 10'000'000;
};

/// Actors, the links between them and the monitors that judge them: all that one run needs.
class System {
 public:
  struct Actor {
    Value initial;
    const detail::Handlers<Context>* handlers = nullptr;
    ActorId node;
    Placement placement;
    bool is_opaque = false;
  };
  struct Route {
    ActorId from;
    ActorId to;
    Link link;
    bool is_connection = false;
  };
  /// `watched`: it is judged and reported, but has no say in the verdict.
  enum class Role : std::uint8_t { promised, offered, observer, watched };
  struct Monitor {
    std::string_view name;
    std::string_view holds_when;
    Value initial;
    const detail::Handlers<Judge>* handlers = nullptr;
    Role role = Role::promised;
    std::string_view why_not_promised;
    std::shared_ptr<const detail::Claim> claim;  ///< Then it reads no facts.
  };
  struct Constraint {
    std::string_view name;
    StatePredicate allows;
  };
  /// When its time comes, the `actors` are given `order`, and in that step the point fails for whoever asks. It counts
  /// as having struck only if someone does. One that goes on for days gives `end` too, or else stops nodes.
  struct Operation {
    const FaultPoint* point = nullptr;
    std::vector<ActorId> actors;
    Value order;
    Value end;
    std::vector<ActorId> stopped;
  };
  /// Actors that change places together, such as an application and its client.
  using Unit = std::vector<ActorId>;

  static constexpr std::size_t max_actors = 1024;

  template <class A>
  ActorId add(std::string name, A actor, const Placement& placement = {}) {
    const ActorId id = reserve(std::move(name), placement);
    place(id, std::move(actor));
    return id;
  }
  /// An id for an actor that `place` gives later, so that actors can name each other.
  ActorId reserve(std::string name, const Placement& placement = {});
  /// Also swaps one actor of a protocol for another.
  template <class A>
  void place(ActorId id, A actor) {
    Actor& slot = actors_.at(id.index);
    slot.is_opaque = detail::is_a<A, detail::Opaque>;
    slot.initial = Value(std::move(actor));
    slot.handlers = &detail::handlers_of<A, Context>();
    has_interchangeable_connections_ = false;
  }

  /// Puts `Outer{inner}` in the place of each actor of type `Inner`.
  template <class Inner, class Outer>
  void wrap() {
    const auto is_inner = [&](ActorId id) { return actor(id).initial.template get_if<Inner>() != nullptr; };
    if (std::ranges::none_of(ids_, is_inner)) {
      throw_nothing_to_change("actor", detail::type_of<Inner>.name);
    }
    for (const ActorId id : ids_) {
      if (is_inner(id)) {
        place(id, Outer{actor(id).initial.template as<Inner>()});
      }
    }
  }

  /// What `Context::settings` returns for this type. It is immutable, and outside every actor's state.
  template <class Settings>
  void configure(Settings settings) {
    configure(std::array{ActorId{}}, std::move(settings));
  }
  /// The same for these actors alone. For them it takes the place of what all were given.
  template <class Settings>
  void configure(std::span<const ActorId> actors, Settings settings) {
    store_settings(detail::settings_column<Settings>, actors, std::make_shared<const Settings>(std::move(settings)));
  }
  template <class Settings>
  void configure(ActorId actor, Settings settings) {
    configure(std::array{actor}, std::move(settings));
  }

  /// `from` may open connections to `to`.
  void allow_connections(ActorId from, ActorId to, const Link& link = {});
  /// `from` may send datagrams to `to`.
  void allow_datagrams(ActorId from, ActorId to, const Link& link = {});
  /// Datagrams each way between any two of these.
  void allow_datagrams(std::span<const ActorId> peers, const Link& link = {});

  // Properties that are predicates. They are promised, and `holds_when` says what they mean in words.

  /// True after every step.
  void invariant(std::string_view name, StatePredicate predicate, std::string_view holds_when = {});
  /// True at some point of some run. A search that finds no such state is inconclusive.
  void sometimes(std::string_view name, StatePredicate predicate, std::string_view holds_when = {});
  /// True at some point of every fair run in which faults stop.
  void eventually(std::string_view name, StatePredicate predicate, std::string_view holds_when = {});
  /// In every such run, whenever `trigger` is true, `outcome` is true then or later.
  void leads_to(std::string_view name, StatePredicate trigger, StatePredicate outcome,
                std::string_view holds_when = {});
  /// `check` goes on only from states in which this is true. A simulation needs no such bound, and ignores it.
  void constrain(std::string_view name, StatePredicate allows);

  /// A property that these settings promise.
  template <class M>
  void promise(M monitor) {
    watch(std::move(monitor), M::name, Role::promised, {});
  }
  /// A property that is checked only when asked for by name.
  template <class M>
  void offer(M monitor, std::string_view why_not_promised) {
    watch(std::move(monitor), M::name, Role::offered, why_not_promised);
  }
  /// A monitor that only reaches probes or measures. The checker leaves it out if it has state.
  template <class M>
  void observe(M monitor) {
    watch(std::move(monitor), {}, Role::observer, {});
  }
  /// A property that does not apply here: reports name it with the reason, which must outlive them.
  void waive(std::string_view property, std::string_view reason);
  void promise_progress(Patience patience = {});
  /// Promises the property unless there is a reason not to.
  template <class M>
  void promise_unless(M monitor, std::string_view reason) {
    watch(std::move(monitor), M::name, reason.empty() ? Role::promised : Role::offered, reason);
  }
  /// What an operator does, such as adding partitions. Seeds draw it, and timelines place it.
  void add_operation(Operation operation) { operations_.push_back(std::move(operation)); }
  /// These settings survive a fault kind beyond those of `Protocol::faults`.
  void claim_to_survive(FaultKind kind) { claims_.push_back(kind); }

  /// What these settings take for granted beyond `Protocol::assumptions`. The sentence must outlive the reports.
  void assume(std::string_view sentence) { assumptions_.push_back(sentence); }
  /// These units behave alike, so `check --symmetry` may merge states that differ only by a swap.
  void interchangeable(std::vector<Unit> units) { symmetries_.push_back(std::move(units)); }
  /// Each actor is a unit.
  template <std::same_as<std::vector<ActorId>> Actors>
  void interchangeable(const Actors& actors) {
    std::vector<Unit>& units = symmetries_.emplace_back();
    std::ranges::transform(actors, std::back_inserter(units), [](ActorId id) { return Unit{id}; });
  }
  /// Nothing that these actors do depends on which slot a connection has, so `check` may number them anew. That says
  /// nothing of an actor that is placed later, which takes it back.
  void interchangeable_connections() { has_interchangeable_connections_ = true; }
  /// The run begins in one of `count` ways, the same for all actors: see `Start::variant`.
  void set_variants(std::uint16_t count) { variants_ = count; }
  /// A simulation ends after this many handler calls.
  void stop_after(std::uint64_t events) { event_limit_ = events; }

  /// Real programs take part. Faults are then paced for the wall clock, and the properties that were not asked for are
  /// watched.
  void mark_as_served(Patience of_read_back, bool has_virtual_time) {
    is_served_ = true;
    has_virtual_time_ = has_virtual_time;
    patience_ = of_read_back;
  }

  /// How long the served cluster takes to replace a node that has fallen silent. Some paced faults outlast that.
  void set_failover_time(Duration time) { failover_time_ = time; }

  void set_timeline(std::vector<Incident> timeline) { timeline_ = std::move(timeline); }
  /// A simulation draws only these of the allowed faults, if any of them is allowed.
  void focus_on(std::vector<std::string_view> faults) { focus_ = std::move(faults); }
  void add_monitor(const Monitor& monitor) { monitors_.push_back(monitor); }
  /// These count as promised.
  void demand(std::span<const std::string_view> properties);
  /// Keeps the named properties, or with no names the promised ones.
  void select_properties(std::span<const std::string> names);
  /// Throws ModelError for an actor without a value, or with two inputs of one name, and for interchangeable actors
  /// whose settings may differ.
  void validate() const;

  [[nodiscard]] Names names() const { return names_; }
  [[nodiscard]] const std::string& name(ActorId id) const { return names_[id.index]; }
  /// An empty id if there is no such actor.
  [[nodiscard]] ActorId find(std::string_view name) const;
  [[nodiscard]] std::span<const ActorId> ids() const { return ids_; }
  [[nodiscard]] std::span<const Actor> actors() const { return actors_; }
  [[nodiscard]] const Actor& actor(ActorId id) const { return actors_[id.index]; }
  [[nodiscard]] ActorId node_of(ActorId id) const { return actors_[id.index].node; }
  /// The nodes that faults can strike.
  [[nodiscard]] std::vector<ActorId> fallible_nodes() const;
  /// A node goes by the name of any actor on it.
  [[nodiscard]] bool is_named(ActorId node, std::span<const std::string> targets) const;
  [[nodiscard]] bool may_strike(const FaultRule& rule, ActorId node) const {
    return rule.allowed && (rule.targets.empty() || is_named(node, rule.targets));
  }
  [[nodiscard]] std::vector<ActorId> nodes_named(std::span<const std::string> targets) const;
  [[nodiscard]] std::vector<ActorId> actors_on(ActorId node) const;
  [[nodiscard]] std::span<const Route> routes() const { return routes_; }
  [[nodiscard]] std::span<const Monitor> monitors() const { return monitors_; }
  [[nodiscard]] std::span<const Constraint> constraints() const { return constraints_; }
  [[nodiscard]] std::span<const std::vector<Unit>> symmetries() const { return symmetries_; }
  [[nodiscard]] bool has_interchangeable_connections() const { return has_interchangeable_connections_; }
  [[nodiscard]] std::span<const Operation> operations() const { return operations_; }
  /// Null if this system has nothing that the point could act on.
  [[nodiscard]] const Operation* operation_of(const FaultPoint& point) const {
    const auto found = std::ranges::find(operations_, &point, &Operation::point);
    return found != operations_.end() ? &*found : nullptr;
  }
  [[nodiscard]] std::span<const FaultKind> claims() const { return claims_; }
  [[nodiscard]] std::span<const Incident> timeline() const { return timeline_; }
  [[nodiscard]] const std::vector<std::string_view>& focus() const { return focus_; }
  [[nodiscard]] std::span<const std::string_view> assumptions() const { return assumptions_; }
  [[nodiscard]] std::uint16_t variants() const { return variants_; }
  [[nodiscard]] std::optional<std::uint64_t> event_limit() const { return event_limit_; }
  [[nodiscard]] std::optional<Duration> failover_time() const { return failover_time_; }
  [[nodiscard]] bool is_served() const { return is_served_; }
  /// Its programs are traced, so it has many seeds, and long faults cost little.
  [[nodiscard]] bool has_virtual_time() const { return has_virtual_time_; }
  [[nodiscard]] bool checks_progress() const { return checks_progress_; }
  /// Assertions are always checked, but a report lists them only if they were asked for by name.
  [[nodiscard]] bool reports_assertions() const { return reports_assertions_; }
  [[nodiscard]] Patience patience() const { return patience_; }
  [[nodiscard]] std::span<const detail::Configured> settings() const { return settings_; }

 private:
  [[noreturn]] static void throw_nothing_to_change(std::string_view kind, std::string_view name);
  void store_settings(std::atomic<std::uint32_t>& column, std::span<const ActorId> actors,
                      const std::shared_ptr<const void>& settings);
  void require_alike(ActorId one, ActorId other) const;
  void add_claim(std::string_view name, std::string_view holds_when, detail::Claim claim);

  template <class M>
  void watch(M monitor, std::string_view name, Role role, std::string_view why_not_promised);

  std::vector<std::string> names_;
  std::vector<ActorId> ids_;
  std::vector<Actor> actors_;
  std::vector<Route> routes_;
  std::vector<Monitor> monitors_;
  std::vector<Constraint> constraints_;
  std::vector<std::vector<Unit>> symmetries_;
  std::vector<Operation> operations_;
  std::vector<FaultKind> claims_;
  std::vector<Incident> timeline_;
  std::vector<std::string_view> focus_;
  std::vector<std::string_view> assumptions_;
  std::vector<detail::Configured> settings_;
  std::uint16_t variants_ = 1;
  std::optional<std::uint64_t> event_limit_;
  std::optional<Duration> failover_time_;
  bool has_interchangeable_connections_ = false;
  bool is_served_ = false;
  bool has_virtual_time_ = false;
  bool checks_progress_ = false;
  bool reports_assertions_ = false;
  Patience patience_;
};

// Not inline, so that a library can compile it for its monitors once.
template <class M>
void System::watch(M monitor, std::string_view name, Role role, std::string_view why_not_promised) {
  std::string_view holds_when;
  if constexpr (requires { M::holds_when; }) {
    holds_when = M::holds_when;
  }
  monitors_.push_back(
      {name, holds_when, Value(std::move(monitor)), &detail::handlers_of<M, Judge>(), role, why_not_promised});
}

}  // namespace weir
