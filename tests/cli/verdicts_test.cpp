// A pass is earned: what was asked for was tried, and it is true of the real system.
#include "cli/shell.hpp"

namespace weir::test::verdicts {

constexpr std::string_view safe =
    " --defaults --set default.replication.factor=3 --set min.insync.replicas=2 --set auto.offset.reset=earliest";

void check_ends(const std::string& line, int status, std::string_view words) {
  CAPTURE(line);
  const Output output = Shell::weir(line);
  CHECK(output.status == status);
  CHECK_CONTAINS(output.out + output.err, words);
}

std::uint64_t injected(const Output& output, std::string_view fault) {
  const nlohmann::json report = output.json();
  for (const nlohmann::json& entry : report.at("faults")) {
    if (entry.at("name") == fault) {
      return entry.at("injected");
    }
  }
  return 0;
}

TEST_CASE_METHOD(Shell, "a pass is a dozen lines and its tables are behind a flag") {
  const Output brief = weir("run kafka --seeds 30");
  CHECK(std::ranges::count(brief.out, '\n') <= 12);
  CHECK_CONTAINS(brief.out, "kafka-15591");
  CHECK_CONTAINS(brief.out, "This is a model");
  CHECK_CONTAINS(weir("run kafka --seeds 30 --verbose").out, "a batch is retried");
  check_ends("run zerobus --seeds 30 --faults none --set records=0", 3, "never happened");
}

TEST_CASE_METHOD(Shell, "no seed draws a transaction that always outlasts the delivery timeout") {
  CHECK(weir("run kafka --seed 502553 --seeds 1").status == 0);
}

TEST_CASE_METHOD(Shell, "a fault that was asked for strikes or the verdict says that it could not") {
  check_ends("run kafka --seeds 20 --faults drop,duplicate,reorder", 3, "its own faults are delay");
  check_ends("run kafka --seeds 20 --faults crash,drop", 3, "drop cannot strike");
  check_ends("run kafka --seeds 20 --set consumers=0 --faults slow-processing", 3, "nothing to strike");
  check_ends("check kafka --set default.replication.factor=1 --faults drop", 3, "drop cannot strike");
  check_ends("check kafka --set brokers=1 --faults slow-processing", 3, "nothing to strike");
  check_ends("audit kafka --seeds 20 --property no-loss --faults drop", 3, "drop cannot strike");
  CHECK(injected(weir("run zerobus --faults disconnect --limit crash=1 --seeds 50 --json"), "crash") > 0);

  write("limited.toml", "protocol = 'zerobus'\nfaults = ['disconnect']\n[limits]\ncrash = 1\n");
  CHECK(injected(weir("run limited.toml --seeds 50 --json"), "crash") > 0);
  CHECK(injected(weir("run limited.toml --seeds 50 --faults none --json"), "crash") == 0);
}

TEST_CASE_METHOD(Shell, "a bug without faults of its own gets the protocol's") {
  Protocol mine = *shipped_protocols().front();
  mine.bugs = {{.name = "mine", .breaks = "progress"}, {.name = "calm", .breaks = "progress", .faults = {{"none"}}}};
  const auto crashes = [&](const std::string& flags) {
    return injected(weir("run " + std::string(mine.name) + " --seeds 50 --json " + flags, {}, {&mine}), "crash");
  };
  CHECK(crashes("--bug mine") > 0);
  CHECK(crashes("--bug calm") == 0);
  CHECK(crashes("--bug calm --faults default") > 0);
}

TEST_CASE_METHOD(Shell, "a known bug that no seed meets is no pass unless something takes it away") {
  check_ends("run raft --bug commits-old-term --seeds 2", 3, "no run met the bug commits-old-term");
  check_ends("run raft --bug commits-old-term --seeds 2 --fixed", 0, "PASS");
  check_ends("run raft --bug commits-old-term --seeds 2 --faults none", 0, "PASS");
  check_ends("run raft --bug commits-old-term --set has.commits-old-term=False", 2, "add --fixed");
  write("own.toml", "protocol = 'raft'\nbug = 'commits-old-term'\n[settings]\n'has.commits-old-term' = false\n");
  check_ends("run own.toml", 2, "own.toml:4");
  check_ends("check paxos --bug ignores-accepted-value", 1, "has.ignores-accepted-value=true");
}

TEST_CASE_METHOD(Shell, "a timeline exposes an open bug as drawn faults do") {
  write("incident.toml",
        "protocol = 'kafka'\nfaults = []\n[[timeline]]\nat = '9s'\nfault = 'crash'\nnodes = 'broker-0'\nlasts = '1s'");
  check_ends("run incident.toml --property stored-once --seeds 3" + std::string(safe), 3, "snapshot-forgets-batches");
}

TEST_CASE_METHOD(Shell, "each operation that moves replicas exposes the bug of reassignment") {
  const std::string operation = GENERATE("reassign", "add-broker", "retire-broker");
  check_ends(
      "run kafka --property no-loss --seeds 3 --limit disk-loss=1 --set eligible.leader.replicas.version=1 --faults "
      "restart," +
          operation + std::string(safe),
      3, "kafka-15665");
}

TEST_CASE_METHOD(Shell, "a release's defaults say that they leave out the consumers") {
  const std::string release = GENERATE("kafka --broker-version 4.4", "pulsar --broker-version 5.0");
  check_ends("run " + release + " --seeds 5", 0, "No consumer is modelled");
  CHECK_FALSE(contains(weir("run " + release + " --seeds 5 --set consumers=1").err, "No consumer"));
}

TEST_CASE_METHOD(Shell, "an open bug is no pass even if no seed meets it and every fix takes it away") {
  const std::string asked = "run kafka --property stored-once --seeds 3" + std::string(safe);
  check_ends(asked, 3, "open bugs that no seed met (kafka-15591,");
  check_ends(asked + " --set max.in.flight.requests.per.connection=1", 3, "epoch-bump-resends");
  check_ends(asked + " --fixed", 0, "PASS");
  check_ends(asked + " --fixed --set unknown.producer.sequence=any", 3, "kafka-15591");
  check_ends(asked + " --faults none", 0, "PASS");
  check_ends("run zerobus --set confirm=close --property no-loss --faults disconnect --seeds 3", 3,
             "close-hides-failure");
}

TEST_CASE_METHOD(Shell, "a version is a release of that product", "[long]") {
  const std::string audit = "audit kafka --seeds 5 --property no-loss --faults none ";
  check_ends(audit + "--broker-version 7.3.2", 0, "Kafka 3.3");
  check_ends(audit + "--broker-version 3.12", 2, "no release 3.12");
  check_ends(audit + "--client librdkafka --client-version 3.9", 2, "no release 3.9");
  check_ends("run kafka --broker-version 0.10 --faults restart,crash,leader-moves --property no-loss", 1, "lacks");
  check_ends("run kafka --broker-version 4.4 --seeds 5", 0, "Not checked: stream-order, stored-once");
  check_ends(audit + "--broker-version 3.6", 0, "has.kafka-15583");
  check_ends(audit + "--broker-version 4.5", 0, "any-once-used");
  check_ends(audit + "--broker-version 2.8 --set default.replication.factor=1 --set min.insync.replicas=2", 2,
             "refuses every write");
}

TEST_CASE_METHOD(Shell, "a feature that no file can name leaves undecided what hangs on it", "[long]") {
  write("producer.properties", "transactional.id=a\n");
  const std::string audit = "audit kafka --config producer.properties --seeds 30 --faults crash ";
  check_ends(audit + "--property atomic-transactions", 3, "transaction.version=2");
  check_ends(audit + "--property atomic-transactions --set transaction.version=2", 0, "PASS");
  check_ends(audit + "--property atomic-transactions --set transaction.version=2 --commit-style transaction", 1,
             "took effect");
}

TEST_CASE_METHOD(Shell, "a record that retention takes from a slow consumer is missed") {
  check_ends(
      "run kafka --seeds 1 --faults none --property at-least-once --set retention.ms=3000 --set records=20 "
      "--set produce_interval_us=100000 --set processing_time_us=1000000 --set max.partition.fetch.bytes=1000 "
      "--set batch.size=0" +
          std::string(safe),
      1, "a policy removed it");
}

TEST_CASE_METHOD(Shell, "a report says when it was cut short and an old one never stands for bad input") {
  CHECK(weir("run zerobus --seeds 1000000000 --time 100ms --json").json().at("cut_short") == true);
  CHECK(weir("run zerobus --seeds 10 --json --junit r.xml").json().at("cut_short") == false);
  CHECK_CONTAINS(contents("r.xml"), R"(errors="0")");
  refusal("run zerobus --junit r.xml --sedes 10");
  CHECK_CONTAINS(contents("r.xml"), R"(errors="1")");
  CHECK_CONTAINS(refusal("sweep zerobus --vary records=1,2 --seeds 2000000"), "this grid has 2 cells, with");
}

TEST_CASE_METHOD(Shell, "no mend processes records only as far as they survive", "[long]") {
  write("group.properties", "group.id=g\n");
  const nlohmann::json cells =
      weir("audit kafka --config group.properties --property at-least-once --seeds 500 --shrink 0 --json").json();
  CHECK(cells["guarantees"][0]["mend"]["changes"] == nlohmann::json{"auto.offset.reset=earliest"});
  CHECK(cells["guarantees"][2]["mend"]["changes"] ==
        nlohmann::json{"auto.offset.reset=earliest", "eligible.leader.replicas.version=1"});
  CHECK(cells["guarantees"][3]["mend"]["changes"].empty());
}

TEST_CASE_METHOD(Shell, "the defaults give the true answers", "[long]") {
  check_ends("run kafka --property stored-once --seeds 30000" + std::string(safe), 1, "A second copy");
  const nlohmann::json rows = weir("sweep kafka --vary acks=1,all --property no-loss --shrink 0 --json").json()["rows"];
  CHECK(rows[0]["verdict"] == "fail");
  CHECK(rows[1]["verdict"] == "pass");
  CHECK_CONTAINS(weir("sweep kafka --vary acks=1 --property no-loss --shrink 0 --seeds 1 --seed 2").out,
                 "breaks no-loss (in a further run)");
}

}  // namespace weir::test::verdicts
