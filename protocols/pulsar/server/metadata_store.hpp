#pragma once

#include "../messages/storage.hpp"

namespace weir::pulsar {

struct SessionExpired {
  ActorId broker;
};
BOOST_DESCRIBE_STRUCT(SessionExpired, (), (broker))

/// Versioned metadata under compare-and-swap, the brokers' sessions, and who owns each partition.
struct MetadataStore {
  using Inputs = weir::Inputs<AllocateLedger, GetLedger, UpdateLedger, GetTopic, UpdateTopic, SessionHeartbeat,
                              SessionExpired, EndSession, Lookup, WriteCookie, CleanShutdown, CheckIntegrity>;

  struct Cookie {
    bool has_data = false;
    bool is_running = false;
    PooledVector<LedgerId> limbo;
  };

  /// With `keeps_dead_letters`, their topic has a subscription from the start.
  MetadataStore(const Cluster& layout, bool keeps_dead_letters);

  std::vector<LedgerMetadata> ledgers;
  std::vector<TopicInfo> topics;
  Owners owners;
  PooledVector<ActorId> without_session;
  std::vector<Cookie> cookies;

  static void on(Context& ctx, const Start& start);
  void on(Context& ctx, const AllocateLedger& request);
  void on(Context& ctx, const GetLedger& request) const;
  void on(Context& ctx, const UpdateLedger& request);
  void on(Context& ctx, const GetTopic& request) const;
  void on(Context& ctx, const UpdateTopic& request);

  void on(Context& ctx, const SessionHeartbeat& heartbeat);
  void on(Context& ctx, const SessionExpired& expired);
  void on(Context& ctx, const EndSession& /*end*/) { on(ctx, SessionExpired{ctx.sender()}); }
  void on(Context& ctx, const Lookup& lookup) const;

  void on(Context& ctx, const WriteCookie& /*write*/) { cookie_of_sender(ctx).has_data = true; }
  void on(Context& ctx, const CleanShutdown& /*shutdown*/) { cookie_of_sender(ctx).is_running = false; }
  void on(Context& ctx, const CheckIntegrity& check);

 private:
  void relist(Context& ctx, PooledVector<LedgerInfo>& list, const UpdateTopic& request);
  void delete_ledger(Context& ctx, LedgerId ledger);
  void reassign_orphans(Context& ctx);
  Cookie& cookie_of_sender(const Context& ctx) { return cookies[cluster(ctx).bookie_at(ctx.sender()).value]; }
};
BOOST_DESCRIBE_STRUCT(MetadataStore::Cookie, (), (has_data, is_running, limbo))
BOOST_DESCRIBE_STRUCT(MetadataStore, (), (ledgers, topics, owners, without_session, cookies))

}  // namespace weir::pulsar
