// The verdicts of Pulsar and Zerobus are those of their real releases and files.
#include "cli/shell.hpp"

namespace weir::test::releases {

struct Files : Shell {
  /// The broken property, or else the verdict.
  static std::string verdict(const std::string& line, const std::string& file = "",
                             const std::string& name = "a.conf") {
    write(name, file);
    const Output output = weir(line + " --json" + (file.empty() ? "" : " --config " + name));
    if (output.status == 2) {
      return output.err;
    }
    const nlohmann::json report = output.json();
    return report.at("verdict") == "fail" ? report.at("failures").at(0).at("property") : report.at("verdict");
  }

  static std::string setting(const std::string& line, const std::string& file, const std::string& name) {
    write("a.conf", file);
    const nlohmann::json report =
        weir("audit " + line + " --config a.conf --faults none --property no-loss --seeds 1 --json").json();
    for (const nlohmann::json& row : report.at("settings")) {
      if (row.at("name") == name) {
        return row.at("value");
      }
    }
    return "not shown";
  }
};

TEST_CASE_METHOD(Files, "Pulsar's open bugs show unless every fix is asked for", "[long]") {
  const auto [line, file, property] = GENERATE(table<std::string, std::string, std::string>({
      {"--faults bookie-error", "managedLedgerDefaultEnsembleSize=3", "no-loss"},
      {"--faults drop", "brokerDeduplicationEnabled=true", "stored-once"},
      {"--faults drop --broker-version 5.1", "brokerDeduplicationEnabled=true", "stored-once"},
      {"--faults processing-fails --commit-style cumulative", "subscriptionName=s", "at-least-once"},
  }));
  const std::string run = "run pulsar --seeds 300 --property " + property + " " + line;
  CHECK(verdict(run, file) == property);
  CHECK(verdict(run + " --fixed", file) == "pass");
}

TEST_CASE_METHOD(Files, "a wiped bookie is safe only with both settings and a version that has them", "[long]") {
  const std::string run = "run pulsar --seeds 300 --property no-loss --faults disk-loss";
  const std::string both = "dataIntegrityChecking=true\ndataIntegrityStampMissingCookies=true\n";
  CHECK(verdict(run, both) == "pass");
  CHECK(verdict(run, "dataIntegrityChecking=true") == "no-loss");
  CHECK(verdict(run + " --broker-version 2.10", both) == "no-loss");
  CHECK(verdict(run, both + "autoRecoveryDaemonEnabled=true") == "inconclusive");
}

TEST_CASE_METHOD(Files, "KEY_BASED breaks the order of a stream without any fault") {
  CHECK(verdict("run pulsar --defaults --set batcherBuilder=KEY_BASED --set produce_interval_us=50 --faults none "
                "--property stream-order --seeds 1") == "stream-order");
}

TEST_CASE_METHOD(Files, "only the retry topic keeps the attempts at a message within their limit", "[long]") {
  const std::string run =
      "run pulsar --defaults --set subscriptionInitialPosition=Earliest --set subscriptionType=Shared --set "
      "maxRedeliverCount=2 --set poison_every=5 --set records=20 --set negativeAckRedeliveryDelayMicros=1000000 "
      "--faults disconnect,restart --seeds 100";
  CHECK(verdict(run) == "bounded-attempts");
  CHECK(verdict(run + " --set retryEnable=true") == "pass");
  CHECK(verdict("run pulsar --faults disconnect --seeds 300",
                "subscriptionType=Shared\ndeadLetterPolicy.maxRedeliverCount=2\nbrokerDeduplicationEnabled=true") ==
        "bounded-attempts");
}

TEST_CASE_METHOD(Files, "what a policy takes from a subscription is lost but what waits in its queue is not",
                 "[long]") {
  const std::string slow =
      "run pulsar --defaults --set subscriptionInitialPosition=Earliest --set processing_time_us=5000000 --faults none "
      "--property at-least-once --seeds 1 --set ";
  const std::string policy = GENERATE("ttlDurationDefaultInSeconds=10",
                                      "backlogQuotaDefaultLimitBytes=5000 --set "
                                      "backlogQuotaDefaultRetentionPolicy=consumer_backlog_eviction");
  CHECK(verdict(slow + policy + " --set receiverQueueSize=1") == "at-least-once");
  CHECK(verdict(slow + policy) == "pass");
}

TEST_CASE_METHOD(Files, "a dead letter that no subscription keeps is lost", "[long]") {
  const std::string run = "run pulsar --property dead-letter --faults restart --seeds 200";
  const std::string policy = "subscriptionType=Shared\ndeadLetterPolicy.maxRedeliverCount=1\n";
  CHECK(verdict(run, policy) == "dead-letter");
  CHECK(verdict(run, policy + "deadLetterPolicy.initialSubscriptionName=s") == "pass");
}

TEST_CASE_METHOD(Files, "a Pulsar key that may matter gets no pass and one that cannot does") {
  const std::string run = "run pulsar --seeds 5 --property at-least-once --faults none --commit-style individual";
  const std::string key =
      GENERATE("subscriptionExpirationTimeMinutes=5", "ttlDurationDefaultInSeconds=86400",
               "managedLedgerAddEntryTimeoutSeconds=5", "bookkeeper_delayEnsembleChange=true",
               "managedLedgerNewSetting=1", "brokerDeleteInactiveTopicsMode=delete_when_subscriptions_caught_up");
  const std::string stock =
      "clusterName=a\nloadBalancerEnabled=true\nmaxUnackedMessagesPerSubscription=200000\nbacklogQuotaDefaultLimitGB=-"
      "1\n"
      "managedLedgerDefaultMarkDeleteRateLimit=1.0\nautoRecoveryDaemonEnabled=true\njournalMaxSizeMB=2048\n";
  CHECK(verdict(run, stock) == "pass");
  CHECK(verdict(run, stock + key) == "inconclusive");
}

TEST_CASE_METHOD(Files, "the settings in Pulsar's Helm values are read", "[long]") {
  const std::string run = "run pulsar --seeds 300 --property no-loss --faults power-loss";
  CHECK(verdict(run, R"(bookkeeper: {configData: {journalSyncData: "false"}})", "a.yml") == "no-loss");
  CHECK(verdict(run, R"(bookkeeper: {configData: {journalSyncData: "true"}})", "a.yml") == "pass");
  CHECK(verdict(run, R"({clusterName: a, bookkeeperX: {journalSyncData: "false"}})", "a.yml") == "inconclusive");
}

TEST_CASE_METHOD(Files, "Pulsar's values are taken as they are and its defaults go by version") {
  const std::string rate = "managedLedgerDefaultMarkDeleteRateLimit";
  CHECK(setting("pulsar", rate + "=0.1", rate) == "0.1");
  CHECK(setting("pulsar", "backlogQuotaDefaultLimitGB=0.5", "backlogQuotaDefaultLimitBytes") == "536870912");
  CHECK(setting("pulsar", "defaultRetentionTimeInMinutes=5", "defaultRetentionTimeInMinutes") == "5");
  CHECK(setting("pulsar --broker-version 4.0", "batchIndexAckEnabled=true", "batchIndexAckEnabled") == "false");
  CHECK(setting("pulsar --client-version 4.0", "subscriptionName=s", "batchIndexAckEnabled") == "false");
  CHECK(setting("pulsar --client-version 4.0", "batchIndexAckEnabled=true", "batchIndexAckEnabled") == "true");
  CHECK_CONTAINS(verdict("audit pulsar", "managedLedgerDefaultWriteQuorum=3"), "BookKeeper refuses");
  CHECK_CONTAINS(verdict("audit pulsar --broker-version 4.16.6", "clusterName=a"), "not a release");
  CHECK_CONTAINS(verdict("run pulsar --set " + rate + "=0.0000001"), "up to 6 decimals");
}

TEST_CASE_METHOD(Files, "a Zerobus SDK has the defaults and the bugs of its version") {
  const std::string run = "run zerobus --faults stale-acks --property cumulative-ack --seeds 200";
  CHECK(verdict(run) == "pass");
  CHECK(verdict(run + " --client-version 2.11") == "pass");
  CHECK(verdict(run + " --client-version 1.0.1") == "cumulative-ack");
  CHECK(verdict(run + " --client python --client-version 1.9", "recovery=true") == "cumulative-ack");
  CHECK(setting("zerobus --client python --client-version 1.1.0", "recovery=true", "recovery_retries") == "3");
  CHECK(setting("zerobus --client java", "recovery=true", "max_inflight_requests") == "50000");
  CHECK(setting("zerobus --client python", "recovery=true", "recovery_retries") == "4");
  CHECK_CONTAINS(verdict(run + " --client-version 7.3"), "from 1.0.0 to 3.1.1");
  CHECK_CONTAINS(verdict(run + " --client-version 2.11", "stream_type=persistent"), "2.12 or later");
}

}  // namespace weir::test::releases
