// What an actor sees of the world. An actor is a copyable struct with a field list, the list of its
// inputs, and one `void on(Context&, const Input&)` for each.
#pragma once

#include <memory>
#include <weir/detail/disk.hpp>
#include <weir/probe.hpp>
#include <weir/violation.hpp>

namespace weir {

template <class... Input>
struct Inputs {};

// The engine's own inputs need no listing: an actor gets those for which it has a handler.

/// The process has started. After a crash the actor has its first value again, and only its disk.
struct Start {
  std::uint16_t incarnation = 0;
  std::uint16_t variant = 0;  ///< Which of `System::set_variants` beginnings this is; 0 on a restart.
};
BOOST_DESCRIBE_STRUCT(Start, (), (incarnation, variant))

/// The process is about to shut down cleanly.
struct Stop {};

/// `Context::connection()` has ended, and this end of it is closed.
struct Disconnected {};

/// Faults are over and all work has finished: read everything back, then call `Context::finish`.
struct FinalRead {};

/// What a timer is for, which is all that is left of it once the checker has dropped time.
enum class TimerKind : std::uint8_t { delay, keep_alive, timeout, backstop };
BOOST_DESCRIBE_ENUM(TimerKind, delay, keep_alive, timeout, backstop)

/// How long a timer waits: a time, or a range from which the simulator draws. The checker has no time, so to it both
/// are the same.
struct DelayRange {
  constexpr DelayRange() = default;
  template <std::convertible_to<Duration> Time>
  constexpr DelayRange(Time time) : least(time), most(least) {}  // NOLINT(*-explicit-*): any time is a delay
  constexpr DelayRange(Duration shortest, Duration longest) : least(shortest), most(longest) {}

  Duration least{};
  Duration most{};
};

class Context;

namespace detail {

struct TimerRole {
  TimerKind kind = TimerKind::delay;
  ActorId peer;
  ConnectionId connection;
  auto operator<=>(const TimerRole&) const = default;
};
BOOST_DESCRIBE_STRUCT(TimerRole, (), (kind, peer, connection))

struct SendOptions {
  std::uint32_t bytes = 0;
  bool keep_alive = false;
};

template <class Message>
SendOptions send_options_of(const Message& message, bool keep_alive) {
  constexpr std::uint32_t header_bytes = 64;
  if constexpr (requires { message.bytes; }) {
    return {header_bytes + message.bytes, keep_alive};
  } else {
    return {header_bytes, keep_alive};
  }
}

/// A message on its way to a handler within the current step.
struct Call {
  template <class Message>
  Call(ActorId callee, ActorId caller, Message input) : to(callee), from(caller), message(std::move(input)) {}

  ActorId to;
  ActorId from;
  Value message;
};

template <class T>
inline constexpr char type_tag = 0;

/// A type's column in the tables of settings, or 0 while no system has been given one.
template <class Settings>
inline std::atomic<std::uint32_t> settings_column = 0;

struct Configured {
  std::uint32_t column = 0;
  ActorId actor;  ///< Nobody: every actor that has none of its own.
  std::shared_ptr<const void> settings;
};

inline bool stops_debugger(const Context& context);
/// The handler of `DiskSynced`, for every actor.
std::uint64_t send_held(void* self, Context& context, ValueView synced);

/// Not a `std::exception`, so that a handler which catches those lets it through.
struct AssertionFailed {};

}  // namespace detail

/// An actor's only way to the world. The simulator and the checker each stand behind it.
class Context : protected detail::CopyListener {
 public:
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  [[nodiscard]] ActorId self() const { return self_; }
  /// Who sent the message being handled.
  [[nodiscard]] ActorId sender() const { return sender_; }
  /// The connection on which it came, if it came on one.
  [[nodiscard]] ConnectionId connection() const { return connection_; }

  /// What `System::configure` gave to this actor, or else to all.
  template <class Settings>
  [[nodiscard, gnu::always_inline]] const Settings& settings() const {
    const std::uint32_t column = detail::settings_column<Settings>.load(std::memory_order_relaxed);
    const void* const found = column < columns_ ? settings_[(self_.index * stride_) + column] : nullptr;
    if (found == nullptr) [[unlikely]] {
      constexpr std::string_view name = detail::short_name<Settings>();
      throw_not_configured(name);
    }
    return *static_cast<const Settings*>(found);
  }

