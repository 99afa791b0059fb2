// The time to the first failure of bugs that are switched on in the bare protocol, with independent seeds and
// exploring.
#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <weir/detail/campaign.hpp>
#include <weir/shipped.hpp>

namespace {

using Seconds = std::chrono::duration<double>;

constexpr std::uint64_t starts = 7;
constexpr std::uint64_t between_starts = 1'000'000'000;
constexpr std::chrono::seconds patience{10};

/// Nothing if most starts ran out of patience.
std::optional<double> median_seconds(const weir::Experiment& experiment, bool explores) {
  std::vector<double> times;
  for (std::uint64_t start = 0; start < starts && start - times.size() <= starts / 2; ++start) {
    const auto began = std::chrono::steady_clock::now();
    const weir::CampaignOptions options{.first_seed = 1 + (start * between_starts),
                                        .seeds = between_starts,
                                        .limits = {weir::Deadline::after(patience)},
                                        .explores = explores};
    if (weir::run_campaign(experiment, options).failure) {
      times.push_back(Seconds(std::chrono::steady_clock::now() - began).count());
    }
  }
  std::ranges::sort(times);
  return times.size() > starts / 2 ? std::optional(times[starts / 2]) : std::nullopt;
}

weir::Experiment bare_with(const std::string& bug) {
  for (const weir::Protocol* protocol : weir::shipped_protocols()) {
    if (std::ranges::count(protocol->bugs, bug, &weir::Bug::name) > 0) {
      return {*protocol, {.settings = {{"has." + bug, {"true", {}}}}}};
    }
  }
  throw std::invalid_argument("no such bug: " + bug);
}

std::string text_of(std::optional<double> median) {
  return median ? fmt::format("{:.2f}", *median) : fmt::format("over {}", patience.count());
}

}  // namespace

int main(int count, char** words) try {
  std::vector<double> logs;
  for (const char* const bug : std::span(words, static_cast<std::size_t>(count)).subspan(1)) {
    const weir::Experiment experiment = bare_with(bug);
    const std::optional<double> seeds = median_seconds(experiment, false);
    const std::optional<double> explored = median_seconds(experiment, true);
    fmt::print("| {} | `{}` | {} | {} |\n", experiment.protocol().name, bug, text_of(seeds), text_of(explored));
    if (seeds || explored) {
      logs.push_back(
          std::log(seeds.value_or(Seconds(patience).count()) / explored.value_or(Seconds(patience).count())));
    }
  }
  fmt::print("{:.1f} times as soon, by the geometric mean of the {} that either found\n",
             std::exp(std::reduce(logs.begin(), logs.end()) / static_cast<double>(logs.size())), logs.size());
} catch (const std::exception& error) {
  static_cast<void>(std::fputs(error.what(), stderr));
  return 1;
}
