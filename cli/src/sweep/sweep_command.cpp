#include "sweep_command.hpp"

#include <fmt/format.h>

#include <future>
#include <mutex>
#include <nlohmann/json.hpp>
#include <weir/detail/metrics.hpp>
#include <weir/detail/spelling.hpp>
#include <weir/errors.hpp>

#include "files.hpp"
#include "junit.hpp"
#include "quantities.hpp"
#include "shards/stored.hpp"
#include "sweep_cell.hpp"

namespace weir::cli {
namespace {

/// A cell is run so many seeds at a time, so that a long one can be resumed part-way.
constexpr std::uint64_t seeds_in_a_block = 1024;

/// Each cell's seeds go to all threads; where there are more threads than seeds, several cells run at once.
class CellRunner {
 public:
  CellRunner(const Invocation& invocation, const std::vector<SweepCell>& cells, Job& job)
      : invocation_(&invocation),
        cells_(&cells),
        job_(&job),
        lanes_(static_cast<unsigned>(
            std::min<std::uint64_t>(((invocation.arguments.jobs - 1) / job.seeds().count) + 1, cells.size()))) {}

  CellResults run() && {
    job_->resume([&](const Json& progress) { progress_ = from_stored<CellResults>(progress); });
    std::vector<std::future<void>> threads(lanes_);
    std::ranges::generate(threads, [&] { return std::async(std::launch::async, [&] { work(); }); });
    std::ranges::for_each(threads, &std::future<void>::get);
    invocation_->console.show_progress("");
    is_stopped_ ? job_->suspend(to_stored(progress_)) : job_->complete();
    return std::move(finished_);
  }

 private:
  void work() {
    std::unique_lock lock(mutex_);
    for (std::size_t index = next_++; index < cells_->size(); index = next_++) {
      CellResult cell = progress_[index];
      while (cell.seeds < job_->seeds().count && !cell.is_final()) {
        lock.unlock();
        cell.append(run_block(index, cell));
        lock.lock();
        if (!cell.is_stopped) {
          keep(index, cell);
        }
      }
      is_stopped_ = is_stopped_ || cell.is_stopped;
      if (!cell.is_stopped || cell.breach) {
        finished_.emplace(index, std::move(cell));
        invocation_->console.show_progress(fmt::format("{} of {}", finished_.size(), counted(cells_->size(), "cell")));
      }
    }
  }

  [[nodiscard]] CellResult run_block(std::size_t index, const CellResult& earlier) const {
    CampaignOptions options =
        invocation_->campaign_options(std::min(seeds_in_a_block, job_->seeds().count - earlier.seeds));
    options.first_seed = job_->seeds().first + earlier.seeds;
    options.jobs = (options.jobs + lanes_ - 1) / lanes_;
    if (options.time) {
      *options.time -= std::chrono::ceil<std::chrono::milliseconds>(Clock::now() - start_);
    }
    const bool is_over = invocation_->console.is_interrupted() || (options.time && options.time->count() <= 0);
    return is_over ? CellResult{.is_stopped = true} : (*cells_)[index].run(*invocation_, options, earlier);
  }

  void keep(std::size_t index, const CellResult& cell) {
    progress_[index] = cell;
    if (job_->is_due()) {
      job_->save(to_stored(progress_));
    }
  }

