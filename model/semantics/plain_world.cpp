#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deque>
#include <weir/detail/plain_world.hpp>

namespace weir::detail {
namespace {

constexpr std::size_t max_states_provoked = 200;

/// While idleness is being worked out, timeouts are beside the point, and so are predicates.
enum class Timeouts : std::uint8_t { judged, never_idle, always_idle };

class PlainStateView final : public StateView {
 public:
  PlainStateView(const PlainWorld& world, Timeouts timeouts) : world_(&world), timeouts_(timeouts) {}

  const Value& cell(Cell cell) override { return world_->cells[cell]; }
  bool is_idle(Task timeout) override;

 private:
  const PlainWorld* world_;
  Timeouts timeouts_;
};

PlainStep step_of(const PlainWorld& world, Cell source, std::vector<std::uint32_t> choices, Attempt& attempt) {
  PlainStep step{std::move(attempt.step),
                 attempt.fairness,
                 attempt.task,
                 std::move(attempt.observations),
                 std::move(attempt.resets),
                 attempt.fault_rule,
                 attempt.handler_calls,
                 attempt.digest,
                 attempt.only_heals,
                 attempt.completes,
                 true,
                 world,
                 source,
                 std::move(choices)};
  step.next.begun = true;
  for (auto& [cell, value] : attempt.written) {
    step.changes_nothing = step.changes_nothing && value == world.cells[cell];
    step.next.cells[cell] = std::move(value);
  }
  return step;
}

/// The predicates see the state that a step leads to.
void judge_outcome(PlainStep& step) {
  const Layout& layout = *step.next.layout;
  Observations& found = step.observations;
  if (!layout.has_predicates() || step.changes_nothing || found.violation || found.cut_off != CutOff::none) {
    return;
  }
  const Claims& claims = layout.claims();
  const Truths truths = layout.truths_in([&](Cell cell) -> const Value& { return step.next.cells[cell]; });
  if (const std::optional<Cell> owed = layout.owed()) {
    step.next.cells[*owed] = OwedCell{Claims::owed_after(step.next.owed(), truths)};
  }
  const bool is_followed = truths.is_within_constraints || step.next.is_done();
  for (std::size_t claim = 0; claim < claims.size(); ++claim) {
    found.exercised.insert(found.exercised.end(), (claims.exercised_by(truths, is_followed) >> claim) & 1U,
                           claims.monitor_of(claim));
  }
  if (const ClaimSet broken = claims.broken_by(truths); broken != 0) {
    found.violation = claims.broken(broken);
  } else if (!is_followed) {
    found.cut_off = CutOff::by_constraint;
  }
}

/// Calls `visit(attempt, choices)` for each way through a source that is a step.
template <class Visit>
void for_each_attempt(const PlainWorld& world, Cell source, StateView& view, const Attempt::Options& options,
                      Visit visit) {
  std::vector<std::uint32_t> choices;
  do {
    Attempt attempt(*world.layout, view, choices, options);
    attempt.run(source);
    std::vector<std::uint64_t> counts;
    choices.clear();
    for (const Attempt::Question& question : attempt.questions) {
      if (question.kind == Attempt::Question::Kind::choose) {
        counts.push_back(question.subject);
        choices.push_back(question.answer);
      }
    }
    if (attempt.enabled) {
      visit(attempt, choices);
    }
    // The choices turn like an odometer.
    while (!choices.empty() && ++choices.back() == counts[choices.size() - 1]) {
      choices.pop_back();
    }
  } while (!choices.empty());
}

std::vector<Cell> sources_of(const PlainWorld& world) {
  const std::span<const Cell> all = world.is_done() ? std::span<const Cell>{} : world.layout->sources();
  return world.begun ? std::vector(all.begin(), all.end()) : std::vector{world.layout->beginning()};
}

std::vector<PlainStep> steps_of(const PlainWorld& world, Timeouts timeouts,
                                const std::function<void(const Step&)>* on_named = nullptr) {
  std::vector<PlainStep> steps;
  PlainStateView view(world, timeouts);
  for (const Cell source : sources_of(world)) {
    for_each_attempt(world, source, view, {.names_step = true, .on_named = on_named},
                     [&](Attempt& attempt, const std::vector<std::uint32_t>& choices) {
                       steps.push_back(step_of(world, source, choices, attempt));
                       if (timeouts == Timeouts::judged) {
                         judge_outcome(steps.back());
                       }
                       if (steps.size() > max_steps_per_state) {
                         throw_too_many_steps();
                       }
                       if (on_named != nullptr) {
                         (*on_named)({});
                       }
                     });
  }
  return steps;
}

bool PlainStateView::is_idle(Task timeout) {
  if (timeouts_ != Timeouts::judged) {
    return timeouts_ == Timeouts::always_idle;
  }
  std::set<Words> seen{world_->key()};
  for (std::vector<PlainWorld> open{*world_}; !open.empty();) {
    const std::vector<PlainStep> steps = steps_of(open.back(), Timeouts::never_idle);
    open.pop_back();
    for (const PlainStep& step : steps) {
      if (step.fairness == Fairness::work && !step.changes_nothing) {
        return false;
      }
      if (step.fairness == Fairness::keep_alive) {
        if (std::ranges::find(step.resets, timeout) != step.resets.end()) {
          return false;
        }
        if (!step.is_cut_off() && !step.completes && seen.size() < max_idle_states &&
            seen.insert(step.next.key()).second) {
          open.push_back(step.next);
        }
      }
    }
  }
  return true;
}

}  // namespace

// A link can hold one message twice, as a keep-alive and not, and a path has to say which it means.
std::vector<PlainStep> PlainWorld::steps() const {
  std::vector<PlainStep> steps = steps_of(*this, Timeouts::judged);
  std::map<std::tuple<std::string, std::string, std::vector<std::uint32_t>>, int> namesakes;
  for (PlainStep& step : steps) {
    if (const int count = ++namesakes[{step.name.actor, step.name.action, step.name.choices}]; count > 1) {
      step.name.action += fmt::format(" (way {})", count);
    }
  }
  return steps;
}

void PlainWorld::trace(const PlainStep& step, Tracer& tracer) const {
  PlainStateView view(*this, Timeouts::judged);
  Attempt(*layout, view, step.choices, {.names_step = true, .tracer = &tracer}).run(step.source);
}

std::optional<PlainStep> PlainWorld::step_alone(const Step& wanted, Tracer* tracer) const {
  for (const Timeouts timeouts : {Timeouts::never_idle, Timeouts::always_idle}) {
    PlainStateView view(*this, timeouts);
    for (const Cell source : sources_of(*this)) {
      std::optional<std::vector<std::uint32_t>> way;
      for_each_attempt(*this, source, view, {.names_step = true, .skips_handlers = true},
                       [&](const Attempt& attempt, const std::vector<std::uint32_t>& choices) {
                         if (!way && attempt.step.actor == wanted.actor && attempt.step.action == wanted.action) {
                           way.emplace(choices.begin(), choices.end() - std::ssize(attempt.step.choices));
                         }
                       });
      if (way) {
        way->insert(way->end(), wanted.choices.begin(), wanted.choices.end());
        Attempt attempt(*layout, view, *way, {.names_step = true, .tracer = tracer});
        attempt.run(source);
        PlainStep step = step_of(*this, source, *way, attempt);
        judge_outcome(step);
        return step;
      }
    }
  }
  return std::nullopt;
}

// To learn whether a state is idle, a search follows its keep-alives too.
void PlainWorld::provoke(const std::function<void(const std::vector<Step>&)>& announce) const {
  std::deque<std::pair<PlainWorld, std::vector<Step>>> open{{*this, {}}};
  const std::function<void(const Step&)> on_named = [&](const Step& step) {
    std::vector<Step> way = open.front().second;
    way.insert(way.end(), step.action.empty() ? 0 : 1, step);
    announce(way);
  };
  for (std::set<Words> seen{key()}; !open.empty(); open.pop_front()) {
    on_named({});
    for (const PlainStep& step : steps_of(open.front().first, Timeouts::never_idle, &on_named)) {
      if (step.fairness == Fairness::keep_alive && !step.is_cut_off() && seen.size() < max_states_provoked &&
          seen.insert(step.next.key()).second) {
        open.emplace_back(step.next, open.front().second).second.push_back(step.name);
      }
    }
  }
  open.emplace_back(*this, std::vector<Step>{});
  steps_of(*this, Timeouts::judged, &on_named);
}

bool PlainWorld::is_healed() const {
  const std::optional<Cell> budget = layout->budget();
  return budget && cells[*budget].as<BudgetCell>().healed;
}

ClaimSet PlainWorld::owed() const {
  const std::optional<Cell> cell = layout->owed();
  return cell ? cells[*cell].as<OwedCell>().claims : 0;
}

bool PlainWorld::is_work_done() const {
  const std::optional<Cell> work = layout->work();
  return work && cells[*work].as<WorkCell>().is_done();
}

std::vector<ActorId> PlainWorld::unfinished() const {
  const std::optional<Cell> work = layout->work();
  if (!work) {
    return {};
  }
  const auto& actors = cells[*work].as<WorkCell>().unfinished;
  return {actors.begin(), actors.end()};
}

Words PlainWorld::key() const {
  Words words;
  Encoder encoder{&words};
  encode(cells, encoder);
  return words;
}

ClaimSet pending_in(const PlainWorld& world) {
  return world.owed() | (world.layout->judges_progress() && !world.is_work_done() ? progress_claim : 0);
}

Violation stuck(const PlainWorld& world, ClaimSet pending, std::size_t loop_steps) {
  const std::string loop = fmt::format("the last {} can repeat for ever, starving no timer, message or disk",
                                       loop_steps == 1 ? "step" : fmt::format("{} steps", loop_steps));
  if ((pending & progress_claim) == 0) {
    return world.layout->claims().unmet(
        pending, ", although faults have stopped: " + (loop_steps == 0 ? "nothing more is bound to happen" : loop));
  }
  std::vector<std::string_view> names;
  for (const ActorId actor : world.unfinished()) {
    names.emplace_back(world.layout->system().name(actor));
  }
  const std::string who = names.empty() ? "the read-back" : fmt::format("the work of {}", fmt::join(names, ", "));
  return {std::string(progress_property),
          loop_steps == 0
              ? fmt::format(
                    "Deadlock: faults have stopped and nothing more is bound to happen, but {} has not finished.", who)
              : fmt::format("Faults have stopped, but {} never finishes: {}.", who, loop)};
}

}  // namespace weir::detail
