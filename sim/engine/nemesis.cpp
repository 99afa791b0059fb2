#include "nemesis.hpp"

#include <algorithm>
#include <bit>

namespace weir::detail {
namespace {

// What a seed draws its character from. Magnitudes are powers of two of a microsecond.
// A value is repeated where the benchmark of known bugs favours it. None is left out, since other bugs may need it.
constexpr auto mean_gaps = std::to_array<std::uint32_t>({4, 12, 12, 12, 40, 40, 40, 120, 120, 120, 400, 2000});
constexpr auto brisk_gaps = std::to_array<std::uint32_t>({2, 4, 8, 16});
constexpr auto brisk_totals = std::to_array<std::uint32_t>({1, 2, 4, 8});
constexpr auto aim_odds = std::to_array<std::uint32_t>({0, 0, 0, 0, 16, 64, 64});
constexpr auto probe_aim_odds = std::to_array<std::uint32_t>({0, 0, 1, 2, 4});
constexpr auto calm_steps = std::to_array<std::uint32_t>({1, 200, 200, 200, 600, 600, 1500});
constexpr auto fault_totals = std::to_array<std::uint32_t>({2, 8, 32, 32, 64, 64, 64, 64});
constexpr auto strike_odds = std::to_array<std::uint32_t>({3, 3, 3, 10, 10, 10, 40, 200});
constexpr auto longest_magnitudes =
    std::to_array<std::uint32_t>({16, 20, 20, 22, 22, 23, 23, 24, 24, 24, 24, 26, 29});  // 0.1 s to 18 min
constexpr auto clock_speeds = std::to_array<std::uint32_t>({25, 50, 90, 100, 110, 200, 400});
constexpr std::uint32_t shortest_magnitude = 10;  // 1 ms
constexpr std::uint32_t idle_magnitude = 25;      // up to 67 s, to land in backoffs and timeouts
constexpr std::uint32_t least_phase_magnitude = 24;
constexpr std::uint32_t most_phase_magnitude = 30;  // faults go on for 17 s to 36 min
constexpr std::uint32_t linger_magnitude = 22;      // and for up to 8 s after the work is done
constexpr std::uint32_t retire_odds = 4;
// After a turn faults go on for so many steps, doubled again and again with odds that give each length a like share of
// all the events.
constexpr std::uint32_t shortest_span = 128;
constexpr std::uint32_t longest_span = 1U << 16U;
constexpr std::uint32_t doubling_percent = 55;
constexpr std::uint32_t least_faults_in_a_span = 4;

}  // namespace

Nemesis::Nemesis(const System& system, const FaultRules& rules, const RunOptions& options)
    : system_(&system),
      rules_(&rules),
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

void Nemesis::draw_kinds(std::uint64_t seed) {
  timed_rules_.clear();
  std::ranges::fill(odds_, 0);
  live_points_ = 0;
  const bool is_focused = allows_any(*rules_, system_->focus());
  const auto is_candidate = [&](const FaultRule& rule) {
    return rule.allowed && (!is_focused || std::ranges::count(system_->focus(), rule.fault->name) > 0);
  };
  // With few kinds allowed, switching half of them off would waste most seeds.
  const std::uint32_t off_odds = std::ranges::count_if(*rules_, is_candidate) > 3 ? 2 : 16;
  for (std::size_t rule = 0; rule < rules_->size(); ++rule) {
    if (!is_candidate((*rules_)[rule])) {
      continue;
    }
    Random random(seed, hash_text((*rules_)[rule].fault->name));
    if (random.one_in(off_odds)) {
      continue;
    }
    if (is_timed(rule, *rules_)) {
      timed_rules_.insert(timed_rules_.end(), 1 + random.below(3), rule);
    } else {
      odds_[rule] = random.pick(strike_odds);
      live_points_ += rule >= fault_kinds.size() ? 1U : 0U;
    }
  }
}

void Nemesis::draw_swarm(std::uint64_t seed) {
  draw_kinds(seed);
  heal_at_ = random_.any_magnitude(least_phase_magnitude, most_phase_magnitude);
  if (!timed_rules_.empty()) {
    mean_gap_ = random_.pick(mean_gaps);
    aim_odds_ = random_.pick(aim_odds);
    faults_left_ = random_.pick(fault_totals);
    longest_magnitude_ = random_.pick(longest_magnitudes);
    // Faults that come thick and fast would otherwise all be spent while the system is still starting.
    std::uint32_t calm = random_.below(random_.pick(calm_steps));
    // The whole run of a design that has claims may be a dozen steps.
    if (std::ranges::any_of(system_->monitors(), [](const auto& one) { return one.claim != nullptr; }) &&
        random_.one_in(2)) {
      calm = 0;
      mean_gap_ = random_.pick(brisk_gaps);
      faults_left_ = random_.pick(brisk_totals);
    }
    steps_to_fault_ = 1 + calm + random_.below(2 * mean_gap_);
    probe_aim_odds_ = random_.pick(probe_aim_odds);
    is_calm_ = calm > 0;
  }
}

// The rate and the length are the best of those tried, so that the baseline is no straw man.
void Nemesis::draw_uniformly() {
  constexpr std::uint32_t longest_gap_us = 4'000'000;
  constexpr std::uint32_t longest_us = 10'000'000;
  constexpr std::uint32_t odds = 40;
  constexpr std::uint32_t total = 64;
  for (std::size_t rule = 0; rule < rules_->size(); ++rule) {
    if ((*rules_)[rule].allowed && is_timed(rule, *rules_)) {
      timed_rules_.push_back(rule);
    } else if ((*rules_)[rule].allowed) {
      odds_[rule] = odds;
      live_points_ += rule >= fault_kinds.size() ? 1U : 0U;
    }
  }
  heal_at_ = Duration{longest_gap_us} * total;
  longest_magnitude_ = static_cast<std::uint32_t>(std::bit_width(longest_us / 2));
  faults_left_ = timed_rules_.empty() ? 0 : total;
  for (Duration at{}; faults_left_ > 0;) {
    at += Duration{random_.below(longest_gap_us)};
    plan({}, at, Duration{1 + random_.below(longest_us)});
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

std::optional<std::uint64_t> Nemesis::take_due_turn(Duration now) {
  if (turns_.empty() || turns_.front().at > now) {
    return std::nullopt;
  }
  Turn turn = turns_.front();
  // A corpus may be of a system that had more actors.
  turn.suspect = turn.suspect && turn.suspect.index >= system_->actors().size() ? ActorId{0} : turn.suspect;
  turns_ = turns_.subspan(1);
  random_ = Random(turn.seed, hash_text("faults"));
  aim_ = Random(turn.seed, hash_text("aim"));
  if (!paced_) {
    draw_turn(turn, now);
  } else if (turn.suspect) {
    std::erase_if(planned_, [](const Fault& fault) { return !fault.from_timeline; });
    paced_->take_turn(turn.seed);
    steps_to_fault_ = 1;
    plan_paced(now);
  }
  return turn.seed;
}

// Half of the turns keep the kinds of fault that led here, and their pace.
void Nemesis::draw_turn(const Turn& turn, Duration now) {
  // Healing may be waiting for an operation already.
  std::erase_if(planned_, [](const Fault& fault) { return !fault.from_timeline && fault.point.empty(); });
  const auto before = std::tuple(timed_rules_, odds_, live_points_, mean_gap_, longest_magnitude_);
  const bool keeps_kinds = turn.suspect && !timed_rules_.empty() && random_.one_in(2);
  faults_left_ = aim_odds_ = probe_aim_odds_ = 0;
  draw_swarm(turn.seed);
  heal_at_ += std::max(now, given_faults_end_);
  if (keeps_kinds) {
    std::tie(timed_rules_, odds_, live_points_, mean_gap_, longest_magnitude_) = before;
    faults_left_ = random_.pick(fault_totals);
  }
  std::uint32_t span = turn.suspect ? shortest_span : 2 * shortest_span;
  while (span < longest_span && random_.below(100) < doubling_percent) {
    span *= 2;
  }
  span_of_turn_ = span;
  steps_to_healing_ = span;
  mean_gap_ = std::clamp(mean_gap_, 1U, span / least_faults_in_a_span);
  steps_to_fault_ =
      std::min<std::uint64_t>(steps_to_fault_ - 1, random_.below(turn.suspect ? 2 * mean_gap_ : span)) + 1;
  is_calm_ = is_calm_ && !turn.suspect;
  if (turn.suspect && random_.one_in(2)) {
    plan(turn.suspect, random_.one_in(2) ? now : now + random_.any_magnitude(0, soon_magnitude));
  }
  if (is_work_over_) {
    on_work_finished(now);
  }
}

std::optional<Fault> Nemesis::take_due() {
  if (planned_.empty() || planned_.back().at >= heal_at_) {
    return std::nullopt;
  }
  Fault fault = std::move(planned_.back());
  planned_.pop_back();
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
  const std::size_t rule = random_.pick(timed_rules_);
  if (rule >= fault_kinds.size()) {
    return plan_operation(rule, at);
  }
  Fault fault;
  fault.kind = static_cast<FaultKind>(rule);
  fault.at = at;
  fault.lasts = lasts.value_or(random_.any_magnitude(shortest_magnitude, longest_magnitude_));

  std::vector<ActorId> nodes = open_to((*rules_)[rule]);
  if (nodes.empty()) {
    return false;
  }
  const bool aimed = suspect && std::ranges::find(nodes, system_->node_of(suspect)) != nodes.end() && random_.one_in(2);
  const ActorId victim = aimed ? system_->node_of(suspect) : random_.pick(nodes);
  if (!the_one_ && system_->is_named(victim, (*rules_)[rule].one_of)) {
    the_one_ = victim;
  }
  fault.nodes = {victim};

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
      if (random_.one_in(3) && (*rules_)[rule].one_of.empty()) {
        for (const ActorId node : nodes) {
          fault.nodes = {node};
          schedule(fault);
          fault.at += fault.lasts + random_.any_magnitude(shortest_magnitude, longest_magnitude_);
        }
        return true;
      }
      break;
    default:
      break;
  }
  schedule(std::move(fault));
  return true;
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
