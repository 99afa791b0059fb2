#pragma once

#include "coordinator_log.hpp"
#include "replica_manager.hpp"

namespace weir::kafka {

/// Keeps the coordinators beside a broker informed of the internal partitions that it leads.
struct HostedCoordinators {
  std::vector<LeaderStatus> told;  ///< Of each internal partition.

  void on_image(Context& ctx, const ReplicaManager& manager);
  void tell_of_changes(Context& ctx, const ReplicaManager& manager);
};
BOOST_DESCRIBE_STRUCT(HostedCoordinators, (), (told))

}  // namespace weir::kafka
