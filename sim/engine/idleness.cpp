#include "idleness.hpp"

#include "simulator.hpp"

namespace weir::detail {
namespace {

constexpr std::uint64_t events_between_looks = 512;
constexpr std::uint64_t events_between_idle_looks = 96;
constexpr Duration least_quiet = std::chrono::minutes(1);
constexpr Duration shortest_lap = std::chrono::seconds(8);
constexpr std::size_t lap_lengths = 9;  // Each is four times the last, so the longest is six days.
constexpr std::uint32_t most_busy_looks = 64;
constexpr std::uint32_t most_misses = 3;

}  // namespace

// A run that is measured in events has no time to skip.
Idleness::Idleness(const Simulator& simulator, SimulationState& state, Nodes& nodes, const Network& network)
    : simulator_(&simulator),
      state_(&state),
      nodes_(&nodes),
      network_(&network),
      next_look_(state.system->event_limit() ? std::numeric_limits<std::uint64_t>::max() : events_between_looks) {}

void Idleness::look() {
  const std::uint64_t events = simulator_->events();
  next_look_ = ((events / events_between_looks) + 1) * events_between_looks;
  if (std::exchange(signs_of_work_, simulator_->signs_of_work()) != simulator_->signs_of_work()) {
    quiet_since_ = state_->now();
    anchor_.clear();
  }
  if (state_->now() - quiet_since_ < least_quiet) {
    return;
  }
  if (is_anything_under_way()) {
    next_look_ = ++busy_looks_ % most_busy_looks == 0 ? next_look_ : events + 1;
    return;
  }
  Words words;
  words.reserve(anchor_.size());
  const std::vector<Timer> timers = encode_state(words);
  const bool is_back = words == anchor_;
  if (is_back || misses_ < most_misses) {
    next_look_ = events + events_between_idle_looks;
  }
  misses_ = is_back ? 0 : misses_ + 1;
  if (is_back) {
    fall_asleep(timers, end_laps(timers));
  } else if (anchor_.empty() || misses_ >= most_misses) {
    anchor_ = std::move(words);
    begin_laps(timers);
  }
}

bool Idleness::is_anything_under_way() const {
  return state_->queue.any_of([](const Event& event) { return event.is_message() || event.kind == Event::Kind::sync; });
}

std::vector<Idleness::Timer> Idleness::encode_state(Words& words) const {
  Encoder encoder{&words};
  std::vector<Timer> timers;
  for (const ActorId id : state_->system->ids()) {
    const LiveActor& actor = std::as_const(*nodes_).actor(id);
    actor.state.encode_into(encoder);
    if (state_->system->node_of(id) == id) {
      encode(actor.node->disk, encoder);
    }
    const std::vector<Timers::Armed> armed = actor.timers.armed();
    encoder(armed.size());
    for (const auto& [timer, slot, deadline] : armed) {
      timer->encode_into(encoder);
      timers.push_back({id, slot, deadline});
    }
  }
  network_->encode_into(encoder);
  for (const Event* event = state_->parked.first; event != nullptr; event = event->next) {
    event->input.encode_into(encoder);
  }
  return timers;
}

void Idleness::begin_laps(const std::vector<Timer>& timers) {
  Lap lap{state_->now()};
  std::ranges::transform(timers, std::back_inserter(lap.deadlines), &Timer::deadline);
  laps_.assign(lap_lengths, lap);
}

std::vector<bool> Idleness::end_laps(const std::vector<Timer>& timers) {
  std::vector<bool> agreed;
  for (Duration least = shortest_lap; Lap & lap : laps_) {
    if (state_->now() - lap.began >= least) {
      std::vector<bool> renewed(timers.size());
      for (std::size_t index = 0; index < timers.size(); ++index) {
        renewed[index] = std::exchange(lap.deadlines[index], timers[index].deadline) != timers[index].deadline;
      }
      agreed = renewed == lap.renewed ? renewed : agreed;
      lap.renewed = std::move(renewed);
      lap.began = state_->now();
    }
    least *= 4;
  }
  return agreed;
}

void Idleness::fall_asleep(const std::vector<Timer>& timers, const std::vector<bool>& renewed) {
  Duration first_due = Duration::max();
  for (std::size_t index = 0; index < renewed.size(); ++index) {
    const Timer& timer = timers[index];
    if (nodes_->is_paused(timer.owner)) {
      continue;
    }
    if (renewed[index]) {
      nodes_->actor(timer.owner).timers.suspend(timer.slot);
      sleepers_.push_back(timer);
    } else {
      first_due = std::min(first_due, timer.deadline);
    }
  }
  if (is_asleep()) {
    asleep_since_ = state_->now();
    wake_at_ = first_due;
  }
}

void Idleness::wake() {
  if (!is_asleep()) {
    return;
  }
  const Duration slept = state_->now() - asleep_since_;
  for (const auto& [owner, slot, deadline] : std::exchange(sleepers_, {})) {
    nodes_->actor(owner).timers.resume(state_->queue, owner, slot, deadline + slept);
  }
  wake_at_ = Duration::max();
}

}  // namespace weir::detail
