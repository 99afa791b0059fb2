#include "paced_faults.hpp"

namespace weir::detail {
namespace {

// Magnitudes are powers of two of a microsecond.
constexpr std::uint32_t shortest_pause_magnitude = 14;                                       // 16 ms
constexpr std::uint32_t longest_pause_magnitude = 19;                                        // up to 1 s
constexpr std::uint32_t briefest_magnitude = 12;                                             // 4 ms
constexpr auto lasting_magnitudes = std::to_array<std::uint32_t>({18, 19, 19, 20, 21, 23});  // up to 0.5 s to 17 s
constexpr auto paced_clock_speeds = std::to_array<std::uint32_t>({25, 50, 200, 400});
constexpr std::uint32_t at_once_odds = 5;

}  // namespace

PacedFaults::PacedFaults(const System& system, const FaultRules& rules, std::uint64_t seed)
    : system_(&system),
      rules_(&rules),
      random_(seed, hash_text("paced faults")),
      longest_magnitude_(random_.pick(lasting_magnitudes)) {}

std::vector<ActorId> PacedFaults::victims_of(std::size_t rule) const {
  const bool ends_a_program = rule == index_of(FaultKind::crash) || rule == index_of(FaultKind::restart);
  const bool strikes_programs = rule == index_of(FaultKind::pause) || (ends_a_program && !spares_programs_);
  std::vector<ActorId> nodes = system_->fallible_nodes();
  std::erase_if(nodes, [&](ActorId node) {
    return !(*rules_)[rule].may_strike(system_->name(node)) ||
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
  fault.at = now + random_.any_magnitude(shortest_pause_magnitude, longest_pause_magnitude);
  if (rule >= fault_kinds.size()) {
    fault.point = (*rules_)[rule].fault->name;
    return fault;
  }
  fault.kind = static_cast<FaultKind>(rule);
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
  }
  return fault;
}

// How a program takes the server's errors shows only in its last life, so those come first.
void PacedFaults::spare_programs() {
  if (spares_programs_) {
    return;
  }
  spares_programs_ = true;
  const auto others = static_cast<std::uint32_t>(round_.size());
  for (std::size_t rule = fault_kinds.size(); rule < rules_->size(); ++rule) {
    round_.insert(round_.begin() + others + random_.below(static_cast<std::uint32_t>(round_.size()) - others + 1),
                  rule);
  }
}

// A fault on a client that has only just connected finds no record to lose.
bool PacedFaults::is_due_after(ActorId actor) const {
  return !has_begun_ || !system_->actor(system_->node_of(actor)).placement.reliable;
}

bool PacedFaults::follows_at_once() { return random_.one_in(at_once_odds); }

}  // namespace weir::detail
