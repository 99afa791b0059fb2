// What both coordinators do with the partitions that their broker leads: load them, serve them and give them up.
#pragma once

#include "coordinator_log.hpp"

namespace weir::kafka {

struct LoadDue {
  Partition partition;
};
BOOST_DESCRIBE_STRUCT(LoadDue, (), (partition))

/// A shard is the state in one partition. It has a `log`, and `replay`, `resume`, `advance` and `stop`.
template <class Shard>
struct CoordinatorRuntime {
  Name topic;
  std::vector<PartitionState> partitions;  ///< As its broker knows them.
  Partitions of_topic;
  std::vector<Shard> shards;  ///< Sorted.

  void on(const MetadataResponse& metadata) {
    partitions = metadata.partitions;
    of_topic = partitions_of(partitions, topic);
  }

  /// `empty` is what a shard holds before its log is read.
  void on(Context& ctx, const LeaderStatus& status, const Shard& empty) {
    Shard* shard = find(status.partition);
    if (shard != nullptr && shard->log.status.epoch != status.epoch) {
      resign(ctx, *shard);
      shard = nullptr;
    }
    if (shard != nullptr) {
      shard->log.status = status;
      catch_up(ctx, *shard);
    } else if (status.epoch != no_epoch) {
      elect(ctx, status, empty);
    }
  }

  void on(Context& ctx, const LoadDue& due) {
    Shard& shard = *find(due.partition);
    shard.log.is_loading = false;
    while (const std::optional<RecordBatch> batch = shard.log.read_next(ctx)) {
      shard.replay(*batch);
    }
    shard.resume(ctx);
    catch_up(ctx, shard);
  }

  void on(Context& ctx, const WriteTimedOut& timer) {
    for (Shard& shard : shards) {
      shard.log.fail(ctx, timer.connection, Error::COORDINATOR_NOT_AVAILABLE);
    }
  }

  /// Null unless it is loaded here.
  Shard* shard_for(Name key) { return error_for(key) == Error::NONE ? find(partition_of(key)) : nullptr; }

  Error error_for(Name key) {
    const Shard* const shard = find(partition_of(key));
    if (shard == nullptr) {
      return Error::NOT_COORDINATOR;
    }
    return shard->log.is_loading ? Error::COORDINATOR_LOAD_IN_PROGRESS : Error::NONE;
  }

  /// The shard for the request in hand. Without one, it answers with the reason.
  template <class Response>
  Shard* route(Context& ctx, ConnectionId connection, Name key) {
    const Error error = error_for(key);
    if (error != Error::NONE) {
      ctx.reach(error == Error::NOT_COORDINATOR ? probes::not_coordinator : probes::coordinator_loading);
      answer(ctx, connection, Response{error});
    }
    return shard_for(key);
  }

 private:
  [[nodiscard]] Partition partition_of(Name key) const {
    return of_topic.empty() ? unknown_partition : of_topic[key.value % of_topic.size()];
  }

  auto place_of(Partition partition) {
    return std::ranges::lower_bound(shards, partition, {}, [](const Shard& one) { return one.log.status.partition; });
  }

  Shard* find(Partition partition) {
    const auto place = place_of(partition);
    return place != shards.end() && place->log.status.partition == partition ? &*place : nullptr;
  }

  void elect(Context& ctx, const LeaderStatus& status, const Shard& empty) {
    shards.insert(place_of(status.partition), empty)->log = {ctx.sender(), status};
    const Duration time = broker_config(ctx).coordinator_load_time;
    if (status.end == Offset{} || time == Duration{}) {
      on(ctx, LoadDue{status.partition});
    } else {
      ctx.after(time, LoadDue{status.partition});
    }
  }

  void resign(Context& ctx, Shard& shard) {
    ctx.cancel(LoadDue{shard.log.status.partition});
    shard.log.fail_all(ctx, Error::NOT_COORDINATOR);
    shard.stop(ctx);
    erase_at(shards, &shard);
  }

  static void catch_up(Context& ctx, Shard& shard) {
    if (shard.log.is_loading) {
      return;
    }
    while (const std::optional<RecordBatch> batch = shard.log.read_next(ctx)) {
      shard.replay(*batch);
    }
    shard.log.answer_those_due(ctx);
    shard.advance(ctx);
  }

  BOOST_DESCRIBE_CLASS(CoordinatorRuntime, (), (topic, partitions, of_topic, shards), (), ())
};

}  // namespace weir::kafka
