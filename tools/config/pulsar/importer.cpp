#include "importer.hpp"

#include <fmt/format.h>

#include <sstream>
#include <weir/detail/spelling.hpp>

namespace weir::pulsar {
namespace {

using detail::ConfigDocument;
using detail::ConfigEntry;
using detail::ConfigImport;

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

/// Without what the Helm chart, an image's variables or a file for the whole client put before it.
std::string_view plain_key(std::string_view key) {
  for (const std::string_view prefix :
       {"broker.configData.", "bookkeeper.configData.", "PULSAR_PREFIX_", "BK_", "producer.", "consumer.", "client."}) {
    key.remove_prefix(key.starts_with(prefix) ? prefix.size() : 0);
  }
  return key;
}

/// What the files say beside their settings.
struct Deployment {
  std::optional<Sourced> version;
  ConfigDocument counts;
};

/// Terraform can describe many, and none of them overrides another.
void keep_chosen(const ConfigImport& config, detail::ConfigFile& file) {
  const auto is_of = [](std::string_view type) {
    return [=](const ConfigDocument& one) { return text_at(one, "resource") == type; };
  };
  std::erase_if(file.documents, std::not_fn(has_policies));
  if (const std::optional<Sourced> chosen = config.flag("--topic")) {
    std::vector<std::string> labels;
    std::ranges::transform(file.documents, std::back_inserter(labels),
                           [](const ConfigDocument& one) { return text_at(one, "label"); });
    detail::find_named(labels, *chosen, "resource", std::identity{});
    const bool is_topic = is_of("pulsar_topic")(
        file.documents[static_cast<std::size_t>(std::ranges::find(labels, chosen->text) - labels.begin())]);
    std::erase_if(file.documents, [&](const ConfigDocument& one) {
      return text_at(one, "label") != chosen->text && (!is_topic || is_of("pulsar_topic")(one));
    });
  }
  for (const std::string_view type : {"pulsar_namespace", "pulsar_topic"}) {
    if (std::ranges::count_if(file.documents, is_of(type)) > 1) {
      detail::refuse(file.path,
                     fmt::format("this has more than one {}; choose one by its resource's name with --topic", type));
    }
  }
}

void add_file(ConfigImport& config, detail::ConfigFile file, Deployment& deployment) {
  if (file.format == "terraform" && !file.documents.empty()) {
    keep_chosen(config, file);
  }
  if (file.role == "namespace" || file.role == "topic" || std::ranges::any_of(file.documents, has_policies)) {
    for (const ConfigDocument& document : file.documents) {
      add_policies(config, document, file.role);
    }
    config.require_recognised(file, std::ranges::any_of(file.documents, has_policies));
    return;
  }
  // One file for the client may hold the keys of both its producer and its consumer.
  if (file.role == "client") {
    file.role.clear();
  }
  bool is_known = false;
  for (ConfigDocument document : file.documents) {
    const bool is_of_client = detail::last_entry(document, "serviceUrl") != nullptr;
    const ConfigDocument counts = take_under(document, count_prefix);
    append(deployment.counts, counts);
    const std::optional<Sourced> version = release_in_image(take_at(document, "image").value_or(Sourced{}));
    deployment.version = version ? version : deployment.version;
    is_known = is_known || version || !counts.empty();
    if (!counts.empty()) {
      config.set_home("broker", {file.path, "broker.configData."});
      config.set_home("bookie", {file.path, "bookkeeper.configData."});
    }
    if (text_at(document, "kind") == "ConfigMap") {
      document = under(document, "data.");
    }
    for (ConfigEntry& entry : document) {
      entry.key = std::string(plain_key(entry.key));
      if (entry.key.starts_with("topic") && entry.value.find("non-persistent://") != std::string::npos) {
        detail::refuse(entry.where, "a non-persistent topic stores nothing, and the model has only persistent ones");
      }
    }
    std::erase_if(document, [&](const ConfigEntry& entry) {
      const bool is_aside = entry.key.starts_with("PULSAR_") || entry.key.starts_with("BOOKIE_") ||
                            (is_of_client && entry.key == "keepAliveIntervalSeconds");
      is_aside ? config.count_harmless(entry) : void();
      return is_aside;
    });
    config.add_plain(file, document);
  }
  config.require_recognised(file, is_known);
}

/// Pulsar reads a limit of 0 or less as none. One in a larger unit may have a fraction.
void pin_if_positive(ConfigImport& config, std::string_view key, std::string_view setting, double scale = 1) {
  const std::optional<Sourced> value = config.take("broker", key);
  if (!value) {
    return;
  }
  std::istringstream text(value->text);
  double number = 0;
  if (!detail::trim(value->text).empty() && !(text >> number && (text >> std::ws).eof())) {
    detail::refuse(value->where, fmt::format("{} takes a number", key));
  }
  if (number > 0) {
    config.pin(setting, {scale == 1 ? value->text : fmt::format("{:.0f}", number * scale), value->where});
  }
}

// The old spellings win where they are set, so they come before all other keys.
void read_limits(ConfigImport& config) {
  pin_if_positive(config, "zooKeeperSessionTimeoutMillis", "metadataStoreSessionTimeoutMillis");
  pin_if_positive(config, "zooKeeperOperationTimeoutSeconds", "metadataStoreOperationTimeoutSeconds");
  pin_if_positive(config, "backlogQuotaDefaultLimitGB", "backlogQuotaDefaultLimitBytes", 1U << 30U);
  pin_if_positive(config, "backlogQuotaDefaultLimitBytes", "backlogQuotaDefaultLimitBytes");
}

// A write needs a whole ensemble, if need be a new one. An entry may be on no more bookies than have acknowledged it.
void work_out_availability(ConfigImport& config) {
  const auto nodes = [&](std::string_view kind) {
    return fmt::format("{}{} {}", config.is_pinned(kind) ? "the " : "an assumed ", config.value(kind), kind);
  };
  const std::int64_t ensemble = config.value(ensemble_size);
  const std::int64_t bookies = config.is_pinned("bookies") ? config.value("bookies") : ensemble + 1;
  config.tolerate({"writes", "bookie", std::max<std::int64_t>(bookies - ensemble, 0),
                   fmt::format("a ledger needs {} of {}{} bookies", ensemble,
                               config.is_pinned("bookies") ? "the " : "an assumed ", bookies)});
  config.tolerate({"reads", "bookie", config.value(ack_quorum) - 1,
                   fmt::format("an entry may be on only {}, its ack quorum", config.value(ack_quorum))});
  config.tolerate({"writes and reads", "broker", config.value("brokers") - 1,
                   fmt::format("any of {} can own a topic", nodes("brokers"))});
}

void read_servers(ConfigImport& config, const Deployment& deployment) {
  for (const auto& [setting, count, where] : deployment.counts) {
    config.pin(setting, {count, where});
  }
  if (config.is_pinned("bookies") && config.value("bookies") < config.value(ensemble_size)) {
    detail::refuse({}, fmt::format("BookKeeper creates no ledger: {} is above {}", config.cite(ensemble_size),
                                   config.cite("bookies")));
  }
  work_out_availability(config);
  config.cap("brokers", 3);
  if (config.is_pinned("bookies")) {
    config.cap("bookies", config.value(ensemble_size) + 1);
  }
  config.assume("bookies", std::to_string(config.value(ensemble_size) + 1), "an ensemble and a spare");
  if (constexpr std::string_view key = "autoRecoveryDaemonEnabled"; config.is_pinned(key) && config.is(key, "true")) {
    config.doubt(key, {config.cite(key) + " is not modelled for a bookie that returns without its disk",
                       {"no-loss", "at-least-once"},
                       {"disk-loss"}});
  }
  if (config.is("journalWriteData", "false") && config.is("journalSyncData", "true")) {
    config.note(config.cite("journalWriteData") + " leaves journalSyncData nothing to sync.");
  }
}

// No search can show that consumers never fall so far behind.
void doubt_expiry(ConfigImport& config) {
  const auto doubt = [&](std::string_view key) {
    config.doubt(key, {config.cite(key) +
                           " drops messages once a subscription falls far enough behind; if yours never "
                           "do, say so with --harmless " +
                           std::string(key),
                       {"at-least-once"}});
  };
  if (config.value("ttlDurationDefaultInSeconds") > 0) {
    doubt("ttlDurationDefaultInSeconds");
  }
  if (config.value("backlogQuotaDefaultLimitBytes") > 0 &&
      config.is("backlogQuotaDefaultRetentionPolicy", "consumer_backlog_eviction")) {
    doubt("backlogQuotaDefaultRetentionPolicy");
  }
}

void read_producer(ConfigImport& config) {
  if (const std::optional<std::string> where = config.place_of("producer", "producerName")) {
    config.pin("producerName", {"stable", *where});
  }
  if (const std::optional<std::string> where = config.place_of("producer", "batcherBuilder");
      where && !config.is_pinned("batcherBuilder")) {
    config.doubt("batcherBuilder",
                 {*where + ": loadConf ignores batcherBuilder; say what the code sets with --set batcherBuilder=...",
                  {"stream-order", "processing-order", "replay"}});
  }
  if (config.is(deduplication, "true") && config.value("sendTimeoutMs") > 0) {
    config.note(
        fmt::format("With {}, a send can fail although it was stored; deduplication does not cover the "
                    "application's sending it again.",
                    config.cite("sendTimeoutMs")));
  }
}

void read_consumer(ConfigImport& config) {
  config.place_of("consumer", "subscriptionName");
  if (const std::optional<std::string> where =
          config.place_of("consumer", "deadLetterPolicy.initialSubscriptionName")) {
    config.pin("initialSubscriptionName", {"audit", *where});
  }
  // With no queue, a consumer asks for one message at a time.
  if (const std::optional<Sourced> size = config.take("consumer", "receiverQueueSize")) {
    config.pin("receiverQueueSize", {size->text == "0" ? "1" : size->text, size->where});
  }
  if (const std::optional<Sourced> style = config.flag("--commit-style")) {
    config.pin("ack", *style);
  }
  config.assume("consumers", "2", "enough for a failover");
  config.assume("subscriptionType", "Exclusive", "the default");
  config.assume("ack", "individual", "the application acknowledges each message; see --commit-style");
  if (config.is("ack", "cumulative")) {
    config.assume("on_failure", "redeliver", "after a failure, the application asks for all that is unacknowledged");
  }
  if (config.is("retryEnable", "true")) {
    config.assume("maxRedeliverCount", "16", "retryEnable implies it");
  }
  const bool is_shared = config.is("subscriptionType", "Shared") || config.is("subscriptionType", "Key_Shared");
  if (config.is_pinned("maxRedeliverCount") && !is_shared) {
    config.warn(fmt::format("{} sends nothing to a dead-letter topic under {}.", config.cite("maxRedeliverCount"),
                            config.cite("subscriptionType")));
  } else if (config.is_pinned("maxRedeliverCount")) {
    config.assume("poison_every", "20", "some messages always fail, which is what a dead-letter policy is for");
  }
  doubt_expiry(config);
}

detail::Imported import(const Protocol& protocol, const detail::ImportRequest& request) {
  ConfigImport config(protocol, request, vocabulary());
  // Variables override a file, whichever is named first.
  std::vector<detail::ConfigFile> files = request.files;
  std::ranges::stable_partition(files, std::not_fn(sets_variables));
  Deployment deployment;
  for (const detail::ConfigFile& file : files) {
    add_file(config, file, deployment);
  }
  if (config.flag("--topic") && std::ranges::count(files, "terraform", &detail::ConfigFile::format) == 0) {
    detail::refuse("--topic", "for Pulsar this chooses among Terraform's resources, and none was given");
  }
  read_limits(config);
  std::string system = take_versions(config, deployment.version);
  read_servers(config, deployment);
  read_producer(config);
  std::vector<std::string_view> shown{ensemble_size,      write_quorum,      ack_quorum,
                                      "journalWriteData", "journalSyncData", "dataIntegrityChecking",
                                      deduplication,      "sendTimeoutMs"};
  if (config.has("consumer") || config.flag("--commit-style") || config.flag("consumers")) {
    read_consumer(config);
    shown.emplace_back("subscriptionInitialPosition");
  } else {
    config.leave_out_consumers();
  }
  return std::move(config).finish(std::move(system), std::move(shown));
}

}  // namespace

const detail::Importer& importer() {
  using enum detail::Remedy::Kind;
  static const detail::Importer pulsar{
      .import = import,
      .unwrap = unwrap,
      .servers = {"broker", "bookie"},
      .light_load = {{"records", "300"},
                     {"produce_interval_us", "10000"},
                     {"processing_time_us", "10"},
                     {"poison_every", "unset"}},
      .full_load = {{"records", "5000"},
                    {"produce_interval_us", "1"},
                    {"processing_time_us", "10"},
                    {"poison_every", "unset"}},
      .workload = {"partitions", "producers", "records", "keys", "produce_interval_us", "send", "join_interval_ms",
                   "leave_after_ms", "processing_time_us", "poison_every", "network.latency_us", "disk.sync_us"},
      .guarantees = {"no-loss", "stored-once", "stream-order", "at-least-once", "processing-order", "dead-letter",
                     "bounded-attempts", "ack-receipt"},
      .remedies = {{deduplication, "true", {"stored-once"}},
                   {"journalWriteData", "true"},
                   {"journalSyncData", "true"},
                   {"dataIntegrityChecking", "true"},
                   {"dataIntegrityStampMissingCookies", "true"},
                   {ack_quorum, "2", {}, floor},
                   {write_quorum, "2", {}, floor},
                   {write_quorum, "3", {}, floor},
                   {ensemble_size, "2", {}, floor},
                   {ensemble_size, "3", {}, floor},
                   {"producerName", "generated", {}, application, "give the producer no name of its own"},
                   {"initialSubscriptionName",
                    "audit",
                    {"at-least-once", "dead-letter"},
                    application,
                    "give the dead-letter policy an initial subscription"},
                   {"ttlDurationDefaultInSeconds", "0", {"at-least-once", "dead-letter"}},
                   {"backlogQuotaDefaultRetentionPolicy", "producer_request_hold", {"at-least-once", "dead-letter"}},
                   {"retryEnable", "true", {"bounded-attempts"}},
                   {"--commit-style",
                    "individual",
                    {"at-least-once", "dead-letter"},
                    application,
                    "acknowledge each message by itself"},
                   {"batchingEnabled", "false", {"processing-order", "stream-order"}},
                   {"subscriptionType", "Exclusive", {"processing-order"}},
                   {"--broker-version", "5.0", {}, upgrade, "upgrade the brokers and bookies to Pulsar 5.0"},
                   {"--client-version", "5.0", {}, upgrade, "upgrade the client to 5.0"}},
      .chores = {{"a rolling restart of the brokers", "restart", "broker"},
                 {"a rolling restart of the bookies", "restart", "bookie"},
                 {"an unloaded topic", "unload-topic"},
                 {"the loss of a bookie", "lose-bookie"},
                 {"an added partition",
                  "add-partitions",
                  {},
                  "key-order",
                  {{"autoUpdatePartitionsIntervalSeconds", "1"},
                   {"partitions", "2"},
                   {"keys", "5"},
                   {"processing_time_us", "900000"}}}}};
  return pulsar;
}

}  // namespace weir::pulsar
