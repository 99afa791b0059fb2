#pragma once

#include <vector>
#include <weir/ids.hpp>

namespace weir::programs {

/// The actors that stand for the user's programs.
struct Programs {
  ActorId workload;
  std::vector<ActorId> consumers;
  /// Only with consumers and no real producer. It is reserved, and the protocol places it. It sends the tokens of rank
  /// 0, and then calls the workload with `detail::Exited{}`, which vouches for them all.
  ActorId modelled_producer;
};

}  // namespace weir::programs
