// Real programs in virtual time, for `run`, `sweep` and `replay`. All of these throw InputError.
#pragma once

#include <weir/trace/replay_request.hpp>

namespace weir::tools {

/// Lets the request's target have programs, and gives its search what runs them if it has any.
void admit_programs(SearchRequest& request);

[[nodiscard]] bool is_of_a_traced_run(const Entry& document);

/// The file's run with its programs as they are now.
struct Rerun {
  Report report;
  bool is_as_recorded = false;
};
Rerun run_file_again(const ReplayRequest& request, const Entry& document);

/// Runs the file's programs up to `break_at`. Then `take_over`, which must not return, gets the id of a stopped
/// process.
void run_file_to_the_break(const ReplayRequest& request, const Entry& document,
                           const std::function<void(int)>& take_over);

/// Runs the request's seed. Its recording can be replayed as a failure file is.
struct RecordedSeed {
  Entry document;
  std::string doubt;
};
RecordedSeed record_seed(const ReplayRequest& request);

}  // namespace weir::tools
