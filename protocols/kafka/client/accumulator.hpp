#pragma once

#include "outbox.hpp"

namespace weir::kafka {

/// RecordAccumulator: a record from its `send` to its callback, within `buffer.memory`.
struct Accumulator {
  ActorId application;
  bool is_transactional = false;
  std::uint16_t incarnation = 0;
  std::vector<Outbox> outboxes;  ///< By partition.
  std::uint64_t bytes = 0;
  std::vector<Send> blocked;

  Outbox& operator[](Partition partition) { return outboxes[partition.value]; }

  [[nodiscard]] bool has_room_for(const Context& ctx, const Send& send) const;
  void accept(Context& ctx, const Send& send);
  [[nodiscard]] bool can_unblock(const Context& ctx) const {
    return !blocked.empty() && has_room_for(ctx, blocked.front());
  }
  void unblock(Context& ctx);
  void refuse_send(Context& ctx) const;
  void stop_lingering(Context& ctx);
  /// Runs the batch's callbacks, and frees it.
  void complete(Context& ctx, Partition partition, const ProducerBatch& batch, bool failed);
};
BOOST_DESCRIBE_STRUCT(Accumulator, (), (application, is_transactional, incarnation, outboxes, bytes, blocked))

}  // namespace weir::kafka
