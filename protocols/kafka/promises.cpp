// What each choice of settings promises, and why it does not promise the rest.
#include <weir/properties.hpp>

#include "assembly.hpp"
#include "messages/halts.hpp"
#include "open_bugs.hpp"

namespace weir::kafka {
namespace {

Reason unclean(const Options& option) {
  return when(option.unclean_election && option.replication_factor > 1, "an unclean election discards records");
}

Reason forgets(const Options& option) {
  return when(option.unclean_election && option.offsets_replication_factor.value_or(option.brokers) > 1,
              "an unclean election discards a group's commits and generations");
}

Reason repeats(const Options& option) {
  return first_of({when(!option.idempotence && option.retries > 0 && option.acks != Acks::none,
                        "retries without idempotence store a batch again"),
                   defeats_idempotence(option), unclean(option)});
}

Reason torn(const Options& option) {
  return when(option.has_transactions() && option.transaction_version < 2,
              "under transaction.version 1 a late request can end the wrong transaction");
}

std::uint32_t records_in_buffer(const Options& option) {
  return static_cast<std::uint32_t>(
      std::min<std::uint64_t>(option.buffer_memory / option.record_bytes, std::numeric_limits<std::int32_t>::max()));
}

void promise_of_group(System& system, const Options& option) {
  const bool commits_first = option.commits_first();
  const bool stores_early = option.library == Library::java ? option.workers > 1 : option.auto_offset_store;
  const Reason early = first_of({when(commits_first, "commit=before commits what is not yet processed"),
                                 when(option.auto_commit && stores_early, "auto commit can run ahead of processing")});
  const bool expires = option.retention && option.retention < std::chrono::hours(24);
  // A sink's offset has no leader epoch, so a deposed leader can call it out of range.
  const bool may_reset = option.sink != SinkKind::offsets || expires || option.replication_factor > 1;
  const Reason skips = first_of(
      {early, unclean(option), forgets(option), torn(option),
       when(option.offset_reset == OffsetReset::latest && may_reset, "auto.offset.reset=latest can skip records")});
  const bool consumes_once = commits_first || option.sink == SinkKind::offsets || option.sink == SinkKind::topic;
  const Reason again = first_of({when(!consumes_once, "a plain sink gets again what was processed but not committed"),
                                 repeats(option), forgets(option), torn(option)});
  const Reason overtaken = when(expires, "after retention a new owner skips what the old one is still working on");
  const Reason goes_back =
      when(expires && option.offset_reset == OffsetReset::earliest && option.sink != SinkKind::offsets,
           "after retention, the earliest offset of another leader can lie further back");
  const LogId output{option.input_partitions()};
  system.promise_unless(monitors::AtLeastOnce(output),
                        first_of({skips, when(expires, "retention can delete what is not yet processed")}));
  system.promise_unless(monitors::AtMostOnce{},
                        option.sink == SinkKind::idempotent ? Reason{} : first_of({again, goes_back}));
  system.promise_unless(monitors::ProcessingOrder{},
                        first_of({when(option.workers > 1, "parallel workers finish out of order"), skips, overtaken}));
  system.promise_unless(monitors::SingleOwner{}, forgets(option));
  system.promise_unless(
      monitors::ContiguousCommit{},
      first_of({early, unclean(option), overtaken, when(option.offset_reset == OffsetReset::latest, skips)}));
  system.promise_unless(monitors::CommitMonotonic{},
                        first_of({when(option.commit != CommitStyle::transaction,
                                       "the coordinator takes a late commit, even a lower one"),
                                  goes_back, torn(option), unclean(option), forgets(option)}));
  system.observe(monitors::LagObserver{output});
  if (option.sink == SinkKind::offsets) {
    system.assume("The sink refuses a write below its stored offset; a plain upsert would let a zombie through.");
  }
  if (commits_first) {
    system.assume("The application joins as a new member when a commit gets no answer, which no client does for it.");
  }
}

}  // namespace

void promise_of_logs(System& system, const Options& option) {
  const DurabilityRule replicated{option.min_isr(), CopyState::written};
  const Reason unreplicated = when(option.acks != Acks::all, "only acks=all waits for the replicas");
  const Reason overtakes = when(!option.idempotence, "without idempotence a batch can overtake another");
  system.promise_unless(monitors::CumulativeAck(replicated),
                        first_of({option.acks == Acks::leader && option.min_isr() == 1 ? Reason{} : unreplicated,
                                  acknowledges_unstored(option)}));
  system.promise_unless(monitors::Replay{}, option.max_in_flight == 1 ? Reason{} : overtakes);
  system.promise_unless(monitors::StreamOrder{}, option.max_in_flight == 1 && option.acks == Acks::all
                                                     ? unclean(option)
                                                     : first_of({overtakes, repeats(option)}));
  system.promise(monitors::DurableBeforeQueryable(replicated));
  system.promise_unless(monitors::NoLoss{},
                        first_of({unreplicated, unclean(option), torn(option), acknowledges_unstored(option)}));
  system.promise_unless(monitors::StoredOnce{}, repeats(option));
  system.promise(monitors::BoundedInflight(records_in_buffer(option)));
  system.promise_unless(monitors::LogAgreement{}, unclean(option));
  if (option.has_transactions()) {
    const bool reads_aborted = option.consumers > 0 && option.transactional_id != TransactionalId::unset &&
                               option.isolation == Isolation::read_uncommitted;
    system.promise_unless(
        monitors::AtomicTransactions{},
        first_of({torn(option), unclean(option), when(reads_aborted, "read_uncommitted delivers aborted records")}));
  }
}

Patience patience_for(const Options& option) {
  const std::int64_t records = std::int64_t{option.records} * option.producers;
  const Duration per_record = option.produce_interval + option.linger + (4 * option.processing_time) +
                              (16 * option.latency) + (4 * option.sync_time) + option.retry_backoff_max +
                              std::chrono::seconds(option.record_bytes / option.bytes_per_second);
  const Duration once = option.delivery_timeout + option.request_timeout + option.max_poll_interval +
                        option.session_timeout + option.transaction_timeout + option.metadata_max_age +
                        option.topic_created_after + option.produce_after + (option.join_interval * option.consumers) +
                        option.replica_lag_time + option.auto_commit_interval;
  const auto links = std::uint64_t{option.brokers} * (option.brokers + option.consumers);
  return {time_to_finish(once, per_record, records),
          (Patience{}.events * (1 + (links / 16))) + (1000 * static_cast<std::uint64_t>(records))};
}

void add_promises(System& system, const Options& option) {
  promise_of_logs(system, option);
  if (option.consumers > 0) {
    promise_of_group(system, option);
  }
  system.promise_progress(patience_for(option));
  system.observe(monitors::AckObserver{});
  if (const Reason halts = can_halt(option); !halts.empty()) {
    system.offer(Halts{}, halts);
  }
  if (option.flush_messages == 1 && !option.bugs.recovery_skips_flush) {
    system.claim_to_survive(FaultKind::power_loss);
  }
}

}  // namespace weir::kafka
