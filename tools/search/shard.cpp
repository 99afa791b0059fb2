#include <weir/search/shard.hpp>

#include <fmt/format.h>

#include <weir/detail/spelling.hpp>

#include <weir/formats/quantities.hpp>

namespace weir::tools {
namespace {

std::optional<std::uint64_t> variable(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): no thread has been started
  return value != nullptr && *value != '\0'
             ? std::optional(parse_number({value, name}, 0, std::numeric_limits<std::uint32_t>::max()))
             : std::nullopt;
}

std::optional<Shard> place_in(const char* index_name, const char* count_name) {
  const std::optional<std::uint64_t> index = variable(index_name);
  const std::optional<std::uint64_t> count = variable(count_name);
  return index && count ? std::optional(Shard{*index, *count}) : std::nullopt;
}

std::optional<Shard> place_in_slurm_array() {
  const std::optional<Shard> task = place_in("SLURM_ARRAY_TASK_ID", "SLURM_ARRAY_TASK_COUNT");
  if (!task) {
    return std::nullopt;
  }
  const std::uint64_t least = variable("SLURM_ARRAY_TASK_MIN").value_or(0);
  const std::uint64_t step = std::max<std::uint64_t>(variable("SLURM_ARRAY_TASK_STEP").value_or(1), 1);
  if (const auto most = variable("SLURM_ARRAY_TASK_MAX"); most && ((*most - least) / step) + 1 != task->count) {
    detail::refuse("--shard", "this Slurm array has gaps; give each task its I/N");
  }
  return Shard{(task->index - least) / step, task->count};
}

/// Each job of an array may itself have several ranks.
Shard shard_of_environment(std::optional<std::uint64_t> count) {
  std::optional<Shard> rank = place_in("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE");
  rank = rank ? rank : place_in("SLURM_PROCID", "SLURM_NTASKS");
  std::optional<Shard> job = place_in_slurm_array();
  if (const std::optional<std::uint64_t> pod = variable("JOB_COMPLETION_INDEX"); pod && !job && !rank) {
    if (!count) {
      detail::refuse("--shard", "Kubernetes does not tell a pod how many there are; give auto/N, with the completions");
    }
    job = {*pod, *count};
  }
  if (!rank && !job) {
    detail::refuse("--shard", "auto found no Open MPI rank, Slurm task or array, or Kubernetes indexed job; give I/N");
  }
  const Shard outer = job.value_or(Shard{});
  const Shard inner = rank.value_or(Shard{});
  if (count && *count != outer.count * inner.count) {
    detail::refuse("--shard",
                   fmt::format("there are {} here, not {}", counted(outer.count * inner.count, "task"), *count));
  }
  return {(outer.index * inner.count) + inner.index, outer.count * inner.count};
}

}  // namespace

Seeds Shard::slice_of(Seeds all) const {
  if (all.count < count) {
    detail::refuse("--shard", fmt::format("{} cannot be shared among {} shards", counted(all.count, "seed"), count));
  }
  const std::uint64_t each = all.count / count;
  const std::uint64_t spare = all.count % count;
  return {all.first + (index * each) + std::min(index, spare), each + (index < spare ? 1 : 0)};
}

// SLURM_NTASKS will not do, since a batch script has it too.
Shard place_in_launch() {
  const std::optional<Shard> rank = place_in("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE");
  return rank ? *rank : place_in("SLURM_PROCID", "SLURM_STEP_NUM_TASKS").value_or(Shard{});
}

Shard parse_shard(const Sourced& text) {
  const std::size_t slash = text.text.find('/');
  const std::string index(detail::trim(text.text.substr(0, slash)));
  if (slash == std::string::npos && index != "auto") {
    detail::refuse(text.where, fmt::format("expected I/N, such as 0/4, or auto, not '{}'", text.text));
  }
  const std::optional<std::uint64_t> count =
      slash == std::string::npos
          ? std::nullopt
          : std::optional(parse_number({text.text.substr(slash + 1), text.where}, 1, max_shards));
  const Shard shard = index == "auto" ? shard_of_environment(count)
                                      : Shard{parse_number({index, text.where}, 0, max_shards), count.value_or(1)};
  if (shard.index >= shard.count) {
    detail::refuse(text.where, fmt::format("there is no shard {} of {}; they count from 0", shard.index, shard.count));
  }
  return shard;
}

Flag shard_flag(std::optional<Shard>& shard) {
  return {"--shard", "I/N", "Only this slice of the seeds, from 0; or auto, under MPI, Slurm or Kubernetes",
          [&](const Sourced& text) { shard = parse_shard(text); }};
}

}  // namespace weir::tools
