#include "hosted_coordinators.hpp"

namespace weir::kafka {

void HostedCoordinators::on_image(Context& ctx, const ReplicaManager& manager) {
  const std::size_t first_new = told.empty() ? 0 : told.back().partition.value + 1U;
  for (const Replica& replica : std::span(manager.replicas).subspan(first_new)) {
    if (replica.state.is_internal()) {
      told.push_back({replica.log.partition});
    }
  }
  // A coordinator must know that it is deposed before any other news can make it write.
  tell_of_changes(ctx, manager);
  const BrokerActors& beside = cluster(ctx).actors[manager.peers.self.value];
  for (const ActorId coordinator : {beside.group_coordinator, beside.transaction_coordinator}) {
    if (coordinator) {
      ctx.call(coordinator, manager.metadata());
    }
  }
}

void HostedCoordinators::tell_of_changes(Context& ctx, const ReplicaManager& manager) {
  for (LeaderStatus& last : told) {
    const Replica& replica = manager[last.partition];
    if (!replica.leads && last.epoch == no_epoch) {
      continue;
    }
    const LeaderStatus now = replica.leads ? LeaderStatus{last.partition, replica.state.leader_epoch, replica.log.end(),
                                                          replica.log.high_watermark, !replica.is_under_min_isr(ctx)}
                                           : LeaderStatus{last.partition};
    if (now != last) {
      last = now;
      const BrokerActors& beside = cluster(ctx).actors[manager.peers.self.value];
      ctx.call(replica.state.topic == offsets_topic ? beside.group_coordinator : beside.transaction_coordinator, now);
    }
  }
}

}  // namespace weir::kafka
