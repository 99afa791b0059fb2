// An exploration is a series of small campaigns, called rounds. A round's runs are chosen before any of them is made,
// and its size depends only on how many came before. So the report does not depend on the workers.
#include "explore.hpp"

#include "campaign/chunks.hpp"
#include "guide.hpp"

namespace weir::detail {
namespace {

constexpr std::uint64_t smallest_round = 16;
constexpr std::uint64_t largest_round = 4096;
/// Each round ends with workers that wait for the last run, so rounds grow as there is less to learn from each.
constexpr std::uint64_t runs_for_each_of_a_round = 4;
/// Scouting adds a third to a run's time. So after the first runs only a sample is scouted, and those that the corpus
/// or a rare behaviour has led to.
constexpr std::uint64_t first_runs_scouted = 256;
constexpr std::uint64_t scouts_one_run_in = 4;
/// Of those that break one rule.
constexpr std::uint64_t most_failures_kept = 8;

class Explorer {
 public:
  Explorer(const Experiment& experiment, const CampaignOptions& options)
      : experiment_(&experiment),
        options_(&options),
        guide_(experiment, seed_of(options)),
        unrun_(options.corpus),
        result_{options.done} {}

  CampaignResult run() && {
    while (run_round() && result_.tally.runs < options_->seeds) {
    }
    Exploration findings = guide_.findings();
    findings.corpus.insert(findings.corpus.begin(), failing_.begin(), failing_.end());
    std::ranges::copy_if(unrun_, std::back_inserter(findings.corpus),
                         [&](const Lineage& one) { return std::ranges::count(failing_, one) == 0; });
    findings.inherited_runs = options_->corpus.size() - unrun_.size();
    result_.exploration = std::move(findings);
    return std::move(result_);
  }

 private:
  /// Each corpus leads somewhere else, or a second exploration would only repeat the first.
  static std::uint64_t seed_of(const CampaignOptions& options) {
    std::uint64_t seed = fold(options.first_seed, options.done.tally.runs);
    for (const Lineage& one : options.corpus) {
      seed = fold(seed, one.last_seed());
    }
    return seed;
  }

  /// The runs, and how many of them are from the corpus: up to half, until that is spent.
  std::pair<std::vector<Round::Choice>, std::size_t> choose_round() {
    const std::uint64_t made = result_.tally.runs - options_->done.tally.runs;
    const std::uint64_t size = std::clamp(made / runs_for_each_of_a_round, smallest_round, largest_round);
    const std::size_t inherited = std::min<std::size_t>(unrun_.size(), size / 2);
    std::vector<Round::Choice> round;
    for (const Lineage& old : unrun_.first(inherited)) {
      round.push_back({old, true});
    }
    for (Lineage& lineage : guide_.choose(size - inherited)) {
      const bool is_scouted =
          made < first_runs_scouted || round.size() % scouts_one_run_in == 0 || lineage.is_a_branch();
      round.push_back({std::move(lineage), is_scouted});
    }
    round.resize(std::min<std::size_t>(size, options_->seeds - result_.tally.runs));
    return {std::move(round), inherited};
  }

  /// False if that ends the exploration.
  bool run_round() {
    const auto [round, inherited] = choose_round();
    const std::uint64_t before = result_.tally.runs;
    std::vector<std::optional<Chunk::Run>> runs(round.size());
    CampaignOptions options = *options_;
    options.done = result_;
    options.seeds = before + round.size();
    result_ = run_seeds(*experiment_, options, {round, before, [&](Chunk::Run run) {
                                                  const std::uint64_t index = run.seed - options.first_seed - before;
                                                  runs[index] = std::move(run);
                                                }});
    const std::size_t made = result_.tally.runs - before;
    // A run that a limit cut short leaves a gap, and a failure or a crash beyond that is reported all the same.
    std::size_t learnt = 0;
    for (const std::optional<Chunk::Run>& run : std::span(runs).first(made)) {
      if (!run) {
        break;
      }
      learn(round[learnt++].lineage, *run);
    }
    unrun_ = unrun_.subspan(std::min(learnt, inherited));
    if (const std::optional<SeedFailure>& failure = result_.failure) {
      keep_failing(failure->lineage());
    }
    if (result_.crash && result_.crash->explored) {
      keep_failing(*result_.crash->explored);
    }
    const bool has_doubt = result_.tally.programs && !result_.tally.programs->doubt.empty();
    return made == round.size() && !result_.crash && (options_->keep_going || (!result_.failure && !has_doubt));
  }

  void learn(const Lineage& lineage, const Chunk::Run& run) {
    if (const std::optional<Violation>& violation = run.result.violation; !violation) {
      guide_.learn(lineage, run.sightings, run.result);
    } else if (++failures_[{violation->property, violation->rule}] <= most_failures_kept) {
      keep_failing(lineage);
    }
  }

  void keep_failing(const Lineage& lineage) {
    failing_.insert(failing_.end(), std::ranges::count(failing_, lineage) == 0 ? 1 : 0, lineage);
  }

  const Experiment* experiment_;
  const CampaignOptions* options_;
  Guide guide_;
  std::span<const Lineage> unrun_;  ///< Of the corpus.
  std::vector<Lineage> failing_;
  std::map<std::pair<std::string, std::string>, std::uint64_t> failures_;  ///< By property and rule.
  CampaignResult result_;
};

}  // namespace

CampaignResult explore(const Experiment& experiment, const CampaignOptions& options) {
  return Explorer(experiment, options).run();
}

}  // namespace weir::detail
