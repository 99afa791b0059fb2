#include "importer.hpp"

#include <fmt/format.h>

#include <sstream>
#include <weir/detail/spelling.hpp>

namespace weir::pulsar {
namespace {

using detail::ConfigDocument;
using detail::ConfigEntry;
using detail::Intake;

constexpr std::string_view ensemble_size = "managedLedgerDefaultEnsembleSize";
constexpr std::string_view write_quorum = "managedLedgerDefaultWriteQuorum";
constexpr std::string_view ack_quorum = "managedLedgerDefaultAckQuorum";
constexpr std::string_view deduplication = "brokerDeduplicationEnabled";

bool sets_variables(const detail::ConfigFile& file) {
  return file.path.ends_with(".env") || std::ranges::any_of(file.documents, [](const ConfigDocument& document) {
           return std::ranges::any_of(document, [](const ConfigEntry& entry) {
             return entry.key.starts_with("PULSAR_") || entry.key.starts_with("BK_");
           });
         });
}

/// Without what the Helm chart, a ConfigMap, an image's variables or a file for the whole client put before it.
std::string_view plain_key(std::string_view key) {
  for (const std::string_view prefix : {"broker.configData.", "bookkeeper.configData.", "data.", "PULSAR_PREFIX_",
                                        "BK_", "producer.", "consumer.", "client."}) {
    key.remove_prefix(key.starts_with(prefix) ? prefix.size() : 0);
  }
  return key;
}

void add_file(Intake& intake, detail::ConfigFile file) {
  // One file for the client may hold the keys of both its producer and its consumer.
  if (file.role == "client") {
    file.role.clear();
  }
  for (ConfigDocument document : file.documents) {
    const bool is_of_client = detail::last_entry(document, "serviceUrl") != nullptr;
    for (ConfigEntry& entry : document) {
      // The chart's one file is of every role, whichever was named.
      file.role = entry.key.find(".configData.") == std::string::npos ? file.role : "";
      entry.key = std::string(plain_key(entry.key));
      if (entry.key.starts_with("topic") && entry.value.find("non-persistent://") != std::string::npos) {
        detail::refuse(entry.where, "a non-persistent topic stores nothing, and the model has only persistent ones");
      }
    }
    std::erase_if(document, [&](const ConfigEntry& entry) {
      const bool is_aside = entry.key.starts_with("PULSAR_") || entry.key.starts_with("BOOKIE_") ||
                            (is_of_client && entry.key == "keepAliveIntervalSeconds");
      is_aside ? intake.count_harmless() : void();
      return is_aside;
    });
    intake.add_plain(file, document);
  }
  intake.require_recognised(file);
}

/// Pulsar reads a limit of 0 or less as none. One in a larger unit may have a fraction.
void pin_if_positive(Intake& intake, std::string_view key, std::string_view setting, double scale = 1) {
  const std::optional<Sourced> value = intake.take("broker", key);
  if (!value) {
    return;
  }
  std::istringstream text(value->text);
  double number = 0;
  if (!detail::trim(value->text).empty() && !(text >> number && (text >> std::ws).eof())) {
    detail::refuse(value->where, fmt::format("{} takes a number", key));
  }
  if (number > 0) {
    intake.pin(setting, {scale == 1 ? value->text : fmt::format("{:.0f}", number * scale), value->where});
  }
}

// The old spellings win where they are set, so they come before all other keys.
void read_limits(Intake& intake) {
  pin_if_positive(intake, "zooKeeperSessionTimeoutMillis", "metadataStoreSessionTimeoutMillis");
  pin_if_positive(intake, "zooKeeperOperationTimeoutSeconds", "metadataStoreOperationTimeoutSeconds");
  pin_if_positive(intake, "backlogQuotaDefaultLimitGB", "backlogQuotaDefaultLimitBytes", 1U << 30U);
  pin_if_positive(intake, "backlogQuotaDefaultLimitBytes", "backlogQuotaDefaultLimitBytes");
}

void read_servers(Intake& intake) {
  intake.assume("bookies", std::to_string(intake.value(ensemble_size) + 1), "an ensemble and a spare");
  if (intake.is("journalWriteData", "false") && intake.is("journalSyncData", "true")) {
    intake.note(intake.cite("journalWriteData") + " leaves journalSyncData nothing to sync.");
  }
}

// No search can show that consumers never fall so far behind.
void doubt_expiry(Intake& intake) {
  const auto doubt = [&](std::string_view key) {
    intake.doubt(key, {intake.cite(key) +
                           " drops messages once a subscription falls far enough behind; if yours never "
                           "do, say so with --harmless " +
                           std::string(key),
                       {"at-least-once"}});
  };
  if (intake.value("ttlDurationDefaultInSeconds") > 0) {
    doubt("ttlDurationDefaultInSeconds");
  }
  if (intake.value("backlogQuotaDefaultLimitBytes") > 0 &&
      intake.is("backlogQuotaDefaultRetentionPolicy", "consumer_backlog_eviction")) {
    doubt("backlogQuotaDefaultRetentionPolicy");
  }
}

void read_producer(Intake& intake) {
  if (const std::optional<std::string> where = intake.place_of("producer", "producerName")) {
    intake.pin("producerName", {"stable", *where});
  }
  if (const std::optional<std::string> where = intake.place_of("producer", "batcherBuilder");
      where && !intake.is_pinned("batcherBuilder")) {
    intake.doubt("batcherBuilder",
                 {*where + ": loadConf ignores batcherBuilder; say what the code sets with --set batcherBuilder=...",
                  {"stream-order", "processing-order", "replay"}});
  }
  if (intake.is(deduplication, "true") && intake.value("sendTimeoutMs") > 0) {
    intake.note(
        fmt::format("With {}, a send can fail although it was stored; deduplication does not cover the "
                    "application's sending it again.",
                    intake.cite("sendTimeoutMs")));
  }
}

void read_consumer(Intake& intake) {
  intake.place_of("consumer", "subscriptionName");
  if (const std::optional<std::string> where =
          intake.place_of("consumer", "deadLetterPolicy.initialSubscriptionName")) {
    intake.pin("initialSubscriptionName", {"audit", *where});
  }
  // With no queue, a consumer asks for one message at a time.
  if (const std::optional<Sourced> size = intake.take("consumer", "receiverQueueSize")) {
    intake.pin("receiverQueueSize", {size->text == "0" ? "1" : size->text, size->where});
  }
  if (const std::optional<Sourced> style = intake.flag("--commit-style")) {
    intake.pin("ack", *style);
  }
  intake.assume("consumers", "2", "enough for a failover");
  intake.assume("subscriptionType", "Exclusive", "the default");
  intake.assume("ack", "individual", "the application acknowledges each message; see --commit-style");
  if (intake.is("ack", "cumulative")) {
    intake.assume("on_failure", "redeliver", "after a failure, the application asks for all that is unacknowledged");
  }
  if (intake.is("retryEnable", "true")) {
    intake.assume("maxRedeliverCount", "16", "retryEnable implies it");
  }
  const bool is_shared = intake.is("subscriptionType", "Shared") || intake.is("subscriptionType", "Key_Shared");
  if (intake.is_pinned("maxRedeliverCount") && !is_shared) {
    intake.warn(fmt::format("{} sends nothing to a dead-letter topic under {}.", intake.cite("maxRedeliverCount"),
                            intake.cite("subscriptionType")));
  } else if (intake.is_pinned("maxRedeliverCount")) {
    intake.assume("poison_every", "20", "some messages always fail, which is what a dead-letter policy is for");
  }
  doubt_expiry(intake);
}

detail::Imported import(const Protocol& protocol, const detail::ImportRequest& request) {
  Intake intake(protocol, request, vocabulary());
  // Variables override a file, whichever is named first.
  std::vector<detail::ConfigFile> files = request.files;
  std::ranges::stable_partition(files, std::not_fn(sets_variables));
  for (const detail::ConfigFile& file : files) {
    add_file(intake, file);
  }
  read_limits(intake);
  std::string system = take_versions(intake);
  read_servers(intake);
  read_producer(intake);
  std::vector<std::string_view> shown{ensemble_size,      write_quorum,      ack_quorum,
                                      "journalWriteData", "journalSyncData", "dataIntegrityChecking",
                                      deduplication,      "sendTimeoutMs"};
  if (intake.has("consumer") || intake.flag("--commit-style") || intake.flag("consumers")) {
    read_consumer(intake);
    shown.emplace_back("subscriptionInitialPosition");
  } else {
    intake.assume("consumers", "0", "no consumer's settings were given");
  }
  return std::move(intake).finish(std::move(system), std::move(shown));
}

}  // namespace

const detail::Importer& importer() {
  static const detail::Importer pulsar{
      .import = import,
      .workload = {"partitions", "producers", "records", "keys", "produce_interval_us", "send", "join_interval_ms",
                   "leave_after_ms", "processing_time_us", "poison_every", "network.latency_us", "disk.sync_us"},
      .guarantees = {"no-loss", "stored-once", "stream-order", "at-least-once", "processing-order", "dead-letter",
                     "bounded-attempts"},
      .remedies = {{deduplication, "true", {"stored-once"}},
                   {"journalWriteData", "true"},
                   {"journalSyncData", "true"},
                   {"dataIntegrityChecking", "true"},
                   {"dataIntegrityStampMissingCookies", "true"},
                   {ack_quorum, "2", {}, true},
                   {write_quorum, "2", {}, true},
                   {write_quorum, "3", {}, true},
                   {ensemble_size, "2", {}, true},
                   {ensemble_size, "3", {}, true},
                   {"producerName", "generated"},
                   {"initialSubscriptionName", "audit", {"at-least-once", "dead-letter"}},
                   {"ttlDurationDefaultInSeconds", "0", {"at-least-once", "dead-letter"}},
                   {"backlogQuotaDefaultRetentionPolicy", "producer_request_hold", {"at-least-once", "dead-letter"}},
                   {"retryEnable", "true", {"bounded-attempts"}},
                   {"--commit-style", "individual", {"at-least-once", "dead-letter"}},
                   {"batchingEnabled", "false", {"processing-order", "stream-order"}},
                   {"subscriptionType", "Exclusive", {"processing-order"}},
                   {"--broker-version", "5.0"},
                   {"--client-version", "5.0"}}};
  return pulsar;
}

}  // namespace weir::pulsar
