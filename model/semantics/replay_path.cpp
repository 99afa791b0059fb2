#include <weir/detail/plain_world.hpp>
#include <weir/detail/random.hpp>

namespace weir {
namespace detail {
namespace {

// A run that has left its path and is still new after this many steps gets no verdict.
constexpr std::size_t max_free_steps = 20'000;
constexpr std::size_t shuffled_steps = 20;
constexpr std::size_t spare_repeats = 100;

class PathReplay {
 public:
  PathReplay(const Layout& layout, Tracer* tracer, const Deadline& deadline)
      : layout_(&layout), tracer_(tracer), deadline_(deadline), world_(PlainWorld::blank(layout)) {
    result_.run.faults.resize(layout.rules().size());
    result_.run.probes.resize(Probe::count());
    exercised_.resize(layout.system().monitors().size());
  }

  PathResult run(const Path& path, std::optional<std::uint64_t> seed) {
    for (std::size_t index = 0; index < path.steps.size() && !has_ended(); ++index) {
      if (index == path.loop_from) {
        note(loop_begins);
      }
      index < path.crash_from.value_or(path.steps.size()) ? follow(path.steps[index], index)
                                                          : follow_alone(path.steps[index], index);
    }
    if (!has_ended() && !is_stuck()) {
      note("the recorded steps are used up; going on fairly");
      go_on_fairly(seed);
    }
    return conclude();
  }

 private:
  /// A state that was left, with what fairness needs to know of it.
  struct Visit {
    std::set<Task> enabled;
    std::set<Task> eventual;
    std::set<Task> served;
    ClaimSet pending = 0;
  };

  [[nodiscard]] bool has_ended() const { return result_.run.violation || result_.run.abandoned || world_.is_done(); }

  void note(std::string_view text) const {
    if (tracer_ != nullptr) {
      tracer_->on({.kind = TraceEvent::Kind::note, .text = text});
    }
  }

  void follow(const Step& wanted, std::size_t index) {
    const std::vector<PlainStep> steps = world_.steps();
    auto step =
        std::ranges::find_if(steps, [&](const PlainStep& one) { return one.name == wanted && !one.is_cut_off(); });
    if (step == steps.end()) {
      note("cannot take as written: " + wanted.actor + " " + wanted.action);
      result_.diverged_at = result_.diverged_at.value_or(index);
      step = std::ranges::find_if(steps, [&](const PlainStep& one) {
        return !one.is_cut_off() &&
               (!world_.begun || (one.name.actor == wanted.actor && one.name.action == wanted.action));
      });
    }
    if (step != steps.end()) {
      take(*step, steps);
    }
  }

  void follow_alone(const Step& wanted, std::size_t index) {
    if (tracer_ != nullptr) {
      tracer_->on({.kind = TraceEvent::Kind::step, .text = wanted.action});
    }
    if (const std::optional<PlainStep> step = world_.step_alone(wanted, tracer_)) {
      first_visits_.clear();
      arrive(*step);
    } else {
      note("cannot take as written: " + wanted.actor + " " + wanted.action);
      result_.diverged_at = result_.diverged_at.value_or(index);
    }
  }

  void take(const PlainStep& step, const std::vector<PlainStep>& others) {
    pulse();
    if (tracer_ != nullptr) {
      tracer_->on({.kind = TraceEvent::Kind::step, .text = step.name.action});
      world_.trace(step, *tracer_);
    }
    first_visits_.try_emplace(world_.key(), visits_.size());
    Visit& visit = visits_.emplace_back(Visit{.pending = pending_in(world_)});
    for (const PlainStep& other : others) {
      if (other.fairness != Fairness::optional) {
        visit.enabled.insert(other.task);
      }
      if (other.fairness == Fairness::eventual) {
        visit.eventual.insert(other.task);
      }
    }
    if (step.fairness != Fairness::optional) {
      visit.served.insert(step.task);
      last_taken_[step.task] = visits_.size();
    }
    visit.served.insert(step.resets.begin(), step.resets.end());
    arrive(step);
  }

  void arrive(const PlainStep& step) {
    RunResult& run = result_.run;
    run.events += step.handler_calls;
    run.probes[input_handled.index()] |= world_.begun && step.handler_calls > 0 ? 1U : 0U;
    run.digest = fold(run.digest, step.digest);
    run.violation = step.observations.violation;
    for (const std::uint32_t monitor : step.observations.exercised) {
      ++exercised_[monitor];
    }
    for (const Probe* probe : step.observations.probes) {
      run.probes.resize(Probe::count());
      run.probes[probe->index()] = 1;
    }
    if (step.fault_rule && *step.fault_rule < run.faults.size()) {
      ++run.faults[*step.fault_rule];
    }
    run.abandoned = !run.violation && deadline_.has_passed();
    world_ = step.next;
  }

