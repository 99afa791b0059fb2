// Refuses a handler that the engine would never call, since a run without it could still pass.
#pragma once

#include <weir/monitor.hpp>

namespace weir::detail {

template <class Self, class Door, class Input>
concept Handles = requires(Self& self, Door& door, const Input& input) { self.on(door, input); };

template <class Self, class Door, class Parameter>
concept HasSignature = requires { static_cast<void (Self::*)(Door&, Parameter)>(&Self::on); } || requires {
  static_cast<void (Self::*)(Door&, Parameter) const>(&Self::on);
} || requires { static_cast<void (*)(Door&, Parameter)>(&Self::on); };

/// Even beside a template that takes every input. Only such a template has the volatile signature too.
template <class Self, class Door, class Input>
concept TakesMutable = (HasSignature<Self, Door, Input&> && !HasSignature<Self, Door, volatile Input&>) ||
                       (HasSignature<Self, Door, Input&&> && !HasSignature<Self, Door, volatile Input&&>);

template <class Self, class... Argument>
concept HasOn = requires(Self& self) { self.on(std::declval<Argument>()...); };

template <class Self, class Door, class Input>
concept MeansToHandle = HasOn<Self, Door&, Input&> || HasOn<Self, Door&, Input> || HasOn<Self, Input&> ||
                        HasOn<Self, Input&, Door&> || HasOn<Self, Door*, Input&> || HasOn<Self, Door, Input&>;

template <class Self, class Door, class Input>
constexpr bool check_signature() {
  constexpr bool is_sound =
      Handles<Self, Door, Input> ? !TakesMutable<Self, Door, Input> : !MeansToHandle<Self, Door, Input>;
  static_assert(is_sound, "weir: a handler is `on(Context&, const Input&)`; in any other form it is never called");
  return true;
}

template <class Self, class... Input>
constexpr bool check_actor(Inputs<Input...> /*listed*/) {
  return check_signature<Self, Context, Start>() && check_signature<Self, Context, Stop>() &&
         check_signature<Self, Context, Disconnected>() && check_signature<Self, Context, FinalRead>() &&
         check_signature<Self, Context, ValueView>() && (check_signature<Self, Context, Input>() && ...);
}

template <class Fact, class... Listed>
struct MustBeListed {
  static_assert((std::is_convertible_v<const Listed&, const Fact&> || ...),
                "weir: a monitor has a handler for a fact that is not in its Inputs");
  using type = void;
};

/// Overload resolution tries to convert this to the fact of each handler, which names them all.
template <class... Listed>
struct AnyFact {
  template <class Fact, class = typename MustBeListed<Fact, Listed...>::type>
  operator Fact&() const;  // NOLINT(*-explicit-*)
};

/// An actor is told at run time of an input that it did not list, but a monitor would just not hear of the fact.
template <class Self, class... Fact>
constexpr bool check_monitor(Inputs<Fact...> /*listed*/) {
  static_cast<void>(HasOn<Self, Judge&, AnyFact<Fact...>>);
  return (check_signature<Self, Judge, Fact>() && ...);
}

}  // namespace weir::detail
