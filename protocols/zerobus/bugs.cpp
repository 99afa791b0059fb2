// The catalogue of known bugs. Each replaces one rule, which its field of Bugs leads to.
#include "assembly.hpp"

namespace weir::zerobus {
namespace {

using Catalogue = common::Catalogue<Bugs>;
using Entry = Catalogue::Item;

constexpr std::string_view newest_sdk = "the Rust SDK 3.1.1";

#define ZEROBUS_SDK "https://github.com/databricks/zerobus-sdk/"

// A design mistake was never shipped, so it links to the promise that it would break.
constexpr std::string_view promises = "https://docs.databricks.com/aws/en/ingestion/zerobus-overview";

// These only show when the server misbehaves.
std::vector<Entry> ack_bugs() {
  return {
      {&Bugs::ack_beyond_sent,
       {"ack-beyond-sent",
        "cumulative-ack",
        "The client takes an ack for offsets that it never sent",
        ZEROBUS_SDK "issues/638",
        {},
        {{"bad-acks"}}}},
      {&Bugs::ack_bound_counts_records,
       {"ack-bound-counts-records",
        "cumulative-ack",
        "The bound on an ack counts records and not offsets, so a batch lets a false ack through",
        ZEROBUS_SDK "blob/main/rust/sdk/src/stream/grpc/receiver.rs",
        {{"batch_records", "3"}},
        {{"bad-acks"}}},
       newest_sdk},
      {&Bugs::ack_regression,
       {"ack-regression",
        "cumulative-ack",
        "A stale ack moves the watermark back, so the next one purges too much",
        ZEROBUS_SDK "pull/648",
        {},
        {{"bad-acks"}}}},
      {&Bugs::absent_ack_is_zero,
       {"absent-ack-is-zero",
        "cumulative-ack",
        "An ack without an offset is read as an ack of offset 0",
        ZEROBUS_SDK "pull/572",
        {},
        {{"bad-acks"}}}},
      {&Bugs::any_message_restarts_ack_timeout,
       {"stale-acks-suppress-timeout",
        "progress",
        "Repeats of one ack keep the lack-of-ack timeout from firing",
        ZEROBUS_SDK "pull/792",
        {{"on_wait_timeout", "retry"}},
        {{"stuck-on-ack"}}},
       newest_sdk},
      {&Bugs::close_signal_extends_pause,
       {"close-signal-extends-pause",
        "progress",
        "Each repeat of a close signal makes the pause longer",
        ZEROBUS_SDK "pull/592",
        {{"on_wait_timeout", "retry"}, {"recovery", "true"}},
        {{"stuck-on-close-signal"}}},
       newest_sdk},
  };
}

std::vector<Entry> buffer_bugs() {
  return {
      {&Bugs::admitted_after_drain,
       {"admitted-after-drain",
        "replay",
        "A blocked ingest succeeds after a fatal error has drained the buffer",
        ZEROBUS_SDK "issues/423",
        {},
        {{"server-rejects"}}}},
      {&Bugs::unacked_lost_on_close,
       {"unacked-lost-on-close",
        "replay",
        "After a close that timed out, the unacked list is empty",
        ZEROBUS_SDK "pull/730",
        {{"confirm", "callback"}},
        {{"partition"}},
        {{"records", "2"}}}},
      {&Bugs::rotation_tears_down,
       {"rotation-duplicates",
        "stored-once",
        "A close signal causes a replay at once, with no fault anywhere",
        ZEROBUS_SDK "issues/40",
        {{"server.max_rotations", "2"},
         {"server.close_signal_ms", "600000"},
         {"stream_paused_max_wait_time_ms", "unset"},
         {"server_lack_of_ack_timeout_ms", "60000"},
         {"recovery", "true"}},
        common::no_fault()}},
      {&Bugs::stale_wire_offset,
       {"stale-wire-offset",
        "replay",
        "An ingest during recovery goes out ahead of the replay, under an old offset",
        ZEROBUS_SDK "pull/309",
        {},
        {{"disconnect"}}}},
      {&Bugs::failed_replay_discards,
       {"failed-replay-discards",
        "replay",
        "A replay that is cut short forgets what it had resent",
        ZEROBUS_SDK "pull/538",
        {{"client.send_interval_us", "2000"}},
        {{"disconnect", 2}},
        {{"records", "2"}}}},
      {&Bugs::limit_ignores_sent,
       {"limit-ignores-sent",
        "bounded-inflight",
        "The in-flight limit counts only what is still unsent",
        ZEROBUS_SDK "pull/538",
        {},
        common::no_fault()}},
      {&Bugs::close_hides_earlier_failure,
       {"close-hides-failure",
        "no-loss",
        "close returns success although the stream or its flush has failed",
        ZEROBUS_SDK "blob/main/rust/CHANGELOG.md",
        {{"confirm", "close"}},
        {{"server-rejects"}}},
       newest_sdk},
  };
}

// These are in the layer that one language has around the Rust SDK.
std::vector<Entry> wrapper_bugs() {
  return {
      {&Bugs::close_discards_unacked,
       {"close-discards-unacked",
        "replay",
        "Java's close discards the unacked records of a failed stream, which recreateStream needs",
        ZEROBUS_SDK "pull/730",
        {},
        {{"server-rejects"}}}},
      {&Bugs::ingest_does_not_wait,
       {"nowait-overtaken",
        "no-loss",
        "flush and close overtake Python's ingest_record_nowait, whose record is then dropped",
        ZEROBUS_SDK "issues/852",
        {{"confirm", "flush"}, {"wait", "none"}},
        common::no_fault()}},
  };
}

std::vector<Entry> design_mistakes() {
  return {
      {&Bugs::ack_before_sync,
       {"ack-before-sync",
        "cumulative-ack",
        "Design mistake: the server acks what it has only written",
        promises,
        {},
        {{"power-loss", 1, {"server"}}}}},
      {&Bugs::materialise_before_sync,
       {"materialise-before-sync",
        "durable-before-queryable",
        "Design mistake: the table takes rows that are only written",
        promises,
        {},
        {{"power-loss", 1, {"server"}}}}},
      {&Bugs::purge_one_too_many,
       {"purge-one-too-many",
        "cumulative-ack",
        "Design mistake: an ack also purges the submission after it",
        promises,
        {},
        {{"disconnect"}}}},
      {&Bugs::replay_out_of_order,
       {"replay-out-of-order",
        "replay",
        "Design mistake: what was sent goes back behind what was not",
        promises,
        {},
        {{"disconnect"}}}},
  };
}

#undef ZEROBUS_SDK

}  // namespace

const Catalogue& catalogue() {
  static const Catalogue all{ack_bugs(), buffer_bugs(), wrapper_bugs(), design_mistakes()};
  return all;
}

Bugs bugs_of(const Setup& setup) {
  Bugs made = catalogue().bugs_of(setup);
  // The report is of the Arrow stream, whose close also hid a flush that failed.
  made.close_hides_failed_flush = setup.has_bug("close-hides-failure");
  return made;
}

std::vector<OpenBug> open_bugs() {
  const auto takes_false_acks = [](const Setup& setup, const FaultRules& rules) {
    return bugs_of(setup).ack_bound_counts_records && setup.read<Options>().batch_records > 1 &&
           rules[index_of(bad_acks, rules)].allowed;
  };
  const auto waits_on_stale_acks = [](const Setup& setup, const FaultRules& rules) {
    return bugs_of(setup).any_message_restarts_ack_timeout &&
           setup.read<Options>().on_wait_timeout == OnWaitTimeout::retry &&
           rules[index_of(stuck_on_ack, rules)].allowed;
  };
  const auto pauses_for_ever = [](const Setup& setup, const FaultRules& rules) {
    const auto option = setup.read<Options>();
    return bugs_of(setup).close_signal_extends_pause && option.on_wait_timeout == OnWaitTimeout::retry &&
           option.recovery && rules[index_of(stuck_on_close_signal, rules)].allowed;
  };
  // Nearly any fault fails a stream, if it lasts or comes often enough.
  const auto trusts_close = [](const Setup& setup, const FaultRules& rules) {
    return bugs_of(setup).close_hides_earlier_failure && setup.read<Options>().confirm == ConfirmOn::close &&
           std::ranges::any_of(rules, &FaultRule::allowed);
  };
  return {{"ack-bound-counts-records",
           {"cumulative-ack"},
           takes_false_acks,
           {{"records", "3"}, {"batch_records", "3"}, {"wait", "none"}, {"ingest_interval_us", "10"}},
           {bad_acks.name}},
          {"stale-acks-suppress-timeout", {progress_property}, waits_on_stale_acks, {}, {stuck_on_ack.name}},
          {"close-signal-extends-pause", {progress_property}, pauses_for_ever, {}, {stuck_on_close_signal.name}},
          {"close-hides-failure", {"no-loss"}, trusts_close, {}, {server_rejects.name}}};
}

}  // namespace weir::zerobus
