// Kafka as a protocol: its deployment, with the processors and their promises.
#include <weir/kafka/protocol.hpp>
#include <weir/properties.hpp>

#include <weir/kafka/detail/deployment.hpp>
#include "assembly.hpp"
#include "open_bugs.hpp"
#include "workload/applications.hpp"

namespace weir::kafka {
namespace {

void add_processor(Deployment& deployment, std::uint32_t index) {
  const auto [consumer, processor] = deployment.add_member(index, "consumer", "processor");
  System& system = deployment.system();
  if (deployment.options().processes_in_transactions()) {
    const ActorId manager = deployment.add_output(numbered("output", index), processor);
    system.place(processor, TransactionalProcessor{consumer, manager, deployment.sink(), index});
  } else {
    system.place(processor, Processor{consumer, deployment.sink(), index});
  }
}

System build(const Setup& setup) {
  Options option = options_of(setup);
  validate(option);
  const ClientOptions clients = options_of_clients(setup, options_of, validate);
  Deployment deployment(std::move(option), {}, clients);
  for (std::uint32_t index = 0; index < deployment.options().consumers; ++index) {
    add_processor(deployment, index);
  }
  promise_for_all(deployment.system(), deployment.options(), clients, add_promises);
  System system = std::move(deployment).finish();
  system.interchangeable_connections();
  return system;
}

}  // namespace

Options options_of(const Setup& setup) {
  auto option = setup.read<Options>();
  option.bugs = catalogue().bugs_of(setup);
  option.operations = setup.operations();
  return option;
}

const Protocol& protocol() {
  static const Protocol kafka{
      .name = "kafka",
      .summary = "Apache Kafka: producers, replicated partitions, consumer groups and transactions",
      .assumptions =
          "This is a model of Kafka 4.4 and its clients, not their code. It assumes a controller and "
          "an external sink that do not fail.",
      .settings = catalogue().with_switches(settings()),
      .fault_points = {&leader_moves, &slow_processing, &produce_refused, &operations::add_partitions,
                       &operations::recreate_topic, &operations::reassign, &operations::add_broker,
                       &operations::retire_broker, &operations::compact, &operations::expire_producer_ids,
                       &operations::expire_transactional_ids, &operations::expire_offsets, &operations::stop_consumers,
                       &operations::idle_producers},
      .faults = {"delay", "disconnect", "partition", "pause", "restart", "crash", "clock", leader_moves.name,
                 slow_processing.name},
      .budgets = {{"crash", 1, {"broker"}}},
      .late_links = 1,
      .default_seeds = 5000,
      .probes = {&monitors::record_acknowledged,
                 &crash_between_write_and_sync,
                 &probes::send_blocked,
                 &probes::retry,
                 &probes::duplicate_dropped,
                 &probes::delivery_failed,
                 &probes::epoch_bump,
                 &probes::isr_shrinks,
                 &probes::isr_expands,
                 &probes::election,
                 &probes::elr_election,
                 &probes::unclean_election,
                 &probes::truncation,
                 &probes::retention,
                 &probes::compaction,
                 &probes::reassignment_completes,
                 &probes::producer_id_expires,
                 &probes::transactional_id_expires,
                 &probes::offsets_expire,
                 &probes::offset_reset,
                 &probes::partition_moves,
                 &probes::eviction,
                 &probes::static_return,
                 &probes::poll_timeout,
                 &probes::commit_refused,
                 &probes::topic_matched,
                 &probes::unstable_offsets,
                 &probes::producer_fenced,
                 &probes::transaction_timeout,
                 &probes::not_coordinator,
                 &probes::coordinator_loading,
                 &probes::aborted_skipped},
      .bugs = catalogue().bugs(),
      .reconcile = reconcile,
      .build = build,
      .fixes = fixes(),
      .open_bugs = open_bugs(),
      .deployment = {{"default.replication.factor", "3"}, {"min.insync.replicas", "2"}},
      .settings_files = "kafka",
  };
  return kafka;
}

}  // namespace weir::kafka
