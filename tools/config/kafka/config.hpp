// Reading the files that Kafka's users have.
#pragma once

#include "config_import.hpp"
#include "importers.hpp"

#include "releases.hpp"

namespace weir::kafka {

using detail::append;
using detail::ConfigDocument;
using detail::ConfigEntry;
using detail::ConfigFile;
using detail::ConfigImport;
using detail::last_entry;
using detail::matches_one_of;
using detail::words_of;

namespace role {
constexpr std::string_view broker = "broker";
constexpr std::string_view topic = "topic";
constexpr std::string_view producer = "producer";
constexpr std::string_view consumer = "consumer";
}  // namespace role

detail::Imported import_files(const Protocol& protocol, const detail::ImportRequest& request);
// subjects.cpp and wrappers/
std::vector<detail::Subject> subjects_of(const Protocol& protocol, const detail::ImportRequest& request);
void unwrap(std::vector<ConfigFile>& files);

// vocabulary.cpp and harmless.cpp
const detail::Vocabulary& vocabulary();
/// Those that only a group's consumers can break.
const std::vector<std::string_view>& consumers_properties();
bool is_read_by(std::string_view role, std::string_view key);
/// The keys by which a framework can drop or reorder records. They are among the vocabulary's unmodelled ones.
const std::vector<detail::Vocabulary::Unmodelled>& frameworks_risks();
std::vector<std::string_view> harmless_keys();
/// `name` is what follows `spring.kafka`.
bool is_harmless_in_boot(std::string_view name);
bool is_only_of_java(std::string_view key);
bool is_only_of_librdkafka(std::string_view key);

// entries.cpp
/// `LOG_DIRS` as `log.dirs`, with the escapes of the Apache and Confluent images.
std::string dotted_variable(std::string_view name);
/// The broker's name for a variable of the Apache, Confluent or Bitnami image.
std::optional<std::string> key_of_variable(std::string_view name);
/// With an empty value for what is unset. Refuses what Kafka does not take as unset.
ConfigEntry as_kafka_reads(ConfigEntry entry, bool has_nulls);
/// The setting with which the entry's key ends, or which a line of its value gives; or nothing.
std::string_view setting_within(const ConfigEntry& entry);
/// By a placeholder in one of Spring's Kafka settings.
bool is_referred_to(const detail::ImportRequest& request, std::string_view key);
void refuse_framework(const ConfigImport& config, const ConfigEntry& entry, bool is_among_kafkas_keys);
/// For an entry among Kafka's keys. Refuses a framework's, and a setting that is wrapped in another key.
void require_plain(const ConfigImport& config, const ConfigEntry& entry);
/// For an application's own key or a container's own variable, which is harmless unless it seems to reach Kafka.
void account_for_own(ConfigImport& config, const detail::ImportRequest& request, const ConfigEntry& entry);

/// One of several clients that the files describe: a connector, a binding, a channel, or one that a log lists.
struct ClientChannel {
  std::string name;
  std::string_view role;
  std::string_view framework;
  detail::Home home;
  ConfigDocument entries;   ///< By Kafka's own names. The later wins.
  ConfigDocument forced;    ///< These win over all of them.
  ConfigDocument topic;     ///< Of one that it creates.
  ConfigDocument settings;  ///< Of the model, for what the framework does in its code.
  std::vector<detail::KeyDoubt> doubts;
  std::string note;

