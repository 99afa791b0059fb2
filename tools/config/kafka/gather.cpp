// The shapes that Kafka's settings come in: plain keys and containers' variables, beside resources and Spring's files.
#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <weir/detail/spelling.hpp>

#include "config.hpp"

namespace weir::kafka {
namespace {

using detail::ConfigDocument;
using detail::ConfigEntry;
using detail::ConfigFile;
using detail::ConfigImport;
using detail::last_entry;

/// A variable overrides a mounted file, whichever is named first.
constexpr int variable_rank = 1;
constexpr int deciding_rank = 2;

/// The broker's name for a variable of the Apache, Confluent or Bitnami image.
std::optional<std::string> key_of_variable(std::string_view name) {
  constexpr std::string_view bitnami = "KAFKA_CFG_";
  constexpr std::string_view apache = "KAFKA_";
  if (name.starts_with(bitnami)) {
    return boost::replace_all_copy(detail::lowercase(name.substr(bitnami.size())), "_", ".");
  }
  if (!name.starts_with(apache) || matches_one_of({"*OPTS", "JMX_*", "LOG4J_*", "TOOLS_*", "VERSION", "HOME", "DEBUG",
                                                   "LOG", "KRAFT_*", "ENABLE_KRAFT", "EXTRA_FLAGS"},
                                                  name.substr(apache.size()))) {
    return std::nullopt;
  }
  std::string key = boost::replace_all_copy(detail::lowercase(name.substr(apache.size())), "_", ".");
  boost::replace_all(key, "...", "-");
  boost::replace_all(key, "..", "_");
  return key;
}

bool has_variables(const ConfigDocument& document) {
  return std::ranges::any_of(document, [](const ConfigEntry& entry) { return entry.key.starts_with("KAFKA_"); });
}

/// An application's KAFKA_BOOTSTRAP_SERVERS also reads as a broker's variable.
bool is_only_of_brokers(const ConfigEntry& entry) {
  const auto is_read = [&](const detail::ConfigKey& known) {
    return known.role == role::broker && known.name == entry.key;
  };
  return std::ranges::any_of(vocabulary().keys, is_read) ||
         matches_one_of({"node.id", "broker.id", "log.*", "listener*", "advertised.*", "controller.*", "offsets.*"},
                        entry.key);
}

/// Nothing stands for a cluster whose brokers differ, so what they do not all say alike is refused if it is read.
void add_disputes(ConfigImport& config, const std::vector<ConfigDocument>& nodes) {
  const auto is_broker = [](const ConfigDocument& node) {
    return std::ranges::any_of(vocabulary().markers,
                               [&](const auto& marker) { return last_entry(node, marker.second) != nullptr; });
  };
  for (const detail::ConfigKey& known : vocabulary().keys) {
    std::set<std::string> values;
    const ConfigEntry* given = nullptr;
    for (const ConfigDocument& node : nodes) {
      const ConfigEntry* const entry = last_entry(node, known.name);
      given = entry != nullptr ? entry : given;
      if (entry != nullptr || is_broker(node)) {
        values.insert(entry != nullptr ? entry->value : "");
      }
    }
    if (known.role == role::broker && given != nullptr && values.size() > 1) {
      config.add(role::broker, {given->key, std::string(detail::disputed_value), given->where}, deciding_rank);
    }
  }
}

class Gathering {
 public:
  Gathering(ConfigImport& config, const detail::ImportRequest& request)
      : intake_(&config),
        request_(&request),
        topic_(choose_topic(config, request)),
        has_spring_(std::ranges::any_of(request.files, is_spring)) {}

  Surroundings finish() && {
    for (const ConfigFile& file : request_->files) {
      add_file(file);
    }
    add_controller();
    surroundings_.has_brokers_file |= std::ranges::any_of(intake_->entries_of(role::broker), is_only_of_brokers);
    // A description says what is so, whatever the brokers' files say.
    for (const ConfigEntry& entry : surroundings_.internal_topics) {
      intake_->add(role::broker, entry, deciding_rank + 1);
    }
    gather_spring(*intake_, *request_, surroundings_);
    return std::move(surroundings_);
  }

