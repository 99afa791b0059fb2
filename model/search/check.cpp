// From a search's raw results to a verdict and a counterexample.
#include <fmt/format.h>

#include <weir/detail/plain_world.hpp>
#include <weir/errors.hpp>

#include "growth.hpp"
#include "search.hpp"

namespace weir {
namespace detail {
namespace {

/// Takes the steps of a path again on plain values, to learn their names.
class Retracer {
 public:
  Retracer(Memo& memo, bool symmetric) : memo_(&memo), world_(PlainWorld::blank(memo.layout())) {
    if (symmetric) {
      symmetry_.emplace(memo.layout(), memo.interner());
    }
  }

  void follow(std::span<const Ordinal> ordinals, bool in_loop = false) {
    for (const Ordinal ordinal : ordinals) {
      PlainStep step = symmetry_ ? counterpart(ordinal) : nth_step(world_, ordinal, in_loop);
      path.steps.push_back(std::move(step.name));
      violation = std::move(step.observations.violation);
      world_ = std::move(step.next);
    }
  }

  [[nodiscard]] const PlainWorld& world() const { return world_; }

  Path path;
  std::optional<Violation> violation;

 private:
  [[noreturn]] static void throw_lost() {
    throw ModelError("nondeterminism: a path that the search found could not be taken again");
  }

  static PlainStep nth_step(const PlainWorld& world, Ordinal ordinal, bool in_loop = false) {
    std::vector<PlainStep> steps = world.steps();
    std::erase_if(steps,
                  [&](const PlainStep& step) { return !in_loop && step.changes_nothing && step.observations.empty(); });
    if (ordinal >= steps.size()) {
      throw_lost();
    }
    return std::move(steps[ordinal]);
  }

  PlainWorld representative(PlainWorld world) {
    Interner& interner = memo_->interner();
    State state;
    for (Cell cell = 0; cell < world.cells.size(); ++cell) {
      state.push_back(interner.intern(cell, world.cells[cell]).id);
    }
    Fingerprint fingerprint = interner.fingerprint(state);
    if (symmetry_) {
      symmetry_->canonicalise(state, fingerprint);
    }
    for (Cell cell = 0; cell < state.size(); ++cell) {
      world.cells[cell] = interner.value(cell, state[cell]);
    }
    return world;
  }

  // The search numbered the steps of representatives, so the same step is sought in the real world.
  PlainStep counterpart(Ordinal ordinal) {
    const PlainStep meant = nth_step(searched_.value_or(world_), ordinal);
    const auto& searched = searched_.emplace(representative(meant.next));
    const auto likeness = [](const PlainStep& step) {
      return std::tuple(step.observations.violation.has_value(), step.observations.cut_off,
                        step.observations.probes.size());
    };
    for (PlainStep& step : world_.steps()) {
      if (likeness(step) == likeness(meant) && are_alike(step.next, searched)) {
        return std::move(step);
      }
    }
    throw ModelError("the actors that were declared interchangeable do not behave alike; check without --symmetry");
  }

  bool are_alike(const PlainWorld& world, const PlainWorld& searched) {
    return representative(world).cells == searched.cells;
  }

  Memo* memo_;
  PlainWorld world_;
  std::optional<PlainWorld> searched_;
  std::optional<Symmetry> symmetry_;
};

class Checker {
 public:
  Checker(const Layout& layout, const CheckOptions& options)
      : layout_(&layout), options_(&options), limits_(options), memo_(layout) {}

  CheckResult run() {
    const bool judges_progress = layout_->work() && layout_->system().checks_progress();
    SearchMode mode = choose_mode();
    mode.keeps_graph = judges_progress && !mode.symmetry;
    if (mode.keeps_graph && mode.reduction) {
      result_.notes.emplace_back(
          "the reduction does not apply once faults have stopped: fairness is judged on the whole graph");
    }
    search(mode, true);
    if (judges_progress && mode.symmetry && result_.complete && !result_.violation) {
      result_.notes.emplace_back(
          "symmetry does not apply to progress, so a second search judged it on the whole graph");
      search({.reduction = options_->reduction && layout_->bounds().late_links == unlimited, .keeps_graph = true},
             false);
    }
    if (!limits_.reached()) {
      memo_.spot_checks().repeat_all();
    }
    conclude();
    return std::move(result_);
  }

 private:
  SearchMode choose_mode() {
    SearchMode mode{options_->symmetry, options_->reduction};
    if (const std::string why = mode.symmetry ? why_not_symmetric(*layout_) : ""; !why.empty()) {
      result_.notes.push_back("symmetry does not apply: " + why);
      mode.symmetry = false;
    }
    if (mode.reduction && layout_->bounds().late_links != unlimited) {
      mode.reduction = false;
      result_.notes.emplace_back(
          "the reduction does not apply while late links are bounded, which rules out some orders");
    }
    if (mode.reduction && mode.symmetry) {
      mode.reduction = false;
      result_.notes.emplace_back("the reduction does not apply under symmetry, which changes the order of steps");
    }
    return mode;
  }

  void search(SearchMode mode, bool counts_for_report) {
    Search search(memo_, *options_, mode, limits_);
    result_.complete = search.run();
    const SearchCounts counts = search.counts();
    const auto retrace = [&](const Discovery& discovery) {
      std::vector<Ordinal> ordinals = search.path_to(discovery.state);
      if (discovery.ordinal) {
        ordinals.push_back(*discovery.ordinal);
      }
      Retracer retracer(memo_, mode.symmetry);
      retracer.follow(ordinals);
      return retracer;
    };
    if (counts_for_report) {
      report(counts, search.depth());
      if (const auto& discovery =
              options_->witness != nullptr ? counts.witnesses[options_->witness->index()] : std::nullopt) {
        result_.witness = retrace(*discovery).path;
      }
    }
    if (counts.violation) {
      Retracer retracer = retrace(*counts.violation);
      if (counts.violation->ordinal && !retracer.violation) {
        throw ModelError("nondeterminism: a violation that the search found did not happen again");
      }
      result_.violation = retracer.violation.value_or(stuck(retracer.world(), 0));
      result_.counterexample = std::move(retracer.path);
    } else if (result_.complete && mode.keeps_graph) {
      judge_progress(search);
    }
  }

