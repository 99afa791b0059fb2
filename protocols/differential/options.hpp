// The settings of one run that are not Kafka's, and the workload that they give.
#pragma once

#include <weir/kafka/detail/workload.hpp>

namespace weir::differential {

using namespace common;
using kafka::ConsumerRecord;
using kafka::Offset;
using kafka::Partition;

BOOST_DEFINE_FIXED_ENUM_CLASS(Design, std::uint8_t, chained, micro_batch)
BOOST_DEFINE_FIXED_ENUM_CLASS(BarrierScope, std::uint8_t, cluster, server)
BOOST_DEFINE_FIXED_ENUM_CLASS(FlowControl, std::uint8_t, fixed, adaptive)

/// In the order in which a flow's events must be handled.
BOOST_DEFINE_FIXED_ENUM_CLASS(EventType, std::uint8_t, click, install, purchase)
constexpr std::uint32_t event_types = 3;

struct Event {
  EventType type = EventType::click;
  std::uint32_t user = 0;
  std::uint32_t flow = 0;
  Duration time{};
  Duration cost{};           ///< On the fastest worker.
  bool has_strayed = false;  ///< It is not in its user's partition.

  [[nodiscard]] std::uint32_t stage() const { return static_cast<std::uint32_t>(type); }
};

struct Workload {
  std::vector<std::vector<Event>> events;  ///< By partition, in the order of sending.
  std::vector<Partition> destinations;
  std::vector<std::uint32_t> slowness_percent;  ///< By server, then worker.
};

/// Each replaces one rule by a faulty one. bugs.cpp says where it comes from.
struct Bugs {
  bool commit_across_gap = false;
  bool seen_is_done = false;
  bool stale_work_stays = false;
  bool hole_is_unfinished = false;
  bool poll_after_overflow = false;
  bool tail_is_never_released = false;
  bool read_is_checkpoint = false;
};

struct Options {
  // The workload.
  std::uint32_t seed;
  std::uint32_t users;
  std::uint32_t install_percent;
  std::uint32_t purchase_percent;
  std::uint32_t flow_gap;
  std::uint32_t hot_percent;
  std::uint32_t stray_percent;
  std::uint32_t late_percent;
  std::uint32_t late_by;
  std::uint32_t cost_spread_percent;
  std::uint32_t straggler_factor;
  std::uint32_t slowest_worker;

  // Both designs.
  Design design;
  bool parallel_users;
  std::uint32_t prefetch_records;
  Duration spot_notice;

  // Micro-batches.
  std::uint32_t batch_records;
  BarrierScope barrier;
  Duration barrier_round_trip;  ///< This and the next follow from the cluster's settings.
  Duration barrier_patience;

  // The chain.
  std::uint32_t safety_offsets;
  Duration safety_time;
  Duration quiet_time;
  std::uint32_t handoff_records;
  std::uint32_t queue_records;
  Duration registration_time;
  FlowControl flow_control;

  Bugs bugs;
  Workload workload;
};

inline const Options& options(const Context& ctx) { return ctx.settings<Options>(); }
inline const Bugs& bugs(const Context& ctx) { return options(ctx).bugs; }

/// What the record carries.
inline const Event& event_of(const Context& ctx, const ConsumerRecord& record) {
  return options(ctx).workload.events[record.partition.value][record.record.first];
}

inline constexpr FaultPoint spot_termination{"spot-termination",
                                             "A server gets notice, then loses its work and is replaced"};

namespace probes {

inline const Probe held_back{"an event waits for its predecessor's checkpoint"};
inline const Probe tail_released{"a quiet partition's tail is released"};
inline const Probe polling{"a hand-off buffer fills, and its consumer polls"};
inline const Probe back_to_hand_off{"a polling consumer catches up"};
inline const Probe seam_overlaps{"a record is handed to a consumer that has polled it"};
inline const Probe finished_out_of_order{"work finishes beyond an unfinished offset"};
inline const Probe hole{"a commit steps over a hole"};
inline const Probe stale_work{"work finishes after its partition was revoked"};
inline const Probe drained{"a chain drains before a termination"};
inline const Probe terminated_at_work{"a termination cuts work short"};
inline const Probe back_pressure{"a partition is paused"};
inline const Probe barrier_gives_up{"a barrier stops waiting for a server"};
inline const Probe flow_misordered{"a flow is handled out of order"};

}  // namespace probes
}  // namespace weir::differential
