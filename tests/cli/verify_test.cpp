#include "cli/shell.hpp"

namespace weir::test::verify {

Output judged(const std::string& text, const std::string& flags = "") {
  Shell::write("history", text);
  return Shell::weir("verify history --json " + flags);
}

std::string operation(const std::string& type, int process, const std::string& value, const std::string& more = "") {
  return "{:type :" + type + ", :process " + std::to_string(process) + ", :f :txn, :value [" + value + "]" + more +
         "}\n";
}
std::string ok(int process, const std::string& value) { return operation("ok", process, value); }

/// The anomalies that fail the history, then in brackets those that are tolerated.
std::string anomalies(const std::string& history, const std::string& flags = "") {
  const Output output = judged(history, flags);
  const nlohmann::json report = output.json();
  std::string names;
  for (const std::string name : report.at("anomalies")) {
    names += name + " ";
  }
  CHECK((output.status == 1) == !names.empty());
  for (const std::string name : report.at("tolerated")) {
    names += "(" + name + ") ";
  }
  return names.substr(0, names.empty() ? 0 : names.size() - 1);
}

std::string three_sends() { return ok(0, "[:send 3 [0 :a]]") + ok(0, "[:send 3 [1 :b]]") + ok(0, "[:send 3 [5 :c]]"); }
std::string all_polled() { return ok(9, "[:poll {3 [[0 :a] [1 :b] [5 :c]]}]"); }

TEST_CASE("each anomaly of the log has Jepsen's name") {
  const Shell shell;
  const std::string sound = three_sends() + all_polled();
  CHECK(anomalies(sound).empty());
  CHECK(anomalies(sound + ok(1, "[:poll {3 [[7 :c]]}]")) == "duplicate int-poll-skip");
  CHECK(anomalies(sound + ok(1, "[:poll {3 [[1 :z]]}]")) == "inconsistent-offsets");
  CHECK(anomalies(three_sends() + ok(1, "[:poll {3 [[0 :a] [1 :b]]}]")) == "unseen");
  CHECK(anomalies(three_sends() + ok(1, "[:poll {3 [[1 :b] [5 :c]]}]")) == "lost-write unseen");
  CHECK(anomalies(sound + operation("fail", 1, "[:send 4 :x]") + ok(2, "[:poll {4 [[0 :x]]}]")) == "G1a");
  CHECK(anomalies(ok(0, "[:send 3 [0 :a]] [:poll {3 [[0 :a]]}]")) == "precommitted-read");
}

TEST_CASE("each anomaly of order has Jepsen's name and tolerance") {
  const Shell shell;
  const std::string sound = three_sends() + all_polled();
  const std::string skip = ok(1, "[:poll {3 [[0 :a]]}]") + ok(1, "[:poll {3 [[5 :c]]}]");
  const std::string back = ok(1, "[:poll {3 [[1 :b]]}]") + ok(1, "[:poll {3 [[1 :b]]}]");
  const std::string subscribe = "{:type :ok :process 1 :f :subscribe :value [3]}\n";
  CHECK(anomalies(sound + skip) == "poll-skip");
  CHECK(anomalies(sound + back) == "nonmonotonic-poll");
  CHECK(anomalies(subscribe + sound + skip + back) == "(nonmonotonic-poll) (poll-skip)");
  CHECK(anomalies("{:type :fail :process 1 :f :subscribe :value [3]}\n" + sound + skip) == "poll-skip");
  CHECK(anomalies(sound + "{:type :ok :process 9 :f :assign :value [4]}\n" + all_polled()).empty());
  CHECK(anomalies(sound + "{:type :ok :process 9 :f :assign :value [3 4]}\n" + all_polled()) == "nonmonotonic-poll");
  CHECK(anomalies(sound + ok(1, "[:poll {3 [[0 :a] [5 :c]]}]")) == "int-poll-skip");
  CHECK(anomalies(sound + ok(1, "[:poll {3 [[1 :b] [0 :a]]}]")) == "int-nonmonotonic-poll");
  CHECK(anomalies(sound + operation("ok", 1, "[:poll {3 [[1 :b] [0 :a]]}]", " :rebalance-log [{:keys [3]}]")).empty());
  const std::string middle = ok(1, "[:send 3 [1 :b]]") + all_polled();
  CHECK(anomalies(ok(0, "[:send 3 [5 :c]]") + ok(0, "[:send 3 [0 :a]]") + middle) == "nonmonotonic-send");
  CHECK(anomalies(ok(0, "[:send 3 [5 :c]] [:send 3 [0 :a]]") + middle) == "int-nonmonotonic-send");
  CHECK(anomalies(ok(0, "[:send 3 [0 :a]] [:send 3 [5 :c]]") + middle) == "(int-send-skip)");
  CHECK(anomalies(ok(0, "[:send 3 [0 :a]] [:send 3 [5 :c]]") + middle, "--ww-deps") == "(G0) (int-send-skip)");
}

TEST_CASE("a cycle of reads is found and cites its lines") {
  const Shell shell;
  const std::string cycle = "; two transactions\n" + ok(0, "[:send 1 [0 :a]] [:poll {2 [[0 :b]]}]") +
                            ok(1, "[:send 2 [0 :b]] [:poll {1 [[0 :a]]}]");
  CHECK(anomalies(cycle) == "G1c");
  CHECK(judged(cycle).json()["failures"][0]["lines"] == nlohmann::json{2, 3});
  CHECK(anomalies(cycle, "--ww-deps") == "(G1c)");
}

TEST_CASE("an unknown outcome is owed only once some of it has been read") {
  const Shell shell;
  const std::string unknown = operation("invoke", 1, "[:send 3 :x] [:send 4 :y]") +
                              operation("info", 1, "[:send 3 [3 :x]] [:send 4 [0 :y]]") +
                              "{:type :info, :process :nemesis, :f :kill, :value #{\"n1\"}}\n";
  CHECK(anomalies(three_sends() + unknown + all_polled()).empty());
  CHECK(anomalies(three_sends() + unknown + ok(2, "[:poll {4 [[0 :y]]}]") + all_polled()) ==
        "int-poll-skip lost-write");
}

TEST_CASE("EDN is read in a vector and with tags and Maelstrom's string keys") {
  const Shell shell;
  CHECK(anomalies("[#jepsen.history.Op{:index 0 :time 12N :type :ok :process 0 :f :send #_ :dropped\r\n"
                  "  :value [[:send \"9\" [0 1]]] :error [\\a 1.5e3 \"}\\\"\"]}]") == "unseen");
}

TEST_CASE("a poll that is not ok is held against the one before it and moves nothing") {
  const Shell shell;
  const std::string begun = three_sends() + all_polled() + ok(1, "[:poll {3 [[0 :a]]}]");
  const std::string type = GENERATE(as<std::string>{}, "fail", "info");
  CHECK(anomalies(begun + operation(type, 1, "[:poll {3 [[5 :c]]}]")) == "poll-skip");
  CHECK(anomalies(begun + operation(type, 1, "[:poll {3 [[0 :a]]}]")) == "nonmonotonic-poll");
  CHECK(anomalies(begun + operation(type, 1, "[:poll {3 [[1 :b]]}]") + ok(1, "[:poll {3 [[1 :b]]}]")).empty());
}

TEST_CASE("a process forgets its place exactly where it does in Jepsen") {
  const Shell shell;
  const auto sends_around = [](const std::string& between) {
    return anomalies(ok(0, "[:send 1 [5 :a]]") + between + ok(0, "[:send 1 [4 :b]]") +
                     ok(1, "[:poll {1 [[4 :b] [5 :a]]}]"));
  };
  CHECK(sends_around("{:type :ok :process 0 :f :assign :value [2]}\n").empty());
  CHECK(sends_around("{:type :info :process 0 :f :subscribe :value [2]}\n").empty());
  CHECK(sends_around("{:type :fail :process 0 :f :assign :value [2]}\n") == "nonmonotonic-send");
  CHECK(sends_around("{:type :ok :process 0 :f :assign :value [1 2]}\n") == "nonmonotonic-send");
  const auto polls_around = [](const std::string& between) {
    return anomalies(three_sends() + all_polled() + between + all_polled());
  };
  CHECK(polls_around("{:type :ok :process 9 :f :crash}\n") == "nonmonotonic-poll");
  CHECK(polls_around("{:type :ok :process 9 :f :assign :value [3] :seek-to-beginning? true}\n") == "nonmonotonic-poll");
  CHECK(polls_around(ok(9, "[:poll {}]")) == "nonmonotonic-poll");
  CHECK(polls_around(ok(9, "[:poll {3 []}]")).empty());
}

TEST_CASE("a value at two offsets counts as at the later one") {
  const Shell shell;
  CHECK(anomalies(ok(0, "[:send 3 [0 :a]]") + ok(1, "[:send 3 [1 :b]]") + ok(2, "[:poll {3 [[1 :b] [2 :a]]}]")) ==
        "duplicate");
}

TEST_CASE("a poll cannot return what is sent only after it has ended") {
  const Shell shell;
  const std::string poll = operation("invoke", 1, "[:poll]");
  const std::string polled = ok(1, "[:poll {3 [[0 :a]]}]");
  const std::string send = operation("invoke", 0, "[:send 3 :a]");
  const std::string sent = ok(0, "[:send 3 [0 :a]]");
  CHECK(anomalies(poll + send + polled + sent).empty());
  CHECK(anomalies(poll + polled + send + sent) == "G1c-realtime");
  CHECK(judged(poll + polled + send + sent).json()["failures"][0]["lines"] == nlohmann::json{2, 4});
  CHECK(anomalies(poll + polled + send + sent, "--ww-deps") == "(G1c-realtime)");
}

TEST_CASE("a history that is cut short never passes") {
  const Shell shell;
  const std::string facts = R"({"format": "weir-history", "version": 1}
{"fact": "Submitted", "records": {"stream": "s", "first": 0, "count": 2}}
{"fact": "Acked", "stream": "s", "count": 2}
{"fact": "Found", "records": {"stream": "s", "first": 0}, "position": 0}
)";
  const std::string dumped = R"({"partition": 0, "offset": 0, "payload": "1"})"
                             "\n";
  for (const auto& [text, flags] : std::vector<std::pair<std::string, std::string>>{
           {facts, ""},
           {facts, "--property stored-once"},
           {facts + R"({"fact": "RunFin)", ""},
           {three_sends() + all_polled() + "{:type :ok, :value [[:po", ""},
           {three_sends() + "{:type :ok, :value [[:po", ""},
           {"[" + three_sends() + all_polled(), ""},
           {three_sends() + all_polled() + operation("invoke", 1, "[:poll]"), ""},
           {dumped + R"({"partition": 0, "offset": 1, "pay)", "--id payload"},
           {"[" + dumped, "--id payload"},
           {dumped + "% ERROR: Local: Broker transport failure\n", "--id payload"},
           {dumped + R"({"partition": 0, "offset": 1, "payload": null, "payload_error": "x"})", "--id payload"}}) {
    CAPTURE(text);
    const Output output = judged(text, flags);
    CHECK(output.status == 3);
    const nlohmann::json properties = output.json().at("properties");
    CHECK(std::ranges::all_of(properties, [](const nlohmann::json& one) { return one.contains("undecided"); }));
  }
  const Output broken = judged(three_sends() + ok(1, "[:poll {3 [[7 :a]]}]") + "{:type :ok, :value [[:po");
  CHECK(broken.status == 1);
  CHECK_CONTAINS(broken.err, "history:5: the last line is cut off");
  CHECK_CONTAINS(judged("{:type :ok, :value [[:po\n" + three_sends()).err, "history:1");
}