  void judge_progress(Search& search) {
    std::vector<GraphPart> graph = search.take_graph();
    std::uint64_t healed_states = 0;
    for (const GraphPart& part : graph) {
      healed_states += part.vertices.size();
    }
    std::optional<Liveness> liveness;
    try {
      liveness = judge_liveness(std::move(graph), limits_);
    } catch (const std::bad_alloc&) {
      limits_.run_out_of_memory();
    }
    if (!liveness) {
      result_.complete = false;
      return;
    }
    result_.tally.properties.back().exercised = healed_states;
    if (liveness->loop) {
      Retracer retracer(memo_, false);
      retracer.follow(search.path_to(liveness->loop->entry));
      retracer.path.loop_from = retracer.path.steps.size();
      retracer.follow(liveness->loop->steps, true);
      result_.violation = stuck(retracer.world(), liveness->loop->steps.size());
      result_.counterexample = std::move(retracer.path);
    } else if (memo_.gave_up_on_idleness) {
      result_.why_inconclusive =
          fmt::format("progress is undecided: keep-alives alone lead to more than {} states", max_idle_states);
    } else if (liveness->undecided > 0) {
      result_.why_inconclusive =
          fmt::format("progress is undecided: {} states can reach a bound but never completion", liveness->undecided);
    }
  }

  void report(const SearchCounts& counts, std::uint64_t depth) {
    result_.states = counts.states;
    result_.transitions = counts.steps - std::min(counts.steps, counts.dropped + counts.pruned);
    result_.pruned = counts.pruned;
    result_.dead_ends = counts.dead_ends;
    result_.cut_off = counts.cut_off;
    result_.depth = depth;
    result_.left_out_observers = layout_->monitors().size() < layout_->system().monitors().size();
    result_.tally = {
        .runs = 1, .unfinished_runs = layout_->work() && counts.completions == 0 ? 1U : 0U, .probes = counts.probes};
    result_.tally.probes[input_handled.index()] = memo_.has_seen_input ? 1 : 0;
    const auto monitors = layout_->system().monitors();
    for (std::size_t index = 0; index < monitors.size(); ++index) {
      if (monitors[index].role != System::Role::observer) {
        result_.tally.properties.push_back(
            {monitors[index].name, index < counts.exercised.size() ? counts.exercised[index] : 0});
      }
    }
    if (layout_->system().reports_assertions()) {
      result_.tally.properties.push_back({assertion_property, layout_->has_asserted() ? 1U : 0U});
    }
    if (layout_->system().checks_progress()) {
      result_.tally.properties.push_back({progress_property, 0});
    }
    for (const std::optional<Discovery>& discovery : counts.witnesses) {
      result_.probe_depths.push_back(discovery ? std::optional(discovery->length) : std::nullopt);
    }
    // The birthday bound: pairs of states over 2^64.
    const auto states = static_cast<double>(counts.states);
    result_.collision_chance = options_->exact ? 0 : std::min(1.0, states * states * 0x1p-65);
  }

  void conclude() {
    result_.peak_memory_bytes = Limits::peak_memory();
    for (std::size_t rule = fault_kinds.size(); rule < layout_->rules().size(); ++rule) {
      if (!layout_->had_chance(rule)) {
        result_.idle_points.push_back(rule);
      }
    }
    if (result_.violation) {
      result_.verdict = Verdict::fail;
      return;
    }
    if (!result_.complete) {
      result_.why_inconclusive = limits_.reason();
      std::ranges::move(growing_fields(*layout_, memo_.interner()), std::back_inserter(result_.notes));
    } else if (result_.why_inconclusive.empty() && result_.tally.unfinished_runs > 0) {
      result_.why_inconclusive = "no run within the bounds completed its work and its read-back";
    } else if (result_.states == 0) {
      result_.why_inconclusive = "the bounds cut off the very start";
    }
    result_.verdict = result_.why_inconclusive.empty() ? Verdict::pass : Verdict::inconclusive;
  }

  const Layout* layout_;
  const CheckOptions* options_;
  Limits limits_;
  Memo memo_;
  CheckResult result_;
};

}  // namespace
}  // namespace detail

CheckResult check(const System& system, const FaultRules& rules, const Bounds& bounds, const CheckOptions& options) {
  const detail::Layout layout(system, rules, bounds, options.witness != nullptr);
  return detail::Checker(layout, options).run();
}

CheckResult check(const Experiment& experiment, const System& system, const CheckOptions& options) {
  CheckResult result = check(system, experiment.rules(), Bounds::of(experiment), options);
  if (result.verdict == Verdict::pass) {
    Evidence evidence = Evidence::of(experiment, result.tally);
    for (const std::size_t rule : experiment.named_faults()) {
      if (std::ranges::count(result.idle_points, rule) > 0) {
        evidence.doubts[found_nothing(experiment.rules()[rule].fault->name, own_faults_text(experiment.protocol()))];
      }
    }
    result.why_inconclusive = evidence.why_vacuous();
    result.verdict = result.why_inconclusive.empty() ? Verdict::pass : Verdict::inconclusive;
  }
  return result;
}

}  // namespace weir
