#pragma once

#include <span>

#include <weir/kafka/detail/client_config.hpp>
#include "group_requests.hpp"

namespace weir::kafka {

/// Each member's partitions, ascending, in the order of the subscriptions, which are sorted by member. `topics` has the
/// topic of each partition, or no name for one that does not exist.
std::vector<Partitions> assign(Assignor assignor, std::span<const Subscription> subscriptions,
                               std::span<const Name> topics);

}  // namespace weir::kafka
