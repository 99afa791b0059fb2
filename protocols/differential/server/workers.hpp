// What the two designs share, so that only their scheduling differs.
#pragma once

#include "../options.hpp"
#include "back_pressure.hpp"

namespace weir::differential {

struct Job {
  ConsumerRecord record;
  bool has_begun = false;
};
BOOST_DESCRIBE_STRUCT(Job, (), (record, has_begun))

/// One server's pool. Free workers take turns at the oldest event that may run.
struct Workers {
  struct Task {
    ConsumerRecord record;
    bool is_stale = false;  ///< Its partition has been revoked since.
  };

  ActorId sink;
  std::uint32_t server = 0;
  std::vector<std::optional<Task>> tasks;  ///< By worker.
  std::uint32_t turn = 0;

  [[nodiscard]] bool has_free() const { return std::ranges::any_of(tasks, std::logical_not{}); }
  [[nodiscard]] bool are_idle() const { return std::ranges::all_of(tasks, std::logical_not{}); }
  /// The first of these jobs, all of one partition and type, that no running one holds up; or null.
  [[nodiscard]] Job* first_clear(const Context& ctx, std::span<Job> jobs) const;

  void begin(Context& ctx, Job& job);
  Task finish(Context& ctx, std::uint32_t worker);
  void disown(Partition partition);
  void abort(Context& ctx);
};
BOOST_DESCRIBE_STRUCT(Workers::Task, (), (record, is_stale))
BOOST_DESCRIBE_STRUCT(Workers, (), (sink, server, tasks, turn))

/// Either may be null.
Job* older_of(const Context& ctx, Job* one, Job* other);

/// Whether a consumer has been told to stop fetching a partition.
struct Valve {
  bool is_shut = false;

  void set(Context& ctx, ActorId consumer, Partition partition, bool shut);
};
BOOST_DESCRIBE_STRUCT(Valve, (), (is_shut))

/// Tells the monitors which consumer a record is for.
void report_stage(Context& ctx, const ConsumerRecord& record);

}  // namespace weir::differential
