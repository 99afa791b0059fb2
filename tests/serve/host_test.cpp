// What the host does for a protocol that has consumers, several servers and no HTTP.
#include "toy_broker.hpp"

namespace weir::test::hosting {

/// A command that runs this script, with its connection on descriptor 3.
std::string script(const std::string& text) {
  static int serial = 0;
  const std::string name = "script-" + std::to_string(++serial);
  std::ofstream(name) << "exec 3<>/dev/tcp/${WEIR_ADDRESS/://}\n" << text << "\n";
  return "bash " + name;
}
std::string follower(const std::string& filter) { return script("echo follow >&3; " + filter + " <&3"); }
std::string writer(const std::string& format) {
  return script("while read -r line; do echo \"put " + format + "\" >&3; done");
}

Output served(const std::vector<std::string>& words) {
  return Shell::weir(
      "serve kafka --json --set records=5 --set ingest_interval_us=0 --set faults_ms=0 --set drain_ms=1500", words,
      toy::protocols());
}
std::string sentence(const Output& output) { return output.json().at("failures").at(0).at("sentence"); }

TEST_CASE("a consumer that prints every record passes, whoever produces") {
  const Shell shell;
  const Output modelled = served({"--consumer", follower("cat")});
  CHECK(modelled.status == 0);
  CHECK(modelled.json().at("programs").at(0).at("effects") == 5);
  CHECK(served({"--consumer", follower("head -5"), "--producer", writer("weir $line")}).status == 0);
  CHECK(served({"--consumer", follower("head -5"), "--producer", writer("weir value $line")}).status == 0);
}

TEST_CASE("a consumer that skips a record is accused, and its file tells the story alone") {
  const Shell shell;
  const Output output = served({"--consumer", follower("grep --color=always -v weir-0-3")});
  CHECK(sentence(output) == "The record weir-0-3 was stored at offset 3 of partition 0, but never took effect.");
  const Output replayed = Shell::weir("replay --json", {output.failure_file()}, toy::protocols());
  CHECK(sentence(replayed) == sentence(output));
  CHECK(replayed.json().at("diverged") == false);
}

TEST_CASE("effects are the tokens of whole lines of standard output") {
  const Shell shell;
  const auto status_of = [](const std::string& rest) {
    return served({"--consumer", follower("head -4"), "--consumer", script("echo follow >&3; " + rest)}).status;
  };
  CHECK(status_of("printf '%50000s weir-0-4\\n' long") == 0);
  CHECK(status_of("trap 'echo weir-0-4; exit 1' TERM; sleep 99 & wait") == 0);
  CHECK(status_of("echo weir-0-4 >&2") == 1);
  CHECK(status_of("printf weir-0-4; exec sleep 99") == 1);
  CHECK(status_of(R"(echo '{"id":"weir-0-3","next":"weir-0-4"}')") == 1);
}

TEST_CASE("a run that has not drained, or whose consumer never connected, accuses nobody") {
  const Shell shell;
  const Output early = served({"--consumer", follower("sleep 99"), "--time=500ms", "--set=drain_ms=60000"});
  CHECK(early.status == 3);
  CHECK_CONTAINS(early.out, "consumer-0 had not read everything");
  const Output absent = served({"--consumer", follower("head -1"), "--consumer",
                                script("echo warn No SASL. >&3; echo warn No SASL. >&3; sleep 99")});
  CHECK(absent.status == 3);
  CHECK_CONTAINS(absent.out, "consumer-1 had not connected to {address} when Weir stopped; No SASL");
  CHECK(absent.err.find("No SASL") == absent.err.rfind("No SASL"));
  CHECK_CONTAINS(absent.err, "warning: No SASL.");
  const Output refused = served({"--consumer", script("echo follow >&3; echo give-up no such API >&3; sleep 99")});
  CHECK(refused.status == 3);
  CHECK_CONTAINS(refused.out, "no such API");
}

TEST_CASE("a consumer that keeps failing breaks progress") {
  const Shell shell;
  CHECK_CONTAINS(sentence(served({"--consumer", script("echo follow >&3; exit 7")})),
                 "consumer-0 failed 3 times in a row");
}

TEST_CASE("a consumer that a fault ends is started again") {
  const Shell shell;
  const std::string fault = GENERATE("crash", "restart");
  const Output output = served({"--consumer", follower("cat"), "--producer", writer("weir $line"),
                                "--set=faults_ms=2500", "--limit=" + fault + "=1@consumer"});
  CHECK(output.status == 0);
  CHECK(output.json().at("programs").at(0).at("starts") == 2);
}

TEST_CASE("a run in which no consumer was owed anything is no pass") {
  const Shell shell;
  const Output output = served({"--consumer", script("echo skip >&3")});
  CHECK(output.status == 3);
  CHECK_CONTAINS(output.out, "at-least-once had nothing to judge");
}

TEST_CASE("tokens count only in the topic") {
  const Shell shell;
  const Output astray = served({"--producer", writer("other $line")});
  CHECK(astray.status == 3);
  CHECK_CONTAINS(astray.out, "no token of producer-0");
  const std::string pipeline = script("echo follow >&3; while read -r line <&3; do echo \"put out $line\" >&3; done");
  CHECK(served({"--consumer", follower("cat"), "--program", pipeline, "--property=stored-once",
                "--property=at-least-once"})
            .status == 0);
}

TEST_CASE("without a token, equal value and envelope are one record") {
  const Shell shell;
  const auto status_of = [](const std::string& lines) {
    return served({"--program", script("printf '" + lines + "' >&3"), "--property=stored-once"}).status;
  };
  CHECK(status_of(R"(put t \377\1 a\nput t \377\1 b\nput u \377\1 a\n)") == 0);
  CHECK(status_of(R"(put t \377\1 a\nput t \377\1 a\n)") == 1);
}

TEST_CASE("each program has a port for each server, and TLS is left to the wire") {
  const Shell shell;
  const std::string tour =
      script(R"(set -e; echo where 1 >&3; read -r server host port <&3; [ $server$host = 0127.0.0.1 ]
      exec 4<>/dev/tcp/$host/$port; printf '\026\nwhere 0\nput t v\n' >&4; read -r server host port <&4
      [ $server = 1 ]; [ $host:$port = $WEIR_ADDRESS ]; [ -z "$WEIR_CERTIFICATE" ])");
  const Output output = served({"--program", tour, "--program", tour});
  CHECK(output.status == 0);
  CHECK_CONTAINS(output.err, "not understood");
  CHECK_FALSE(contains(output.err, "TLS"));
  CHECK_CONTAINS(served({"--tls"}).out, "only in plain text");
  CHECK_CONTAINS(served({"--table-out=rows"}).out, "kafka has no table");
  CHECK_CONTAINS(served({"--set=consumers=1"}).out, "follows from the commands");
  CHECK_CONTAINS(served({"--time=50ms"}).out, "no client connected to 127.0.0.1");
}

TEST_CASE("a broker's file pins the servers' settings, and demands no property") {
  const Shell shell;
  const auto with_file = [](const std::string& text, const std::string& consumer) {
    std::ofstream("server.properties") << text;
    return served({"--config=server.properties", "--consumer", follower(consumer)});
  };
  const std::string broker = "node.id=1\ndefault.replication.factor=3\nnum.partitions=4\n";
  const std::string file = contents(with_file(broker, "head -1").failure_file());
  for (const char* const pinned :
       {R"("brokers" = "3")", R"("num.partitions" = "4")", R"("min.insync.replicas" = "1")", "properties = []"}) {
    CHECK_CONTAINS(file, pinned);
  }
  CHECK(with_file(broker, "head -5").status == 0);
  CHECK_CONTAINS(with_file(broker + "log.retention.ms=5\n", "head -5").out,
                 "retention.ms is not modelled for real programs");
  CHECK_CONTAINS(with_file("acks=1\n", "cat").out, "the program's own affair");
}

}  // namespace weir::test::hosting
