#pragma once

#include <optional>
#include <weir/zerobus/wire.hpp>

namespace weir::zerobus {

BOOST_DEFINE_ENUM_CLASS(StreamType, standard, persistent)
BOOST_DEFINE_ENUM_CLASS(RecordType, proto, json, avro)
BOOST_DEFINE_ENUM_CLASS(Wait, none, each, flush)
BOOST_DEFINE_ENUM_CLASS(ConfirmOn, ingest, wait, flush, callback, close)
BOOST_DEFINE_ENUM_CLASS(OnWaitTimeout, retry, close)

// For what the documentation leaves open. The last of each is decided anew every time.
BOOST_DEFINE_ENUM_CLASS(Extent, all, least, any)
BOOST_DEFINE_ENUM_CLASS(Frequency, never, always, sometimes)

/// Rules that a known bug replaces. docs/zerobus.md gives each one's source.
struct Bugs {
  bool ack_beyond_sent = false;
  bool ack_regression = false;
  bool absent_ack_is_zero = false;
  bool admitted_after_drain = false;
  bool unacked_lost_on_close = false;
  bool rotation_tears_down = false;
  bool stale_wire_offset = false;
  bool failed_replay_discards = false;
  bool limit_ignores_sent = false;
  bool close_hides_failed_flush = false;
  bool ack_before_sync = false;
  bool materialise_before_sync = false;
  bool purge_one_too_many = false;
  bool replay_out_of_order = false;
  bool ack_bound_counts_records = false;
  bool close_hides_earlier_failure = false;
  bool any_message_restarts_ack_timeout = false;
  bool close_signal_extends_pause = false;
  bool close_discards_unacked = false;
  bool ingest_does_not_wait = false;
};

struct ApplicationOptions {
  std::uint32_t streams = 0;
  std::uint32_t records = 0;
  std::uint32_t batch_records = 0;

  Duration ingest_interval{};
  Wait wait{};
  std::uint32_t flush_every = 0;
  ConfirmOn confirm{};
  OnWaitTimeout on_wait_timeout{};
  std::optional<std::uint32_t> recreate_attempts;
  Duration query_delay{};
};

struct ClientOptions {
  std::uint32_t record_bytes = 0;

  // The SDK's own options.
  StreamType stream_type{};
  RecordType record_type{};
  std::uint32_t max_inflight_requests = 0;
  bool recovery = false;
  Duration recovery_timeout{};
  Duration recovery_backoff{};
  std::uint32_t recovery_retries = 0;
  Duration server_lack_of_ack_timeout{};
  Duration flush_timeout{};
  std::optional<Duration> stream_paused_max_wait_time;
  std::optional<Duration> callback_max_wait_time;
  bool ack_callback = false;
  std::uint32_t max_ingest_payload_bytes = 0;

  // The SDK's tasks.
  Duration send_interval{};
  Duration callback_time{};
};

/// What a client chooses reaches the server only in its requests.
struct ServerOptions {
  Duration group_commit{};
  Duration sync_time{};
  Duration ack_interval{};
  Extent ack_covers{};
  Frequency fails_on_offset_gap{};
  Extent keeps_at_disconnect{};
  Extent keeps_before_rejection{};
  Frequency fences_old_connection{};
  Frequency expires_streams{};
  Duration recovery_time{};
  Duration rotation_interval{};
  std::optional<std::uint32_t> max_rotations;
  Duration close_signal{};
  Frequency accepts_while_closing{};
  Duration materialise_delay{};
  Extent materialise_covers{};

  // For faults alone. A run that knows its clients makes these as hard on them as it fairly can.
  WireOffset never_sent{std::numeric_limits<std::int32_t>::max()};
  Duration stuck_ack_interval{};

  /// A real process may have many streams, and may resume one with other records than it had sent before. So only a
  /// resume ends an older connection, which it always does, and it waits until all that is settled.
  bool has_real_clients = false;
};

/// `weir list settings zerobus` describes each field. Each actor reads only the part of its own role.
struct Options : ApplicationOptions, ClientOptions, ServerOptions {
  Duration latency{};
  std::uint32_t bytes_per_second = 0;

  Bugs bugs;
};

}  // namespace weir::zerobus
