// Puts the Pulsar actors together.
#include <weir/properties.hpp>
#include <weir/pulsar/protocol.hpp>

#include "assembly.hpp"

namespace weir::pulsar {
namespace {

System build(const Setup& setup) {
  const Options option = options_of(setup);
  validate(option);
  const ClientOptions clients = options_of_clients(setup, options_of, validate);
  System system = deploy(option, clients);
  system.interchangeable_connections();
  promise_for_all(system, option, clients, add_promises);
  return system;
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
          &fragment_repaired,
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
  option.has_dead_letter_topic = option.republishes();
  option.has_retry_topic = option.republishes() && option.retry;
  option.may_expire = option.expires();
  option.operations = setup.operations();
  option.spare_partitions = option.operations.has(operations::add_partitions) && option.partitions > 0 ? 2 : 0;
  option.can_lose_bookies = option.operations.has(operations::lose_bookie);
  option.reports_dispatches = option.wants_receipts;
  option.bugs = catalogue().bugs_of(setup);
  return option;
}

const Protocol& protocol() {
  static const Protocol pulsar{
      .name = "pulsar",
      .summary = "Apache Pulsar over BookKeeper: quorums, deduplication, subscriptions and dead letters",
      .assumptions =
          "This is a model of Pulsar 5.0.1 on BookKeeper 4.18.2, not their code. It assumes a metadata store and "
          "lookups that do not fail, no policy beyond the settings, and "
          "that a broker learns within gcWaitTime that it has lost a topic.",
      .settings = catalogue().with_switches(settings()),
      .fault_points = {&session_expires, &bookie_error, &processing_fails, &operations::add_partitions,
                       &operations::unload_topic, &operations::lose_bookie, &operations::stop_consumers},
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
