// What an operator asks of an audit: levels, availability, whole clusters, mends and gates.
#include <fmt/format.h>

#include "cli/audits.hpp"

namespace weir::test::audits::gates {

std::string broker_with(int replicas, int in_sync) {
  return fmt::format("node.id=1\ndefault.replication.factor={}\nmin.insync.replicas={}\n", replicas, in_sync);
}

std::string topic(std::string_view name, int partitions, std::string_view configs, std::string_view isr = "1,2,3") {
  return fmt::format(
      "Topic: {0}\tPartitionCount: {1}\tReplicationFactor: 3\tConfigs: {2}\n"
      "\tTopic: {0}\tPartition: 0\tLeader: 1\tReplicas: 1,2,3\tIsr: {3}\n",
      name, partitions, configs, isr);
}

Output under_levels(const Files& files, const std::string& flags) {
  return Shell::weir("audit kafka --property no-loss --shrink 0 --time 200s --json " + flags + config_flags(files));
}

nlohmann::json cell_at(const Output& output, std::string_view level) {
  const nlohmann::json cells = output.json().at("guarantees");
  return *std::ranges::find_if(cells, [&](const nlohmann::json& cell) { return cell.at("level") == level; });
}

TEST_CASE_METHOD(Shell, "one replica in sync and two differ when a broker loses its disk", "[long]") {
  const std::string flags = "--seeds 1500 --set eligible.leader.replicas.version=1";
  const Output one = under_levels({{"server.properties", broker_with(3, 1)}}, flags);
  CHECK(cell_at(one, "restart").at("verdict") == "pass");
  CHECK(cell_at(one, "disk-loss").at("verdict") == "fail");
  CHECK(cell_at(under_levels({{"server.properties", broker_with(3, 2)}}, flags), "disk-loss").at("verdict") == "pass");

  const Output unlucky =
      under_levels({{"server.properties", broker_with(3, 2)}}, "--seeds 1 --set eligible.leader.replicas.version=0");
  CHECK_CONTAINS(cell_at(unlucky, "disk-loss").value("reason", ""), "last-replica-standing");

  const nlohmann::json mend = cell_at(one, "disk-loss").at("mend");
  CHECK(mend.at("edits").at(0).at("file") == "server.properties");
  CHECK(mend.at("edits").at(0).at("line") == 3);
  CHECK(mend.at("edits").at(0).at("key") == "min.insync.replicas");
  CHECK(mend.at("runs") >= cell_at(one, "disk-loss").at("runs"));
  CHECK(mend.at("availability").at(0).at("may_be_down") == 1);
}

TEST_CASE_METHOD(Shell, "the exit status and JUnit follow only what is required", "[long]") {
  const Files files{{"server.properties", broker_with(3, 2)}};
  const Output accepted = under_levels(files, "--seeds 200 --require no-loss@restart --junit a.xml");
  CHECK(cell_at(accepted, "power-loss").at("verdict") == "fail");
  CHECK(accepted.status == 0);
  CHECK_CONTAINS(contents("a.xml"), "no-loss under restart");
  CHECK_FALSE(contains(contents("a.xml"), "power-loss"));
  CHECK(under_levels(files, "--seeds 200 --require no-loss@restart --require no-loss@power-loss").status == 1);
  CHECK(under_levels(files, "--seeds 5 --require at-least-once@network").status == 3);
  CHECK(under_levels({{"server.properties", broker_with(3, 2) + "made.up=1\n"}}, "--seeds 5 --require no-loss@network")
            .status == 3);
}

TEST_CASE_METHOD(Shell, "processing is not said to hold where records are lost", "[long]") {
  const Output output = under_levels({{"p.properties", "acks=1"}, {"c.properties", sound_consumer}},
                                     "--property at-least-once --faults partition --seeds 60");
  REQUIRE(output.json().at("guarantees").at(0).at("verdict") == "fail");
  CHECK(output.json().at("guarantees").at(1).at("verdict") != "pass");
}

TEST_CASE_METHOD(Shell, "stop_one_of keeps the faults of a run to one node") {
  const std::string scenario = "protocol = 'kafka'\nfaults = ['restart', 'crash']\n";
  const auto most_stopped = [](const std::string& text) {
    write("a.toml", text + "[settings]\nbrokers = 3\n");
    std::ptrdiff_t most = 0;
    for (int seed = 1; seed <= 12; ++seed) {
      weir(fmt::format("replay a.toml --seed {} --history history", seed));
      most = std::max(most, std::ranges::count_if(std::array{0, 1, 2}, [history = contents("history")](int broker) {
                        return contains(history, fmt::format(R"("Died","actor":"broker-{}")", broker));
                      }));
    }
    return most;
  };
  CHECK(most_stopped(scenario) > 1);
  CHECK(most_stopped(scenario + "stop_one_of = ['broker']\n") == 1);
}

TEST_CASE_METHOD(Shell, "a requirement that names nothing is refused") {
  const std::string audit = "audit kafka --require ";
  CHECK_CONTAINS(refusal(audit + "no-loss"), "the levels are network, restart, disk-loss, power-loss");
  CHECK_CONTAINS(refusal(audit + "no-loss@restrat"), "restart");
  CHECK_CONTAINS(refusal(audit + "no-los@restart"), "no-loss");
  CHECK_CONTAINS(refusal(audit + "no-loss@restart --faults crash"), "faults of your own");
}

TEST_CASE_METHOD(Shell, "a mend is written as its file spells it and says what it costs", "[long]") {
  const Output output =
      under_levels({{"application.yml", "spring.kafka.producer.acks: 1\n"}}, "--faults crash --seeds 300");
  const nlohmann::json mend = cell_at(output, "these faults").at("mend");
  CHECK(mend.at("edits").at(0).at("sentence") == "In application.yml:1: set spring.kafka.producer.acks=all.");
  CHECK(mend.at("cost").at("ack_p50_ms").at("after") > mend.at("cost").at("ack_p50_ms").at("before"));
  CHECK(mend.at("cost").at("records_per_s").at("after") > 0);
}

TEST_CASE_METHOD(Shell, "a mend names only the levels under which it held", "[long]") {
  const std::string files = config_flags({{"s.properties", sound_broker}, {"p.properties", "acks=1"}});
  CHECK_CONTAINS(weir("audit kafka --property no-loss --seeds 200" + files).out,
                 "Under network and restart, with acks=all it held");
}

TEST_CASE_METHOD(Shell, "writes go on in the model with as many brokers down as the audit says", "[long]") {
  for (const auto& [replicas, in_sync] : {std::pair(3, 1), {3, 2}, {3, 3}, {2, 2}}) {
    const Files files{{"server.properties", broker_with(replicas, in_sync)}};
    const int spare = audit(files).json().at("availability").at(0).at("may_be_down");
    const auto fails_a_write = [&](int down) {
      std::string scenario = fmt::format(
          "protocol = 'kafka'\ndefaults = true\nfaults = []\nproperties = ['no-loss']\n[settings]\nbrokers = {}\n"
          "records = 40\nproduce_interval_us = 2000000\n'delivery.timeout.ms' = 40000\n",
          replicas);
      for (int broker = 0; broker < down; ++broker) {
        scenario +=
            fmt::format("[[timeline]]\nat = '5s'\nfault = 'crash'\nnodes = 'broker-{}'\nlasts = '300s'\n", broker);
      }
      write("down.toml", scenario);
      weir("replay down.toml --config server.properties --seed 1 --history history");
      return contains(contents("history"), "Failed");
    };
    CAPTURE(replicas, in_sync, spare);
    CHECK_FALSE(fails_a_write(spare));
    CHECK(fails_a_write(spare + 1));
  }
}

TEST_CASE_METHOD(Shell, "availability counts the controllers and the log of offsets") {
  const auto spare = [](const Files& files, std::size_t activity) {
    return audit(files).json().at("availability").at(activity).at("may_be_down");
  };
  CHECK(spare({{"s.properties", broker_with(3, 2)}}, 1) == 2);
  CHECK(spare({{"s.properties", broker_with(3, 2)}, {"p.properties", "acks=1"}}, 0) == 2);
  CHECK(spare({{"s.properties",
                broker_with(3, 1) + "process.roles=broker,controller\ncontroller.quorum.voters=1@a:1,2@b:1,3@c:1"}},
              0) == 1);
  CHECK(spare({{"s.properties", broker_with(3, 1) + "process.roles=broker,controller"}}, 0) == 1);
  CHECK(spare({{"s.properties", broker_with(2, 1) + "process.roles=broker,controller"}}, 0) == 0);
  CHECK(spare({{"s.properties", broker_with(5, 1) + "process.roles=broker,controller\n"
                                                    "controller.quorum.bootstrap.servers=a:1,b:1,c:1,d:1,e:1"}},
              0) == 2);
  CHECK(spare({{"s.properties", broker_with(3, 2) + "offsets.topic.replication.factor=1"},
               {"c.properties", sound_consumer}},
              2) == 0);
}

TEST_CASE_METHOD(Shell, "a thousand topics are judged as their few shapes") {
  std::string described = topic("__consumer_offsets", 50, "cleanup.policy=compact");
  for (int index = 0; index < 1000; ++index) {
    described += topic(fmt::format("t{}", index), 2 + (index % 30),
                       fmt::format("segment.bytes={},retention.ms={}00000000,min.insync.replicas={}", 1000 + index,
                                   1 + index, index % 100 == 7 ? 1 : 2));
  }
  const nlohmann::json groups = audit({{"topics.txt", described}}).json().at("groups");
  REQUIRE(groups.size() == 2);
  CHECK(groups[0].at("topics").size() == 990);
  CHECK(field_of(groups[1], "min.insync.replicas") == "1");
  CHECK(groups[1].at("topics").size() == 10);
}

TEST_CASE_METHOD(Shell, "one bad topic fails the cluster and a shrunken ISR is pointed out") {
  const std::string sound =
      topic("orders", 1, "min.insync.replicas=2") + topic("payments", 1, "min.insync.replicas=2", "1");
  CHECK(
      saying("topics.txt:4: payments has a shrunken ISR in 1 partition, down to 1 replica. With min.insync.replicas=2, "
             "writes with acks=all have stopped.",
             {{"topics.txt", sound}}) == 0);
  CHECK(saying("made.up", {{"topics.txt", sound + topic("logs", 1, "made.up=1")}}) == 3);
}

TEST_CASE_METHOD(Shell, "the harmless keys are listed on request and their values never") {
  const std::string audit =
      "audit kafka --faults none --seeds 1" + config_flags({{"p.properties", "acks=all\nssl.key.password=hunter2\n"}});
  CHECK_FALSE(contains(weir(audit).out, "ssl.key.password"));
  const std::string verbose = weir(audit + " --verbose").out;
  CHECK_CONTAINS(verbose, "ssl.key.password");
  CHECK_FALSE(contains(verbose, "hunter2"));
}

}  // namespace weir::test::audits::gates
