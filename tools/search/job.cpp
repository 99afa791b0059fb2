#include <weir/search/job.hpp>

#include <fmt/format.h>

#include <fstream>
#include <numeric>
#include <weir/detail/hash.hpp>
#include <weir/detail/spelling.hpp>
#include <weir/errors.hpp>
#include <weir/formats/files.hpp>

namespace weir::tools {
namespace {

constexpr std::string_view progress_format = "weir-progress";
constexpr std::chrono::seconds between_saves{1};
/// A large sweep's file takes long to write, so it is written less often.
constexpr int work_per_save = 20;

Json texts_json(const std::vector<Sourced>& names) {
  Json list = Json::array();
  std::ranges::for_each(names, [&](const Sourced& name) { list.push_back(name.text); });
  return list;
}

}  // namespace

const std::string& digest_of_program() {
  static const std::string digest = [] {
    std::ifstream file("/proc/self/exe", std::ios::binary);
    std::uint64_t sum = 0;
    for (std::vector<std::uint64_t> words(1U << 13U); file;) {
      file.read(reinterpret_cast<char*>(words.data()), static_cast<std::streamsize>(std::span(words).size_bytes()));
      sum = std::accumulate(words.begin(), words.end(), sum, detail::fold);
    }
    return digest_text(sum);
  }();
  return digest;
}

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
  // A command can have a password in it.
  for (const Program& program : scenario.programs) {
    json["programs"].push_back(
        {program.role_name(), program.count, digest_text(detail::hash_text(compact(program.command)))});
  }
  if (!scenario.stop_one_of.empty()) {
    json["stop_one_of"] = texts_json(scenario.stop_one_of);
  }
  if (scenario.id_field) {
    json["id_field"] = scenario.id_field->text;
  }
  for (const Doubt& doubt : scenario.doubts) {
    json["doubts"].push_back(doubt.sentence);
  }
  for (const auto& [fault, limit] : scenario.limits) {
    json["limits"][fault] = {limit.count ? Json(*limit.count) : Json(), limit.targets};
  }
  for (const auto& [fault, targets, spread, gap, jitter, where] : scenario.timeline) {
    json["timeline"].push_back({fault.name(), targets, fault.at.count(), fault.lasts.count(), fault.shift.count(),
                                fault.speed_percent, fault.direction, spread, gap.count(), jitter.count()});
  }
  return json;
}

std::string name_of_plan(std::string_view stem, const Json& plan) {
  return fmt::format("{}-{}", stem, digest_text(detail::hash_text(compact(plan))).substr(0, 6));
}

Job::Job(Plan plan, const SearchOptions& options)
    : notices_(options.notices), inputs_(std::move(plan.inputs)), shard_(plan.shard), due_(began_ + between_saves) {
  // Seeds that a program passed say nothing of it once it has been changed, which Weir cannot see.
  due_ = options.programs ? Clock::time_point::max() : due_;
  const Shard shard = shard_.value_or(Shard{});
  inputs_.update(
      {{"first_seed", plan.seeds.first}, {"seeds", plan.seeds.count}, {"shrink_ms", options.shrink.count()}});
  seeds_ = shard.slice_of(plan.seeds);
  name_ = name_of_plan(plan.stem, inputs_);
  const Json key{inputs_, shard.index, shard.count, plan.goal, digest_of_program()};
  progress_file_ = options.out / fmt::format("{}-{}.progress", name_, digest_text(detail::hash_text(compact(key))));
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
    notices_.warn(fmt::format("resuming after {}, from {}", time_text(before), progress_file_.string()));
  } catch (const std::exception&) {
    notices_.warn(progress_file_.string() + " is damaged, so this starts from the first seed");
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
    notices_.warn(error.what() + std::string("; this goes on, but could not be resumed"));
    due_ = Clock::time_point::max();
  }
}

void Job::suspend(Json progress) {
  if (due_ != Clock::time_point::max()) {
    save(std::move(progress));
  }
  if (due_ != Clock::time_point::max()) {
    notices_.warn("the same command resumes this; to start afresh, delete " + progress_file_.string());
  }
}

void Job::complete() const {
  std::error_code ignored;
  std::filesystem::remove(progress_file_, ignored);
}

std::optional<std::filesystem::path> Job::shard_file() const {
  if (!shard_) {
    return std::nullopt;
  }
  return progress_file_.parent_path() / fmt::format("{}-shard-{}-of-{}.json", name_, shard_->index, shard_->count);
}

Json Job::shard_json(Json results) const {
  const Shard shard = shard_.value_or(Shard{});
  return {{"version", shard_version},     {"index", shard.index}, {"count", shard.count},
          {"build", digest_of_program()}, {"name", name_},        {"plan", inputs_},
          {"results", std::move(results)}};
}

}  // namespace weir::tools