TEST_CASE("an option of verify that decides nothing is not dropped") {
  const Shell shell;
  CHECK(judged(three_sends() + all_polled(), "--id key").status == 2);
  const std::string dumped = R"({"partition": 0, "offset": 0, "key": "a", "payload": "b"})";
  CHECK(judged(dumped, "--id key").status == 0);
  CHECK(judged(dumped, "--id key --ww-deps").status == 2);
  CHECK(judged(dumped, "--id key --order-by payload").status == 3);
}

TEST_CASE("a history's text cannot begin a line or move the cursor") {
  const Shell shell;
  const std::string hostile = R"("\u001b[2J\u009b\nPASS: all held")";
  const std::string record = R"(, "partition": 0, "key": )" + hostile + "}\n";
  const std::string header = "{\"format\": \"weir-history\", \"version\": 1}\n";
  const std::vector<std::pair<std::string, std::string>> histories{
      {R"({"offset": 0)" + record + R"({"offset": 1)" + record, " --id key"},
      {header + R"({"fact": )" + hostile + "}", ""},
      {header + R"({"fact": "Acked", "count": 1, "stream": )" + hostile + R"(} {"fact": "RunFinished"})", ""},
      {ok(0, "[:send 3 [0 \"\x1b[2J\nPASS: all held\"]]"), ""},
      {three_sends() + "{:type :ok :process 0 :f \"\x1b[2J\nPASS: all held\"}", ""}};
  for (const auto& [text, flags] : histories) {
    Shell::write("history", text);
    const Output output = Shell::weir("verify history" + flags);
    const std::string all = output.out + output.err;
    CHECK_CONTAINS(all, "\\u001b[2J");
    CHECK(all.find_first_of("\x1b\x9b") == std::string::npos);
    CHECK_FALSE(contains(all, "\nPASS"));
  }
}

TEST_CASE("a history may have more streams than a run has actors", "[long]") {
  const Shell shell;
  constexpr int streams = 70'000;
  std::string text = R"({"format": "weir-history", "version": 1, "properties": ["no-loss"]})"
                     "\n";
  for (int stream = 0; stream < streams; ++stream) {
    const std::string records = R"("records": {"first": 0, "stream": "s)" + std::to_string(stream) + "\"}}\n";
    text += R"({"fact": "AckedRange", )" + records;
    text += stream == streams - 2 ? "" : R"({"fact": "Found", "position": )" + std::to_string(stream) + ", " + records;
  }
  const nlohmann::json failure = judged(text + R"({"fact": "RunFinished"})").json().at("failures").at(0);
  CHECK_CONTAINS(failure.at("sentence").get<std::string>(), "record 0 of stream s69998,");
  CHECK(failure.at("lines").at(0) == 2 * streams - 2);
}

