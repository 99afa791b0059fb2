#pragma once

#include "deduplication.hpp"
#include "subscription.hpp"

namespace weir::pulsar {

/// One partition on a broker that takes itself for its owner.
struct Topic {
  struct Publisher {
    ConnectionId connection;
    ProducerName name;
  };

  struct Applicant {
    ConnectionId connection;
    SubscriptionSettings settings;
  };

  Partition partition;
  ManagedLedger ledger;
  bool is_loaded = false;
  bool has_subscription = false;  ///< The store has its cursor.
  Deduplication deduplication;
  Subscription subscription;
  PooledVector<Publisher> producers;
  PooledVector<Applicant> waiting_consumers;
  Index expiring;  ///< The messages before it are older than the TTL once the task is due.

  void add_producer(Context& ctx, const Publisher& producer);
  void add_consumer(Context& ctx, const Applicant& consumer);
  void remove_client(Context& ctx, ConnectionId connection);
  void on(Context& ctx, const CommandSend& send);
  void on(Context& ctx, const CommandAck& ack);

  /// False if the list, or a new subscription, cannot be stored since another broker has taken over.
  bool on(Context& ctx, const TopicVersion& stored);
  void on(Context& ctx, const EntryConfirmed& confirmed);
  void on_storage_error(Context& ctx);
  void on(Context& ctx, const BackgroundTask& task);
  void close(Context& ctx);

 private:
  void greet_producer(Context& ctx, const Publisher& producer);
  void dismiss_producers(Context& ctx, ServerError error);
  void admit_consumers(Context& ctx);

  void note_acks(Context& ctx);
  void persist_cursor(Context& ctx);
  [[nodiscard]] std::uint32_t backlog() const;
  [[nodiscard]] bool exceeds_quota(const Context& ctx) const;
  void watch_backlog(Context& ctx);
  void enforce_quota(Context& ctx);
  void schedule_trim(Context& ctx) const;
  [[nodiscard]] Index consumed(const Context& ctx) const;
};
BOOST_DESCRIBE_STRUCT(Topic::Applicant, (), (connection, settings))
BOOST_DESCRIBE_STRUCT(Topic::Publisher, (), (connection, name))
BOOST_DESCRIBE_STRUCT(Topic, (),
                      (partition, ledger, is_loaded, has_subscription, deduplication, subscription, producers,
                       waiting_consumers, expiring))

inline ServerError quota_error(const Context& ctx) {
  return broker_config(ctx).quota_policy == QuotaPolicy::producer_exception
             ? ServerError::ProducerBlockedQuotaExceededException
             : ServerError::ProducerBlockedQuotaExceededError;
}

}  // namespace weir::pulsar
