#pragma once

#include "../messages/channel.hpp"
#include "internal_topic.hpp"

namespace weir::kafka {

BOOST_DEFINE_FIXED_ENUM_CLASS(TransactionState, std::uint8_t, Empty, Ongoing, PrepareCommit, PrepareAbort,
                              CompleteCommit, CompleteAbort)

/// One `transactional.id`'s entry in `__transaction_state`.
struct TransactionMetadata {
  ProducerId producer;
  ProducerEpoch epoch{-1};
  TransactionState state = TransactionState::Empty;
  Partitions partitions;
  bool was_fenced = false;  ///< The coordinator ended it, not its producer.
  Duration timeout{};

  [[nodiscard]] bool is_preparing() const {
    return state == TransactionState::PrepareCommit || state == TransactionState::PrepareAbort;
  }
  [[nodiscard]] bool commits() const {
    return state == TransactionState::PrepareCommit || state == TransactionState::CompleteCommit;
  }
};
BOOST_DESCRIBE_STRUCT(TransactionMetadata, (), (producer, epoch, state, partitions, was_fenced, timeout))

struct TransactionTimedOut {
  ProducerId producer;
};
BOOST_DESCRIBE_STRUCT(TransactionTimedOut, (), (producer))

struct TransactionCoordinator {
  using Inputs = weir::Inputs<TransactionMetadata, InitProducerId, AddPartitionsToTxn, AddOffsetsToTxn, EndTxn,
                              WriteTxnMarkersResponse, MetadataResponse, TransactionTimedOut, RefreshMetadata, Retry,
                              RequestTimedOut>;

  struct Marker {
    ProducerId producer;
    Partition partition;
    Channel channel;
  };

  TransactionCoordinator(ActorId transaction_state, const Cluster& layout)
      : topic(transaction_state), metadata(layout) {}

  ActorId topic;
  CoordinatorEpoch epoch;
  MetadataCache metadata;
  std::vector<TransactionMetadata> transactions;
  std::vector<Marker> markers;  ///< Those still to be written.

  void on(Context& ctx, const Start& start);
  void on(Context& ctx, const TransactionMetadata& loaded);
  void on(Context& ctx, const InitProducerId& request);
  void on(Context& ctx, const AddPartitionsToTxn& request);
  void on(Context& ctx, const AddOffsetsToTxn& request);
  void on(Context& ctx, const EndTxn& request);
  void on(Context& ctx, const TransactionTimedOut& timer);
  void on(Context& ctx, const WriteTxnMarkersResponse& response);
  void on(Context& ctx, const MetadataResponse& response);
  void on(Context& ctx, const RefreshMetadata& /*due*/) { metadata.refresh(ctx); }
  void on(Context& ctx, const Retry& /*retry*/) { write_markers(ctx); }
  void on(Context& ctx, const Disconnected& /*end*/) { on_connection_lost(ctx, ctx.connection()); }
  void on(Context& ctx, const RequestTimedOut& timer) { on_connection_lost(ctx, timer.connection); }
  void on_connection_lost(Context& ctx, ConnectionId connection);

 private:
  TransactionMetadata& entry_of(ProducerId producer);
  Error add_partitions(Context& ctx, const AddPartitionsToTxn& request);
  Error end_transaction(Context& ctx, TransactionMetadata& entry, const EndTxn& request);
  void fence(Context& ctx, TransactionMetadata& entry);
  void prepare(Context& ctx, TransactionMetadata& entry, bool commit);
  void queue_markers(Context& ctx, TransactionMetadata& entry);
  void complete_if_written(Context& ctx, TransactionMetadata& entry);
  void write_markers(Context& ctx);
  void on_marker_result(Context& ctx, ConnectionId connection, Error error);
  void store(Context& ctx, const TransactionMetadata& entry) const;
};
BOOST_DESCRIBE_STRUCT(TransactionCoordinator::Marker, (), (producer, partition, channel))
BOOST_DESCRIBE_STRUCT(TransactionCoordinator, (), (topic, epoch, metadata, transactions, markers))

}  // namespace weir::kafka
