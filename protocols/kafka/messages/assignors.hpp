#pragma once

#include <weir/kafka/detail/client_config.hpp>
#include "group_requests.hpp"

namespace weir::kafka {

/// Each member's partitions, ascending, in the order of the subscriptions, which are sorted by member.
std::vector<Partitions> assign(Assignor assignor, std::span<const Subscription> subscriptions,
                               std::uint32_t partitions_per_topic);

}  // namespace weir::kafka
