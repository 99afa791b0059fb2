// What the Zerobus actors have in common: their options, their probes, and the open choices.
#pragma once

#include <weir/actor.hpp>
#include <weir/facts.hpp>
#include <weir/zerobus/options.hpp>
#include <weir/zerobus/protocol.hpp>

namespace weir::zerobus {

namespace probes {

inline const Probe row_read{"a row is read", Probe::Need::vital};
inline const Probe ingest_blocked{"ingest blocked"};
inline const Probe ingest_during_recovery{"ingest during recovery"};
inline const Probe replay{"records replayed"};
inline const Probe replay_cut_short{"a replay cut short"};
inline const Probe ack_timeout{"lack-of-ack timeout"};
inline const Probe rotation_drained{"a rotation waited for acks"};
inline const Probe retries_exhausted{"retry budget exhausted"};
inline const Probe wait_timed_out{"a wait or flush timed out"};
inline const Probe handed_back{"unacked records handed back"};
inline const Probe gave_up{"the producer gave up"};
inline const Probe error_callback{"error callback"};
inline const Probe source_redelivers{"a restarted producer resumed from its source"};
inline const Probe overlapping_connections{"data arrived while a client had two connections"};
inline const Probe log_recovered{"the server recovered its log"};

}  // namespace probes

/// The producer's own pause before it recreates a stream.
constexpr std::chrono::seconds recreate_pause{5};

// Users' programs give these actors one `Options`, so each role takes its part of that.
inline const ApplicationOptions& application_options(const Context& ctx) { return ctx.settings<Options>(); }
inline const ClientOptions& client_options(const Context& ctx) { return ctx.settings<Options>(); }
inline const ServerOptions& server_options(const Context& ctx) { return ctx.settings<Options>(); }
inline const Bugs& bugs(const Context& ctx) { return ctx.settings<Options>().bugs; }

inline bool decide(Context& ctx, Frequency frequency) {
  return frequency == Frequency::sometimes ? ctx.choose(2) == 1 : frequency == Frequency::always;
}

inline std::uint32_t decide(Context& ctx, Extent extent, std::uint32_t least, std::uint32_t all) {
  if (extent == Extent::any && all > least) {
    return all - ctx.choose(all - least + 1);
  }
  return extent == Extent::least ? least : all;
}

/// Handles the timer at once if it takes no time, and otherwise leaves one that is running alone.
template <class Actor, class Timer>
void soon(Context& ctx, Actor& actor, Duration delay, Timer timer) {
  if (delay == Duration::zero()) {
    actor.on(ctx, timer);
  } else if (!ctx.is_armed(timer)) {
    ctx.after(delay, timer);
  }
}

}  // namespace weir::zerobus
