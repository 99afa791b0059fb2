#include <fmt/format.h>

#include <weir/errors.hpp>
#include <weir/search/corpus.hpp>
#include <weir/search/run.hpp>
#include <weir/search/stored.hpp>

namespace weir::tools {
namespace {

std::optional<FailingRun> shrink_in_worker(const Experiment& experiment, const Lineage& lineage, std::uint64_t effort,
                                           const SearchOptions& options) {
  const detail::Work work{[&](detail::Worker& worker) {
    worker.send(detail::pack(shrink(experiment, lineage, effort, worker.deadline())));
  }};
  const auto outcome = detail::run_in_worker(options.limits(options.overtime()), work);
  const std::string* const bytes = std::get_if<std::string>(&outcome);
  if (bytes == nullptr) {
    return std::nullopt;
  }
  auto failing = detail::unpack<FailingRun>(*bytes);
  return failing.run.abandoned ? std::nullopt : std::optional(std::move(failing));
}

void show_progress(const RunRequest& request, const Tally& done, std::uint64_t seeds, Seconds elapsed) {
  const std::string goal = request.search.time && !request.seeds ? "" : " of " + grouped(seeds);
  request.search.notices.progress(fmt::format("{}{} runs, {}, {:.0f} s", grouped(done.runs), goal,
                                              event_rate(done.events, elapsed), elapsed.count()));
}

}  // namespace

Flags run_flags(RunRequest& request) {
  return joined(
      {search_flags(request),
       program_flags(request.scenario),
       {seed_flag(request),
        defaults_flag(request.scenario),
        seeds_flag(request, "How many seeds; with --time alone, as many as fit"),
        shard_flag(request.shard),
        switch_flag("--keep-going", "Go on after a failure, and group the failures by cause", request.keep_going),
        switch_flag("--explore", "Let earlier runs guide later ones; --seeds then counts runs",
                    request.search.explores),
        {"--corpus", "DIR", "Explore, beginning with the runs that were kept in this folder, and keep new ones there",
         [&](const Sourced& text) {
           request.corpus = text.text;
           request.search.explores = true;
         }},
        shrink_flag(request.search)}});
}

Job job_of(const RunRequest& request, const Experiment& experiment) {
  constexpr std::uint64_t endless = std::numeric_limits<std::uint64_t>::max();
  const std::optional<std::chrono::milliseconds> time = request.search.time;
  Json inputs = scenario_json(experiment.scenario());
  inputs["keep_going"] = request.keep_going;
  const std::uint64_t usual_seeds = time ? endless : experiment.protocol().default_seeds;
  return {{.stem = std::string(experiment.protocol().name),
           .inputs = inputs,
           .seeds = {request.seed.value_or(1), request.seeds.value_or(usual_seeds)},
           .shard = request.shard,
           .goal = time ? std::to_string(time->count()) : ""},
          request.search};
}

CampaignResult run_resumably(const RunRequest& request, const Experiment& experiment, Job& job) {
  SeedRangeResult latest;
  job.resume([&](const Json& progress) { latest = from_stored<SeedRangeResult>(progress); });
  SearchOptions search = request.search;
  search.began = Clock::now() - job.elapsed();

  CampaignOptions options = search.campaign(job.seeds().first, job.seeds().count);
  options.keep_going = request.keep_going;
  options.done = latest;
  options.on_progress = [&](const SeedRangeResult& done) {
    latest = done;
    if (job.is_due()) {
      job.save(to_stored(done));
    }
    show_progress(request, done.tally, options.seeds, job.elapsed());
  };
  CampaignResult result = run_campaign(experiment, options);
  search.notices.progress("");
  if (result.is_interrupted) {
    job.suspend(to_stored(latest));
  }
  return result;
}

CampaignResult explore(const RunRequest& request, const Experiment& experiment, Seeds seeds) {
  if (request.shard) {
    throw InputError("an exploration cannot be split with --shard; give each machine another --seed instead");
  }
  const std::filesystem::path file = request.corpus ? corpus_file(*request.corpus, experiment) : "";
  const std::vector<Lineage> corpus = request.corpus ? read_corpus(file) : std::vector<Lineage>{};
  CampaignOptions options = request.search.campaign(seeds.first, seeds.count);
  options.keep_going = request.keep_going;
  options.corpus = corpus;
  options.on_progress = [&](const SeedRangeResult& done) {
    show_progress(request, done.tally, seeds.count, Clock::now() - request.search.began);
  };
  CampaignResult result = run_campaign(experiment, options);
  request.search.notices.progress("");
  try {
    if (request.corpus && result.exploration) {
      write_corpus(file, result.exploration->corpus);
    }
  } catch (const InputError& error) {
    request.search.notices.warn(error.what() + std::string("; choose another folder with --corpus"));
  }
  return result;
}

std::optional<FailingRun> shrink_in_time(const Experiment& experiment, const Lineage& lineage,
                                         const SearchOptions& options) {
  const std::uint64_t effort = shrink_effort_per_second * static_cast<std::uint64_t>(options.shrink.count()) / 1000;
  // A smaller run may crash an actor where this one did not. That must not cost the failure in hand.
  std::optional<FailingRun> failing = shrink_in_worker(experiment, lineage, effort, options);
  return failing ? failing : unshrunk(experiment, lineage, options);
}

std::optional<FailingRun> unshrunk(const Experiment& experiment, const Lineage& lineage, const SearchOptions& options) {
  return shrink_in_worker(experiment, lineage, 0, options.with_grace());
}

}  // namespace weir::tools
