#pragma once

#include <weir/detail/routes.hpp>

#include "simulation_state.hpp"

namespace weir::detail {

/// The timed network: connections and datagram routes, with their latency, bandwidth and faults.
class Network {
 public:
  /// How the surviving end of a broken connection finds out.
  enum class Notice : std::uint8_t { prompt, late_or_never };

  explicit Network(SimulationState& state);

  [[gnu::always_inline]] void send(ActorId from, ActorId to, Value&& message, std::uint32_t bytes) {
    const std::uint8_t lane = to.index < lane_actors_ ? lanes_[(from.index * lane_actors_) + to.index] : 0;
    if (lane == 0) {
      send_by_route(from, to, std::move(message), bytes);
      return;
    }
    Event* const event = wrap(lane_latencies_[lane], from, to, std::move(message));
    event->kind = Event::Kind::unordered;
    state_->schedule_arrival(event, event->time);
  }
  void send(ActorId from, ConnectionId id, Value&& message, std::uint32_t bytes);
  ConnectionId connect(ActorId from, ActorId to, bool refused);
  void close(ActorId end, ConnectionId id);
  [[nodiscard]] ActorId destination(ActorId from, ActorId to) const { return routes_[routes_.find(from, to, true)].to; }

  /// True if the event, which is due, is now to be handled. Otherwise the network has disposed of it.
  bool admit_datagram(Event* event) {
    if (event->kind == Event::Kind::unordered && is_calm_) {
      return true;
    }
    return admit_datagram_slowly(event);
  }
  /// The same for a segment, giving its connection.
  ConnectionId admit_segment(Event* event);

  [[nodiscard]] bool has_live_connection(ActorId node) { return !live_connections(node).empty(); }
  void break_connection(ActorId node, std::uint32_t pick);
  void close_all_of(ActorId node);
  void break_all_of(ActorId node, Notice notice);
  /// From now on a break loses all that is in flight, and both ends are told at once.
  void make_breaks_total() { breaks_are_total_ = true; }

  void set_cuts(std::vector<Cut> cuts);
  void set_spikes(std::vector<Duration> by_node) { spikes_ = std::move(by_node); }
  [[nodiscard]] Duration spike(ActorId actor) const {
    return spikes_.empty() ? Duration{} : spikes_[state_->system->node_of(actor).index];
  }
  /// When a message that is on its way arrives at the latest, if no fault delays it from now on.
  [[nodiscard]] Duration latest_arrival(const Event& event);
  /// The messages that are not in the event queue, since they wait behind another.
  void for_each_waiting(const std::function<void(Event&)>& visit);
  /// The connections, and what waits behind a message that cannot arrive.
  void encode_into(Encoder& encoder) const;

  void hold(const Type& type);
  void release();
  [[nodiscard]] bool holds(const Event& event) const;

 private:
  /// An ordered direction of travel. Only its head is in the event queue, so order needs no care.
  struct Pipe {
    Event* head = nullptr;
    EventList waiting;
    Duration busy_until{};
  };
  struct End {
    Pipe inbound;
    bool open = false;
  };
  struct Connection {
    ConnectionId id;
    std::uint32_t route = 0;
    End opener;
    End acceptor;
    bool accepted = false;  ///< The acceptor has had a message on it.
    bool broken = false;

    End& end(bool of_acceptor) { return of_acceptor ? acceptor : opener; }
    [[nodiscard]] ActorId actor(bool of_acceptor) const { return of_acceptor ? id.acceptor : id.opener; }
  };

  [[gnu::always_inline]] Event* wrap(Latency latency, ActorId from, ActorId to, Value&& message) {
    state_->trace(TraceEvent::Kind::sent, from, to, message);
    const Duration takes = state_->decisions.within(latency, from, Purpose::latency, message);
    Event* const event = state_->queue.make(std::move(message));
    event->from = from;
    event->to = to;
    event->has_met_fault = false;
    event->time = state_->now() + takes;
    if (!spikes_.empty()) [[unlikely]] {
      event->time += spike(from) + spike(to);
    }
    return event;
  }

  Duration departure_delay(Pipe& pipe, ActorId from, const Link& link, std::uint32_t bytes) {
    if (link.bytes_per_second == 0) {
      return {};
    }
    const Duration on_the_wire{
        static_cast<std::int64_t>(std::uint64_t{bytes} * std::micro::den / link.bytes_per_second)};
    pipe.busy_until = std::max(pipe.busy_until, state_->now()) + on_the_wire;
    if (!nics_busy_until_.empty()) [[unlikely]] {
      pipe.busy_until = std::max(pipe.busy_until, pass_nic(from, bytes));
    }
    return pipe.busy_until - state_->now();
  }
  /// When the message has left its node.
  Duration pass_nic(ActorId from, std::uint32_t bytes);
  void add_lane(const System::Route& route);
  void send_by_route(ActorId from, ActorId to, Value&& message, std::uint32_t bytes);
  void enqueue(Pipe& pipe, Event* event, const Link& link, std::uint32_t bytes);
  void advance(Pipe& pipe);
  void lose(Event* event);
  void keep_only(Pipe& pipe, std::uint32_t count);
  bool admit_datagram_slowly(Event* event);
  void send_unordered_copy(const Event& original, bool has_met_fault);
  [[nodiscard]] bool is_cut(const Event& event) const;
  void note_calm();

  Connection& find(ActorId end, ConnectionId id);
  void push_segment(Connection& connection, bool to_acceptor, Value&& message, std::uint32_t bytes, Duration wait = {});
  void close_end(Connection& connection, bool of_acceptor);
  void signal_end(Connection& connection, bool to_acceptor, std::optional<Duration> wait);
  void sever(Connection& connection, bool to_acceptor, Notice notice);
  std::vector<Connection*> live_connections(ActorId node);
  template <class Visit>
  void for_each_open_end(ActorId node, Visit visit);

  SimulationState* state_;
  RouteTable routes_;
  std::vector<bool> is_lossy_;                        ///< By route.
  std::vector<Pipe> datagrams_;                       ///< By route.
  std::vector<std::vector<Connection>> connections_;  ///< By route, then slot.
  /// Unordered routes without bandwidth or proxy need only a latency. A byte for each pair of actors says
  /// which, or 0 for any other route, and stays in the first-level cache where the routes would not.
  std::vector<std::uint8_t> lanes_;
  std::vector<Latency> lane_latencies_;
  std::size_t lane_actors_ = 0;
  std::vector<Cut> cuts_;
  std::vector<Duration> spikes_;
  std::vector<std::chrono::nanoseconds> nics_busy_until_;  ///< By node; empty if no node has a limit.
  std::vector<const Type*> held_;
  bool datagrams_can_be_unordered_ = false;
  bool is_calm_ = true;  ///< Nothing can happen to a datagram on arrival.
  bool breaks_are_total_ = false;
};

}  // namespace weir::detail
