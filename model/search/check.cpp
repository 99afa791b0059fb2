// From a search's raw results to a verdict and a counterexample.
#include <fmt/format.h>

#include <unistd.h>

#include <weir/errors.hpp>

#include "growth.hpp"
#include "retracer.hpp"
#include "search.hpp"

namespace weir {
namespace detail {
namespace {

class Alone final : public Ranks {
 public:
  Alone() : Ranks(0, 1) {}

 private:
  std::vector<std::string> transfer(std::vector<std::string> messages) override { return messages; }
};

/// How many ranks this machine has. Throws InputError unless all are to make the same search.
std::size_t meet(Ranks& ranks, const CheckOptions& options) {
  const std::vector<std::string> identities = ranks.gather(options.identity);
  if (std::ranges::count(identities, options.identity) != std::ssize(identities)) {
    throw InputError(
        "the ranks were given different searches, or different builds of the program; "
        "to let each make its own, add --alone");
  }
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  return static_cast<std::size_t>(std::ranges::count(ranks.gather(std::string(host.data())), std::string(host.data())));
}

class Checker {
 public:
  Checker(const System& system, const FaultRules& rules, const Bounds& bounds, const CheckOptions& options,
          Guesses refuted)
      : layout_(system, rules, bounds, {options.witness != nullptr, options.reduction && !refuted.unread_logs}),
        options_(&options),
        ranks_(options.ranks != nullptr ? options.ranks : &alone_),
        limits_(options, meet(*ranks_, options)),
        memo_(layout_, options.lossy),
        mode_(choose_mode(layout_, options, refuted, result_.notes)) {}

  /// Or else the guesses without which it has to be done again.
  std::variant<CheckResult, Guesses> run() {
    Search search(memo_, *options_, mode_, *ranks_, limits_);
    result_.complete = search.run();
    if (search.refuted().any()) {
      search.close(result_, true);
      return search.refuted();
    }
    const SearchCounts counts = search.counts();
    report(counts, search.depth());
    keep_examples(search, counts);
    if (counts.violation) {
      keep_counterexample(search, *counts.violation);
    } else if (result_.complete && layout_.judges_liveness()) {
      judge_loops(search, counts.healed);
    }
    // The study of loops may have run handlers too.
    if (std::ranges::max(ranks_->gather(int{layout_.has_missed_entry()})) > 0) {
      search.close(result_, true);
      return Guesses{.unread_logs = true};
    }
    search.close(result_, result_.complete || result_.violation);
    if (!limits_.reached()) {
      memo_.spot_checks().repeat_all();
    }
    conclude();
    return std::move(result_);
  }

  /// Gives the same, if there are any.
  Guesses provoke(std::vector<Fingerprint> places, const std::function<void(const Path&)>& announce) {
    const Fingerprint blank = memo_.interner().fingerprint(State(layout_.size()).data());
    std::vector<std::vector<Ordinal>> ways(std::erase(places, blank));
    if (!places.empty()) {
      Search search(memo_, *options_, mode_, *ranks_, limits_, places);
      search.run();
      if (search.refuted().any()) {
        return search.refuted();
      }
      std::vector<Discovery> found = search.counts().places;
      std::ranges::sort(found, std::greater{}, &Discovery::length);
      std::ranges::transform(found, std::back_inserter(ways),
                             [&](const Discovery& one) { return way_to(search, one); });
    }
    for (const std::vector<Ordinal>& way : ways) {
      const Retracer retracer(memo_, mode_.mirrors, way);
      retracer.world().provoke([&](const std::vector<Step>& further) {
        Path path{.steps = retracer.path.steps, .crash_from = retracer.path.steps.size()};
        path.steps.insert(path.steps.end(), further.begin(), further.end());
        announce(path);
      });
    }
    return {};
  }

 private:
  static std::vector<Ordinal> way_to(const Search& search, const Discovery& discovery) {
    std::vector<Ordinal> ordinals = search.path_to(discovery.state);
    if (discovery.ordinal) {
      ordinals.push_back(*discovery.ordinal);
    }
    return ordinals;
  }

