#pragma once

#include <weir/value.hpp>

namespace weir {

/// The text of the note with which healing begins.
constexpr std::string_view faults_stop = "faults stop";

/// One thing that happened in a run. It is valid only during `Tracer::on`.
struct TraceEvent {
  enum class Kind : std::uint8_t {
    step,      ///< An untimed step begins; `text` is its action.
    handled,   ///< `actor` is about to handle `value`, from `peer` if anyone sent it.
    called,    ///< The same for a call, which is part of the step that made it.
    returned,  ///< The handler has returned, and `value` is the actor's new state.
    sent,      ///< `actor` sent `value` to `peer`.
    call,      ///< `actor` is returning with a call of `value` to `peer` still to be made.
    lost,      ///< The network lost `value` on its way from `actor` to `peer`.
    armed,     ///< `actor` armed the timer `value`, to fire after `delay`.
    fact,      ///< `value` went to the monitors.
    stored,    ///< `actor` put `value` into its durable cell.
    fault,     ///< See `text`.
    note,      ///< A fault ended or a phase began: see `text`.
    probe,     ///< `actor` reached the probe that `text` names.
    output,    ///< `actor` handed `value` to the host of real programs.
    waiting,   ///< The run is stuck, and `actor` has not finished.
  };

  Kind kind = Kind::note;
  ActorId actor;
  ActorId peer;
  ValueView value;
  std::string_view text;
  std::optional<Duration> time;  ///< The checker's steps have none.
  Duration delay{};
  ValueView state;             ///< handled, called: the actor as it is before the handler.
  ConnectionId connection;     ///< handled: the one that a timed run's message came on.
  bool is_keep_alive = false;  ///< armed
};

class Tracer {
 public:
  Tracer() = default;
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  virtual ~Tracer() = default;

  virtual void on(const TraceEvent& event) = 0;
  /// Asked after `handled` and `called`: whether a debugger is to stop just before that handler.
  virtual bool stops_debugger() { return false; }
  /// If not, a timed run is untraced from the end of faults.
  virtual bool follows_healing() { return true; }
};

}  // namespace weir
