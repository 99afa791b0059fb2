#pragma once

#include <weir/detail/activity.hpp>

#include "store/interner.hpp"

namespace weir::detail {

/// The state whose steps this thread is taking, if any.
inline constinit thread_local const Id* state_in_hand = nullptr;

/// Comes before any code of the user's, so that if that crashes, the way to the state can be found again.
inline void publish_place(const Interner& interner) {
  if (state_in_hand != nullptr) {
    published_place().store(interner.fingerprint(state_in_hand), std::memory_order_relaxed);
  }
}

}  // namespace weir::detail
