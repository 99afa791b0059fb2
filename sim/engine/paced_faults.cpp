#include "paced_faults.hpp"
#include <weir/detail/outside.hpp>

namespace weir::detail {
namespace {

// Magnitudes are powers of two of a microsecond.
constexpr std::uint32_t shortest_pause_magnitude = 14;                                       // 16 ms
constexpr std::uint32_t longest_pause_magnitude = 19;                                        // up to 1 s
constexpr std::uint32_t briefest_magnitude = 12;                                             // 4 ms
constexpr auto lasting_magnitudes = std::to_array<std::uint32_t>({18, 19, 19, 20, 21, 23});  // up to 0.5 s to 17 s
constexpr auto paced_clock_speeds = std::to_array<std::uint32_t>({25, 50, 200, 400});
constexpr std::uint32_t at_once_odds = 5;
constexpr std::uint32_t longest_hurried_magnitude = 15;  // up to 65 ms
constexpr Duration least_time_between_ambushes = std::chrono::milliseconds(1500);
constexpr std::uint32_t failover_odds = 4;
constexpr auto virtual_pause_magnitudes = std::to_array<std::uint32_t>({16, 18, 19, 19, 21});  // up to 0.1 s to 4 s
constexpr std::uint32_t longest_virtual_magnitude = 28;                                        // up to 9 min
// A program's start takes longer than all its simulated seconds.
constexpr auto virtual_kills = std::to_array<std::uint32_t>({0, 0, 1, 1, 2, 4});
constexpr std::uint32_t long_fault_odds = 12;
constexpr std::uint32_t blackout_odds = 6;
constexpr auto hurried_skips = std::to_array<std::uint32_t>({1, 1, 2, 4});

}  // namespace

PacedFaults::PacedFaults(const System& system, const FaultRules& rules, std::uint64_t seed)
    : system_(&system),
      rules_(&rules),
      random_(seed, hash_text("paced faults")),
      longest_magnitude_(random_.pick(lasting_magnitudes)),
      longest_pause_(longest_pause_magnitude),
      is_left_out_(rules.size()),
      is_in_a_hurry_(
          std::ranges::any_of(system.actors(), [](const System::Actor& actor) { return actor.placement.is_program; })) {
  if (system.has_virtual_time()) {
    draw_swarm();
  }
}

void PacedFaults::take_turn(std::uint64_t seed) {
  random_ = Random(seed, hash_text("paced faults"));
  round_.clear();
  is_in_a_hurry_ = random_.one_in(2);
}

void PacedFaults::draw_swarm() {
  longest_pause_ = random_.pick(virtual_pause_magnitudes);
  longest_magnitude_ = random_.one_in(long_fault_odds) ? longest_virtual_magnitude : longest_magnitude_;
  is_in_a_hurry_ = random_.one_in(2);
  has_ambushes_ = random_.one_in(2);
  const bool names_victims = !(*rules_)[index_of(FaultKind::crash)].targets.empty() ||
                             !(*rules_)[index_of(FaultKind::restart)].targets.empty();
  kills_left_ = random_.pick(virtual_kills) + (names_victims ? 1 : 0);
  if (std::ranges::count(*rules_, true, &FaultRule::allowed) > 3 && !random_.one_in(4)) {
    std::generate(is_left_out_.begin(), is_left_out_.end(), [&] { return random_.one_in(2); });
  }
}

std::vector<ActorId> PacedFaults::victims_of(std::size_t rule) const {
  const bool ends_a_program = rule == index_of(FaultKind::crash) || rule == index_of(FaultKind::restart);
  const bool strikes_programs = rule == index_of(FaultKind::pause) ||
                                (rule == index_of(FaultKind::clock) && system_->has_virtual_time()) ||
                                (ends_a_program && !spares_programs_ && kills_left_ > 0);
  std::vector<ActorId> nodes = system_->fallible_nodes();
  std::erase_if(nodes, [&](ActorId node) {
    return is_left_out_[rule] || !system_->may_strike((*rules_)[rule], node) ||
           (system_->actor(node).placement.is_program && !strikes_programs);
  });
  return nodes;
}

void PacedFaults::begin_round() {
  for (std::size_t rule = 0; rule < rules_->size(); ++rule) {
    if (rule >= fault_kinds.size() || !is_datagram_fault(static_cast<FaultKind>(rule))) {
      const std::uint32_t place = random_.below(static_cast<std::uint32_t>(round_.size()) + 1);
      round_.insert(round_.begin() + place, rule);
    }
  }
}

std::optional<Fault> PacedFaults::draw(Duration now) {
  if (!has_begun_ && is_in_a_hurry_) {
    begin_round();
    std::erase_if(round_, [](std::size_t rule) { return rule >= fault_kinds.size(); });
    put_points_first();
  }
  has_begun_ = true;
  const auto is_idle = [&](std::size_t rule) { return victims_of(rule).empty(); };
  std::erase_if(round_, is_idle);
  if (round_.empty()) {
    begin_round();
    std::erase_if(round_, is_idle);
  }
  if (round_.empty()) {
    return std::nullopt;
  }
  const std::size_t rule = round_.back();
  round_.pop_back();
  Fault fault{.nodes = {random_.pick(victims_of(rule))}};
  const bool is_hurried = is_in_a_hurry_;
  is_in_a_hurry_ = is_in_a_hurry_ && !round_.empty();
  fault.at = now + (is_hurried ? random_.any_magnitude(0, longest_hurried_magnitude)
                               : random_.any_magnitude(shortest_pause_magnitude, longest_pause_));
  if (const FaultPoint& point = *(*rules_)[rule].fault; point.is_operation()) {
    fault = {.at = fault.at, .point = std::string(point.name)};
    if (point.timing == FaultPoint::Timing::for_days) {
      fault.lasts = system_->has_virtual_time() ? draw_days(random_)
                                                : random_.any_magnitude(longest_magnitude_, longest_magnitude_);
      is_left_out_[rule] = true;
    }
    return fault;
  }
  if (rule >= fault_kinds.size()) {
    fault.point = (*rules_)[rule].fault->name;
    fault.at = is_hurried ? now + Duration{1} : fault.at;
    fault.pick = is_hurried ? random_.pick(hurried_skips) : 0;
    return fault;
  }
  fault.kind = static_cast<FaultKind>(rule);
  const bool is_of_a_program = system_->actor(fault.nodes.front()).placement.is_program;
  kills_left_ -= is_of_a_program && (fault.kind == FaultKind::crash || fault.kind == FaultKind::restart) ? 1 : 0;
  fault.lasts = random_.any_magnitude(briefest_magnitude, longest_magnitude_);
  if (fault.kind == FaultKind::delay || fault.kind == FaultKind::clock) {
    fault.shift = random_.any_magnitude(briefest_magnitude, longest_magnitude_);
  }
  if (fault.kind == FaultKind::clock) {
    fault.speed_percent = random_.pick(paced_clock_speeds);
  } else if (fault.kind == FaultKind::disconnect) {
    fault.pick = random_.below(System::max_actors);
  } else if (fault.kind == FaultKind::partition) {
    fault.direction = random_.pick(std::array{Direction::both, Direction::outbound, Direction::inbound});
    if (system_->has_virtual_time() && (*rules_)[rule].targets.empty() && random_.one_in(blackout_odds)) {
      fault.nodes = {system_->find(gateway_name)};
    }
  }
  // A cluster shrugs off a short silence.
  if (const std::optional<Duration> failover = system_->failover_time();
      failover && !is_hurried && !is_of_a_program && random_.one_in(failover_odds)) {
    fault.lasts += *failover;
  }
  return fault;
}

// A consumer is killed. A server is cut off until it has been replaced, while clients can still reach it.
std::optional<Fault> PacedFaults::ambush(ActorId node, Duration now) {
  const bool is_consumer = system_->actor(node).placement.is_program;
  const FaultKind kind = is_consumer ? FaultKind::crash : FaultKind::partition;
  const auto [next, is_first] = next_ambushes_.try_emplace(kind);
  if (!has_ambushes_ || (is_consumer && kills_left_ == 0) || now < next->second ||
      !system_->may_strike((*rules_)[index_of(kind)], node)) {
    return std::nullopt;
  }
  Fault fault{.kind = kind, .nodes = {node}, .at = now + Duration{1}};
  fault.lasts = random_.any_magnitude(shortest_pause_magnitude, longest_pause_magnitude);
  if (!is_consumer) {
    fault.nodes.push_back(system_->find(gateway_name));
    fault.lasts += system_->failover_time().value_or(Duration{});
  }
  // The first chance is passed over, since a program has little in hand when it has only begun.
  next->second = now + (is_first ? Duration{} : fault.lasts + least_time_between_ambushes) +
                 Duration{random_.below(static_cast<std::uint32_t>(least_time_between_ambushes.count()))};
  kills_left_ -= is_consumer && !is_first ? 1 : 0;
  return is_first ? std::nullopt : std::optional(std::move(fault));
}

// How a program takes the server's errors shows only in its last life, so those come first.
void PacedFaults::spare_programs() {
  if (!spares_programs_) {
    spares_programs_ = true;
    put_points_first();
  }
}

void PacedFaults::put_points_first() {
  const auto others = static_cast<std::uint32_t>(round_.size());
  for (std::size_t rule = fault_kinds.size(); rule < rules_->size(); ++rule) {
    round_.insert(round_.begin() + others + random_.below(static_cast<std::uint32_t>(round_.size()) - others + 1),
                  rule);
  }
}

// The first waits for a client, whatever the servers do among themselves. The others wait for the servers, since a
// fault on a client that has only just connected finds no record to lose.
bool PacedFaults::is_due_after(ActorId actor) const {
  return has_begun_ != system_->actor(system_->node_of(actor)).placement.reliable;
}

bool PacedFaults::follows_at_once(const Fault& last) {
  const bool are_both_points = !last.point.empty() && !round_.empty() && round_.back() >= fault_kinds.size();
  return is_in_a_hurry_ ? are_both_points : random_.one_in(at_once_odds);
}

}  // namespace weir::detail