  /// Sends a datagram to an actor, or a message on a connection. A `bytes` field counts as payload.
  template <class Destination, class Message>
  void send(Destination to, Message message) {
    const detail::SendOptions send_options = detail::send_options_of(message, false);
    transmit(to, Value(std::move(message)), send_options);
  }
  /// For a message that was kept for later. It has no payload.
  void send(ActorId to, Value&& message) {
    transmit(to, std::move(message), detail::send_options_of(Inputs<>{}, false));
  }
  /// Sends a heartbeat or the like. The checker keeps one of each outstanding on a link.
  template <class Destination, class Message>
  void send_keep_alive(Destination to, Message message) {
    const detail::SendOptions send_options = detail::send_options_of(message, true);
    transmit(to, Value(std::move(message)), send_options);
  }
  /// Sends a datagram once all that has been stored or appended on this node so far is on the platter.
  template <class Message>
  void send_after_sync(ActorId to, Message message) {
    const std::uint32_t bytes = detail::send_options_of(message, false).bytes;
    hold({to, Value(std::move(message)), bytes});
  }
  /// Hands over a message past the network: it is handled after this handler, within the same step.
  /// For actors of one process, and for services that stand outside the fault model.
  template <class Message>
  void call(ActorId to, Message message) {
    calls_.emplace_back(to, self_, std::move(message));
  }

  /// The connection can be written to at once. If it cannot be made, `Disconnected` follows.
  virtual ConnectionId connect(ActorId to) = 0;
  /// What was sent still arrives, then the peer gets `Disconnected`. This end hears nothing more.
  virtual void close(ConnectionId connection) = 0;

  // A timer is known by its value: arming an equal one again moves its deadline.

  /// A linger, a backoff or the time that some work takes.
  [[gnu::always_inline]] void after(DelayRange delay, Value&& timer) { arm_within(delay, std::move(timer), {}); }
  /// A timer that goes on for ever without being work, such as a heartbeat's.
  void keep_alive(DelayRange delay, Value&& timer) {
    arm_within(delay, std::move(timer), {TimerKind::keep_alive, {}, {}});
  }
  /// A timer that should fire only if something is wrong with the peer or connection that it watches.
  void timeout(DelayRange delay, Value&& timer, ActorId watched) {
    arm_within(delay, std::move(timer), {TimerKind::timeout, watched, {}});
  }
  void timeout(DelayRange delay, Value&& timer, ConnectionId watched) {
    arm_within(delay, std::move(timer), {TimerKind::timeout, watched.peer_of(self_), watched});
  }
  /// A timeout that outlasts any wait that a live peer imposes, or that only ends a long poll with no news.
  /// Unlike `timeout`, the checker does not fire it merely because nothing else is happening.
  [[gnu::always_inline]] void backstop(DelayRange delay, Value&& timer, ActorId watched = {}) {
    arm_within(delay, std::move(timer), {TimerKind::backstop, watched, {}});
  }
  [[gnu::always_inline]] void backstop(DelayRange delay, Value&& timer, ConnectionId watched) {
    arm_within(delay, std::move(timer), {TimerKind::backstop, watched.peer_of(self_), watched});
  }
  template <class Timer>
  void cancel(const Timer& timer) {
    disarm(ValueView::of(timer));
  }
  template <class Timer>
  [[nodiscard]] bool is_armed(const Timer& timer) {
    return has_timer(ValueView::of(timer));
  }
  /// The node's own clock. The checker has no time, and refuses this.
  virtual Duration now() = 0;

  /// Writes to the page cache of the node's disk. An entry's `records` field is its identity. In a journal that
  /// serves several logs, its `address()` says which log and position it is a copy of.
  template <class Entry>
  Position append(LogId log, Entry entry) {
    std::optional<Records> records;
    if constexpr (requires { entry.records; }) {
      records = entry.records;
    }
    std::optional<Address> address;
    if constexpr (requires { entry.address(); }) {
      address = entry.address();
    }
    return disk().append(log, {Value(std::move(entry)), records, address}, *this);
  }
  /// `completion` arrives once all that the log holds now is on the platter.
  void sync(LogId log, Value&& completion);
  void truncate(LogId log, Position end) { disk().truncate(log, end, *this); }
  [[nodiscard]] Position log_end(LogId log) { return disk().end(log); }
  template <class Entry>
  [[nodiscard]] Entry read(LogId log, Position position) {
    return disk().read(log, position, *this).template as<Entry>();
  }

  /// Replaces the value of this actor's durable cell, and begins to sync it. A power loss leaves one whole value: the
  /// last that was synced, or a later one.
  virtual void store(Value&& value) = 0;
  /// The latest that was stored, in this life or an earlier one.
  template <class T>
  [[nodiscard]] std::optional<T> load() {
    const Value* const value = disk().load(self_);
    return value != nullptr ? std::optional(value->as<T>()) : std::nullopt;
  }

