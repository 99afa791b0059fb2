// The old design: batches processed type by type, with a barrier after each type.
#pragma once

#include "../server/workers.hpp"

namespace weir::differential {

/// A server could now begin this stage of a batch. `event_types` says that its batch is done.
struct Ready {
  std::uint32_t stage = 0;
};
BOOST_DESCRIBE_STRUCT(Ready, (), (stage))

struct Go {
  std::uint32_t stage = 0;
};
BOOST_DESCRIBE_STRUCT(Go, (), (stage))

/// One server's share of each batch: up to `batch_records` of each partition that it owns.
struct Batcher {
  using Inputs = weir::Inputs<Go>;

  struct Queue {
    Partition partition;
    PooledVector<ConsumerRecord> waiting;
    std::array<PooledVector<Job>, event_types> batch;  ///< By stage.
    std::optional<Offset> batch_end;
    Valve valve;
  };
  enum class Phase : std::uint8_t { idle, at_barrier, working };
  BOOST_DESCRIBE_NESTED_ENUM(Phase, idle, at_barrier, working)

  ActorId consumer;
  ActorId barrier;            ///< Nobody, if each server has its own.
  std::vector<Queue> queues;  ///< By partition.
  Phase phase = Phase::idle;
  std::uint32_t stage = 0;

  void take(Context& ctx, std::span<const ConsumerRecord> records);
  Job* next(Context& ctx, const Workers& workers);
  void finish(Context& ctx, const ConsumerRecord& record);
  void revoke(Context& ctx, Partition partition);
  static void hear_notice(Context& /*ctx*/) {}
  static void be_replaced() {}
  [[nodiscard]] bool is_idle() const { return phase == Phase::idle; }

  void on(Context& ctx, const Go& go);

  void advance(Context& ctx);
  void arrive(Context& ctx);
  void regulate(Context& ctx, Queue& queue) const;
};
BOOST_DESCRIBE_STRUCT(Batcher::Queue, (), (partition, waiting, batch, batch_end, valve))
BOOST_DESCRIBE_STRUCT(Batcher, (), (consumer, barrier, queues, phase, stage))

/// Keeps all servers in one stage. Each opening costs a round trip, and it does not wait for ever.
struct Barrier {
  struct Open {};
  struct GiveUp {};
  using Inputs = weir::Inputs<Ready, Open, GiveUp>;

  std::uint32_t stage = 0;
  std::vector<ActorId> working;
  std::vector<ActorId> finished;  ///< With this stage.
  std::vector<ActorId> joining;   ///< The next batch.

  void on(Context& ctx, const Ready& ready);
  void on(Context& ctx, const Open& open);
  void on(Context& ctx, const GiveUp& give_up);

  void open_soon(Context& ctx) const;
};
BOOST_DESCRIBE_STRUCT(Barrier, (), (stage, working, finished, joining))

}  // namespace weir::differential
