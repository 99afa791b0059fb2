// Reading the files that Kafka's users have.
#pragma once

#include "config_import.hpp"
#include "importers.hpp"

#include "releases.hpp"

namespace weir::kafka {

namespace role {
constexpr std::string_view broker = "broker";
constexpr std::string_view topic = "topic";
constexpr std::string_view producer = "producer";
constexpr std::string_view consumer = "consumer";
}  // namespace role

detail::Imported import_files(const Protocol& protocol, const detail::ImportRequest& request);

// vocabulary.cpp and harmless.cpp
const detail::Vocabulary& vocabulary();
/// Those that only a group's consumers can break.
const std::vector<std::string_view>& consumers_properties();
std::vector<std::string_view> harmless_keys();
/// `name` is what follows `spring.kafka`.
bool is_harmless_in_boot(std::string_view name);
bool is_only_of_java(std::string_view key);
bool is_only_of_librdkafka(std::string_view key);

// entries.cpp
bool matches_one_of(const std::vector<std::string_view>& patterns, std::string_view text);
/// With an empty value for what is unset. Refuses what Kafka does not take as unset.
detail::ConfigEntry as_kafka_reads(detail::ConfigEntry entry, bool has_nulls);
/// The setting with which the entry's key ends, or which a line of its value gives; or nothing.
std::string_view setting_within(const detail::ConfigEntry& entry);
/// By a placeholder in one of Spring's Kafka settings.
bool is_referred_to(const detail::ImportRequest& request, std::string_view key);
void refuse_framework(const detail::ConfigImport& config, const detail::ConfigEntry& entry, bool is_among_kafkas_keys);
/// For an entry among Kafka's keys. Refuses a framework's, and a setting that is wrapped in another key.
void require_plain(const detail::ConfigImport& config, const detail::ConfigEntry& entry);
/// For an application's own key or a container's own variable, which is harmless unless it seems to reach Kafka.
void account_for_own(detail::ConfigImport& config, const detail::ImportRequest& request,
                     const detail::ConfigEntry& entry);

/// What the files say beside their settings.
struct Surroundings {
  bool is_spring = false;
  bool has_brokers_file = false;
  bool has_brokers_beside_spring = false;
  std::optional<Sourced> broker_version;
  std::optional<Sourced> brokers;
  std::optional<Sourced> ack_mode;
  std::optional<Sourced> concurrency;
  std::optional<std::string> lone_broker;  ///< Where a broker says that it is no controller.
  detail::ConfigDocument controller;       ///< Of one that is no broker.
  detail::ConfigDocument internal_topics;  ///< What their descriptions say, as a broker's keys.
};

// gather.cpp
/// Gives each entry of each file its role and its plain Kafka name.
Surroundings gather(detail::ConfigImport& config, const detail::ImportRequest& request);

// resources.cpp
bool is_plain_name(std::string_view name);
bool is_resource(const detail::ConfigDocument& document);
std::string choose_topic(const detail::ConfigImport& config, const detail::ImportRequest& request);
void require_one_cluster(const detail::ImportRequest& request);
/// False if it is no resource of Strimzi's.
bool gather_resource(detail::ConfigImport& config, const detail::ConfigDocument& document, const std::string& topic,
                     Surroundings& surroundings);

// spring.cpp and spring_profiles.cpp
bool is_spring(const detail::ConfigFile& file);
bool is_environment(const detail::ConfigDocument& document);
detail::ConfigDocument active_entries(detail::ConfigImport& config, const detail::ImportRequest& request);
void gather_spring(detail::ConfigImport& config, const detail::ImportRequest& request, Surroundings& surroundings);

// clients.cpp
struct Client {
  std::string_view name;                   ///< java, spring or librdkafka.
  std::optional<std::string> in_doubt_at;  ///< Java is only assumed, and this entry could as well be librdkafka's.
};
Client choose_client(detail::ConfigImport& config, const detail::ImportRequest& request, bool is_spring);

// group.cpp
/// False if nothing says that there are consumers.
bool read_group(detail::ConfigImport& config, const Surroundings& surroundings, const Client& client,
                const Release& release);

// cluster.cpp
/// Refuses anything but numbers and dots, since a version is printed.
Sourced plain_version(std::string_view key, const Sourced& value);
/// The last version that had ZooKeeper, if this cluster does.
std::optional<Sourced> zookeeper_of(detail::ConfigImport& config);
/// The version whose protocol the brokers are held to.
std::optional<Sourced> protocol_version_of(detail::ConfigImport& config);
void read_cluster(detail::ConfigImport& config, const Surroundings& surroundings);
/// To be called once the clients are settled.
void doubt_internal_topics(detail::ConfigImport& config, const Surroundings& surroundings);

}  // namespace weir::kafka
