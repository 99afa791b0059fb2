#include <fmt/format.h>

#include <weir/search/run.hpp>
#include <weir/search/stored.hpp>

namespace weir::tools {
namespace {

std::optional<FailingRun> shrink_in_worker(const Experiment& experiment, std::uint64_t seed, std::uint64_t effort,
                                           const SearchOptions& options) {
  const detail::Work work{
      [&](detail::Worker& worker) { worker.send(detail::pack(shrink(experiment, seed, effort, worker.deadline()))); }};
  const auto outcome = detail::run_in_worker(options.limits(options.overtime()), work);
  const std::string* const bytes = std::get_if<std::string>(&outcome);
  if (bytes == nullptr) {
    return std::nullopt;
  }
  auto failing = detail::unpack<FailingRun>(*bytes);
  return failing.run.abandoned ? std::nullopt : std::optional(std::move(failing));
}

}  // namespace

Flags run_flags(RunRequest& request) {
  return joined(
      {search_flags(request),
       program_flags(request.scenario),
       {seed_flag(request), defaults_flag(request.scenario),
        seeds_flag(request, "How many seeds; with --time alone, as many as fit"), shard_flag(request.shard),
        switch_flag("--keep-going", "Go on after a failure, and group the failures by cause", request.keep_going),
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
    const std::string goal = search.time && !request.seeds ? "" : " of " + grouped(options.seeds);
    search.notices.progress(fmt::format("{}{} runs, {}, {:.0f} s", grouped(done.tally.runs), goal,
                                        event_rate(done.tally.events, job.elapsed()), Seconds(job.elapsed()).count()));
  };
  CampaignResult result = run_campaign(experiment, options);
  search.notices.progress("");
  if (result.is_interrupted) {
    job.suspend(to_stored(latest));
  }
  return result;
}

std::optional<FailingRun> shrink_in_time(const Experiment& experiment, std::uint64_t seed,
                                         const SearchOptions& options) {
  const std::uint64_t effort = shrink_effort_per_second * static_cast<std::uint64_t>(options.shrink.count()) / 1000;
  // A smaller run may crash an actor where this one did not. That must not cost the failure in hand.
  std::optional<FailingRun> failing = shrink_in_worker(experiment, seed, effort, options);
  return failing ? failing : unshrunk(experiment, seed, options);
}

std::optional<FailingRun> unshrunk(const Experiment& experiment, std::uint64_t seed, const SearchOptions& options) {
  return shrink_in_worker(experiment, seed, 0, options.with_grace());
}

}  // namespace weir::tools
