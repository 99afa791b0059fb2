#include <sched.h>

#include <weir/search/options.hpp>

namespace weir::tools {
namespace {

constexpr std::uint64_t max_jobs = 1024;
constexpr std::chrono::seconds allowed_overtime{1};
constexpr std::chrono::seconds grace{2};

}  // namespace

unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<unsigned>(CPU_COUNT(&cores)) : 1;
}

Deadline SearchOptions::deadline() const {
  return {
      .interrupted = interrupted, .at = time ? std::optional(began + *time) : std::nullopt, .not_before = not_before};
}

Deadline SearchOptions::overtime() const {
  Deadline later = deadline();
  if (later.at) {
    *later.at += allowed_overtime;
  }
  return later;
}

SearchOptions SearchOptions::with_grace() const {
  SearchOptions options = *this;
  options.not_before = Clock::now() + grace;
  return options;
}

CampaignOptions SearchOptions::campaign(std::uint64_t first_seed, std::uint64_t seeds) const {
  return {.first_seed = first_seed,
          .seeds = seeds,
          .jobs = jobs,
          .limits = limits(deadline()),
          .runner = programs.get(),
          .explores = explores};
}

Experiment SearchRequest::experiment(Driver driver) const {
  const std::optional<Entry> document = read_target(search.protocols, scenario.target);
  return experiment_of(search.protocols, scenario_of(search.protocols, scenario, document, search.notices), driver);
}

ReportStyle SearchRequest::style(const std::string& program) const {
  return {
      .program = program, .target = scenario.target, .scenario_words = scenario.words, .is_verbose = output.verbose};
}

Flags common_flags(SearchRequest& request) {
  SearchOptions& search = request.search;
  const Flags pace{
      recorded_in(request.scenario.words, {"--stall", "10s", "How long a handler may take before it counts as hung",
                                           [&](const Sourced& text) { search.stall = parse_time(text); }}),
      {"--time", "30s", "A cap on wall-clock time", [&](const Sourced& text) { search.time = parse_time(text); }},
      {"--jobs", "N", "Cores to use (default: all)",
       [&](const Sourced& text) { search.jobs = static_cast<unsigned>(parse_number(text, 1, max_jobs)); }}};
  return joined({scenario_flags(request.scenario), output_flags(request.output), pace});
}

Flags search_flags(SearchRequest& request) {
  return joined({{word_flag("TARGET", "A protocol or a TOML scenario file", request.scenario.target)},
                 common_flags(request),
                 {out_flag(request.search.out, "Where failure files go (default: weir-out)")}});
}

Flag out_flag(std::filesystem::path& out, std::string_view help) {
  return {"--out", "DIR", help, [&](const Sourced& text) { out = text.text; }};
}

Flag seed_flag(SearchRequest& request, std::string_view help) {
  return {"--seed", "N", help, [&](const Sourced& text) { request.seed = parse_seed(text); }};
}

Flag seeds_flag(SearchRequest& request, std::string_view help) {
  constexpr std::uint64_t most = std::numeric_limits<std::uint64_t>::max();
  return {"--seeds", "COUNT", help, [&](const Sourced& text) { request.seeds = parse_number(text, 1, most); }};
}

Flag shrink_flag(SearchOptions& options) {
  return {"--shrink", "5s", "The effort spent on shrinking a failure; 0 for none", [&](const Sourced& text) {
            options.shrink = text.text == "0" ? std::chrono::milliseconds{} : parse_time(text);
          }};
}

}  // namespace weir::tools
