#include "guide.hpp"

#include <set>

namespace weir::detail {
namespace {

/// Of all the events, by origin. Some bugs come soonest to plain seeds, and with this share not much later than to
/// those alone.
constexpr auto shares = std::to_array<std::uint64_t>({5, 12, 3});

constexpr std::uint64_t cost_of_a_start = 200;  // In events.
constexpr std::uint64_t usual_cost = 1000;
constexpr std::uint64_t unit = std::uint64_t{1} << 44U;
constexpr std::uint32_t least_step_back = 12;  // Magnitudes: from 4 ms to 17 s.
constexpr std::uint32_t most_step_back = 23;

enum class Origin : std::uint8_t {
  seed,    ///< As without exploring.
  fresh,   ///< From the start, with thrifty settings and brief faults.
  branch,  ///< From a run that was kept.
};

Origin origin_of(const Lineage& lineage) {
  if (lineage.turns.empty()) {
    return Origin::seed;
  }
  return lineage.is_a_branch() ? Origin::branch : Origin::fresh;
}

}  // namespace

Guide::Guide(const Experiment& experiment, std::uint64_t seed)
    : random_(seed, hash_text("guide")), thrift_(experiment) {}

std::vector<Lineage> Guide::choose(std::size_t count) {
  std::vector<std::uint64_t> sums;
  sums.reserve(behaviours_.size());
  for (std::uint64_t sum = 0; const Behaviour& one : behaviours_) {
    sums.push_back(sum += 1 + (unit / (one.runs + one.visits) / one.kept->cost));
  }
  std::array<std::uint64_t, shares.size()> odds{};
  for (std::uint64_t sum = 0, origin = 0; origin < odds.size(); ++origin) {
    odds.at(origin) = sum += unit * shares.at(origin) / bills_.at(origin).mean(usual_cost);
  }
  std::vector<Lineage> chosen;
  while (chosen.size() < count) {
    if (const auto origin = static_cast<Origin>(draw_by_weight(random_, odds)); origin == Origin::seed) {
      chosen.push_back({new_seed()});
    } else if (origin == Origin::fresh || sums.empty()) {
      chosen.push_back({new_seed(), thrift_.draw(random_), {{.seed = new_seed()}}});
    } else {
      chosen.push_back(branch_from(behaviours_[draw_by_weight(random_, sums)]));
    }
  }
  return chosen;
}

// A turn comes before the steps of its instant. So this one comes just after the step, just before it, or earlier.
Lineage Guide::branch_from(Behaviour& behaviour) {
  ++behaviour.visits;
  const std::array backs{Duration{-1}, Duration{}, random_.any_magnitude(least_step_back, most_step_back)};
  const Duration at = std::max(Duration{1}, behaviour.sighting.at - random_.pick(backs));
  Lineage child = behaviour.kept->lineage;
  std::erase_if(child.turns, [&](const Turn& turn) { return turn.at >= at; });
  child.turns.push_back({at, new_seed(), behaviour.sighting.actor});
  return child;
}

void Guide::learn(const Lineage& lineage, std::span<const Sighting> sightings, const RunResult& run) {
  ++runs_;
  const std::uint64_t cost = cost_of_a_start + run.events + (run.programs ? run.programs->calls : 0);
  const Origin origin = origin_of(lineage);
  bills_.at(static_cast<std::size_t>(origin)).add(cost);
  if (origin == Origin::fresh) {
    thrift_.learn(lineage.picks, cost);
  }
  const auto kept = std::make_shared<const Kept>(Kept{lineage, cost});
  for (const Sighting& sighting : sightings) {
    const auto [place, is_new] = index_.try_emplace(sighting.behaviour, behaviours_.size());
    Behaviour& behaviour = is_new ? behaviours_.emplace_back(Behaviour{runs_}) : behaviours_[place->second];
    ++behaviour.runs;
    // To keep only the cheapest would soon leave few settings in play.
    const std::uint64_t claim = 1 + (unit / (cost + sighting.events) / (cost + sighting.events));
    behaviour.claims += claim;
    if (random_.next() % behaviour.claims < claim) {
      behaviour.kept = kept;
      behaviour.sighting = sighting;
    }
  }
}

Exploration Guide::findings() const {
  Exploration findings{.behaviours = behaviours_.size()};
  std::vector<const Behaviour*> by_rarity;
  by_rarity.reserve(behaviours_.size());
  for (const Behaviour& one : behaviours_) {
    findings.late_behaviours += one.first_run > runs_ - (runs_ / Exploration::late_share) ? 1 : 0;
    by_rarity.push_back(&one);
  }
  std::ranges::stable_sort(by_rarity, {}, &Behaviour::runs);
  for (std::set<const Kept*> listed; const Behaviour* const one : by_rarity) {
    if (listed.insert(one->kept.get()).second) {
      findings.corpus.push_back(one->kept->lineage);
    }
  }
  return findings;
}

}  // namespace weir::detail
