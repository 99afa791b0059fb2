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
constexpr std::uint64_t runs_for_each_of_a_round = 6;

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
    findings.corpus.insert(findings.corpus.end(), unrun_.begin(), unrun_.end());
    findings.inherited_runs = options_->corpus.size() - unrun_.size();
    result_.exploration = std::move(findings);
    return std::move(result_);
  }

 private:
  /// Each corpus leads somewhere else, or a second exploration would only repeat the first.
  static std::uint64_t seed_of(const CampaignOptions& options) {
    std::uint64_t seed = fold(options.first_seed, options.done.tally.runs);
    for (const Lineage& one : options.corpus) {
      seed = fold(seed, one.turns.empty() ? one.seed : one.turns.back().seed);
    }
    return seed;
  }

  /// Up to half of them are from the corpus, until that is spent.
  std::vector<Lineage> choose_round() {
    const std::uint64_t made = result_.tally.runs - options_->done.tally.runs;
    const std::uint64_t size = std::clamp(made / runs_for_each_of_a_round, smallest_round, largest_round);
    const std::span<const Lineage> old = unrun_.first(std::min<std::size_t>(unrun_.size(), size / 2));
    std::vector<Lineage> round = guide_.choose(size - old.size());
    round.insert(round.begin(), old.begin(), old.end());
    round.resize(std::min<std::size_t>(size, options_->seeds - result_.tally.runs));
    inherited_ = old.size();
    return round;
  }

  /// False if that ends the exploration.
  bool run_round() {
    const std::vector<Lineage> round = choose_round();
    const std::uint64_t before = result_.tally.runs;
    std::vector<Chunk::Run> runs(round.size());
    CampaignOptions options = *options_;
    options.done = result_;
    options.seeds = before + round.size();
    result_ = run_seeds(*experiment_, options, {round, before, [&](Chunk::Run run) {
                                                  const std::uint64_t index = run.seed - options.first_seed - before;
                                                  runs[index] = std::move(run);
                                                }});
    const std::size_t made = result_.tally.runs - before;
    for (std::size_t index = 0; index < made; ++index) {
      if (runs[index].result.violation) {
        failing_.insert(failing_.end(), failing_.size() < smallest_round / 2 ? 1 : 0, round[index]);
      } else {
        guide_.learn(round[index], runs[index].sightings, runs[index].result);
      }
    }
    unrun_ = unrun_.subspan(std::min(made, inherited_));
    const bool has_doubt = result_.tally.programs && !result_.tally.programs->doubt.empty();
    return made == round.size() && !result_.crash && (options_->keep_going || (!result_.failure && !has_doubt));
  }

  const Experiment* experiment_;
  const CampaignOptions* options_;
  Guide guide_;
  std::span<const Lineage> unrun_;  ///< Of the corpus.
  std::size_t inherited_ = 0;       ///< How many of this round are from there.
  std::vector<Lineage> failing_;    ///< As many as a later exploration tries in its first round.
  CampaignResult result_;
};

}  // namespace

CampaignResult explore(const Experiment& experiment, const CampaignOptions& options) {
  return Explorer(experiment, options).run();
}

}  // namespace weir::detail
