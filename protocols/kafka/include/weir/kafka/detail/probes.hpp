// The points where Kafka can be made to fail, and the moments that a campaign should reach.
#pragma once

#include <weir/actor.hpp>

namespace weir::kafka {

inline constexpr FaultPoint leader_moves{"leader-moves", "An operator moves a partition to another in-sync leader"};
inline constexpr FaultPoint slow_processing{"slow-processing", "A record takes longer than max.poll.interval.ms"};
inline constexpr FaultPoint produce_refused{"produce-refused",
                                            "A leader refuses one request with a retriable error, and takes the next"};

namespace probes {

inline const Probe retry{"a batch is retried"};
inline const Probe duplicate_dropped{"a leader recognises a duplicate batch"};
inline const Probe epoch_bump{"a producer bumps its epoch"};
inline const Probe delivery_failed{"a batch fails"};
inline const Probe send_blocked{"send blocked"};
inline const Probe isr_shrinks{"a leader shrinks its ISR"};
inline const Probe isr_expands{"a leader expands its ISR"};
inline const Probe election{"a leader is elected from the ISR"};
inline const Probe elr_election{"an eligible leader replica is elected"};
inline const Probe unclean_election{"an unclean election, or one of the last known leader"};
inline const Probe truncation{"a follower truncates"};
inline const Probe retention{"retention deletes records"};
inline const Probe offset_reset{"a position is out of range"};
inline const Probe partition_moves{"a consumer gives up a partition"};
inline const Probe eviction{"a member's session expires"};
inline const Probe static_return{"a static member returns without a rebalance"};
inline const Probe poll_timeout{"max.poll.interval.ms is exceeded"};
inline const Probe commit_refused{"a commit is refused"};
inline const Probe topic_matched{"a pattern matches a new topic"};
inline const Probe unstable_offsets{"an offset fetch meets an open transaction"};
inline const Probe producer_fenced{"a transactional producer is fenced"};
inline const Probe transaction_timeout{"a transaction times out"};
inline const Probe not_coordinator{"a request goes to a former coordinator"};
inline const Probe coordinator_loading{"a request meets a coordinator that is loading"};
inline const Probe aborted_skipped{"a reader skips an aborted batch"};

}  // namespace probes

}  // namespace weir::kafka