  /// A number below `count`: the simulator draws one, the checker tries all. Make 0 the benign one.
  virtual std::uint32_t choose(std::uint32_t count) = 0;
  /// Whether this fault strikes now. It never does once faults have stopped.
  bool fails(const FaultPoint& point) { return points_can_fail_ && strikes(point); }
  /// States an invariant, in every build. If it is false the handler ends here, and the run breaks `assertion`.
  void require(bool condition, std::string_view sentence,
               std::source_location place = std::source_location::current()) {
    has_asserted_ = true;
    if (!condition) [[unlikely]] {
      fail_assertion(sentence, place);
    }
  }

  virtual void reach(const Probe& probe) = 0;

  /// Tells the monitors something that a client could observe.
  template <class Fact>
  void report(const Fact& fact) {
    static_assert(!EngineFact<Fact>, "weir: only the engine reports this fact");
    observe(ValueView::of(fact));
  }
  /// The same for what only a metric needs. It is left out of traces, and of `check`.
  template <class Fact>
  void note(const Fact& fact) {
    static_assert(!EngineFact<Fact>, "weir: only the engine reports this fact");
    observe_quietly(ValueView::of(fact));
  }

  /// Hands something to the real programs' host, which a replay does not have. For the actors of `weir serve`.
  template <class Output>
  void emit(Output output) {
    pass_outside(Value(std::move(output)));
  }

  /// This actor's work, or its read-back, is done.
  virtual void finish() = 0;
  /// This step goes past a bound of the model: the checker drops it, and a simulation ends here.
  virtual void cut_off() = 0;

 protected:
  Context(std::span<const detail::Configured> settings, std::size_t actors) { configure(settings, actors); }
  ~Context() = default;

  void configure(std::span<const detail::Configured> settings, std::size_t actors);
  void enter(ActorId self, ActorId sender, ConnectionId connection) {
    self_ = self;
    sender_ = sender;
    connection_ = connection;
  }

  virtual void transmit(ActorId to, Value&& message, detail::SendOptions send_options) = 0;
  virtual void transmit(ConnectionId on, Value&& message, detail::SendOptions send_options) = 0;
  virtual void arm(Duration delay, Value&& timer, const detail::TimerRole& role) = 0;
  virtual Duration draw(DelayRange range, ValueView timer) = 0;
  virtual void disarm(ValueView timer) = 0;
  virtual bool has_timer(ValueView timer) = 0;
  virtual detail::Disk& disk() = 0;
  virtual void on_sync_requested() = 0;
  /// The last of these has just been added.
  virtual void on_held(std::vector<detail::HeldMessage>& /*all*/) {}
  virtual void observe(ValueView fact) = 0;
  virtual void observe_quietly(ValueView /*fact*/) {}
  virtual void pass_outside(Value&& /*output*/) {}
  virtual bool strikes(const FaultPoint& point) = 0;
  /// The handler is then unwound by an `AssertionFailed`, which the driver catches.
  virtual void on_failed_assertion(std::string_view sentence, std::source_location place) = 0;

  void on_copy(const Copy& copy) final { observe(ValueView::of(copy)); }

  std::vector<detail::Call> calls_;
  bool points_can_fail_ = true;
  bool stops_debugger_ = false;
  bool has_asserted_ = false;

 private:
  friend bool detail::stops_debugger(const Context& context);
  friend std::uint64_t detail::send_held(void* self, Context& context, ValueView synced);

  [[gnu::always_inline]] void arm_within(DelayRange delay, Value&& timer, const detail::TimerRole& role) {
    const Duration drawn = delay.least == delay.most ? delay.least : draw_within(delay, timer.view());
    arm(drawn, std::move(timer), role);
  }
  Duration draw_within(DelayRange range, ValueView timer);
  void hold(detail::HeldMessage message);
  [[noreturn, gnu::cold]] void fail_assertion(std::string_view sentence, std::source_location place);
  [[noreturn, gnu::cold]] static void throw_not_configured(std::string_view type);

  std::vector<const void*> settings_;  ///< A row for each actor, or one for all if none has settings of its own.
  std::uint32_t columns_ = 0;
  std::size_t stride_ = 0;
  ActorId self_;
  ActorId sender_;
  ConnectionId connection_;
};

inline bool detail::stops_debugger(const Context& context) { return context.stops_debugger_; }

}  // namespace weir
