// `replay --allow-programs`: a failure file's programs, as they are now.
#pragma once

#include <weir/trace/suite.hpp>

#include "commands.hpp"

namespace weir::cli {

ExitStatus rerun_file(const Invocation& invocation, const ReplayRequest& request, const Entry& document);
/// The same for a file among others, so it prints nothing.
SuiteEntry rerun_entry(const ReplayRequest& request, const Entry& document);

}  // namespace weir::cli
