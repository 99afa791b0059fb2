#include "open_bugs.hpp"

#include "assembly.hpp"

namespace weir::kafka {
namespace {

using NameList = std::vector<std::string_view>;
using Exposure = bool (*)(const Options&);

// A transaction is aborted where these bugs would strike.
bool relies_on_sequences(const Options& option) {
  return option.idempotence && option.transactional_id == TransactionalId::unset;
}

bool pipelines(const Options& option) { return relies_on_sequences(option) && option.pipelines(); }
bool is_java(const Options& option) { return option.library == Library::java; }

bool takes_any_first_sequence(const Options& option) {
  return pipelines(option) && option.first_sequence != FirstSequence::zero;
}

// Only transactions of version 2 make a leader insist on the first sequence.
bool skips_first_batch(const Options& option) {
  const bool is_checked = option.first_sequence == FirstSequence::zero ||
                          (option.transactional_id != TransactionalId::unset && option.transaction_version >= 2);
  return option.idempotence && !is_java(option) && option.pipelines() && !is_checked;
}

bool forgets_at_restart(const Options& option) {
  return relies_on_sequences(option) && option.max_in_flight > 1 && option.bugs.snapshot_keeps_one_batch;
}

bool bumps_needlessly(const Options& option) { return pipelines(option) && option.bugs.needless_epoch_bump; }

// With one request in flight it takes a deposed leader in Java, and a timeout on another partition in librdkafka.
bool resends_what_is_stored(const Options& option) {
  const bool has_other_cause = is_java(option) ? option.replication_factor > 1 : option.input_partitions() > 1;
  return relies_on_sequences(option) && option.bump_resends != BumpResends::unstored &&
         (option.pipelines() || has_other_cause);
}

bool strands_partitions(const Options& option) {
  const bool has_second_round =
      option.consumers > 1 && option.input_partitions() > 1 && option.assignor == Assignor::cooperative_sticky;
  return (has_second_round || (option.consumers > 0 && option.has_changing_topics())) && option.is_static() &&
         option.group_protocol == GroupProtocol::classic && option.bugs.static_return_strands;
}

bool trusts_flushes(const Options& option) { return option.flush_messages == 1 && option.bugs.recovery_skips_flush; }

// The ISR can shrink to one broker. Only eligible leader replicas remember who else has all that was acknowledged.
bool trusts_the_last_replica(const Options& option) {
  return option.replication_factor > 1 && (option.min_insync_replicas < 2 || option.elr_version == 0);
}

// Elsewhere one lost disk is enough without this bug.
bool completes_with_one_replica(const Options& option) {
  return option.bugs.reassignment_ignores_isr && option.replication_factor > 1 && !trusts_the_last_replica(option);
}

bool keeps_its_position(const Options& option) { return option.bugs.position_outlives_topic && option.consumers > 0; }

bool forgets_in_java(const Options& option) { return forgets_at_restart(option) && is_java(option); }
bool forgets_in_librdkafka(const Options& option) { return forgets_at_restart(option) && !is_java(option); }

struct Entry {
  std::string_view name;
  NameList breaks;
  Exposure is_exposed;
  std::vector<NameList> needs;  ///< One fault of each list.
  Assignments workload;
  NameList faults;
  bool is_by_design = false;

