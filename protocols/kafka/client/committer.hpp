#pragma once

#include "../messages/channel.hpp"
#include "../messages/group_requests.hpp"
#include "subscription_state.hpp"

namespace weir::kafka {

struct CommitDue {};

/// Every style of commit comes to the same: something stores offsets, and this commits them, one request at a time.
struct Committer {
  ActorId application;
  CoordinatorCache coordinator;
  bool application_commits = false;
  bool application_waits = false;  ///< For the commit in flight.
  bool is_due = false;
  PartitionOffsets in_flight;
  PartitionOffsets strays;  ///< Stored for partitions that it does not own, which only a bug allows.
  Channel channel;

  void store(Context& ctx, SubscriptionState& state, PartitionOffset next);
  /// Stores all that the application has been given.
  void store_consumed(Context& ctx, SubscriptionState& state) const;
  void store_stray(Context& ctx, SubscriptionState& state, Partition partition);
  void commit(Context& ctx, const GroupMetadata& group, PartitionOffsets offsets);
  /// Notes the outcome, and tells the application if it waits. False if the member must give up its id.
  bool on(Context& ctx, SubscriptionState& state, const OffsetCommitResponse& response);
  void schedule(Context& ctx, const SubscriptionState& state, bool after_refusal = false) const;
};
BOOST_DESCRIBE_STRUCT(Committer, (),
                      (application, coordinator, application_commits, application_waits, is_due, in_flight, strays,
                       channel))

/// To librdkafka, an interval of 0 means that only a rebalance or a close commits.
bool commits_periodically(const Context& ctx);

}  // namespace weir::kafka