  Retracer retrace(const Search& search, const Discovery& discovery) {
    return {memo_, mode_.mirrors, way_to(search, discovery)};
  }

  void keep_examples(const Search& search, const SearchCounts& counts) {
    if (const auto& discovery =
            options_->witness != nullptr ? counts.witnesses[options_->witness->index()] : std::nullopt) {
      result_.witness = retrace(search, *discovery).path;
    }
    for (std::size_t claim = 0; claim < counts.examples.size(); ++claim) {
      if (const std::optional<Discovery>& example = counts.examples[claim]) {
        result_.examples[name_of_claim(ClaimSet{1} << claim)] = retrace(search, *example).path;
      }
    }
  }

  void keep_counterexample(const Search& search, const Discovery& discovery) {
    Retracer retracer = retrace(search, discovery);
    if (!discovery.ordinal) {
      retracer.heal();
      retracer.violation = stuck(retracer.world(), pending_in(retracer.world()), 0);
    } else if (!retracer.violation) {
      throw ModelError("nondeterminism: a violation that the search found did not happen again");
    }
    result_.violation = std::move(retracer.violation);
    result_.counterexample = std::move(retracer.path);
  }

  [[nodiscard]] std::string name_of_claim(ClaimSet claim) const {
    const auto index = static_cast<std::size_t>(std::countr_zero(claim));
    return std::string(claim == progress_claim ? progress_property
                                               : layout_.system().monitors()[layout_.claims().monitor_of(index)].name);
  }

  void judge_loops(Search& search, std::uint64_t healed_states) {
    const Recurrence recurrence(memo_, mode_.mirrors);
    const std::optional<SweepFindings> found = search.sweep(recurrence);
    if (!found) {
      result_.complete = false;
      return;
    }
    if (layout_.judges_progress()) {
      result_.tally.properties.back().exercised = healed_states;
    }
    if (found->loop) {
      Retracer retracer = retrace(search, *found->loop);
      retracer.heal();
      keep_loop(retracer, Sweep(memo_, recurrence, mode_, limits_).lasso_from(retracer.state().data()));
    } else if (memo_.gave_up_on_idleness) {
      result_.why_inconclusive =
          fmt::format("{} is undecided: keep-alives alone lead to more than {} states",
                      layout_.judges_progress() ? progress_property : "liveness", max_idle_states);
    } else if (const ClaimSet claim = std::bit_floor(found->undecided); claim != 0) {
      result_.why_inconclusive =
          fmt::format("{} is undecided: some states can reach a bound but never {}", name_of_claim(claim),
                      claim == progress_claim ? "completion" : "what it waits for");
    }
  }

  void keep_loop(Retracer& retracer, const Lasso& lasso) {
    std::ranges::for_each(lasso.way_in, [&](Ordinal ordinal) { retracer.take_any(ordinal); });
    retracer.path.loop_from = retracer.path.steps.size();
    ClaimSet pending = pending_in(retracer.world());
    for (const Ordinal ordinal : lasso.loop) {
      retracer.take_any(ordinal);
      pending &= pending_in(retracer.world());
    }
    result_.violation = stuck(retracer.world(), pending, lasso.loop.size());
    result_.counterexample = std::move(retracer.path);
  }