  /// The length of the loop that has just closed, if it starves no task; otherwise 0.
  [[nodiscard]] std::size_t fair_loop() const {
    const auto earlier = first_visits_.find(world_.key());
    const auto loop = std::span(visits_).subspan(earlier == first_visits_.end() ? visits_.size() : earlier->second);
    const auto is_served = [&](Task task) {
      return std::ranges::any_of(
          loop, [&](const Visit& visit) { return visit.served.contains(task) || !visit.enabled.contains(task); });
    };
    const auto starves_a_timeout = [&](const Visit& visit) {
      return std::ranges::any_of(visit.eventual, [&](Task task) {
        return std::ranges::none_of(loop, [&](const Visit& other) { return other.served.contains(task); });
      });
    };
    const bool is_fair = !loop.empty() && std::ranges::all_of(loop.front().enabled, is_served) &&
                         std::ranges::none_of(loop, starves_a_timeout);
    return is_fair ? loop.size() : 0;
  }

  // True if the run can stay as it is for ever, which for a healed one breaks what it has yet to come to.
  bool is_stuck() {
    if (!world_.begun || (layout_->can_heal() && !world_.is_healed())) {
      return false;
    }
    const bool has_fair_step =
        std::ranges::any_of(world_.steps(), [](const PlainStep& step) { return step.fairness != Fairness::optional; });
    const std::size_t loop = has_fair_step ? fair_loop() : 0;
    if (has_fair_step && loop == 0) {
      return false;
    }
    ClaimSet pending = pending_in(world_);
    for (const Visit& visit : std::span(visits_).last(loop)) {
      pending &= visit.pending;
    }
    if (pending != 0) {
      result_.run.violation = stuck(world_, pending, loop);
      const std::span<const ActorId> all = layout_->system().ids();
      for (const ActorId actor :
           (pending & progress_claim) != 0 ? world_.unfinished() : std::vector(all.begin(), all.end())) {
        tracer_ != nullptr ? tracer_->on({.kind = TraceEvent::Kind::waiting, .actor = actor}) : void();
      }
    }
    return true;
  }

  // Heals, then always serves the task that has waited longest. A seed shuffles the first steps.
  void go_on_fairly(std::optional<std::uint64_t> seed) {
    Random random(seed.value_or(0), hash_text("branch"));
    std::size_t repeats = 0;
    for (std::size_t taken = 0; !has_ended() && !is_stuck(); ++taken) {
      const std::vector<PlainStep> steps = world_.steps();
      // Where a bound holds one task back, the others can go round for ever in a loop that is not fair.
      repeats = first_visits_.contains(world_.key()) ? repeats + 1 : 0;
      const bool goes_round = repeats > spare_repeats + (2 * steps.size());
      const std::uint64_t salt = random.next();
      const auto urgency = [&](const PlainStep& step) {
        const bool is_due = step.only_heals || (step.fairness != Fairness::optional && !step.is_cut_off());
        const bool is_shuffled = seed && taken < shuffled_steps;
        return std::tuple(!is_due, !step.only_heals, is_shuffled ? scramble(step.task + salt) : last_taken_[step.task]);
      };
      const auto next = std::ranges::min_element(steps, {}, urgency);
      if (next == steps.end() || std::get<0>(urgency(*next)) || taken == max_free_steps || goes_round) {
        result_.why_inconclusive =
            layout_->work() || world_.owed() != 0 ? "the run reached a bound before it had finished" : "";
        return;
      }
      take(*next, steps);
    }
  }

  PathResult conclude() {
    RunResult& run = result_.run;
    run.finished = (!layout_->work() || world_.is_work_done()) && result_.why_inconclusive.empty();
    const auto monitors = layout_->system().monitors();
    for (std::size_t index = 0; index < monitors.size(); ++index) {
      if (monitors[index].role != System::Role::observer) {
        run.properties.push_back({monitors[index].name, exercised_[index]});
      }
    }
    if (layout_->system().checks_progress()) {
      const bool judged = world_.is_work_done() || (run.violation && run.violation->property == progress_property);
      run.properties.push_back({progress_property, judged ? 1U : 0U});
    }
    return std::move(result_);
  }

  const Layout* layout_;
  Tracer* tracer_;
  Deadline deadline_;
  PlainWorld world_;
  PathResult result_;
  std::vector<std::uint64_t> exercised_;
  std::vector<Visit> visits_;
  std::map<Words, std::size_t> first_visits_;
  std::map<Task, std::size_t> last_taken_;
};

}  // namespace
}  // namespace detail

PathResult replay_path(const System& system, const FaultRules& rules, const Bounds& bounds, const Path& path,
                       Tracer* tracer, const Deadline& deadline, std::optional<std::uint64_t> seed) {
  const detail::Layout layout(system, rules, bounds);
  return detail::PathReplay(layout, tracer, deadline).run(path, seed);
}

}  // namespace weir