  const Invocation* invocation_;
  const std::vector<SweepCell>* cells_;
  Job* job_;
  unsigned lanes_;
  Clock::time_point start_ = Clock::now();
  std::mutex mutex_;
  std::size_t next_ = 0;
  CellResults progress_;
  CellResults finished_;
  bool is_stopped_ = false;
};

Json plan_of(const Grid& grid, const std::vector<SweepCell>& cells) {
  Json plan{{"metrics", grid.metrics}, {"cells", Json::array()}};
  for (std::size_t index = 0; index < cells.size(); ++index) {
    plan["cells"].push_back(
        {{"name", grid.name_of(index)}, {"baseline", grid.baseline_of(index)}, {"passes", cells[index].plan()}});
  }
  return plan;
}

std::vector<TestCase> test_cases_of(const Sweep& sweep, const Arguments& arguments) {
  std::vector<TestCase> cases;
  for (std::size_t index = 0; index < sweep.grid.size(); ++index) {
    const auto found = sweep.cells.find(index);
    const CellResult cell = found != sweep.cells.end() ? found->second : CellResult{.is_stopped = true};
    cases.push_back({sweep.grid.name_of(index), cell.is_refused() ? std::nullopt : std::optional(cell.verdict()),
                     cell.breach ? cell.breach->violation.sentence : cell.reason(),
                     cell.breach ? replay_command(arguments, cell.breach->file) : ""});
  }
  return cases;
}

// A protocol's own metrics are known only once it has run, and a typo must not cost the results.
void warn_of_unknown_metrics(const Sweep& sweep, const Console& console) {
  std::vector<std::string> known = sweep.metrics();
  for (const MetricDefinition& metric : standard_metrics) {
    if (std::ranges::find(known, metric.name) == known.end()) {
      known.emplace_back(metric.name);
    }
  }
  for (const std::string& metric : sweep.grid.metrics) {
    try {
      detail::find_named(known, {metric.substr(metric.starts_with(ratio_prefix) ? ratio_prefix.size() : 0), {}},
                         "metric", std::identity{});
    } catch (const InputError& error) {
      console.warn(error.what());
    }
  }
}

}  // namespace

int publish_sweep(const Invocation& invocation, const Sweep& sweep, const std::string& name, std::string_view where,
                  const Job* job) {
  const Arguments& arguments = invocation.arguments;
  const Console& console = invocation.console;
  warn_of_unknown_metrics(sweep, console);
  Outputs outputs(console);
  // The page and the table of a shard would only be in the way of the whole sweep's.
  if (arguments.html || !arguments.shard) {
    const std::filesystem::path page = arguments.html.value_or(arguments.out / (name + ".html"));
    outputs.write(page, sweep_page(sweep, page));
  }
  if (arguments.csv || !arguments.shard) {
    outputs.write(arguments.csv.value_or(arguments.out / (name + ".csv")), sweep_csv(sweep));
  }
  if (arguments.svg) {
    outputs.write(*arguments.svg, sweep_svg(sweep));
  }
  if (arguments.junit) {
    outputs.write(*arguments.junit, junit_of(sweep.title, test_cases_of(sweep, arguments)));
  }
  Json json = sweep_json(sweep);
  if (job != nullptr) {
    job->write_shard(json, [&] { return to_stored(sweep); }, outputs);
  }
  if (arguments.json) {
    print_json(json, console);
  } else {
    *console.out << fmt::format("{}: {} of {} {}\n\n{}{}\n{}\n", sweep.title, counted(sweep.cells.size(), "cell"),
                                counted(sweep.grid.seeds, "seed"), where, sweep_text(sweep, arguments), outputs.text(),
                                sweep.conclusion());
  }
  return outputs.exit_status(sweep.exit_status());
}

int sweep_command(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const std::optional<Entry> document = invocation.read_target();
  const Scenario base = invocation.scenario_without_files(document);
  const Entry* const description = document ? document->find("description") : nullptr;
  const std::string name = std::filesystem::path(arguments.target).stem().string();
  Sweep sweep{
      "Sweep of " + name, description != nullptr ? description->scalar().text : "", {}, read_grid(document, arguments)};

  std::vector<SweepCell> cells;
  for (std::size_t index = 0; index < sweep.grid.size(); ++index) {
    const std::string assumptions = cells.emplace_back(invocation, base, sweep.grid, index).assumptions();
    if (sweep.assumptions.find(assumptions) == std::string::npos) {
      sweep.assumptions.append(sweep.assumptions.empty() ? "" : " ").append(assumptions);
    }
  }
  if (std::ranges::none_of(cells, std::ranges::empty, &SweepCell::refusal)) {
    throw InputError(cells.front().refusal());
  }

  Job job(invocation, name + "-sweep", plan_of(sweep.grid, cells), {sweep.grid.first_seed, sweep.grid.seeds});
  sweep.grid.first_seed = job.seeds().first;
  sweep.grid.seeds = job.seeds().count;
  sweep.cells = CellRunner(invocation, cells, job).run();
  return publish_sweep(invocation, sweep, job.name(),
                       fmt::format("in {} on {}", time_text(job.elapsed()), counted(arguments.jobs, "thread")), &job);
}

}  // namespace weir::cli