  void report(const SearchCounts& counts, std::uint64_t depth) {
    result_.states = counts.states;
    result_.transitions = counts.steps - std::min(counts.steps, counts.dropped + counts.pruned);
    result_.pruned = counts.pruned;
    result_.dead_ends = counts.dead_ends;
    result_.cut_off = counts.cut_off;
    result_.depth = depth;
    result_.left_out_observers =
        layout_.monitors().size() + layout_.claims().size() < layout_.system().monitors().size();
    result_.tally = {
        .runs = 1, .unfinished_runs = layout_.work() && counts.completions == 0 ? 1U : 0U, .probes = counts.probes};
    result_.tally.probes[input_handled.index()] = memo_.has_seen_input ? 1 : 0;
    const auto monitors = layout_.system().monitors();
    for (std::size_t index = 0; index < monitors.size(); ++index) {
      if (monitors[index].role != System::Role::observer) {
        result_.tally.properties.push_back(
            {monitors[index].name, index < counts.exercised.size() ? counts.exercised[index] : 0});
      }
    }
    if (layout_.system().reports_assertions()) {
      result_.tally.properties.push_back({assertion_property, layout_.has_asserted() ? 1U : 0U});
    }
    if (layout_.system().checks_progress()) {
      result_.tally.properties.push_back({progress_property, 0});
    }
    for (const std::optional<Discovery>& discovery : counts.witnesses) {
      result_.probe_depths.push_back(discovery ? std::optional(discovery->length) : std::nullopt);
    }
    // The birthday bound: pairs of states over 2^64.
    const auto states = static_cast<double>(counts.states);
    result_.collision_chance = options_->lossy ? std::min(1.0, states * states * 0x1p-65) : 0;
  }

  void conclude() {
    for (std::size_t rule = fault_kinds.size(); rule < layout_.rules().size(); ++rule) {
      if (!layout_.had_chance(rule)) {
        result_.idle_points.push_back(rule);
      }
    }
    if (result_.violation) {
      result_.verdict = Verdict::fail;
      return;
    }
    if (!result_.complete) {
      result_.why_inconclusive = limits_.reason();
      std::ranges::move(growing_fields(layout_, memo_.interner()), std::back_inserter(result_.notes));
      std::ranges::move(census_of(layout_, memo_.interner()), std::back_inserter(result_.notes));
    } else if (result_.why_inconclusive.empty() && result_.tally.unfinished_runs > 0) {
      result_.why_inconclusive = "no run within the bounds completed its work and its read-back";
    } else if (result_.states == 0) {
      result_.why_inconclusive = "the bounds cut off the very start";
    }
    result_.verdict = result_.why_inconclusive.empty() ? Verdict::pass : Verdict::inconclusive;
  }

  Layout layout_;
  const CheckOptions* options_;
  Alone alone_;
  Ranks* ranks_;
  Limits limits_;
  Memo memo_;
  CheckResult result_;
  SearchMode mode_;
};

}  // namespace
}  // namespace detail

CheckResult check(const System& system, const FaultRules& rules, const Bounds& bounds, const CheckOptions& options) {
  CheckOptions attempt = options;
  for (detail::Guesses refuted;;) {
    auto outcome = detail::Checker(system, rules, bounds, attempt, refuted).run();
    if (CheckResult* const result = std::get_if<CheckResult>(&outcome)) {
      return std::move(*result);
    }
    refuted = refuted | std::get<detail::Guesses>(outcome);
    // Each attempt has its own checkpoint.
    const std::string without = fmt::format("{:d}{:d}{:d}", refuted.symmetry, refuted.slots, refuted.unread_logs);
    if (options.storage && attempt.storage) {
      attempt.storage->file = options.storage->file;
      attempt.storage->file.replace_extension(without + options.storage->file.extension().string());
    }
  }
}

void provoke_crash(const Experiment& experiment, const System& system, const CheckOptions& options,
                   std::span<const std::uint64_t> places, const std::function<void(const Path&)>& announce) {
  const FaultRules& rules = experiment.rules();
  for (detail::Guesses refuted, more{true}; more.any(); refuted = refuted | more) {
    more = detail::Checker(system, rules, Bounds::of(experiment), options, refuted)
               .provoke({places.begin(), places.end()}, announce);
  }
}

CheckResult check(const Experiment& experiment, const System& system, const CheckOptions& options) {
  CheckResult result = check(system, experiment.rules(), Bounds::of(experiment), options);
  if (result.verdict == Verdict::pass) {
    Evidence evidence = Evidence::of_search(experiment, result.tally);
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
