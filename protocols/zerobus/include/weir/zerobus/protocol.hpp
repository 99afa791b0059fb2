#pragma once

#include <weir/protocol.hpp>

namespace weir::zerobus {

const Protocol& protocol();
/// The same without its SDK and applications. Its settings are the server's, `records` and `max_inflight_requests`.
const Protocol& service();

inline constexpr FaultPoint server_unavailable{"server-unavailable",
                                               "The server ends a stream with a retryable status"};
inline constexpr FaultPoint server_rejects{"server-rejects", "The server ends a stream with a fatal status"};
inline constexpr FaultPoint server_rotates{"server-rotates", "The server sends a stream its close signal early"};
inline constexpr FaultPoint stale_acks{"stale-acks", "The server sends a stale ack or an empty one"};
inline constexpr FaultPoint bad_acks{"bad-acks",
                                     "The server sends a stale ack, an empty one, or one beyond what was sent"};
inline constexpr FaultPoint stuck_on_ack{"stuck-on-ack",
                                         "A stream takes no more data, and repeats its last ack for ever"};
inline constexpr FaultPoint stuck_on_close_signal{"stuck-on-close-signal",
                                                  "A stream takes no more data, and repeats a close signal for ever"};

}  // namespace weir::zerobus
