#pragma once

#include "chain.hpp"

namespace weir::differential {

struct Register {};

/// ConsumerSuite: the chains of one server. What the poller gets, another thread registers with them a little later.
struct Suite {
  using Inputs = weir::Inputs<Register, Quiet>;

  struct Arrival {
    ConsumerRecord record;
    bool is_stale = false;  ///< Its partition has been revoked since.
  };

  Readers readers;
  PooledVector<Arrival> arrivals;
  std::vector<Chain> chains;  ///< By partition.
  bool is_draining = false;

  void take(Context& ctx, std::span<const ConsumerRecord> records);
  Job* next(Context& ctx, const Workers& workers);
  void finish(Context& ctx, const ConsumerRecord& record) { chain_of(record.partition).finish(ctx, record); }
  void revoke(Context& ctx, Partition partition);
  void hear_notice(Context& ctx);
  void be_replaced() { is_draining = false; }
  [[nodiscard]] bool is_idle() const;

  void on(Context& ctx, const Register& due);
  void on(Context& ctx, const Quiet& quiet) { chain_of(quiet.partition).fall_quiet(ctx); }

  Chain& chain_of(Partition partition);
  void flow(Context& ctx);
};
BOOST_DESCRIBE_STRUCT(Suite::Arrival, (), (record, is_stale))
BOOST_DESCRIBE_STRUCT(Suite, (), (readers, arrivals, chains, is_draining))

}  // namespace weir::differential
