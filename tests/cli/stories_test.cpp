#include <csignal>
#include <regex>
#include <thread>

#include "cli/shell.hpp"

namespace weir::test::stories {

std::string failure_of(const std::string& bug) { return Shell::weir("run zerobus --json --bug " + bug).failure_file(); }

std::size_t lines_in(const std::string& text) { return static_cast<std::size_t>(std::ranges::count(text, '\n')); }

TEST_CASE_METHOD(Shell, "every known bug is found and named in a short story and its history is judged alike",
                 "[long]") {
  std::vector<std::size_t> steps;
  for (const nlohmann::json& bug : weir("list bugs --json").json()) {
    const Output output = weir("run --json --seeds 50000 --shrink 1s", {bug.at("protocol"), "--bug", bug.at("name")});
    const nlohmann::json failure = output.json().at("failures").at(0);
    const std::string summary = failure.at("summary").dump();
    CAPTURE(bug.at("name"), summary);
    CHECK(failure.at("property") == bug.at("breaks"));
    CHECK(failure.at("summary").size() <= 10);
    CHECK_CONTAINS(summary, "The mistake is at step");
    CHECK_CONTAINS(summary, bug.at("name").get<std::string>() + " (" + bug.at("source").get<std::string>());
    CHECK_CONTAINS(summary, "held in");
    CHECK_FALSE(std::regex_search(summary, std::regex(R"( [\w-]+/\d+\.\d|\w>\w)")));
    steps.push_back(failure.at("steps"));
    check_exported("", {output.failure_file()});
  }
  std::ranges::sort(steps);
  CHECK(steps.at(steps.size() / 2) <= 20);
  CHECK(steps.back() <= 60);
}

TEST_CASE_METHOD(Shell, "a story has the steps that led to the end and what they changed") {
  const std::string file = weir("check zerobus --json --bug ack-before-sync").failure_file();
  const std::string story = weir("replay", {file}).out;
  CHECK_CONTAINS(story, "from server: IngestRecordResponse{durability_ack_up_to_offset: 0}");
  CHECK_CONTAINS(story, "takes an ack of record 0 of client-0");
  CHECK_CONTAINS(story, ".durable: -1 -> 0");
  CHECK_CONTAINS(weir("replay --all", {file}).out, "stream.buffer += Submission{offset: 0");
  CHECK_FALSE(contains(story, "materialiser  "));
  CHECK_CONTAINS(weir("replay --all", {file}).out, "materialiser  ");
}

TEST_CASE_METHOD(Shell, "a story leaves out what only went round in a circle") {
  write("slow.toml",
        "protocol = 'kafka'\ndefaults = true\nfaults = []\nproperties = ['no-loss']\n[settings]\nrecords = "
        "1\nconsumers = 0\n"
        "default.replication.factor = 2\n[[timeline]]\nat = '60s'\nfault = 'disk-loss'\nnodes = 'broker'\n");
  CHECK(lines_in(weir("replay slow.toml --seed 1 --all").out) > 1000);
  CHECK(weir("replay slow.toml --seed 1 --json").json().at("failures").at(0).at("steps") <= 20);
}

TEST_CASE_METHOD(Shell, "filters by actor and record and time") {
  const std::string run = "replay zerobus --seed 1 --defaults --faults none --set records=12 ";
  const std::string server = weir(run + "--actor server").out;
  CHECK_CONTAINS(server, "GroupCommit");
  CHECK_FALSE(contains(server, "s  client-0"));
  const std::string record = weir(run + "--actor client --record client-0/0.0[1]").out;
  CHECK_CONTAINS(record, "Ingest{payload: record 1 of source-0,");
  CHECK_FALSE(contains(record, "Ingest{payload: record 11 of source-0,"));
  CHECK(weir(run + "--actor client --record", {"record 1 of client-0"}).out == record);
  const std::string late = weir(run + "--from 1s --until 1h").out;
  CHECK_CONTAINS(late, "fact: Read");
  CHECK_FALSE(contains(late, "fact: Sent"));
  CHECK_CONTAINS(refusal(run + "--actor sever"), "the nearest is 'server'");
  CHECK_CONTAINS(refusal(run + "--record 3"), "record 3 of ACTOR");
}

TEST_CASE_METHOD(Shell, "exports") {
  const Output output =
      weir("replay --jsonl t.jsonl --perfetto t.json --mermaid t.mmd --json", {failure_of("stale-wire-offset")});
  std::vector<nlohmann::json> lines;
  std::istringstream in(contents("t.jsonl"));
  for (std::string line; std::getline(in, line);) {
    lines.push_back(nlohmann::json::parse(line));
  }
  CHECK(lines.front().at("format") == "weir-trace");
  CHECK(lines.back().at("kind") == "violation");
  CHECK(std::ranges::count_if(lines, [](const nlohmann::json& line) { return line.contains("call"); }) ==
        output.json().at("events"));
  for (const nlohmann::json& line : lines) {
    if (line.value("kind", "") == "handled" && line.contains("peer") && line.at("text") != "Disconnected") {
      CHECK(lines.at(line.at("cause").get<std::size_t>() + 1).at("actor") == line.at("peer"));
    }
  }
  std::map<std::string, int> phases;
  const nlohmann::json trace = nlohmann::json::parse(contents("t.json"));
  for (const nlohmann::json& event : trace.at("traceEvents")) {
    ++phases[event.at("ph")];
  }
  CHECK(phases["X"] == output.json().at("events"));
  CHECK((phases["s"] > 0 && phases["s"] == phases["f"]));
  CHECK_CONTAINS(contents("t.mmd"), "sequenceDiagram\n  participant a");
  CHECK_CONTAINS(contents("t.mmd"), ": replay is broken.");
}

TEST_CASE_METHOD(Shell, "a folder replays as regression tests and each says where it diverged") {
  const std::string file = failure_of("purge-one-too-many");
  weir("check zerobus --bug ack-before-sync --out weir-out/below");
  const nlohmann::json broken = weir("replay weir-out --json").json();
  CHECK(broken.at("failures").size() == 2);
  const std::string step = weir("replay --fixed --seeds 20 --json", {file}).json().at("divergence");
  CHECK_CONTAINS(weir("replay", {file}).out, "\n" + step.substr(step.rfind(' ') + 1) + " steps, digest");

  write("weir-out/scenario.toml", "protocol = 'zerobus'");
  const Output fixed = weir("replay weir-out --fixed --seeds 20");
  CHECK(fixed.status == 0);
  CHECK_CONTAINS(fixed.out, "left the file " + step);
  CHECK_CONTAINS(fixed.out, "of 2 files, 2 passed");
  write("weir-out/damaged.toml", "format = ");
  CHECK(weir("replay weir-out --fixed --seeds 20").status == 2);
  CHECK(weir("replay weir-out").status == 1);
  std::filesystem::create_directory("empty");
  CHECK_CONTAINS(refusal("replay empty"), "no failure files");
}

TEST_CASE_METHOD(Shell, "keep-going groups failures by cause whatever the number of jobs") {
  const std::string search =
      "run zerobus --keep-going --seeds 60 --json --set confirm=ingest --set records=20 "
      "--property no-loss --faults crash,disk-loss";
  const Output output = weir(search + " --jobs 1");
  CHECK(weir(search + " --jobs 3").out == output.out);
  const nlohmann::json report = output.json();
  CHECK(report.at("runs") == 60);
  std::set<std::string> causes;
  std::size_t failed = 0;
  for (const nlohmann::json& failure : report.at("failures")) {
    causes.insert(failure.at("faults").dump());
    failed += failure.at("runs").get<std::size_t>();
    CHECK(weir("replay", {failure.at("file")}).status == 1);
  }
  CHECK((causes.contains(R"(["crash"])") && causes.contains(R"(["disk-loss"])")));
  CHECK(failed > report.at("failures").size());
  CHECK(report.at("properties").at(0).at("violated") == failed);
}

enum class Vice : std::uint8_t { none, throws, aborts, faults, hangs, churns };
BOOST_DESCRIBE_ENUM(Vice, none, throws, aborts, faults, hangs, churns)

struct Habits {
  Vice vice;
};

struct Remark {
  std::string text;
};
BOOST_DESCRIBE_STRUCT(Remark, (), (text))

struct Rogue {
  using Inputs = weir::Inputs<Remark>;

