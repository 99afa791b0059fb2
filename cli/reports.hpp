// What several commands write.
#pragma once

#include <weir/sweep/run_sweep.hpp>

#include "commands.hpp"

namespace weir::cli {

/// With the story of each failure, if `--junit` is given. Gives the command's exit status.
/// Without a `story`, each failure file is replayed for its own.
ExitStatus write_junit(const Console& console, const SearchRequest& request, const Report& report,
                       const ReportStyle& style, const std::optional<std::string>& story = {});

/// Writes the report to its shard's file, with the results that `weir merge` needs.
void write_shard(const Job& job, Json& report, Json results, Outputs& outputs);

struct SweepFiles {
  std::optional<std::filesystem::path> html;
  std::optional<std::filesystem::path> csv;
  std::optional<std::filesystem::path> svg;
};

Flags sweep_file_flags(SweepFiles& files);

struct SweepOrigin {
  std::string name;            ///< The stem of its files.
  std::string where;           ///< Such as "in 4 shards".
  const Job* shard = nullptr;  ///< If it is one.
};

ExitStatus report_sweep(const Invocation& invocation, const SearchRequest& request, const SweepFiles& files,
                        const Sweep& sweep, const SweepOrigin& origin);

}  // namespace weir::cli