  [[nodiscard]] bool exposes(const Setup& setup, const FaultRules& rules) const {
    return std::ranges::all_of(needs, [&](const NameList& any) { return allows_any(rules, any); }) &&
           is_exposed(options_of(setup));
  }
};

std::vector<Entry> entries() {
  const NameList moves_leaders{"partition", "pause", "restart", "crash", "power-loss", leader_moves.name};
  const NameList restarts{"restart", "crash"};
  const NameList loses_answers{"restart", "crash", "disconnect"};
  const NameList moves_replicas{operations::reassign.name, operations::add_broker.name, operations::retire_broker.name};
  // Several batches are in flight only where the network is slow beside `linger.ms`.
  const Assignments busy{{"records", "30"}, {"produce_interval_us", "2000"}, {"network.latency_us", "15000"}};
  // A slow network widens every race, and each producer has first batches of its own.
  const Assignments steady{{"producers", "4"},
                           {"records", "30"},
                           {"produce_after_ms", "10000"},
                           {"produce_interval_us", "200000"},
                           {"network.latency_us", "200000"},
                           {"controller.latency_us", "200000"}};
  const Assignments sparse =
      steady + Assignments{{"producers", "2"}, {"records", "10"}, {"produce_interval_us", "1000000"}};
  const Assignments joining =
      busy + Assignments{{"produce_interval_us", "200000"}, {"join_interval_ms", "4000"}, {"leave_after_ms", "unset"}};
  return {
      {"kafka-15591", {"stored-once", "stream-order"}, takes_any_first_sequence, {moves_leaders}, steady},
      {"kafka-15591", {"no-loss", "cumulative-ack"}, skips_first_batch, {moves_leaders}, steady},
      {"snapshot-forgets-batches", {"stored-once"}, forgets_in_java, {restarts}, busy, loses_answers},
      {"snapshot-forgets-batches", {progress_property}, forgets_in_librdkafka, {restarts}, busy, loses_answers},
      {"librdkafka-4953", {"stored-once"}, bumps_needlessly, {moves_leaders}, steady},
      {"epoch-bump-resends", {"stored-once"}, resends_what_is_stored, {{"partition", "pause", "delay"}}, steady},
      {"static-return-strands", {progress_property}, strands_partitions, {restarts}, joining, restarts},
      {"recovery-skips-flush",
       {"no-loss", "log-agreement", "at-least-once"},
       trusts_flushes,
       {{"crash"}, {"power-loss"}},
       sparse,
       {"crash", "power-loss"}},
      {"kafka-15665",
       {"no-loss", "at-least-once"},
       completes_with_one_replica,
       {moves_replicas, {"disk-loss"}, {"partition", "pause", "restart", "crash"}},
       {{"records", "30"}, {"produce_interval_us", "200000"}, {"replica.lag.time.max.ms", "1000"}},
       {operations::reassign.name, operations::add_broker.name, operations::retire_broker.name, "restart",
        "disk-loss"}},
      {"librdkafka-3255",
       {"at-least-once"},
       keeps_its_position,
       {{operations::recreate_topic.name}},
       {},
       {operations::recreate_topic.name}},
      {.name = "last-replica-standing",
       .breaks = {"no-loss", "at-least-once"},
       .is_exposed = trusts_the_last_replica,
       .needs = {{"disk-loss"}, {"partition", "pause", "restart", "crash"}},
       .workload = {{"records", "40"}, {"produce_interval_us", "3000000"}},
       .faults = {"disk-loss", "partition"},
       .is_by_design = true},
  };
}

}  // namespace

Reason defeats_idempotence(const Options& option) {
  constexpr auto bugs =
      std::to_array<Exposure>({takes_any_first_sequence, forgets_at_restart, bumps_needlessly, resends_what_is_stored});
  return when(std::ranges::any_of(bugs, [&](Exposure is_exposed) { return is_exposed(option); }),
              "open bugs such as kafka-15591 defeat idempotence");
}

Reason acknowledges_unstored(const Options& option) {
  return when(skips_first_batch(option), "under the open bug kafka-15591 librdkafka can skip its first batch");
}

Reason can_halt(const Options& option) {
  return first_of({when(relies_on_sequences(option) && !is_java(option), "librdkafka can stop with a fatal error"),
                   when(strands_partitions(option), "the open bug static-return-strands stalls a partition")});
}

std::vector<OpenBug> open_bugs() {
  std::vector<OpenBug> bugs;
  for (const Entry& entry : entries()) {
    bugs.push_back({entry.name, entry.breaks, std::bind_front(&Entry::exposes, entry), entry.workload, entry.faults,
                    entry.is_by_design});
    // A record that is stored twice also takes effect twice, unless the sink knows it again.
    const auto reaches_sink = [entry](const Setup& setup, const FaultRules& rules) {
      const auto option = setup.read<Options>();
      return option.consumers > 0 && option.sink != SinkKind::idempotent && entry.exposes(setup, rules);
    };
    if (contains(entry.breaks, "stored-once")) {
      bugs.push_back({entry.name, {"at-most-once"}, reaches_sink, entry.workload, entry.faults});
    }
  }
  return bugs;
}

Assignments fixes() {
  return catalogue().fixes() + Assignments{{"unknown.producer.sequence", "zero"},
                                           {"max.in.flight.scope", "partition"},
                                           {"epoch.bump.resends", "unstored"}};
}

}  // namespace weir::kafka