  static void on(Context& ctx, const Start& /*start*/) { ctx.after(Duration{5}, Remark{"</script><b>;#"}); }
  static void on(Context& ctx, const Remark& /*remark*/) {
    const Vice vice = ctx.choose(20) == 7 ? ctx.settings<Habits>().vice : Vice::none;
    if (vice == Vice::throws) {
      throw std::out_of_range("no such session");
    }
    if (vice == Vice::aborts || vice == Vice::faults) {
      vice == Vice::aborts ? std::abort() : static_cast<void>(std::raise(SIGSEGV));
    }
    if (vice == Vice::hangs) {
      std::this_thread::sleep_for(std::chrono::hours(1));
    }
    // Nearly all its time is spent inside the allocator.
    for (volatile std::size_t bytes = 0; vice == Vice::churns;) {
      bytes = std::vector<std::string>(100, std::string(2000, 'x')).back().size() + (bytes % 2);
    }
  }
};

Protocol rogue() {
  SettingsTable<Habits> table;
  table.add(&Habits::vice, "vice", "", {});
  return {.name = "rogue", .settings = table.take(), .build = [](const Setup& setup) {
            System system;
            system.add("<i>rogue", Rogue{});
            system.configure(setup.read<Habits>());
            return system;
          }};
}

TEST_CASE_METHOD(Shell, "an actor that crashes or hangs yields its seed and the results so far") {
  const auto [vice, what] = GENERATE(
      std::pair{"throws", "no such session"}, std::pair{"aborts", "SIGABRT"}, std::pair{"faults", "SIGSEGV"},
      std::pair{"hangs", "had not returned after 500 ms"}, std::pair{"churns", "had not returned after 500 ms"});
  const Protocol protocol = rogue();
  const std::string flags = std::string(" --set vice=") + vice + " --stall 500ms";
  const Output output = weir("run rogue --json --jobs 2" + flags, {}, {&protocol});
  CHECK(output.status == 4);
  const nlohmann::json crash = output.json().at("crash");
  CHECK_CONTAINS(crash.at("what").get<std::string>(), what);
  CHECK((crash.at("seed") > 1 && output.json().at("runs") == crash.at("seed").get<int>() - 1));
  const std::string command = "replay rogue --seed " + crash.at("seed").dump() + flags;
  CHECK(crash.at("replay") == "weir " + command);
  const Output replayed = weir(command, {}, {&protocol});
  CHECK(replayed.status == 4);
  CHECK_CONTAINS(replayed.out, "2    0.000005 s  <i>rogue  Remark");
  CHECK_CONTAINS(replayed.out, what);
}

TEST_CASE_METHOD(Shell, "a crash in an explored run leaves a file that replays it") {
  const Protocol protocol = rogue();
  const std::string flags = std::string(" --set vice=") + GENERATE("throws", "aborts");
  for (const char* const seed : {"1", "2", "3", "4"}) {
    const Output output = weir("run rogue --json --explore" + flags + " --seed " + seed, {}, {&protocol});
    REQUIRE(output.status == 4);
    const std::string file = output.json().at("crash").at("file");
    const Output replayed = weir("replay", {file}, {&protocol});
    CHECK(replayed.status == 4);
    CHECK_CONTAINS(replayed.out, output.json().at("crash").at("what").get<std::string>());
    CHECK_CONTAINS(weir("replay --set vice=none", {file}, {&protocol}).out, "searched again");
  }
}

TEST_CASE_METHOD(Shell, "an actor's text stays text in a page and a diagram") {
  const Protocol protocol = rogue();
  weir("replay rogue --seed 1 --all --html page.html --mermaid t.mmd", {}, {&protocol});
  CHECK_CONTAINS(contents("page.html"), "\\u003c/script>\\u003cb>");
  CHECK_FALSE(contains(contents("page.html"), "<i>"));
  CHECK_CONTAINS(contents("t.mmd"), "#60;/script#62;#60;b#62;#59;#35;");
}

}  // namespace weir::test::stories
