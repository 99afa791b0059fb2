// Puts the Zerobus actors together, with the properties that they promise.
#include <weir/properties.hpp>
#include <weir/zerobus/client.hpp>
#include <weir/zerobus/producer.hpp>
#include <weir/zerobus/table.hpp>

#include "assembly.hpp"

namespace weir::zerobus {
namespace {

using common::around;
using common::numbered;

// Generous, since it only has to tell slow from stuck: every record alone, many times over.
Patience patience_for(const Options& option) {
  constexpr std::int64_t margin = 8;
  constexpr std::int64_t max_events_per_record = 100'000'000;
  const std::chrono::seconds on_the_wire{1 + (option.record_bytes / option.bytes_per_second)};
  const Duration per_record = option.ingest_interval + option.send_interval + option.callback_time + on_the_wire +
                              (4 * option.latency) + option.group_commit + (2 * option.sync_time) +
                              option.ack_interval + option.materialise_delay + recreate_pause;
  const Duration per_attempt = option.recovery_timeout + option.recovery_backoff;
  const Duration per_stream = (per_attempt * (option.recovery_retries + 1)) + option.server_lack_of_ack_timeout +
                              option.flush_timeout + option.close_signal + option.recovery_time + option.query_delay;
  const std::int64_t records = std::int64_t{option.records} * option.streams;
  // A short flush timeout makes the producer wait again many times for each record.
  const std::int64_t events_per_record = 1000 + (margin * (per_record / option.flush_timeout));
  // Held to a century, which no product of the settings may overflow.
  const auto times = [](Duration each, std::int64_t count) {
    constexpr Duration century = std::chrono::years(100);
    return count > century / each ? century : each * count;
  };
  return {std::chrono::hours(2) + times(per_record, margin * records) + times(per_stream, margin),
          Patience{}.events + (static_cast<std::uint64_t>(std::min(events_per_record, max_events_per_record)) *
                               static_cast<std::uint64_t>(records))};
}

Options with_hardest_faults(Options option) {
  // With batches, any two submissions but the last hold at least three records.
  const std::uint32_t most_submissions = option.batch_records > 1 ? ((2 * option.records) + 2) / 3 : option.records;
  option.never_sent = {static_cast<std::int32_t>(most_submissions)};
  // Often enough to put off the timeout that ought to end the stream.
  option.stuck_ack_interval = option.server_lack_of_ack_timeout / 4;
  return option;
}

ActorId add_service(System& system, const Options& option) {
  const Service service = reserve_service(system, option);
  place_service(system, service, system.add("reader", Reader{service.table, service.materialiser}, {.reliable = true}));
  return service.server;
}

void add_streams(System& system, ActorId server, const Options& option) {
  std::vector<System::Unit> streams;
  for (std::uint32_t index = 0; index < option.streams; ++index) {
    const ActorId source = system.add(numbered("source", index), Source{}, {.reliable = true});
    const ActorId client = system.add(numbered("client", index), Client{server});
    const ActorId producer =
        system.add(numbered("producer", index), Producer{source, client}, {.beside = client, .awaited = true});
    system.allow_connections(client, server, {around(option.latency), option.bytes_per_second});
    streams.push_back({source, client, producer});
  }
  system.interchangeable(std::move(streams));
}

void add_monitors(System& system, const Options& option) {
  constexpr DurabilityRule one_synced_copy{1, CopyState::synced};
  system.promise(monitors::CumulativeAck(one_synced_copy));
  system.promise(monitors::Replay{});
  system.promise(monitors::StreamOrder{});
  system.promise(monitors::DurableBeforeQueryable(one_synced_copy));
  system.promise(monitors::NoLoss{});
  if (option.stream_type == StreamType::persistent) {
    system.promise(monitors::StoredOnce{});
  } else {
    system.offer(monitors::StoredOnce{}, "standard streams are at-least-once");
  }
  system.promise(monitors::BoundedInflight(option.max_inflight_requests));
  system.promise_progress(patience_for(option));
  system.observe(monitors::AckObserver{});
  system.observe(monitors::DeliveryObserver{});
}

System build(const Setup& setup) {
  auto option = setup.read<Options>();
  option.ack_callback = option.ack_callback || option.confirm == ConfirmOn::callback;
  option.bugs = bugs_of(setup);
  System system;
  add_streams(system, add_service(system, option), option);
  system.interchangeable_connections();
  add_monitors(system, option);
  system.configure(with_hardest_faults(option));
  return system;
}

System build_service(const Setup& setup) {
  static const auto usual = common::usual_options<Options>(settings());
  const Options option = setup.read(usual);
  System system;
  add_service(system, option);
  add_monitors(system, option);
  system.configure(with_hardest_faults(option));
  return system;
}

}  // namespace

Service reserve_service(System& system, const ServerOptions& option) {
  const ActorId server = system.reserve("server", {.disk = around(option.sync_time)});
  const ActorId materialiser = system.reserve("materialiser", {.beside = server});
  return {server, materialiser, system.reserve("table", {.reliable = true})};
}

void place_service(System& system, const Service& service, ActorId reader) {
  system.place(service.server, Server{service.materialiser});
  system.place(service.materialiser, Materialiser{service.table});
  system.place(service.table, Table{reader});
}

const Protocol& service() {
  static const Protocol alone = [] {
    Protocol service = protocol();
    service.name = "zerobus-service";
    service.summary = "The Zerobus server and table, for a client of your own";
    std::erase_if(service.settings, [](const Setting& setting) {
      return !setting.name.starts_with("server.") && setting.name != "records" &&
             setting.name != "max_inflight_requests";
    });
    service.default_seeds = 5000;
    // A client of one's own need not be ready for a server that breaks the protocol.
    std::erase(service.faults, stale_acks.name);
    service.probes = {&monitors::record_acknowledged,     &probes::row_read,
                      &monitors::duplicates_after_replay, &crash_between_write_and_sync,
                      &probes::overlapping_connections,   &probes::log_recovered};
    service.bugs.clear();
    service.fixes.clear();
    service.open_bugs.clear();
    service.build = build_service;
    service.settings_files = {};
    return service;
  }();
  return alone;
}

const Protocol& protocol() {
  static const Protocol zerobus{
      .name = "zerobus",
      .summary = "Zerobus Ingest: SDK clients, a write-ahead log and a materialised table",
      .assumptions =
          "This is a model of Zerobus Ingest, not its code. The client follows the Rust SDK 3.1.1. The server is not "
          "public: the model assumes one log whose synced data survives, and a table and sources that do not fail.",
      .settings = catalogue().with_switches(settings()),
      .fault_points = {&server_unavailable, &server_rejects, &bad_acks, &stuck_on_ack, &stuck_on_close_signal,
                       &stale_acks, &server_rotates},
      .faults = {"delay", "disconnect", "partition", "pause", "restart", "crash", "power-loss", "clock",
                 server_unavailable.name, server_rejects.name, stale_acks.name},
      .budgets = {{"disconnect", 1}, {"power-loss", 1, {"server"}}},
      .default_seeds = 20'000,
      .probes = {&monitors::record_acknowledged,
                 &probes::row_read,
                 &monitors::acked_but_not_queryable,
                 &probes::ingest_blocked,
                 &monitors::duplicates_after_replay,
                 &monitors::streams_interleaved_differently,
                 &crash_between_write_and_sync,
                 &probes::ingest_during_recovery,
                 &probes::replay,
                 &probes::replay_cut_short,
                 &probes::ack_timeout,
                 &probes::rotation_drained,
                 &probes::retries_exhausted,
                 &probes::wait_timed_out,
                 &probes::handed_back,
                 &probes::gave_up,
                 &probes::error_callback,
                 &probes::source_redelivers,
                 &probes::overlapping_connections,
                 &probes::log_recovered},
      .bugs = catalogue().bugs(),
      .build = build,
      .fixes = catalogue().fixes(),
      .open_bugs = open_bugs(),
      .settings_files = "zerobus",
  };
  return zerobus;
}

}  // namespace weir::zerobus
