// One client with values of its own, as `producer-1.acks`.
#include "cli/shell.hpp"

namespace weir::test::own_settings {

TEST_CASE_METHOD(Shell, "of two producers only the one with acks=1 loses a record", "[long]") {
  write("mixed.toml", "protocol = 'kafka'\n[settings]\nconsumers = 0\n[settings.producer-1]\nacks = 1\n");
  CHECK_CONTAINS(weir("run mixed.toml --seeds 300").out, "no-loss (only acks=all waits");
  for (const std::string seed : {"1", "10000", "20000"}) {
    const Output found = weir("run mixed.toml --property no-loss --json --shrink 200ms --seed " + seed);
    CHECK_CONTAINS(found.json().at("failures").at(0).at("sentence"), "producer-1/");
    const std::string file = found.failure_file();
    CHECK_CONTAINS(contents(file), R"("producer-1.enable.idempotence" = "false")");
    CHECK(weir("replay --json " + file).json().at("diverged") == false);
  }
}

TEST_CASE_METHOD(Shell, "the checker takes a client's own values", "[long]") {
  const std::string check = "check kafka --set producer-0.acks=1 --property no-loss --json";
  CHECK(weir(check).status == 1);
  CHECK(weir(check).json().at("bounds").at("settings").at("producer-0.acks") == "1");
}

TEST_CASE_METHOD(Shell, "clients that differ pass what all of their settings promise", "[long]") {
  CHECK(weir("run kafka --set consumer-0.session.timeout.ms=6000 --set consumer-1.session.timeout.ms=60000 "
             "--set producer-1.acks=0 --set producer-0.request.timeout.ms=500 --seeds 1500")
            .status == 0);
  CHECK(weir("run pulsar --set consumer-1.ackTimeoutMillis=1000 --set producer-1.batchingEnabled=false --seeds 1500")
            .status == 0);
}

TEST_CASE_METHOD(Shell, "the mend that an audit offers reaches a client with a value of its own", "[long]") {
  write("server.properties", "default.replication.factor=3\nmin.insync.replicas=2\n");
  const Output audit = weir(
      "audit kafka --config server.properties --set producer-1.acks=1 --property no-loss --faults partition,disconnect "
      "--seeds 300 --json");
  CHECK(audit.status == 1);
  CHECK(audit.json().at("guarantees").at(0).at("mend").at("changes") == nlohmann::json{"acks=all"});
}

TEST_CASE_METHOD(Shell, "a value that one client cannot have is refused with the reason") {
  const auto [flags, reason] = GENERATE(table<std::string, std::string>({
      {"--set producer-1.acks=1 --set producers=1", "there is no producer-1 with producers=1"},
      {"--set producer-0.brokers=1", "producer-0 cannot have a value of its own for brokers"},
      {"--set consumer-0.acks=1", "consumer-0 cannot have a value of its own for acks"},
      {"--set producer-0.akcs=1", "acks"},
      {"--set producer-0.acks=2", "producer-0.acks cannot be '2'"},
      {"--set producer-100.acks=1", "producer-100.acks"},
      {"--set producer-0.acks=1 --set enable.idempotence=true", "producer-0: Kafka refuses enable.idempotence"},
      {"--set consumer-0.session.timeout.ms=9000 --set group.protocol=consumer", "under group.protocol=consumer"},
  }));
  const Output output = weir("run kafka " + flags);
  CHECK(output.status == 2);
  CHECK_CONTAINS(output.err, reason);
}

}  // namespace weir::test::own_settings
