#include "job.hpp"

#include <fmt/format.h>

#include <fstream>
#include <numeric>
#include <weir/detail/hash.hpp>
#include <weir/detail/spelling.hpp>
#include <weir/errors.hpp>

namespace weir::cli {
namespace {

constexpr std::string_view progress_format = "weir-progress";
constexpr std::chrono::seconds between_saves{1};
/// A large sweep's file takes long to write, so it is written less often.
constexpr int work_per_save = 20;

/// Seeds that one build passed say nothing of another, whose protocol may have changed.
const std::string& digest_of_program(const std::string& program) {
  static const std::string digest = [&] {
    std::ifstream file("/proc/self/exe", std::ios::binary);
    file = file ? std::move(file) : std::ifstream(program, std::ios::binary);
    std::uint64_t sum = file ? 0 : static_cast<std::uint64_t>(Clock::now().time_since_epoch().count());
    for (std::vector<std::uint64_t> words(1U << 13U); file;) {
      file.read(reinterpret_cast<char*>(words.data()), static_cast<std::streamsize>(std::span(words).size_bytes()));
      sum = std::accumulate(words.begin(), words.end(), sum, detail::fold);
    }
    return digest_text(sum);
  }();
  return digest;
}

Json texts_json(const std::vector<Sourced>& names) {
  Json list = Json::array();
  std::ranges::for_each(names, [&](const Sourced& name) { list.push_back(name.text); });
  return list;
}

}  // namespace

Json scenario_json(const Scenario& scenario) {
  Json json{{"protocol", scenario.protocol.text},
            {"bug", scenario.bug ? Json(scenario.bug->text) : Json()},
            {"fixed", scenario.fixed},
            {"defaults", scenario.defaults},
            {"takes_deployment", scenario.takes_deployment},
            {"workload", scenario.workload ? Json(*scenario.workload) : Json()},
            {"faults", scenario.faults ? texts_json(*scenario.faults) : Json("default")},
            {"properties", texts_json(scenario.properties)},
            {"demanded", scenario.demanded}};
  for (const auto& [key, value] : scenario.settings) {
    json["settings"][key] = value.text;
  }
  for (const Doubt& doubt : scenario.doubts) {
    json["doubts"].push_back(doubt.sentence);
  }
  for (const auto& [fault, limit] : scenario.limits) {
    json["limits"][fault] = {limit.count ? Json(*limit.count) : Json(), limit.targets};
  }
  for (const auto& [fault, targets, spread, gap, jitter, where] : scenario.timeline) {
    json["timeline"].push_back({name_of(fault.kind), targets, fault.at.count(), fault.lasts.count(),
                                fault.shift.count(), fault.speed_percent, fault.direction, spread, gap.count(),
                                jitter.count()});
  }
  return json;
}

std::string name_of_plan(std::string_view stem, const Json& plan) {
  return fmt::format("{}-{}", stem, digest_text(detail::hash_text(compact(plan))).substr(0, 6));
}

Json read_json(const std::filesystem::path& path) {
  const auto limit_depth = [&](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
    if (std::cmp_greater(depth, max_nesting)) {
      detail::refuse(path.string(), fmt::format("nested deeper than the limit of {}", max_nesting));
    }
    return true;
  };
  const std::string text = read_text(path);
  try {
    return Json::parse(text, limit_depth, true, true);
  } catch (const Json::parse_error& error) {
    const auto line = 1 + std::ranges::count(std::string_view(text).substr(0, error.byte - 1), '\n');
    detail::refuse(fmt::format("{}:{}", path.string(), line),
                   error.byte > text.size() ? "this is cut short" : "this is not JSON");
  } catch (const Json::out_of_range&) {
    detail::refuse(path.string(), "a number is too large");
  }
}

Job::Job(const Invocation& invocation, std::string_view stem, Json plan, Seeds all, std::string_view goal)
    : invocation_(&invocation), plan_(std::move(plan)), due_(began_ + between_saves) {
  const Arguments& arguments = invocation.arguments;
  const Shard shard = arguments.shard.value_or(Shard{});
  plan_.update({{"first_seed", all.first},
                {"seeds", all.count},
                {"shrink_ms", arguments.shrink ? Json(arguments.shrink->count()) : Json()}});
  seeds_ = shard.slice_of(all);
  name_ = name_of_plan(stem, plan_);
  std::error_code ignored;
  had_folder_ = std::filesystem::exists(arguments.out, ignored);
  const Json key{plan_, shard.index, shard.count, goal, digest_of_program(arguments.program)};
  progress_file_ = arguments.out / fmt::format("{}-{}.progress", name_, digest_text(detail::hash_text(compact(key))));
}

void Job::resume(const std::function<void(const Json&)>& take) {
  if (std::error_code ignored; !std::filesystem::exists(progress_file_, ignored)) {
    return;
  }
  try {
    const Json file = read_json(progress_file_);
    const std::chrono::milliseconds before(file.at("elapsed_ms").get<std::int64_t>());
    take(file.at("progress"));
    began_ -= before;
    invocation_->console.warn(fmt::format("resuming after {}, from {}", time_text(before), progress_file_.string()));
  } catch (const std::exception&) {
    invocation_->console.warn(progress_file_.string() + " is damaged, so this starts from the first seed");
  }
}

void Job::save(Json progress) {
  const Clock::time_point start = Clock::now();
  try {
    write_text(progress_file_,
               compact({{"format", progress_format},
                        {"version", progress_version},
                        {"elapsed_ms", std::chrono::duration_cast<std::chrono::milliseconds>(elapsed()).count()},
                        {"progress", std::move(progress)}}));
    due_ = Clock::now() + std::max<Clock::duration>(between_saves, (Clock::now() - start) * work_per_save);
  } catch (const InputError& error) {
    invocation_->console.warn(error.what() + std::string("; this goes on, but could not be resumed"));
    due_ = Clock::time_point::max();
  }
}

void Job::suspend(Json progress) {
  if (due_ != Clock::time_point::max()) {
    save(std::move(progress));
  }
  if (due_ != Clock::time_point::max()) {
    invocation_->console.warn("the same command resumes this; to start afresh, delete " + progress_file_.string());
  }
}

void Job::complete() const {
  std::error_code ignored;
  if (std::filesystem::remove(progress_file_, ignored) && !had_folder_) {
    std::filesystem::remove(progress_file_.parent_path(), ignored);  // Only if it is empty.
  }
}

void Job::write_shard(Json& report, const std::function<Json()>& results, Outputs& outputs) const {
  const Arguments& arguments = invocation_->arguments;
  if (const std::optional<Shard> shard = arguments.shard) {
    report["shard"] = {{"version", shard_version},
                       {"index", shard->index},
                       {"count", shard->count},
                       {"build", digest_of_program(arguments.program)},
                       {"name", name_},
                       {"plan", plan_},
                       {"results", results()}};
    outputs.write(arguments.out / fmt::format("{}-shard-{}-of-{}.json", name_, shard->index, shard->count),
                  compact(report) + "\n");
  }
}

}  // namespace weir::cli
