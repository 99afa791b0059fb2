#pragma once

#include <weir/programs/programs.hpp>

#include <map>
#include "../../workload/read_back.hpp"
#include "../links.hpp"

namespace weir::kafka {

/// Which records each batch holds. From that it reports what was sent, acknowledged, deleted and stored.
class Ledger {
 public:
  explicit Ledger(const programs::Programs& programs)
      : workload_(programs.workload), modelled_producer_(programs.modelled_producer) {}

  Produce enter(Context& ctx, const ProduceBatches& request);
  /// A transaction's records count as acknowledged only with its commit.
  void acknowledge(Context& ctx, const ProduceBatches& request, const ProduceResponse& response);
  void commit(Context& ctx, const Transactor& sender);
  void abort(const Transactor& sender) { uncommitted_.erase({sender.producer, sender.epoch}); }
  void excuse_deleted(Context& ctx, std::span<const PartitionState> partitions) const;
  void on(Context& ctx, const PartitionRead& read) const;

 private:
  struct Entry {
    std::vector<RecordRun> runs;
    Offset base = unknown_offset;  ///< Where it was acknowledged.
    bool wants_no_ack = false;
  };

  void imply_earlier(Context& ctx, const ProduceBatches::Batch& acknowledged);
  void cover(Context& ctx, std::span<const RecordRun> runs) const;
  void excuse_before(Context& ctx, Partition partition, Offset start) const;

  ActorId workload_;
  ActorId modelled_producer_;
  std::map<std::pair<Partition, std::uint32_t>, Entry> entries_;  ///< By partition and payload.
  std::map<std::pair<ProducerId, ProducerEpoch>, std::vector<RecordRun>> uncommitted_;
  /// The payloads that have no ack yet, by their first sequence.
  std::map<std::tuple<Partition, ProducerId, ProducerEpoch>, std::map<Sequence, std::uint32_t>> unacknowledged_;
};

}  // namespace weir::kafka