  void preset(const Assignments& presets);
  /// Leaves out what only the other role has.
  void share(const ConfigDocument& shared);
};
using Channels = std::vector<ClientChannel>;

/// What the files say beside their settings.
struct Surroundings {
  Channels channels;
  std::string_view framework;  ///< Of those that were chosen.
  bool is_spring = false;
  bool has_described_topic = false;
  bool has_brokers_file = false;
  bool has_brokers_beside_spring = false;
  std::optional<Sourced> broker_version;
  std::optional<Sourced> client_version;
  ConfigDocument features;  ///< Their finalized levels.
  std::optional<Sourced> brokers;
  std::int64_t voters = 0;  ///< Brokers that are controllers too, if the files say how many.
  bool has_combined_roles = false;
  std::optional<Sourced> ack_mode;
  std::optional<Sourced> concurrency;
  std::optional<std::string> lone_broker;  ///< Where a broker says that it is no controller.
  ConfigDocument controller;               ///< Of one that is no broker.
  ConfigDocument internal_topics;          ///< What their descriptions say, as a broker's keys.
};

// gather.cpp
/// Gives each entry of each file its role and its plain Kafka name.
Surroundings gather(ConfigImport& config, const detail::ImportRequest& request);
/// Nothing stands for a cluster whose brokers differ, so what they do not all say alike is refused if it is read.
ConfigDocument disputes_among(const std::vector<ConfigDocument>& brokers);

// channels.cpp
/// A name is printed, so any but a plain one gives way to the stem of `fallback`.
std::string channel_name(const std::string& given, const std::string& fallback);
/// Beside any other, what plain files say of a client is a channel too.
void add_channels(ConfigImport& config, Channels& all, Channels more);
struct ChannelChoice {
  std::string flag;                ///< For `--channel`.
  std::vector<std::string> names;  ///< All for which it speaks.
};
std::vector<ChannelChoice> choices_among(const ConfigImport& config, const Channels& channels);
/// Adds the entries of those that are chosen.
void adopt_channels(ConfigImport& config, Surroundings& surroundings);

// resources.cpp
std::string topic_name(const ConfigDocument& document);
bool is_plain_name(std::string_view name);
bool is_resource(const ConfigDocument& document);
std::string choose_topic(const ConfigImport& config, const detail::ImportRequest& request);
void require_one_cluster(const detail::ImportRequest& request);
/// False if it is no resource of Strimzi's.
bool gather_resource(ConfigImport& config, const ConfigDocument& document, const std::string& topic,
                     const std::string& path, Surroundings& surroundings);

// spring.cpp and spring_profiles.cpp
bool is_spring(const ConfigFile& file);
bool is_environment(const ConfigDocument& document);
/// Takes out the entries under a prefix, which is squashed and matched in any of Spring's spellings.
ConfigDocument take_springs(ConfigDocument& entries, std::string_view prefix);
/// With the keys of a map as Kafka gets them.
ConfigDocument raw_entries(ConfigDocument entries);
ConfigDocument active_entries(ConfigImport& config, const detail::ImportRequest& request);
void gather_spring(ConfigImport& config, const detail::ImportRequest& request, Surroundings& surroundings);

// clients.cpp
struct Client {
  std::string_view name;                   ///< java, spring or librdkafka.
  std::optional<std::string> in_doubt_at;  ///< Java is only assumed, and this entry could as well be librdkafka's.
};
Client choose_client(ConfigImport& config, const detail::ImportRequest& request, const Surroundings& surroundings);

// group.cpp
/// False if nothing says that there are consumers.
bool read_group(ConfigImport& config, const Surroundings& surroundings, const Client& client, const Release& release);

// cluster.cpp
/// Refuses anything but numbers and dots, since a version is printed.
Sourced plain_version(std::string_view key, const Sourced& value);
/// The last version that had ZooKeeper, if this cluster does.
std::optional<Sourced> zookeeper_of(ConfigImport& config);
/// The version whose protocol the brokers are held to.
std::optional<Sourced> protocol_version_of(ConfigImport& config);
void read_cluster(ConfigImport& config, const Surroundings& surroundings, const Release& broker);
/// To be called once the clients are settled.
void doubt_internal_topics(ConfigImport& config, const Surroundings& surroundings);

// availability.cpp
void work_out_availability(ConfigImport& config, const Surroundings& surroundings);

}  // namespace weir::kafka
