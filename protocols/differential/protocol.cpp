// Puts either design on a Kafka deployment, with the properties that it promises.
#include <weir/differential/protocol.hpp>
#include <weir/properties.hpp>

#include <weir/kafka/detail/deployment.hpp>
#include "assembly.hpp"
#include "chained/suite.hpp"
#include "micro_batch/batcher.hpp"
#include "server/server.hpp"
#include "workload/flows.hpp"

namespace weir::differential {
namespace {

void add_servers(kafka::Deployment& deployment, const Options& option) {
  System& system = deployment.system();
  const bool has_barrier = option.design == Design::micro_batch && option.barrier == BarrierScope::cluster;
  const ActorId barrier = has_barrier ? system.add("barrier", Barrier{}, {.reliable = true}) : ActorId{};
  for (std::uint32_t index = 0; index < deployment.options().consumers; ++index) {
    const auto [consumer, application] =
        deployment.add_member(index, "server", option.design == Design::chained ? "suite" : "batcher");
    Workers workers{deployment.sink(), index};
    workers.tasks.resize(deployment.options().workers);
    if (option.design == Design::micro_batch) {
      system.place(application, Server<Batcher>{consumer, std::move(workers), {consumer, barrier}});
      continue;
    }
    const ActorId installs = deployment.add_reader(numbered("installs", index), application);
    const ActorId purchases = deployment.add_reader(numbered("purchases", index), application);
    system.place(application, Server<Suite>{consumer, std::move(workers), {{consumer, installs, purchases}}});
  }
}

Patience patience_for(const Options& option, kafka::Options cluster) {
  cluster.processing_time =
      (cluster.processing_time * option.slowest_worker * option.straggler_factor) + option.registration_time;
  Patience patience = kafka::patience_for(cluster);
  patience.time += option.quiet_time + option.spot_notice;
  return patience;
}

void add_promises(System& system, const Options& option, const kafka::Options& cluster) {
  const LogId unsubscribed{cluster.num_partitions};
  kafka::promise_of_logs(system, cluster);
  system.promise(monitors::ChainOrder{option.design == Design::chained
                                          ? monitors::SafetyDistance{option.safety_offsets, option.safety_time}
                                          : monitors::SafetyDistance{}});
  system.promise(monitors::ContiguousCommit{});
  system.promise(monitors::AtLeastOnce(unsubscribed));
  system.promise_unless(monitors::AtMostOnce{}, when(cluster.sink == kafka::SinkKind::plain,
                                                     "a plain sink gets again what was processed but not committed"));
  system.offer(monitors::ProcessingOrder{}, "an earlier type of event overtakes a later one");
  system.promise(monitors::SingleOwner{});
  system.promise(BackPressure{});
  system.promise_progress(patience_for(option, cluster));
  system.observe(monitors::AckObserver{});
  system.observe(monitors::LagObserver{unsubscribed});
  system.observe(FlowObserver{});
}

System build(const Setup& setup) {
  auto option = setup.read<Options>();
  kafka::Options cluster = cluster_of(setup);
  kafka::validate(cluster);
  option.bugs = catalogue().bugs_of(setup);
  option.barrier_round_trip = 2 * cluster.latency;
  option.barrier_patience = cluster.session_timeout;
  option.workload = make_workload(option, cluster);
  cluster.destinations = std::move(option.workload.destinations);

  kafka::Deployment deployment(std::move(cluster), {.reliable = true});
  add_servers(deployment, option);
  add_promises(deployment.system(), option, deployment.options());
  System system = std::move(deployment).finish();
  system.configure(std::move(option));
  return system;
}

}  // namespace

const Protocol& protocol() {
  static const Protocol differential{
      .name = "differential",
      .summary = "Airbridge's Project Differential: chained consumers on Kafka, or the micro-batches before them",
      .assumptions =
          "This is a model of Project Differential from a summary of its description, not its code; every figure and "
          "most rules are assumptions. It runs on the Kafka model, with a source and a sink that do not fail.",
      .settings = catalogue().with_switches(settings()),
      .fault_points = {&spot_termination, &kafka::leader_moves, &kafka::produce_refused},
      .faults = {"delay", "disconnect", "partition", "pause", "restart", "crash", "clock", spot_termination.name,
                 kafka::leader_moves.name},
      .budgets = {{"crash", 1, {"server"}}},
      .late_links = 1,
      .default_seeds = 3000,
      .probes = {&monitors::record_acknowledged, &probes::held_back, &probes::tail_released, &probes::polling,
                 &probes::back_to_hand_off, &probes::seam_overlaps, &probes::back_pressure,
                 &probes::finished_out_of_order, &probes::hole, &kafka::probes::partition_moves,
                 &kafka::probes::eviction, &probes::stale_work, &probes::drained, &probes::terminated_at_work,
                 &probes::barrier_gives_up, &probes::flow_misordered},
      .bugs = catalogue().bugs(),
      .build = build,
      .fixes = catalogue().fixes(),
  };
  return differential;
}

}  // namespace weir::differential