 private:
  void add_file(const ConfigFile& file) {
    const bool is_of_spring = is_spring(file);
    const bool has_containers = std::ranges::any_of(file.documents, has_variables);
    const bool has_resources = std::ranges::any_of(file.documents, is_resource);
    const std::string_view of =
        file.role.empty() ? role::broker
                          : detail::find_named(vocabulary().roles, {file.role, "--config"}, "role", std::identity{});
    const bool is_of_client = of == role::producer || of == role::consumer;
    if (!file.role.empty() && !has_containers && (is_of_client ? has_resources : is_of_spring)) {
      detail::refuse(file.path, fmt::format("this is not the {}'s file; leave the role out", of));
    }
    bool is_known = is_of_spring;
    std::vector<ConfigDocument> nodes;
    for (const ConfigDocument& document : file.documents) {
      const bool is_for_spring = is_of_spring || (has_spring_ && is_environment(document));
      if (is_resource(document)) {
        is_known = gather_resource(*intake_, document, topic_, surroundings_) || is_known;
      } else if (has_containers || is_for_spring || (file.has_nulls && is_environment(document))) {
        nodes.push_back(keys_of_variables(document, file, is_for_spring));
        is_known = set_controller_aside(nodes.back()) || is_known || is_for_spring;
      } else {
        ConfigDocument entries = document;
        std::ranges::transform(document, entries.begin(), [&](const ConfigEntry& entry) { return read(entry, file); });
        is_known = set_controller_aside(entries) || is_known;
        intake_->add_plain(file, entries);
      }
    }
    for (const ConfigDocument& node : nodes) {
      std::ranges::for_each(node, [&](const ConfigEntry& entry) { intake_->add(of, entry, variable_rank); });
    }
    add_disputes(*intake_, is_of_client ? std::vector<ConfigDocument>{} : nodes);
    surroundings_.has_brokers_beside_spring |= is_of_spring && (has_containers || has_resources);
    intake_->require_recognised(file, is_known);
  }

  [[nodiscard]] ConfigEntry read(const ConfigEntry& entry, const ConfigFile& file) const {
    require_plain(*intake_, entry);
    return as_kafka_reads(entry, file.has_nulls);
  }

  ConfigDocument keys_of_variables(const ConfigDocument& variables, const ConfigFile& file, bool is_for_spring) {
    ConfigDocument entries;
    for (const ConfigEntry& variable : variables) {
      const std::optional<std::string> key = key_of_variable(variable.key);
      // An application's variables often begin with KAFKA_ too.
      const bool fills_placeholder = key && is_for_spring && is_referred_to(*request_, variable.key);
      if (key && !fills_placeholder && (intake_->is_known(*key) || !intake_->is_vouched_for(variable.key))) {
        entries.push_back(read({*key, variable.value, variable.where}, file));
      } else if (!is_for_spring || (!key && variable.key.starts_with("KAFKA_"))) {
        account_for_own(*intake_, *request_, variable);
      }
    }
    return entries;
  }

  /// Takes the entries if they are of a controller that is no broker.
  bool set_controller_aside(ConfigDocument& entries) {
    const ConfigEntry* const roles = last_entry(entries, "process.roles");
    if (roles != nullptr && roles->value == "broker") {
      surroundings_.lone_broker = roles->where;
    }
    if (roles == nullptr || roles->value != "controller") {
      return false;
    }
    std::ranges::move(std::exchange(entries, {}), std::back_inserter(surroundings_.controller));
    return true;
  }

  void add_controller() {
    const bool has_broker = intake_->has(role::broker);
    for (const ConfigEntry& entry : surroundings_.controller) {
      const bool decides =
          matches_one_of({"unclean.*", "auto.leader.*", "leader.imbalance.*", "broker.session.*"}, entry.key);
      decides || !has_broker ? intake_->add(role::broker, entry, deciding_rank) : intake_->count_harmless();
    }
  }

  ConfigImport* intake_;
  const detail::ImportRequest* request_;
  std::string topic_;
  bool has_spring_;
  Surroundings surroundings_;
};

}  // namespace

Surroundings gather(ConfigImport& config, const detail::ImportRequest& request) {
  require_one_cluster(request);
  return Gathering(config, request).finish();
}

}  // namespace weir::kafka
