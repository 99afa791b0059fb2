// What a predicate sees of a whole system, between two steps.
#pragma once

#include <algorithm>
#include <functional>
#include <ranges>
#include <weir/detail/disk.hpp>

namespace weir {

class System;

/// Every actor's state, to read. An actor whose process is down has its first value, as it will when it starts again.
class SystemView {
 public:
  SystemView(const SystemView&) = delete;
  SystemView& operator=(const SystemView&) = delete;

  /// Throws ModelError if the actor has another type.
  template <class A>
  [[nodiscard]] const A& actor(ActorId id) const {
    return state_of(id).as<A>();
  }
  /// Those of this type. Throws ModelError if there is none, since a predicate over none would always hold.
  template <class A>
  [[nodiscard]] std::vector<ActorId> ids() const {
    return ids_of(detail::type_of<A>);
  }
  /// The same as a range of `const A&`.
  template <class A>
  [[nodiscard]] auto all() const {
    return std::views::transform(states_of(detail::type_of<A>),
                                 [](const void* state) -> const A& { return *static_cast<const A*>(state); });
  }
  /// What `Context::load` would give that actor.
  template <class T>
  [[nodiscard]] std::optional<T> stored(ActorId id) const {
    const Value* const value = cell_of(id);
    return value != nullptr ? std::optional(value->as<T>()) : std::nullopt;
  }
  [[nodiscard]] bool is_up(ActorId id) const;

 protected:
  explicit SystemView(const System& system) : system_(&system) {}
  ~SystemView() = default;

  /// Empty while it is down.
  [[nodiscard]] virtual const Value& live_state(ActorId id) const = 0;
  /// Null if the node has none.
  [[nodiscard]] virtual const detail::Disk* disk_of(ActorId node) const = 0;

 private:
  /// A simulation asks for these several times after every step.
  using States = std::vector<const void*, detail::PoolAllocator<const void*>>;

  void require_known(ActorId id) const;
  [[nodiscard]] const Value& state_of(ActorId id) const;
  [[nodiscard]] const Value* cell_of(ActorId id) const;
  [[nodiscard]] std::vector<ActorId> ids_of(const detail::Type& type) const;
  [[nodiscard]] States states_of(const detail::Type& type) const;

  const System* system_;
};

/// It may depend only on what it sees and on what it has captured by value.
using StatePredicate = std::function<bool(const SystemView&)>;

/// `holds(actor)` for each actor of this type.
template <class A, class Test>
StatePredicate every_actor(Test holds) {
  return [holds](const SystemView& view) { return std::ranges::all_of(view.all<A>(), holds); };
}

/// `holds(actor)` for at least one.
template <class A, class Test>
StatePredicate some_actor(Test holds) {
  return [holds](const SystemView& view) { return std::ranges::any_of(view.all<A>(), holds); };
}

/// `holds(one, other)` for any two different actors of this type, in either order.
template <class A, class Test>
StatePredicate every_pair(Test holds) {
  return [holds](const SystemView& view) {
    const auto all = view.all<A>();
    return std::ranges::all_of(all, [&](const A& one) {
      // Two actors that are down have first values of their own, so no two share an address.
      return std::ranges::all_of(all, [&](const A& other) { return &one == &other || holds(one, other); });
    });
  };
}

}  // namespace weir
