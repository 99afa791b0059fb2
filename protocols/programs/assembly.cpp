#include <weir/common/assembly.hpp>
#include <weir/detail/scenario.hpp>
#include <weir/programs/assembly.hpp>

#include "workload.hpp"

namespace weir::programs {
namespace {

using detail::ProgramOptions;

/// Stands for a real process. The host follows the state of its node.
struct Process {
  static void on(Context& ctx, const Stop& /*stop*/) { ctx.emit(detail::Terminate{ctx.self()}); }
};

struct Outsider {};

}  // namespace

std::vector<Setting> with_settings(std::vector<Setting> of_servers, bool has_consumers) {
  constexpr std::int64_t year_ms = 365LL * 86'400'000;
  constexpr std::int64_t most_records = 1'000'000'000;
  // A slow network widens every race.
  if (const auto latency = std::ranges::find(of_servers, "network.latency_us", &Setting::name);
      latency != of_servers.end()) {
    latency->varied = {latency->usual, latency->usual, 2000, 20'000};
  }
  SettingsTable<ProgramOptions> table(std::move(of_servers));
  table.add(&ProgramOptions::records, "records", "The records that each producer is fed",
            {.least = 1, .most = most_records, .usual = 600, .varied = {30, 100, 100, 300}});
  table.add(&ProgramOptions::record_interval, "ingest_interval_us", "The time between two of them; 0 for none",
            {.most = 60'000'000, .usual = 25'000, .varied = {5000, 25'000, 25'000, 100'000}});
  table.add(&ProgramOptions::fault_time, "faults_ms",
            "How long faults go on after the first connection; unset for as long as the workload",
            {.most = year_ms, .usual = unset});
  table.add(&ProgramOptions::patience, "patience_ms",
            "How long a producer may get nowhere once faults have stopped and its input has ended",
            {.least = 1, .most = year_ms, .usual = 120'000});
  table.add(&ProgramOptions::connect_timeout, "connect_timeout_ms",
            "How long a program has to connect; for a producer, from the end of its input",
            {.least = 1, .most = year_ms, .usual = 20'000});
  table.add(&ProgramOptions::program_time, "program_ms",
            "Under run, how long a --program may go on after faults have stopped, before it gets SIGTERM",
            {.most = year_ms, .usual = 240'000});
  table.add(&ProgramOptions::program_megabytes, "program_mb",
            "Under run, the memory of a program's machine, which none of its processes may exceed",
            {.least = 16, .most = 1'048'576, .usual = 4096});
  table.add(&ProgramOptions::has_virtual_time, "virtual_time",
            "Follows from the command: true for run, false for serve", {.usual = false});
  table.add(&ProgramOptions::max_records, "max_records", "The records that the server takes in one run, with repeats",
            {.least = 1, .most = most_records, .usual = 10'000'000});
  table.add(&ProgramOptions::producers, "producers", "Follows from the uses of --producer",
            {.most = Program::most_of_a_role});
  table.add(&ProgramOptions::programs, "programs", "Follows from the uses of --program",
            {.most = Program::most_of_a_role});
  if (has_consumers) {
    table.add(&ProgramOptions::consumers, "consumers", "Follows from the uses of --consumer",
              {.most = Program::most_of_a_role});
    table.add(&ProgramOptions::drain_time, "drain_ms",
              "How long consumers that have fetched everything may print no new record",
              {.least = 1, .most = year_ms, .usual = 10'000});
  }
  return table.take();
}

Programs add_programs(System& system, const Setup& setup) {
  const auto option = setup.read<ProgramOptions>();
  Programs added;
  Workload workload;
  if (option.has_modelled_producer()) {
    added.modelled_producer = system.reserve(common::numbered("producer", 0), {.reliable = true});
    workload.programs[added.modelled_producer].tokens = detail::token_stream(added.modelled_producer, 0);
  }
  for (std::uint32_t rank = 0; rank < option.producers; ++rank) {
    const ActorId node = system.add(common::numbered("producer", rank), Process{}, {.is_program = true});
    workload.programs[node].tokens = detail::token_stream(node, rank);
  }
  for (std::uint32_t rank = 0; rank < option.programs; ++rank) {
    workload.programs.try_emplace(system.add(common::numbered("program", rank), Process{}, {.is_program = true}));
  }
  for (std::uint32_t rank = 0; rank < option.consumers; ++rank) {
    added.consumers.push_back(system.add(common::numbered("consumer", rank), Process{}, {.is_program = true}));
    workload.programs[added.consumers.back()].is_consumer = true;
    workload.stage = Workload::Stage::consuming;
  }
  if (workload.programs.empty()) {
    system.add(std::string(detail::outsider_name), Outsider{}, {.reliable = true});
  }
  system.configure(option);
  system.configure(ProgramNames{{system.names().begin(), system.names().end()}});
  system.mark_as_served({std::chrono::years(1), Patience{}.events + (std::uint64_t{4} * option.max_records)},
                        option.has_virtual_time);
  added.workload = system.add(std::string(detail::workload_name), std::move(workload), {.reliable = true});
  return added;
}

std::vector<detail::InputCodec> with_inputs(std::vector<detail::InputCodec> of_gateway) {
  using namespace detail;
  of_gateway.insert(
      of_gateway.end(),
      {InputCodec::of<Started>(), InputCodec::of<SaidOk>(), InputCodec::of<SaidFailed>(), InputCodec::of<Consumed>(),
       InputCodec::of<Printed>(), InputCodec::of<Exited>(), InputCodec::of<Hung>(), InputCodec::of<FaultsStopped>(),
       InputCodec::of<WindDown>(), InputCodec::of<OutsideEnded>()});
  return of_gateway;
}

}  // namespace weir::programs
