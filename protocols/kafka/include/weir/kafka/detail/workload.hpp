// What the applications do, and the parts of them that another protocol can build on.
#pragma once

#include <weir/kafka/detail/consumer_api.hpp>

namespace weir::kafka {

BOOST_DEFINE_FIXED_ENUM_CLASS(TransactionalId, std::uint8_t, unset, each, shared)
BOOST_DEFINE_FIXED_ENUM_CLASS(KeySpread, std::uint8_t, all, first)
BOOST_DEFINE_FIXED_ENUM_CLASS(SinkKind, std::uint8_t, plain, idempotent, offsets, topic)

struct Workload {
  std::uint32_t producers;
  std::uint32_t records;
  std::uint32_t record_bytes;
  std::optional<std::uint32_t> keys;
  KeySpread key_spread;
  std::optional<std::uint32_t> tombstone_interval;
  Duration produce_interval;
  Duration produce_after;
  std::vector<Partition> destinations;  ///< Of each record, where a workload lays them down.
  TransactionalId transactional_id;
  std::uint32_t transaction_records;
  bool aborts;
  std::uint32_t consumers;
  Duration join_interval;
  std::optional<Duration> leave_after;
  SinkKind sink;
  std::uint32_t workers;
  Duration processing_time;
  // These follow from the other settings.
  Duration sink_patience;    ///< After this long with no new record, the sink expects no more.
  Duration time_in_transit;  ///< How long a record that was acknowledged may still be on its way.
};

[[gnu::always_inline]] inline const Workload& workload(const Context& ctx) { return ctx.settings<Workload>(); }

/// To the sink.
struct Write {
  ConsumerRecord record;
};
BOOST_DESCRIBE_STRUCT(Write, (), (record))

struct JoinDue {};
struct LeaveDue {};

/// Members join one after another, and the last may leave for good. True if this one is to poll at once.
bool plan_life(Context& ctx, std::uint32_t rank, const Start& start);

struct WorkDone {
  std::uint32_t worker = 0;
};
BOOST_DESCRIBE_STRUCT(WorkDone, (), (worker))

}  // namespace weir::kafka
