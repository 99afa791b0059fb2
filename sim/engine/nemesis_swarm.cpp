// The character of a run's faults: their kinds, pace and length, which a seed draws and each turn draws again.
#include <algorithm>
#include <bit>

#include "nemesis.hpp"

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
constexpr std::uint32_t least_phase_magnitude = 24;  // faults go on for 17 s at least
// After a turn faults go on for so many steps, doubled again and again with odds that give each length a like share of
// all the events.
constexpr std::uint32_t shortest_span = 256;
constexpr std::uint32_t longest_span = 1U << 16U;
constexpr std::uint32_t doubling_percent = 55;
constexpr std::uint32_t least_faults_in_a_span = 4;

}  // namespace

bool Nemesis::is_candidate(const FaultRule& rule) const {
  return rule.allowed && (!is_focused_ || std::ranges::count(system_->focus(), rule.fault->name) > 0);
}

void Nemesis::draw_kinds(std::uint64_t seed) {
  timed_rules_.clear();
  std::ranges::fill(odds_, 0);
  live_points_ = 0;
  // With few kinds allowed, switching half of them off would waste most seeds.
  const std::uint32_t off_odds =
      std::ranges::count_if(*rules_, std::bind_front(&Nemesis::is_candidate, this)) > 3 ? 2 : 16;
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
  input_aim_ = InputAim(turn.seed);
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

}  // namespace weir::detail
