// Runs the command line in a scratch folder.
#pragma once

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <weir/command_line.hpp>
#include <weir/shipped.hpp>

#include "support/scratch_folder.hpp"

namespace weir::test {

struct Output {
  int status = 0;
  std::string out;
  std::string err;

  [[nodiscard]] nlohmann::json json() const { return nlohmann::json::parse(out); }
  [[nodiscard]] std::string failure_file() const { return json().at("failures").at(0).at("file"); }
};

inline std::string contents(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

/// Of the file in weir-out whose name ends so. A hash comes before that.
inline std::string written(std::string_view ending) {
  for (const auto& file : std::filesystem::directory_iterator("weir-out")) {
    if (file.path().string().ends_with(ending)) {
      return contents(file);
    }
  }
  return "no such file";
}

class Shell {
 public:
  Shell() { std::filesystem::current_path(scratch_.folder); }
  Shell(const Shell&) = delete;
  Shell& operator=(const Shell&) = delete;
  ~Shell() {
    std::error_code ignored;
    std::filesystem::current_path(home_, ignored);
  }

  /// `line` is split at spaces; `more` are taken whole.
  static Output weir(const std::string& line, const std::vector<std::string>& more = {},
                     const Protocols& protocols = shipped_protocols()) {
    std::vector<std::string> words{"weir"};
    std::istringstream in(line);
    words.insert(words.end(), std::istream_iterator<std::string>(in), {});
    words.insert(words.end(), more.begin(), more.end());
    if (line.starts_with("run ")) {
      words.insert(words.begin() + 2, {"--shrink", std::to_string(effort(400)) + "ms"});
    }
    std::ostringstream out;
    std::ostringstream err;
    const int status = run_command_line(words, protocols, out, err);
    return {status, out.str(), err.str()};
  }

  /// The message of a command that must be refused as bad input.
  static std::string refusal(const std::string& line) {
    const Output output = weir(line);
    CHECK(output.status == 2);
    CHECK(output.out.empty());
    return output.err;
  }

  static void write(const std::string& name, const std::string& text) { std::ofstream(name, std::ios::binary) << text; }

 private:
  std::filesystem::path home_ = std::filesystem::current_path();
  ScratchFolder scratch_;
};

/// The history that a replay exports gets the verdict of that replay.
inline void check_exported(const std::string& target, const std::vector<std::string>& more = {}) {
  CAPTURE(target, more);
  const nlohmann::json live = Shell::weir("replay " + target + " --history history --json", more).json();
  const nlohmann::json exported = Shell::weir("verify history --json").json();
  CAPTURE(exported.dump());
  const bool rests_on_claims = live.at("verdict") == "pass" &&
                               exported.value("reason", "") == "the history decides no property" &&
                               contains(exported.at("properties").dump(), "the actors' states");
  REQUIRE((rests_on_claims || exported.at("verdict") == live.at("verdict")));
  for (const char* const key : {"property", "sentence"}) {
    CHECK((live["failures"].empty() || exported["failures"][0][key] == live["failures"][0][key]));
  }
}

}  // namespace weir::test