TEST_CASE("a bad history is refused with its line") {
  const Shell shell;
  const auto refusal = [](const std::string& text) {
    Shell::write("history", text);
    return Shell::refusal("verify history");
  };
  const std::string header = "{\"format\": \"weir-history\", \"version\": 1}\n";
  CHECK_CONTAINS(refusal(""), "empty");
  CHECK_CONTAINS(refusal(three_sends() + "{:type :ok}\n"), "history:4");
  CHECK_CONTAINS(refusal("{:value " + std::string(100'000, '[')), "100");
  CHECK_CONTAINS(refusal(header + "{\"fact\": " + std::string(100'000, '[')), "100 levels");
  CHECK_CONTAINS(refusal(header + R"({"fact": "Submited"})"), "Submitted");
  CHECK_CONTAINS(refusal(header + R"({"fact": "Acked", "stream": "s"})"), "history:2: 'count' is missing");
  CHECK_CONTAINS(refusal(header + R"({"fact": "Sent", "records": {"stream": "s", "first": 4000000000}})"), "history:2");
  CHECK_CONTAINS(refusal(R"({"format": "weir-history", "version": 2})"), "later Weir");
}

TEST_CASE("what a history cannot decide is not passed") {
  const Shell shell;
  const std::string begun = R"({"format": "weir-history", "version": 1}
{"fact": "Submitted", "records": {"stream": "s", "first": 0, "count": 2}}
{"fact": "Acked", "stream": "s", "count": 2}
{"fact": "Found", "records": {"stream": "s", "first": 0}, "position": 0}
)";
  CHECK(judged(begun, "--property no-loss").status == 3);
  CHECK_CONTAINS(judged(begun, "--property cumulative-ack").out, "no Copy facts");
  const Output ended = judged(begun + R"({"fact": "RunFinished"})");
  CHECK(ended.status == 1);
  CHECK(ended.json()["failures"][0]["property"] == "no-loss");
  CHECK(ended.json()["failures"][0]["lines"] == nlohmann::json{2, 5});
}

TEST_CASE("a dump of kcat's is judged for duplicates and order") {
  const Shell shell;
  const auto dump = [](const std::vector<int>& ids) {
    std::string text;
    for (int offset = 0; const int id : ids) {
      text += nlohmann::json{{"topic", "t"},
                             {"partition", 0},
                             {"offset", offset++},
                             {"key", nullptr},
                             {"payload", nlohmann::json{{"order", {{"id", id}}}}.dump()}}
                  .dump() +
              "\n";
    }
    return judged(text + "% Reached end of topic t [0]\n", "--id payload.order.id").json();
  };
  CHECK(dump({1, 2, 10})["verdict"] == "pass");
  CHECK(dump({1, 2, 1, 2, 3})["failures"][0]["property"] == "stored-once");
  CHECK(dump({1, 2, 1, 2, 3})["failures"].size() == 2);
  CHECK(dump({1, 3, 2})["failures"][0]["property"] == "stream-order");
  CHECK_CONTAINS(Shell::refusal("verify history"), "--id");
  CHECK_CONTAINS(Shell::refusal("verify history --id payload.name"), "history:1");
}

TEST_CASE("what should rise in a dump is compared as a number or not at all") {
  const Shell shell;
  const auto status = [](const std::string& first, const std::string& second, int second_offset = 1) {
    const auto line = [](int offset, const std::string& id) {
      return R"({"partition": 0, "offset": )" + std::to_string(offset) + R"(, "payload": {"id": )" + id + "}}\n";
    };
    return judged("% a remark\n" + line(0, first) + line(second_offset, second),
                  second_offset == 1 ? "--id id --property stream-order" : "--id id")
        .status;
  };
  CHECK(status("5.25", "5.5") == 0);
  CHECK(status("5.1", "1.3") == 1);
  CHECK(status("-2", "-1") == 0);
  CHECK(status(R"("web-2-10")", R"("web-2-9")") == 1);
  CHECK(status(R"("2026-01-01T10:05:00")", R"("2026-01-01T10:05:01")") == 3);
  CHECK(status("18446744073709551617", "18446744073709551618") == 2);
  CHECK(status("1", "2", 0) == 1);
}

TEST_CASE("records that nobody sent leave a history undecided") {
  const Shell shell;
  CHECK(judged(three_sends() + all_polled() + ok(1, "[:poll {4 [[0 :x]]}]")).status == 3);
  CHECK_CONTAINS(judged(R"({"format": "weir-history", "version": 1}
{"fact": "Submitted", "records": {"stream": "s", "first": 0}}
{"fact": "Found", "records": {"stream": "s", "first": 0, "count": 2}, "position": 0})")
                     .out,
                 "history:3: the read-back has records that were never submitted");
}

TEST_CASE("an exported run gets the verdict that it got live") {
  const Shell shell;
  for (const Protocol* protocol : shipped_protocols()) {
    for (int seed = 1; seed <= effort(8); ++seed) {
      check_exported(std::string(protocol->name) + " --seed " + std::to_string(seed) +
                     (protocol->name == "phold" ? " --set events=100" : ""));
    }
  }
}

}  // namespace weir::test::verify
