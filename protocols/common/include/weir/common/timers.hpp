#pragma once

#include <weir/actor.hpp>

namespace weir::common {

/// A timer that the checker fires only when nothing else can happen.
inline void when_idle(Context& ctx, Duration delay, Value&& timer) { ctx.timeout(delay, std::move(timer), ActorId{}); }

}  // namespace weir::common
