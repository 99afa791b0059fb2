// Each setting's range, its real default, what seeds draw from, and what the checker takes.
#include "assembly.hpp"

namespace weir::zerobus {
namespace {

constexpr std::int64_t day_ms = 86'400'000;
constexpr std::int64_t minute_us = 60'000'000;
constexpr std::int64_t mebibyte = std::int64_t{1} << 20U;

void add_application(SettingsTable<Options>& table) {
  table.add(&Options::streams, "streams", "Independent producers, each with a source, a client and a stream",
            {.least = 1, .most = 200, .usual = 1, .varied = {1, 1, 2, 3}});
  table.mark_as_size();
  table.add(&Options::records, "records", "Records per stream",
            {.most = 100'000'000, .usual = 100, .varied = {2, 5, 20, 60, 200, 400}, .checked = 3});
  table.mark_as_size();
  table.add(&Options::batch_records, "batch_records", "The largest batch; submissions vary from 1 record to this",
            {.least = 1, .most = 100'000, .usual = 1, .varied = {1, 1, 3, 8}});
  table.mark_as_size();
  table.add(&Options::record_bytes, "record_bytes", "The size of a record",
            {.least = 1, .most = 100 * mebibyte, .usual = 1000, .varied = {100, 1000, 20'000}});
  table.add(&Options::ingest_interval, "ingest_interval_us", "The producer's time between submissions",
            {.most = minute_us, .usual = 10, .varied = {10, 300, 5000, 100'000}});
  table.add(&Options::wait, "wait", "After a submission: keep sending, wait for its offset, or flush now and then",
            {.usual = Wait::none, .varied = {Wait::none, Wait::none, Wait::each, Wait::flush}});
  table.add(&Options::flush_every, "flush_every", "With wait=flush, the submissions between flushes",
            {.least = 1, .usual = 10, .varied = {2, 10, 50}, .checked = 2});
  table.add(&Options::confirm, "confirm", "When the producer tells its source to forget a record",
            {.usual = ConfirmOn::flush, .varied = {ConfirmOn::wait, ConfirmOn::flush, ConfirmOn::callback}});
  table.add(&Options::on_wait_timeout, "on_wait_timeout", "When a wait or flush times out: wait again, or close",
            {.usual = OnWaitTimeout::retry, .varied = {OnWaitTimeout::retry, OnWaitTimeout::close}});
  table.add(&Options::recreate_attempts, "recreate_attempts",
            "How often the producer recreates a failed stream before it gives up; unset for never giving up",
            {.most = 1000, .usual = unset, .varied = {unset, unset, unset, 1}, .checked = 0});
  table.add(&Options::query_delay, "query_delay_ms", "From a change of the table to the reader's query",
            {.most = day_ms, .varied = {0, 0, 700}});
}

void add_sdk(SettingsTable<Options>& table) {
  table.add(&Options::stream_type, "stream_type", "At-least-once, or resuming and stored once, which is in development",
            {.usual = StreamType::standard});
  table.add(&Options::record_type, "record_type", "The encoding, which does not affect delivery",
            {.usual = RecordType::proto});
  table.add(&Options::max_inflight_requests, "max_inflight_requests", "Submissions that the buffer holds, sent or not",
            {.least = 1, .usual = 1'000'000, .varied = {1, 2, 3, 8, 50, 1'000'000}, .checked = 2});
  table.add(&Options::recovery, "recovery", "Reconnect and replay after a retryable failure",
            {.usual = true, .varied = {true, true, true, true, true, false}});
  table.add(&Options::recovery_timeout, "recovery_timeout_ms", "The limit on one attempt to connect",
            {.least = 1, .most = day_ms, .usual = 15'000, .varied = {2000, 15'000}});
  table.add(&Options::recovery_backoff, "recovery_backoff_ms", "The pause between failed attempts",
            {.most = day_ms, .usual = 2000, .varied = {10, 200, 2000}});
  table.add(&Options::recovery_retries, "recovery_retries", "Further attempts after the first, in each episode",
            {.most = 1000, .usual = 4, .varied = {0, 1, 4, 4, 20}, .checked = 1});
  table.add(&Options::server_lack_of_ack_timeout, "server_lack_of_ack_timeout_ms",
            "The silence after which the client gives up a connection",
            {.least = 1, .most = day_ms, .usual = 60'000, .varied = {2000, 60'000}});
  table.add(&Options::flush_timeout, "flush_timeout_ms", "The limit on flush, wait_for_offset and close",
            {.least = 1, .most = day_ms, .usual = 300'000, .varied = {3000, 300'000}});
  table.add(&Options::stream_paused_max_wait_time, "stream_paused_max_wait_time_ms",
            "A cap on the pause after a close signal",
            {.most = day_ms, .usual = unset, .varied = {unset, unset, 0, 50}});
  table.add(&Options::callback_max_wait_time, "callback_max_wait_time_ms", "How long close waits for callbacks",
            {.most = day_ms, .usual = 5000, .varied = {5000, unset, 1}});
  table.add(&Options::ack_callback, "ack_callback", "Call on_ack and on_error; confirm=callback turns it on",
            {.usual = false, .varied = {false, false, true}});
  table.add(&Options::max_ingest_payload_bytes, "max_ingest_payload_bytes", "A larger submission is refused at once",
            {.least = 1, .most = 10 * mebibyte, .usual = (10 * mebibyte) - (mebibyte / 16)});
  table.add(&Options::send_interval, "client.send_interval_us", "The sender's time for one item; 0 sends all at once",
            {.most = minute_us, .varied = {0, 0, 20, 2000}});
  table.add(&Options::callback_time, "client.callback_us", "The time that one callback takes",
            {.most = minute_us, .usual = 10, .varied = {10, 3000}});
}

void add_server(SettingsTable<Options>& table) {
  const std::vector extents{Extent::all, Extent::least, Extent::any};
  const std::vector frequencies{Frequency::never, Frequency::always, Frequency::sometimes};
  table.add(&Options::group_commit, "server.group_commit_ms", "How long a group gathers before it is written",
            {.most = day_ms, .usual = 50, .varied = {0, 2, 50, 200}});
  table.add(&Options::sync_time, "server.sync_ms", "A sync takes from half of this to one and a half times it",
            {.least = 1, .most = 60'000, .usual = 50, .varied = {1, 50, 300}});
  table.add(&Options::ack_interval, "server.ack_interval_ms", "From a sync to its ack",
            {.most = day_ms, .usual = 50, .varied = {0, 5, 50, 300}});
  table.add(
      &Options::ack_covers, "server.ack_covers", "How much of the durable prefix one ack covers",
      {.usual = Extent::all, .varied = {Extent::all, Extent::all, Extent::least, Extent::any}, .checked = Extent::any});
  table.add(&Options::fails_on_offset_gap, "server.fails_on_offset_gap",
            "Whether a gap or repeat in wire offsets ends the connection",
            {.usual = Frequency::always, .varied = frequencies, .checked = Frequency::sometimes});
  table.add(&Options::keeps_at_disconnect, "server.keeps_at_disconnect",
            "How much unwritten data outlives its connection", {.usual = Extent::any, .varied = extents});
  table.add(&Options::keeps_before_rejection, "server.keeps_before_rejection",
            "How much unwritten data before a rejected record survives", {.usual = Extent::any, .varied = extents});
  table.add(&Options::fences_old_connection, "server.fences_old_connection",
            "Whether a client's new connection ends its older ones",
            {.usual = Frequency::never, .varied = frequencies, .checked = Frequency::sometimes});
  table.add(&Options::expires_streams, "server.expires_streams",
            "Whether a persistent stream is gone when it is resumed",
            {.usual = Frequency::never,
             .varied = {Frequency::never, Frequency::never, Frequency::sometimes},
             .checked = Frequency::sometimes});
  table.add(&Options::recovery_time, "server.recovery_ms", "From a restart to the sync of the log that it finds",
            {.most = day_ms, .usual = 200, .varied = {0, 200, 1000, 4000}, .checked = 0});
  table.add(&Options::rotation_interval, "server.rotation_interval_ms", "A connection's age at its close signal",
            {.least = 1, .most = day_ms, .usual = 900'000, .varied = {2500, 8000, 900'000}});
  table.add(&Options::max_rotations, "server.max_rotations",
            "Connections rotated in one life of the server; unset for all", {.usual = unset, .checked = 0});
  table.add(&Options::close_signal, "server.close_signal_ms", "From a close signal to the forced close",
            {.most = day_ms, .usual = 10'000, .varied = {0, 100, 10'000}});
  table.add(&Options::accepts_while_closing, "server.accepts_while_closing",
            "Whether data is still taken after a close signal",
            {.usual = Frequency::always, .varied = frequencies, .checked = Frequency::sometimes});
  table.add(&Options::materialise_delay, "server.materialise_delay_ms", "From durable to queryable",
            {.most = day_ms, .usual = 5000, .varied = {20, 5000, 5000, 30'000}});
  table.add(&Options::materialise_covers, "server.materialise_covers",
            "How much of the durable log one table commit takes",
            {.usual = Extent::all, .varied = {Extent::all, Extent::any}, .checked = Extent::any});
  table.add(&Options::latency, "network.latency_us",
            "One way; each message takes from half of this to one and a half times it",
            {.least = 2, .most = minute_us, .usual = 1000, .varied = {200, 1000, 40'000}});
  table.add(&Options::bytes_per_second, "network.bytes_per_second", "Of one connection, each way",
            {.least = 1000, .usual = 100'000'000, .varied = {5'000'000, 100'000'000}});
}

}  // namespace

std::vector<Setting> settings() {
  SettingsTable<Options> table;
  add_application(table);
  add_sdk(table);
  add_server(table);
  return table.take();
}

}  // namespace weir::zerobus
