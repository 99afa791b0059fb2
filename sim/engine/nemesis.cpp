#include "nemesis.hpp"

#include <algorithm>

namespace weir::detail {
namespace {

constexpr auto clock_speeds = std::to_array<std::uint32_t>({25, 50, 90, 100, 110, 200, 400});
constexpr std::uint32_t shortest_magnitude = 10;  // 1 ms
constexpr std::uint32_t idle_magnitude = 25;      // up to 67 s, to land in backoffs and timeouts
constexpr std::uint32_t linger_magnitude = 22;    // faults go on for up to 8 s after the work is done
constexpr std::uint32_t retire_odds = 4;

}  // namespace

Nemesis::Nemesis(const System& system, const FaultRules& rules, const RunOptions& options)
    : system_(&system),
      rules_(&rules),
      is_focused_(allows_any(rules, system.focus())),
      scripted_(options.script != nullptr),
      turns_(options.turns),
      random_(options.seed, hash_text("faults")),
      aim_(options.seed, hash_text("aim")),
      odds_(rules.size()) {
  if (options.script == nullptr && system.is_served()) {
    follow_timeline(options.seed);
    paced_ = std::make_unique<PacedFaults>(system, rules, options.seed);
    heal_at_ = Duration::max();
    aim_odds_ = 1;
    steps_to_fault_ = 1;
    return;
  }
  if (options.script == nullptr) {
    options.has_uniform_faults ? draw_uniformly() : draw_swarm(options.seed);
    follow_timeline(options.seed);
    return;
  }
  heal_at_ = options.script->heal_at;
  for (Fault fault : options.script->faults) {
    // A script that has been through a file no longer says where a fault came from.
    fault.from_timeline = fault.from_timeline || std::ranges::any_of(system.timeline(), [&](const Incident& incident) {
                            return incident.fault.name() == fault.name();
                          });
    schedule(std::move(fault));
  }
}

void Nemesis::follow_timeline(std::uint64_t seed) {
  if (system_->timeline().empty()) {
    return;
  }
  Random random(seed, hash_text("timeline"));
  std::vector<Duration> starts{Duration{}};
  for (const Incident& incident : system_->timeline()) {
    std::vector<ActorId> nodes = system_->nodes_named(incident.targets);
    if (incident.spread == Spread::any && !nodes.empty()) {
      nodes = {random.pick(nodes)};
    }
    Fault fault = incident.fault;
    fault.from_timeline = true;
    fault.pick = random.below(System::max_actors);
    const auto span = static_cast<std::uint64_t>(2 * incident.jitter.count()) + 1;
    fault.at = std::max(Duration{}, fault.at - incident.jitter + Duration(random.next() % span));
    starts.push_back(fault.at);
    if (const FaultPoint* const point = operation_named(fault.point, *rules_)) {
      const bool lasts = point->timing == FaultPoint::Timing::for_days;
      given_faults_end_ = std::max(given_faults_end_, fault.at + (lasts ? fault.lasts : Duration{}) + Duration{1});
      schedule(
          {.at = fault.at, .lasts = lasts ? fault.lasts : Fault{}.lasts, .from_timeline = true, .point = fault.point});
    }
    const std::size_t at_once = incident.strikes_each_node() ? 1 : nodes.size();
    for (auto first = nodes.begin(); first != nodes.end(); first += static_cast<std::ptrdiff_t>(at_once)) {
      fault.nodes.assign(first, first + static_cast<std::ptrdiff_t>(at_once));
      schedule(fault);
      given_faults_end_ = std::max(given_faults_end_, fault.at + fault.lasts + Duration{1});
      fault.at += incident.spread == Spread::rolling ? fault.lasts + incident.gap : Duration{};
    }
  }
  heal_at_ += given_faults_end_;
  // The drawn faults would mostly be spent before the incidents, so they wait for one of them.
  quiet_until_ = random.pick(starts);
}

std::optional<Fault> Nemesis::take_due() {
  if (planned_.empty() || planned_.back().at >= heal_at_) {
    return std::nullopt;
  }
  Fault fault = std::move(planned_.back());
  planned_.pop_back();
  move_lull_for(fault);
  if (paced_ && !fault.from_timeline) {
    is_calm_ = false;
    if (paced_->follows_at_once(fault)) {
      plan_paced(fault.at);
    }
  }
  return fault;
}

// One is planned at a time, so that none is spent before a client has come, or while it is backing off.
bool Nemesis::plan_paced(Duration now) {
  is_calm_ = true;
  std::optional<Fault> fault = paced_->draw(now);
  if (fault) {
    schedule(std::move(*fault));
  }
  return fault.has_value();
}

bool Nemesis::on_exposed(ActorId node, Duration now) {
  std::optional<Fault> fault = paced_ && now < heal_at_ && aim_odds_ != 0 ? paced_->ambush(node, now) : std::nullopt;
  if (fault) {
    schedule(std::move(*fault));
  }
  return fault.has_value();
}

void Nemesis::spare_programs() {
  if (paced_) {
    paced_->spare_programs();
  }
}

void Nemesis::stop_drawing() {
  turns_ = {};
  std::erase_if(planned_, [](const Fault& fault) { return !fault.from_timeline; });
  aim_odds_ = 0;
}

void Nemesis::stop() {
  planned_.clear();
  turns_ = {};
  heal_at_ = Duration::max();
  faults_left_ = aim_odds_ = probe_aim_odds_ = 0;
  input_aim_ = {};
}

void Nemesis::on_work_finished(Duration now) {
  is_work_over_ = true;
  if (!scripted_ && heal_at_ != Duration::max()) {
    heal_at_ = std::min(heal_at_,
                        std::max(now, given_faults_end_) + random_.any_magnitude(shortest_magnitude, linger_magnitude));
  }
}

void Nemesis::on_struck(std::size_t rule) {
  // A fault point that never let up would leave most runs with no work done before healing.
  if (rule >= fault_kinds.size() && random_.one_in(retire_odds)) {
    live_points_ -= std::exchange(odds_[rule], 0) != 0 ? 1U : 0U;
  }
}

bool Nemesis::plan_after_steps(ActorId actor, Duration now) {
  if (paced_ && paced_->is_in_a_hurry() && aim_odds_ != 0) {
    steps_to_fault_ = 1;
    return !is_calm_ && paced_->has_begun() && paced_->is_due_after(actor) && plan_paced(now);
  }
  if (span_of_turn_ && steps_to_healing_ == 0 && heal_at_ != Duration::max()) {
    heal_at_ = std::min(heal_at_, std::max(now + Duration{1}, given_faults_end_));
    return true;
  }
  if (faults_left_ == 0) {
    steps_to_fault_ = std::exchange(steps_to_healing_, 0);
    return false;
  }
  is_calm_ = false;
  steps_to_fault_ = 1 + random_.below(2 * mean_gap_);
  steps_to_healing_ -= now < quiet_until_ ? 0 : std::min(steps_to_healing_, steps_to_fault_);
  const std::uint32_t magnitude = random_.one_in(4) ? idle_magnitude : soon_magnitude;
  return plan(actor, now + random_.any_magnitude(0, magnitude));
}

bool Nemesis::on_input_due(const Type& type, ActorId actor, Duration due) {
  const std::optional<InputAim::Shot> shot = due < quiet_until_ ? std::nullopt : input_aim_.on_input(type);
  if (!shot) {
    return false;
  }
  const ActorId node = system_->node_of(actor);
  const FaultRule& delay = (*rules_)[index_of(FaultKind::delay)];
  if (!shot->delay || !is_candidate(delay)) {
    return !timed_rules_.empty() && plan_any_kind(due + shot->after, std::nullopt, node, Aim::only);
  }
  if (std::ranges::count(open_to(delay), node) == 0) {
    return false;
  }
  single_out(node, delay);
  schedule({.kind = FaultKind::delay, .nodes = {node}, .at = due, .lasts = Duration{1}, .shift = *shot->delay});
  return true;
}

void Nemesis::single_out(ActorId victim, const FaultRule& rule) {
  if (!the_one_ && system_->is_named(victim, rule.one_of)) {
    the_one_ = victim;
  }
}

std::vector<ActorId> Nemesis::open_to(const FaultRule& rule) const {
  std::vector<ActorId> nodes = system_->fallible_nodes();
  std::erase_if(nodes, [&](ActorId node) {
    return !system_->may_strike(rule, node) || (the_one_ && node != the_one_ && system_->is_named(node, rule.one_of));
  });
  return nodes;
}

bool Nemesis::plan(ActorId suspect, Duration at, std::optional<Duration> lasts) {
  if (faults_left_ == 0) {
    aim_odds_ = 0;
    return false;
  }
  if (at < quiet_until_) {
    return false;
  }
  --faults_left_;
  return plan_any_kind(at, lasts, suspect ? system_->node_of(suspect) : ActorId{}, Aim::often);
}

bool Nemesis::plan_any_kind(Duration at, std::optional<Duration> lasts, ActorId target, Aim aim) {
  const std::size_t rule = random_.pick(timed_rules_);
  if (rule >= fault_kinds.size()) {
    return plan_operation(rule, at);
  }
  const std::vector<ActorId> nodes = open_to((*rules_)[rule]);
  const bool is_open = std::ranges::count(nodes, target) > 0;
  if (aim == Aim::only && !is_open) {
    return false;
  }
  Fault fault{.kind = static_cast<FaultKind>(rule),
              .at = at,
              .lasts = lasts.value_or(random_.any_magnitude(shortest_magnitude, longest_magnitude_))};
  if (nodes.empty()) {
    return false;
  }
  fault.nodes = {is_open && (aim == Aim::only || random_.one_in(2)) ? target : random_.pick(nodes)};
  complete_and_schedule(std::move(fault), nodes);
  return true;
}

void Nemesis::complete_and_schedule(Fault fault, const std::vector<ActorId>& nodes) {
  const FaultRule& rule = (*rules_)[index_of(fault.kind)];
  const ActorId victim = fault.nodes.front();
  single_out(victim, rule);
  switch (fault.kind) {
    case FaultKind::delay:
      fault.shift = random_.any_magnitude(shortest_magnitude, longest_magnitude_);
      break;
    case FaultKind::disconnect:
      fault.pick = random_.below(System::max_actors);
      break;
    case FaultKind::partition:
      fault.nodes = some_of(nodes, victim);
      fault.direction =
          random_.pick(std::array{Direction::both, Direction::both, Direction::outbound, Direction::inbound});
      break;
    case FaultKind::power_loss:
      fault.nodes = random_.one_in(4) ? nodes : some_of(nodes, victim);
      break;
    case FaultKind::clock:
      fault.speed_percent = random_.pick(clock_speeds);
      fault.shift = random_.any_magnitude(shortest_magnitude, longest_magnitude_);
      fault.shift *= random_.pick(std::array{-1, 0, 1});
      break;
    case FaultKind::restart:
      if (random_.one_in(3) && rule.one_of.empty()) {
        for (const ActorId node : nodes) {
          fault.nodes = {node};
          schedule(fault);
          fault.at += fault.lasts + random_.any_magnitude(shortest_magnitude, longest_magnitude_);
        }
        return;
      }
      break;
    default:
      break;
  }
  schedule(std::move(fault));
}

bool Nemesis::plan_operation(std::size_t rule, Duration at) {
  const FaultPoint& point = *(*rules_)[rule].fault;
  Fault fault{.at = at, .point = std::string(point.name)};
  if (point.timing == FaultPoint::Timing::for_days) {
    // A second would only make the run longer.
    if (at >= heal_at_ || std::ranges::count(lasting_rules_, rule) > 0) {
      return false;
    }
    lasting_rules_.push_back(rule);
    fault.lasts = draw_days(random_);
    outlast(at + fault.lasts);
  }
  schedule(std::move(fault));
  return true;
}

// Days of lost heartbeats would cost as much as a thousand other runs. So within an operation that lasts, datagram
// faults follow its start and each incident for as long as a run's faults ever do, and come back shortly before its
// end.
void Nemesis::move_lull_for(const Fault& fault) {
  const bool lasts = !fault.point.empty() && fault.lasts != Fault{}.lasts;
  if (lasts || fault.from_timeline) {
    lull_from_ = fault.at + Duration{std::int64_t{2} << most_phase_magnitude};
  }
  if (lasts) {
    lull_until_ = std::max(lull_until_, fault.at + fault.lasts - Duration{std::int64_t{2} << idle_magnitude});
  }
}

void Nemesis::outlast(Duration end) {
  given_faults_end_ = std::max(given_faults_end_, end);
  heal_at_ = std::max(heal_at_, end + random_.any_magnitude(shortest_magnitude, idle_magnitude));
}

std::vector<ActorId> Nemesis::some_of(const std::vector<ActorId>& nodes, ActorId first) {
  std::vector<ActorId> chosen{first};
  if (random_.one_in(2)) {
    for (const ActorId node : nodes) {
      if (node != first && random_.one_in(2)) {
        chosen.push_back(node);
      }
    }
  }
  return chosen;
}

void Nemesis::schedule(Fault fault) {
  const auto place = std::ranges::find_if(planned_, [&](const Fault& other) { return other.at <= fault.at; });
  planned_.insert(place, std::move(fault));
}

}  // namespace weir::detail
