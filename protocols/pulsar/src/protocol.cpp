// Puts the Pulsar actors together.
#include <weir/properties.hpp>
#include <weir/pulsar/protocol.hpp>

#include "applications.hpp"
#include "assembly.hpp"
#include "auditor.hpp"
#include "bookie.hpp"
#include "bookkeeper.hpp"
#include "broker.hpp"
#include "metadata_store.hpp"

namespace weir::pulsar {
namespace {

class Assembly {
 public:
  explicit Assembly(Options option)
      : option_(std::move(option)), link_{around(option_.latency), option_.bytes_per_second} {}

  System build() && {
    option_.store = system_.reserve("metadata", {.reliable = true});
    for (std::uint32_t index = 0; index < option_.bookies; ++index) {
      option_.bookie_actors.push_back(system_.add(numbered("bookie", index), Bookie{},
                                                  {.disk = around(option_.sync_time), .write_time = write_time()}));
    }
    for (std::uint32_t index = 0; index < option_.brokers; ++index) {
      const ActorId broker =
          system_.reserve(numbered("broker", index), {.bytes_per_second = option_.broker_bytes_per_second.value_or(0)});
      system_.place(broker, Broker(add_bookkeeper(broker), option_));
      option_.broker_actors.push_back(broker);
    }
    system_.place(option_.store, MetadataStore(option_));
    std::vector<ActorId> producers(option_.producers);
    for (std::uint32_t index = 0; index < option_.producers; ++index) {
      producers[index] = add_source(index);
    }
    std::vector<ActorId> consumers(option_.consumers);
    for (std::uint32_t index = 0; index < option_.consumers; ++index) {
      consumers[index] = add_processor(index);
    }
    const ActorId auditor = system_.reserve("auditor", {.reliable = true});
    system_.place(auditor, Auditor{add_bookkeeper(auditor), std::move(producers), std::move(consumers)});
    add_promises(system_, option_);
    system_.configure(std::move(option_));
    return std::move(system_);
  }

 private:
  [[nodiscard]] std::chrono::nanoseconds write_time() const {
    const std::optional<std::uint64_t> rate = option_.disk_bytes_per_second;
    return std::chrono::nanoseconds(rate ? std::uint64_t{option_.record_bytes} * std::nano::den / *rate : 0);
  }

  void link_both_ways(ActorId one, ActorId other) {
    system_.allow_datagrams(one, other, link_);
    system_.allow_datagrams(other, one, link_);
  }

  void reach_brokers(ActorId client) {
    for (const ActorId broker : option_.broker_actors) {
      system_.allow_connections(client, broker, link_);
    }
  }

  ActorId add_bookkeeper(ActorId user) {
    const ActorId client = system_.add(system_.name(user) + "-bk", BookKeeper(option_), {.beside = user});
    link_both_ways(user, option_.store);
    link_both_ways(client, option_.store);
    for (const ActorId bookie : option_.bookie_actors) {
      link_both_ways(client, bookie);
    }
    return client;
  }

  ActorId add_source(std::uint32_t index) {
    const ActorId producer = system_.reserve(numbered("producer", index));
    const ActorId source =
        system_.add(numbered("source", index), Source{producer}, {.beside = producer, .awaited = true});
    system_.place(producer, Producer(source, {}, option_.retry_topic(), option_));
    reach_brokers(producer);
    return producer;
  }

  ActorId add_processor(std::uint32_t index) {
    const ActorId consumer = system_.reserve(numbered("consumer", index));
    const ActorId processor =
        system_.add(numbered("processor", index), Processor{consumer, index}, {.beside = consumer});
    ActorId republisher;
    if (option_.republishes()) {
      republisher = system_.add(numbered("republisher", index),
                                Producer(consumer, option_.retry_topic(), {option_.all_partitions()}, option_),
                                {.beside = consumer});
      reach_brokers(republisher);
    }
    system_.place(consumer, Consumer(processor, republisher, option_));
    reach_brokers(consumer);
    return consumer;
  }

  Options option_;
  Link link_;
  System system_;
};

System build(const Setup& setup) {
  Options option = options_of(setup);
  validate(option);
  return Assembly(std::move(option)).build();
}

std::vector<const Probe*> all_probes() {
  using namespace probes;
  return {&monitors::record_acknowledged,
          &crash_between_write_and_sync,
          &ensemble_change,
          &no_spare,
          &writer_fenced,
          &entry_recovered,
          &recovery_ensemble_change,
          &limbo,
          &ledger_collected,
          &failover,
          &list_conflict,
          &rollover,
          &topic_fenced,
          &resend,
          &send_failed,
          &queue_full,
          &duplicate_dropped,
          &duplicate_unknown,
          &snapshot_loaded,
          &consumer_busy,
          &active_changes,
          &key_drains,
          &stale_epoch,
          &ack_timed_out,
          &retried,
          &dead_lettered,
          &dead_lettered_unseen,
          &ledger_trimmed,
          &expired,
          &quota_exceeded};
}

}  // namespace

Options options_of(const Setup& setup) {
  auto option = setup.read<Options>();
  option.mistakes = catalogue().mistakes_of(setup);
  return option;
}

const Protocol& protocol() {
  static const Protocol pulsar{
      .name = "pulsar",
      .summary = "Apache Pulsar over BookKeeper: quorums, deduplication, subscriptions and dead letters",
      .assumptions =
          "This is a model of Pulsar 5.0.1 on BookKeeper 4.18.2, not their code. It assumes a metadata store and "
          "lookups that do not fail, no auto-recovery, no namespace or topic policy that overrides the settings, and "
          "that a broker learns within gcWaitTime that it has lost a topic.",
      .settings = catalogue().with_switches(settings()),
      .fault_points = {&session_expires, &bookie_error, &processing_fails},
      .faults = {"delay", "disconnect", "partition", "drop", "reorder", "pause", "restart", "crash", "clock",
                 session_expires.name, bookie_error.name, processing_fails.name},
      .budgets = {{session_expires.name, 1}},
      .late_links = 1,
      .default_seeds = 5000,
      .probes = all_probes(),
      .bugs = catalogue().bugs(),
      .reconcile = reconcile,
      .build = build,
      .fixes = catalogue().fixes(),
      .open_bugs = open_bugs(),
      .settings_files = "pulsar",
  };
  return pulsar;
}

}  // namespace weir::pulsar
