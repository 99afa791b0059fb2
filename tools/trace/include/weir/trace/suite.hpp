// A folder of failure files as a regression suite.
#pragma once

#include <nlohmann/json.hpp>
#include <weir/trace/replay_request.hpp>

namespace weir::tools {

struct SuiteEntry {
  std::filesystem::path file;
  ExitStatus status = ExitStatus::holds;
  std::optional<Report> report;  ///< Nothing if the file is skipped, or could not be replayed.
  std::string remark;
  Json keys = Json::object();  ///< What became of the file.

  [[nodiscard]] bool is_skipped() const { return !report && status == ExitStatus::holds; }
};

using Suite = std::vector<SuiteEntry>;

/// Replays every failure file in the target folder and those below it. Throws InputError.
/// If the request allows programs, `rerun` judges each file that has some.
using Rerunner = std::function<SuiteEntry(const ReplayRequest& of_file, const Entry& document)>;
Suite replay_folder(ReplayRequest request, const Rerunner& rerun);

ExitStatus exit_status_of(const Suite& suite);
std::string suite_text(const Suite& suite);
Json suite_json(const Suite& suite, const ReportStyle& style);
std::vector<TestCase> test_cases_of(const Suite& suite, const ReportStyle& style);

}  // namespace weir::tools
