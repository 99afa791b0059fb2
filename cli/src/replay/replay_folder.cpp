// A folder of failure files as a regression suite.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <weir/errors.hpp>

#include "cutoff.hpp"
#include "files.hpp"
#include "junit.hpp"
#include "quantities.hpp"
#include "replay.hpp"

namespace weir::cli {
namespace {

/// Exit statuses, the one that matters least first.
constexpr auto gravity = std::to_array({0, 3, 2, 4, 1});

std::vector<std::filesystem::path> toml_files_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  try {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (entry.path().extension() == ".toml" && !entry.is_directory()) {
        files.push_back(entry.path());
      }
    }
  } catch (const std::filesystem::filesystem_error& error) {
    throw InputError(fmt::format("{}: cannot be read: {}", folder.string(), error.code().message()));
  }
  std::ranges::sort(files);
  return files;
}

class Suite {
 public:
  explicit Suite(const Invocation& invocation) : invocation_(&invocation), cutoff_(invocation) {}

  // One damaged file does not hide the verdicts of the others.
  void add(const std::filesystem::path& file) {
    Json entry{{"file", file.string()}};
    int status = 2;
    try {
      const Entry document = read_document(file);
      if (!is_failure_file(document) && document.find("protocol") != nullptr) {
        rows_.push_back({"skipped", file.string(), "a scenario, not a failure file"});
        return;
      }
      read_stored_scenario(document);
      status = replay(Replay(*invocation_, document, file, cutoff_.flag()), file, entry);
    } catch (const std::runtime_error& error) {
      status = dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 4;
      entry["error"] = error.what();
      rows_.push_back({"error", file.string(), error.what()});
      cases_.push_back({file.string(), Verdict::inconclusive, error.what()});
    }
    files_.push_back(std::move(entry));
    status_ = *std::max(std::ranges::find(gravity, status_), std::ranges::find(gravity, status));
    ++counts_[status];
  }

  int report() {
    if (files_.empty()) {
      throw InputError(fmt::format("{} has no failure files", invocation_->arguments.target));
    }
    if (const auto& file = invocation_->arguments.junit) {
      write_text(*file, junit_of(invocation_->arguments.target, cases_));
    }
    const std::string_view verdict = status_ == 0 ? "pass" : status_ == 1 ? "fail" : "inconclusive";
    if (invocation_->arguments.json) {
      Json properties = Json::array();
      for (const auto& [name, counts] : properties_) {
        properties.push_back({{"name", name}, {"exercised", counts.first}, {"violated", counts.second}});
      }
      print_json({{"version", 1},
                  {"verdict", verdict},
                  {"properties", properties},
                  {"failures", failures_},
                  {"runs", runs_},
                  {"events", events_},
                  {"digest", digest_text(digest_)},
                  {"files", files_}},
                 invocation_->console);
      return status_;
    }
    *invocation_->console.out << table_text({"verdict", "file", ""}, rows_)
                              << fmt::format("\n{}: of {}, {} passed and {} failed.\n",
                                             status_ == 0   ? "PASS"
                                             : status_ == 1 ? "FAIL"
                                                            : "INCONCLUSIVE",
                                             counted(files_.size(), "file"), counts_[0], counts_[1]);
    return status_;
  }

 private:
  int replay(Replay replay, const std::filesystem::path& file, Json& entry) {
    replay.decide();
    // Only the JSON has the length of the story, which takes longer to find than the verdict.
    const RunResult& run = replay.replayed().run;
    const Report report =
        replay.report(invocation_->arguments.json && run.violation ? replay.target().replayer.story_steps(run) : 0);
    const Json json = report.json(invocation_->arguments);
    entry["verdict"] = json.at("verdict");
    replay.add_keys(entry);
    for (const Json& property : json.at("properties")) {
      auto& [exercised, violated] = properties_[property.at("name").get<std::string>()];
      exercised += property.at("exercised").get<std::uint64_t>();
      violated += property.at("violated").get<std::uint64_t>();
    }
    failures_.insert(failures_.end(), json.at("failures").begin(), json.at("failures").end());
    runs_ += report.tally.runs;
    events_ += report.tally.events;
    digest_ += report.tally.digest;
    std::string remark = report.failures.empty() ? report.why_inconclusive : report.failures.front().violation.property;
    remark += (remark.empty() || replay.brief().empty() ? "" : "; ") + replay.brief();
    rows_.push_back({json.at("verdict").get<std::string>(), file.string(), remark});
    cases_.push_back({file.string(), report.verdict,
                      report.failures.empty() ? remark : report.failures.front().violation.sentence,
                      replay_command(invocation_->arguments, file)});
    return report.exit_status();
  }

  const Invocation* invocation_;
  Cutoff cutoff_;
  std::vector<std::vector<std::string>> rows_;
  std::vector<TestCase> cases_;
  Json files_ = Json::array();
  Json failures_ = Json::array();
  std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> properties_;
  std::map<int, std::uint64_t> counts_;
  std::uint64_t runs_ = 0;
  std::uint64_t events_ = 0;
  std::uint64_t digest_ = 0;
  int status_ = 0;
};

}  // namespace

int replay_folder(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  if (arguments.html || arguments.history || arguments.mermaid || arguments.json_lines || arguments.perfetto ||
      arguments.break_at || arguments.whole_trace || arguments.seed || arguments.record || !arguments.actors.empty() ||
      arguments.from || arguments.until) {
    throw InputError(fmt::format("{} is a folder, and the flags that show a run need one file", arguments.target));
  }
  Invocation without_stories = invocation;
  without_stories.arguments.shrink = std::chrono::milliseconds{};
  Suite suite(without_stories);
  for (const std::filesystem::path& file : toml_files_in(arguments.target)) {
    suite.add(file);
  }
  return suite.report();
}

}  // namespace weir::cli
