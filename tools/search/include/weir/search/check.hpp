// An exhaustive search in a worker process, and its report.
#pragma once

#include <weir/detail/check.hpp>
#include <weir/errors.hpp>
#include <weir/search/options.hpp>
#include <weir/search/shard.hpp>

namespace weir::tools {

struct CheckRequest : SearchRequest {
  CheckOptions checker;
  std::string witness;  ///< A probe or a `sometimes`, if one is sought.
  std::optional<std::filesystem::path> dot;
  std::optional<std::uint64_t> max_disk_bytes;
  bool is_alone = false;  ///< Even under mpirun or srun.

  [[nodiscard]] Shard rank() const { return is_alone ? Shard{} : place_in_launch(); }
  /// `checker`, with a place in the output folder for its checkpoint and for what it spills.
  [[nodiscard]] CheckOptions stored_checker(const Experiment& experiment) const;
};
Flags check_flags(CheckRequest& request);

/// Its message names the last step.
struct CrashUnderCheck : ModelError {
  CrashUnderCheck(const std::string& what, Path shortest)
      : ModelError(what), path(std::make_shared<Path>(std::move(shortest))) {}

  std::shared_ptr<const Path> path;
};
/// A handler that has hung once is not waited for as long again.
constexpr std::chrono::milliseconds stall_of_a_known_hang{500};

// Both throw ModelError if an actor crashes or hangs; the first a CrashUnderCheck, if it finds the way there again.
/// `options` give the threads, the deadline and the progress line.
CheckResult check_in_worker(const Experiment& experiment, CheckOptions checker, const SearchOptions& options,
                            Shard rank = {});
std::string dot_in_worker(const Experiment& experiment, const SearchOptions& options);

std::string state_rate(std::uint64_t states, Seconds elapsed);
/// All that comes before the verdict.
std::string check_text(const CheckRequest& request, const Experiment& experiment, const Report& report,
                       const CheckResult& result, Seconds elapsed);
void add_check_keys(Json& json, const Experiment& experiment, const CheckResult& result);

}  // namespace weir::tools
