// KafkaProducer: the accumulator, the sender and idempotence.
#pragma once

#include <boost/container/devector.hpp>

#include "channel.hpp"

namespace weir::kafka {

// What an application says to its producer, and hears back.

struct Send {
  Partition partition;
  std::optional<ConsumerRecord> input;
  facts::TransactionId transaction;  ///< Filled in by the transaction manager.
};
BOOST_DESCRIBE_STRUCT(Send, (), (partition, input, transaction))

/// `send` has returned.
struct Accepted {};

/// The callbacks of one batch.
struct Completed {
  std::uint32_t records = 0;
  bool failed = false;
};
BOOST_DESCRIBE_STRUCT(Completed, (), (records, failed))

/// Sends what is lingering.
struct Flush {};

/// From the transaction manager: fails all that is pending, and goes on under this epoch.
struct UseEpoch {
  ProducerEpoch epoch;
};
BOOST_DESCRIBE_STRUCT(UseEpoch, (), (epoch))

struct LingerOver {};

struct ProduceBackoffOver {
  Partition partition;
};
BOOST_DESCRIBE_STRUCT(ProduceBackoffOver, (), (partition))

struct DeliveryTimedOut {
  Partition partition;
  std::uint32_t first_record = 0;
};
BOOST_DESCRIBE_STRUCT(DeliveryTimedOut, (), (partition, first_record))

struct Producer {
  using Inputs = weir::Inputs<Send, Flush, UseEpoch, ProduceResponse, MetadataResponse, LingerOver, ProduceBackoffOver,
                              DeliveryTimedOut, RefreshMetadata, RequestTimedOut>;

  /// Only librdkafka drains its requests before a new epoch, and only it halts.
  enum class State : std::uint8_t { sending, draining, halted };
  BOOST_DESCRIBE_NESTED_ENUM(State, sending, draining, halted)

  struct Pending {
    Records records;
    PooledVector<ConsumerRecord> inputs;
    Sequence sequence;
    std::uint32_t retries = 0;  ///< Counted only if they are limited.
    bool lingers = false;
    bool is_sealed = false;  ///< It has been sent, so it has its sequence and takes no more records.
    bool in_flight = false;
    bool is_in_doubt = false;  ///< An earlier attempt may have been stored, or may still arrive.

    [[nodiscard]] Sequence sequence_end() const { return sequence + static_cast<std::int32_t>(records.count); }
  };
  struct Outbox {
    boost::container::devector<Pending> batches;  ///< They leave at the front, and can be many.
    std::uint32_t submitted = 0;
    ProducerEpoch epoch;
    Sequence next_sequence;
    Sequence acked_sequence;             ///< The one after the last acknowledged.
    std::optional<Sequence> unresolved;  ///< The one after a batch that failed, and may or may not be stored.
    Backoff backoff;
    bool backing_off = false;
  };
  struct InFlight {
    Partition partition;
    std::uint32_t first_record = 0;
    ProducerEpoch epoch;
    bool ends_request = false;
  };
  struct Pipeline {
    Channel channel;
    std::vector<InFlight> batches;
    std::uint32_t requests = 0;
  };

  Producer(ActorId owner, bool in_transactions, ProducerId given_id, const Options& option)
      : application(owner),
        is_transactional(in_transactions),
        id(given_id),
        metadata(option),
        outboxes(option.partitions()),
        pipelines(option.brokers) {}

  ActorId application;
  bool is_transactional;
  ProducerId id;
  ProducerEpoch epoch;
  std::uint16_t incarnation = 0;
  MetadataCache metadata;
  std::vector<Outbox> outboxes;     ///< By partition.
  std::vector<Pipeline> pipelines;  ///< By broker.
  std::uint32_t buffered = 0;
  std::vector<Send> blocked;
  State state = State::sending;

  // producer.cpp: accepting and sending.
  void on(Context& ctx, const Start& start);
  void on(Context& ctx, const Send& send);
  void on(Context& ctx, const Flush& /*flush*/) { on(ctx, LingerOver{}); }
  void on(Context& ctx, const LingerOver& over);
  void on(Context& ctx, const ProduceBackoffOver& over);
  void on(Context& ctx, const RefreshMetadata& /*due*/) { metadata.refresh(ctx); }
  void on(Context& ctx, const MetadataResponse& response);

  // producer_responses.cpp: acks, retries and failures.
  void on(Context& ctx, const ProduceResponse& response);
  void on(Context& ctx, const DeliveryTimedOut& timer);
  void on(Context& ctx, const UseEpoch& use);
  WEIR_KAFKA_LOSES_CONNECTIONS;

 private:
  void accumulate(Context& ctx, const Send& send);
  void drain(Context& ctx);
  void send_request(Context& ctx, BrokerId broker);
  Pending* next_batch(Context& ctx, Outbox& outbox);
  bool may_begin_batch(Context& ctx, Outbox& outbox);

  void conclude(Context& ctx, const InFlight& sent, Error error);
  void retry(Context& ctx, Partition partition, Pending& batch, Error error);
  void finish(Context& ctx, Partition partition, const Pending& batch, bool failed);
  void fail_all(Context& ctx);
  void refuse_send(Context& ctx) const;
  Pending* find(Partition partition, std::uint32_t first_record);

  // producer_epochs.cpp: what each client does when its sequences have gone wrong.
  [[nodiscard]] bool is_idempotent_librdkafka(const Context& ctx) const;
  [[nodiscard]] bool is_fatal(const Context& ctx, const Outbox& outbox, const Pending& batch) const;
  void on_out_of_order(Context& ctx, const InFlight& sent, const Pending& batch);
  void bump_epoch_once_drained(Context& ctx);
  void renumber(Context& ctx, Partition partition);
  void halt(Context& ctx);
};
BOOST_DESCRIBE_STRUCT(Producer::Pending, (),
                      (records, inputs, sequence, retries, lingers, is_sealed, in_flight, is_in_doubt))
BOOST_DESCRIBE_STRUCT(Producer::Outbox, (),
                      (batches, submitted, epoch, next_sequence, acked_sequence, unresolved, backoff, backing_off))
BOOST_DESCRIBE_STRUCT(Producer::InFlight, (), (partition, first_record, epoch, ends_request))
BOOST_DESCRIBE_STRUCT(Producer::Pipeline, (), (channel, batches, requests))
BOOST_DESCRIBE_STRUCT(Producer, (),
                      (application, is_transactional, id, epoch, incarnation, metadata, outboxes, pipelines, buffered,
                       blocked, state))

/// The Java client's hash of a key.
std::uint32_t murmur2(std::string_view key);

inline std::uint32_t partition_for_key(std::string_view key, std::uint32_t partitions) {
  return (murmur2(key) & 0x7fffffffU) % partitions;
}

}  // namespace weir::kafka
