// The cluster that the files give, what is assumed of it, and what the model leaves out of it.
#include <fmt/format.h>

#include <weir/detail/spelling.hpp>

#include "config.hpp"

namespace weir::kafka {
namespace {

using detail::ConfigImport;

constexpr std::string_view replicas_key = "default.replication.factor";
constexpr std::string_view in_sync_key = "min.insync.replicas";
constexpr std::string_view unclean_key = "unclean.leader.election.enable";
constexpr std::int64_t usual_replicas = 3;
constexpr std::int64_t usual_in_sync = 2;

/// Kafka's own default is one replica, with which nothing can fail over.
void assume_usual_cluster(ConfigImport& config, const Surroundings& surroundings) {
  constexpr std::string_view reason = "a usual production cluster";
  if (surroundings.has_brokers_file) {
    return;
  }
  if (!config.has(role::topic)) {
    // Some failures need a second partition.
    config.assume("num.partitions", "2", reason);
  }
  const bool assumes_in_sync = !config.has(role::topic) && !config.is_pinned(in_sync_key);
  if (config.is_pinned(replicas_key) && !assumes_in_sync) {
    return;
  }
  const std::int64_t brokers = config.is_pinned("brokers") ? config.value("brokers") : std::int64_t{unlimited};
  config.assume(replicas_key, std::to_string(std::min(std::max(usual_replicas, config.value(in_sync_key)), brokers)),
                reason);
  if (assumes_in_sync) {
    config.assume(in_sync_key, std::to_string(std::min(usual_in_sync, config.value(replicas_key))), reason);
  }
  config.note(fmt::format("No broker's file was given, so {} is assumed, with {}={} and {}={}.", reason, replicas_key,
                          config.value(replicas_key), in_sync_key, config.value(in_sync_key)));
}

/// The faults under which it matters how many brokers have a record.
std::vector<std::string_view> faults_that_erase(const ConfigImport& config) {
  return config.value("flush.messages") == 1 ? std::vector<std::string_view>{"disk-loss"}
                                             : std::vector<std::string_view>{"disk-loss", "power-loss"};
}

std::vector<std::string_view> faults_that_depose() {
  return {"partition", "pause", "restart", "crash", "power-loss", "disk-loss"};
}

/// Most topics are created with a number of their own, and some settings make sense only if it is above one.
void doubt_single_replica(ConfigImport& config, const Surroundings& surroundings) {
  const detail::ConfigDocument entries = config.entries_of(role::broker);
  const detail::ConfigEntry* const creates = detail::last_entry(entries, "auto.create.topics.enable");
  const bool suggests_more = config.value(in_sync_key) > 1 || config.is(unclean_key, "true") ||
                             (creates != nullptr && detail::matches("false", creates->value)) ||
                             surroundings.brokers.value_or(Sourced{"1"}).text != "1";
  if (suggests_more && !config.is_pinned(replicas_key)) {
    config.doubt(replicas_key,
                 {"no file says how many replicas the topic has, and with Kafka's default of one no leader "
                  "can change; describe the topic, or set default.replication.factor",
                  {},
                  faults_that_depose()});
  }
}

// A controller gives a new topic its replicas, and with eligible leader replicas makes its own min.insync.replicas the
// cluster's.
void doubt_controllers_share(ConfigImport& config, const Surroundings& surroundings) {
  std::string keys;
  for (const auto& [key, topics_key] :
       {std::pair(replicas_key, "replication.factor"), {in_sync_key, "min.insync.replicas"}}) {
    const detail::ConfigEntry* const own = detail::last_entry(surroundings.controller, key);
    const std::uint64_t controllers = own != nullptr ? detail::parse_count(own->value).value_or(1) : 1;
    if (!config.flag(key) && !config.has(role::topic, topics_key) && std::cmp_less(controllers, config.value(key))) {
      keys += fmt::format("{}{}", keys.empty() ? "" : " and ", key);
    }
  }
  if (surroundings.lone_broker && !keys.empty()) {
    config.doubt("process.roles",
                 {fmt::format("{}: with process.roles=broker, the controller's file can decide {}; {}",
                              *surroundings.lone_broker, keys,
                              surroundings.controller.empty() ? "give that file too, or the topic's description"
                                                              : "it has less, so give the topic's description"),
                  {},
                  faults_that_erase(config)});
  }
}

void doubt_transaction_log(ConfigImport& config, bool has_transactions) {
  for (const auto& [key, least] : {std::pair("transaction.state.log.replication.factor", usual_replicas),
                                   {"transaction.state.log.min.isr", usual_in_sync}}) {
    const std::optional<Sourced> given = config.take(role::broker, key);
    if (given && std::cmp_less(detail::parse_count(given->text).value_or(0), least) &&
        (has_transactions || !config.has(role::producer))) {
      config.doubt(key, {fmt::format("{}: {} is not modelled, and the model assumes {} or more{}", given->where, key,
                                     least, has_transactions ? "" : "; it bears on a producer that has transactions"),
                         {},
                         {"disk-loss"}});
    }
  }
}

/// The broker's own value, which a topic's does not change.
std::optional<Sourced> brokers_own(ConfigImport& config, std::string_view key, std::string_view setting) {
  return config.flag(setting) ? config.flag(setting) : config.take(role::broker, key);
}

}  // namespace

std::optional<Sourced> zookeeper_of(ConfigImport& config) {
  const bool has_kraft = config.place_of(role::broker, "process.roles").has_value();
  const std::optional<std::string> where = config.place_of(role::broker, "zookeeper.connect");
  return where && !has_kraft ? std::optional(Sourced{"3.9", *where}) : std::nullopt;
}

std::optional<Sourced> protocol_version_of(ConfigImport& config) {
  constexpr std::string_view key = "inter.broker.protocol.version";
  if (config.place_of(role::broker, "process.roles")) {
    config.place_of(role::broker, key);
    return std::nullopt;
  }
  std::optional<Sourced> version = config.take(role::broker, key);
  return version
             ? std::optional(plain_version(key, {version->text.substr(0, version->text.find("-IV")), version->where}))
             : version;
}

Sourced plain_version(std::string_view key, const Sourced& value) {
  if (!detail::matches("[0-9]*.[0-9]*", value.text) ||
      value.text.find_first_not_of("0123456789.") != std::string::npos) {
    detail::refuse(value.where, fmt::format("{} takes a version, such as 3.9 or 3.9.1", key));
  }
  return value;
}

void read_cluster(ConfigImport& config, const Surroundings& surroundings) {
  assume_usual_cluster(config, surroundings);
  const std::int64_t copies = config.value(replicas_key);
  if (const std::optional<Sourced> zookeeper = zookeeper_of(config)) {
    config.assume("eligible.leader.replicas.version", "0", "ZooKeeper has none");
    // With one replica there is no election.
    if (copies > 1) {
      config.doubt(
          "zookeeper.connect",
          {zookeeper->where + ": with zookeeper.connect, leaders are not elected as in the model, which is of KRaft",
           {},
           faults_that_depose()});
    }
  }
  doubt_single_replica(config, surroundings);
  doubt_controllers_share(config, surroundings);
  if (surroundings.brokers) {
    config.pin("brokers", *surroundings.brokers);
    config.cap("brokers", copies + 1);
  }
  config.assume("brokers", std::to_string(copies), "one for each replica");
  config.cap("num.partitions", 3);
  if (config.value(in_sync_key) > 1 && !config.is("acks", "all")) {
    config.note(fmt::format("{} holds up no write under {}.", config.cite(in_sync_key), config.cite("acks")));
  }
  if (!config.is("flush.ms", "unset") && config.is("log.flush.scheduler.interval.ms", "unset")) {
    config.warn(config.cite("flush.ms") + " does nothing unless log.flush.scheduler.interval.ms is set.");
  }
}

// The model's internal topics lose nothing. Kafka's take the broker's settings, whatever those of the user's topic are.
void doubt_internal_topics(ConfigImport& config, const Surroundings& surroundings) {
  const bool has_transactions = !config.is("transactional.id", "unset") || config.is("commit", "transaction");
  doubt_transaction_log(config, has_transactions);
  const bool has_consumers = config.value("consumers") > 0;
  if (!has_consumers && !has_transactions) {
    return;
  }
  std::vector<std::string_view> properties =
      has_transactions ? std::vector<std::string_view>{} : consumers_properties();
  std::erase_if(properties,
                [&](std::string_view name) { return name == "at-most-once" && config.is("sink", "idempotent"); });
  const auto doubt = [&](std::string_view key, std::string_view cause, std::vector<std::string_view> faults) {
    config.doubt(key, {fmt::format("{}, Kafka's internal topics can lose what the model's keep", cause), properties,
                       std::move(faults)});
  };
  if (brokers_own(config, "log.flush.interval.messages", "flush.messages").value_or(Sourced{}).text != "1") {
    doubt("log.flush.interval.messages", "without the broker's own log.flush.interval.messages=1", {"power-loss"});
  }
  if (has_consumers && surroundings.has_brokers_file &&
      brokers_own(config, in_sync_key, in_sync_key).value_or(Sourced{"1"}).text == "1") {
    doubt(in_sync_key, "with the broker's own min.insync.replicas=1", {"disk-loss"});
  }
  // The log of transactions is never elected uncleanly.
  if (has_consumers &&
      detail::lowercase(brokers_own(config, unclean_key, unclean_key).value_or(Sourced{}).text) == "true") {
    doubt(unclean_key, "with the broker's own unclean.leader.election.enable=true", faults_that_depose());
  }
}

}  // namespace weir::kafka
