#include "cli/shell.hpp"

namespace weir::test::exploring {

std::filesystem::path only_file_in(const std::filesystem::path& folder) {
  REQUIRE(std::distance(std::filesystem::directory_iterator(folder), {}) == 1);
  return *std::filesystem::directory_iterator(folder);
}

TEST_CASE_METHOD(Shell, "an exploration's report follows from its seed and its runs") {
  const std::string command = "run zerobus --explore --seeds 200 --json";
  const Output alone = weir(command + " --jobs 1");
  CHECK(alone.status == 0);
  CHECK(alone.json().at("exploration").at("behaviours") > 50);
  CHECK(weir(command + " --jobs 3").out == alone.out);
  CHECK(weir(command + " --seed 2").json().at("digest") != alone.json().at("digest"));
  CHECK_CONTAINS(refusal("run zerobus --explore --shard 0/2"), "another --seed");
}

TEST_CASE_METHOD(Shell, "an explored failure names no seed and its file replays alone") {
  const std::string bug = GENERATE("zerobus --set has.stale-wire-offset=true",
                                   "zerobus --bug close-signal-extends-pause", "raft --bug votes-for-stale-log");
  const Output found = weir("run " + bug + " --corpus kept --json");
  CHECK_FALSE(found.json().at("failures").at(0).contains("seed"));
  CHECK_CONTAINS(found.failure_file(), "-explored-");
  const nlohmann::json replayed = weir("replay --json", {found.failure_file()}).json();
  CHECK((replayed.at("verdict") == "fail" && replayed.at("diverged") == false));
  CHECK_FALSE(replayed.at("failures").at(0).contains("seed"));
  CHECK(weir("run " + bug + " --corpus kept --json").json().at("runs") == 1);
}

TEST_CASE_METHOD(Shell, "a corpus leads further each time and a damaged one is refused and left alone") {
  const std::string command = "run zerobus --corpus kept --seeds 300";
  const auto explore = [&] { return weir(command + " --json").json().at("exploration"); };
  const nlohmann::json first = explore();
  const nlohmann::json second = explore();
  CHECK(first.at("runs_from_corpus") == 0);
  CHECK(second.at("runs_from_corpus") > 10);
  CHECK(second.at("behaviours") > first.at("behaviours"));

  const std::string file = only_file_in("kept");
  const std::string head = R"({"format": "weir-corpus", "version": 1, "settings": ["7"], "runs": )";
  const auto [text, complaint] = GENERATE_COPY(table<std::string, std::string>({
      {"[]", "not a corpus"},
      {R"({"format": "weir-corpus", "version": 2})", "later Weir"},
      {head + R"([{"seed": 1}]})", "damaged"},
      {head + R"([{"seed": 1, "picks": [0, 0], "turns": []}]})", "more picks"},
      {head + R"([{"seed": 1, "picks": [], "turns": [[-5, 1, 0]]}]})", "order of time"},
  }));
  write(file, text);
  CHECK_CONTAINS(refusal(command), complaint);
  CHECK(contents(file) == text);

  // As from a protocol that had other settings and more actors.
  write(file, head + R"([{"seed": 1, "picks": [99], "turns": [[5000, 1, 900]]}]})");
  CHECK(explore().at("runs_from_corpus") == 1);
}

}  // namespace weir::test::exploring
