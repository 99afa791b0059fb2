// The shapes that Kafka's settings come in: plain keys and containers' variables, beside resources and Spring's files.
#include <fmt/format.h>

#include <weir/detail/spelling.hpp>

#include "config.hpp"
#include "frameworks/frameworks.hpp"

namespace weir::kafka {
namespace {

/// A variable overrides a mounted file, whichever is named first.
constexpr int variable_rank = 1;
constexpr int deciding_rank = 2;
constexpr int above_all = 9;

bool has_variables(const ConfigDocument& document) {
  return std::ranges::any_of(document, [](const ConfigEntry& entry) {
    return entry.key.starts_with("KAFKA_") || (entry.key == "image" && is_brokers_image(entry.value));
  });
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

bool is_of_a_broker(const ConfigDocument& node) {
  return std::ranges::any_of(vocabulary().markers,
                             [&](const auto& marker) { return last_entry(node, marker.second) != nullptr; });
}

/// The clients that a log lists, where it has several of a role.
Channels take_logged_clients(std::vector<ConfigDocument>& lists, const std::string& path) {
  Channels channels;
  for (const auto& [of, marker] : {std::pair(role::producer, "acks"), {role::consumer, "auto.offset.reset"}}) {
    const auto own = std::ranges::stable_partition(
        lists, [&, key = marker](const ConfigDocument& list) { return last_entry(list, key) == nullptr; });
    if (own.size() > 1) {
      for (const ConfigDocument& list : own) {
        channels.push_back({channel_name(text_at(list, "client.id"), std::string(of)), of, {}, {path}, list});
      }
      lists.erase(own.begin(), own.end());
    }
  }
  return channels;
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
      intake_->add(role::broker, entry, above_all);
    }
    gather_spring(*intake_, *request_, surroundings_);
    if (intake_->flag("--profile") && !has_spring_ && passages_.quarkus.empty()) {
      detail::refuse("--profile", "this applies only to the files of Spring and Quarkus, and none was given");
    }
    std::ranges::move(channels_of(*intake_, std::move(passages_)), std::back_inserter(logged_));
    add_channels(*intake_, surroundings_.channels, std::move(logged_));
    count_voters();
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
    if (!file.role.empty() && !has_containers && !is_framework_role(of) && file.whole.empty() &&
        (is_of_client ? has_resources : is_of_spring)) {
      detail::refuse(file.path, fmt::format("this is not the {}'s file; leave the role out", of));
    }
    bool is_known = is_of_spring || file.has_other_topics;
    std::vector<ConfigDocument> documents = file.documents;
    if (file.format == "log") {
      std::ranges::move(take_logged_clients(documents, file.path), std::back_inserter(logged_));
      is_known = documents.size() < file.documents.size();
    }
    add_described_disputes(documents);
    std::vector<ConfigDocument> nodes;
    for (ConfigDocument& document : documents) {
      const bool is_for_spring = is_of_spring || (has_spring_ && is_environment(document));
      const bool is_container = last_entry(document, "image") != nullptr && document.size() == 1;
      if (is_resource(document)) {
        is_known = passages_.take_resource(document, file) ||
                   gather_resource(*intake_, document, topic_, file.path, surroundings_) || is_known;
      } else if (has_containers || is_for_spring || is_container ||
                 (is_environment(document) && (file.has_nulls() || file.format == "env"))) {
        is_known = passages_.take_variables(document, file) || take_image(document) || is_known;
        nodes.push_back(keys_of_variables(document, file, is_for_spring));
        is_known = set_controller_aside(nodes.back()) || is_known || is_for_spring;
      } else if (passages_.take_plain(document, file)) {
        is_known = true;
      } else {
        std::ranges::transform(document, document.begin(), [&](const ConfigEntry& entry) { return read(entry, file); });
        is_known = set_controller_aside(document) || is_known;
        intake_->add_plain(file, document);
      }
    }
    add_nodes(std::move(nodes), is_framework_role(of) ? role::broker : of, file);
    surroundings_.has_brokers_beside_spring |= is_of_spring && (has_containers || has_resources || !file.whole.empty());
    intake_->require_recognised(file, is_known);
  }

  void add_described_disputes(const std::vector<ConfigDocument>& documents) {
    std::vector<ConfigDocument> brokers;
    for (const ConfigDocument& document : documents) {
      brokers.insert(brokers.end(), text_at(document, "kind") == "KafkaBroker" ? 1 : 0,
                     under(document, "spec.config."));
    }
    for (const ConfigEntry& entry : disputes_among(brokers)) {
      intake_->add(role::broker, entry, above_all);
    }
  }

  void add_nodes(std::vector<ConfigDocument> nodes, std::string_view of, const ConfigFile& file) {
    for (const ConfigDocument& node : nodes) {
      std::ranges::for_each(node, [&](const ConfigEntry& entry) { intake_->add(of, entry, variable_rank); });
    }
    if (std::ranges::any_of(nodes, [&](const ConfigDocument& node) {
          return of != role::broker || std::ranges::any_of(node, is_only_of_brokers);
        })) {
      const bool is_bitnami =
          std::ranges::any_of(file.documents, [](const ConfigDocument& one) { return has_key(one, {"KAFKA_CFG_*"}); });
      intake_->set_home(of, {file.path, is_bitnami ? "KAFKA_CFG_" : "KAFKA_"});
    }
    // One that only says what the brokers say, as a tool beside them may, is none of them.
    std::erase_if(nodes, [](const ConfigDocument& node) {
      return !is_of_a_broker(node) && std::ranges::none_of(node, is_only_of_brokers);
    });
    for (const ConfigEntry& entry :
         of == role::producer || of == role::consumer ? ConfigDocument{} : disputes_among(nodes)) {
      intake_->add(role::broker, entry, deciding_rank);
    }
  }

  /// Whether it is a broker's. Of several versions, the oldest has the most bugs.
  bool take_image(ConfigDocument& container) {
    const std::optional<Sourced> image = take_at(container, "image");
    if (!image || !is_brokers_image(image->text) || last_entry(container, "command") != nullptr) {
      return false;
    }
    surroundings_.has_brokers_file = true;
    std::optional<Sourced>& known = surroundings_.broker_version;
    if (const std::optional<std::string> version = release_in_image(image->text);
        version && (!known || detail::Version::parse({*version}) < detail::Version::parse(*known))) {
      known = {*version, image->where};
    }
    return true;
  }

  void count_voters() {
    const ConfigDocument entries = intake_->entries_of(role::broker);
    if (!matches_one_of({"*broker*controller*", "*controller*broker*"}, text_at(entries, "process.roles"))) {
      return;
    }
    surroundings_.has_combined_roles = true;
    // The bootstrap servers of a dynamic quorum may be one name for all of it.
    const auto bootstrap = std::ranges::count(text_at(entries, "controller.quorum.bootstrap.servers"), ',') + 1;
    if (const auto listed = std::ranges::count(text_at(entries, "controller.quorum.voters"), '@');
        listed > 0 || bootstrap > 1) {
      surroundings_.voters = listed > 0 ? listed : bootstrap;
    }
  }

  [[nodiscard]] ConfigEntry read(const ConfigEntry& entry, const ConfigFile& file) const {
    require_plain(*intake_, entry);
    return as_kafka_reads(entry, file.has_nulls());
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
      decides || !has_broker ? intake_->add(role::broker, entry, deciding_rank) : intake_->count_harmless(entry);
    }
  }

  ConfigImport* intake_;
  const detail::ImportRequest* request_;
  std::string topic_;
  bool has_spring_;
  Surroundings surroundings_;
  Passages passages_;
  Channels logged_;
};

}  // namespace

ConfigDocument disputes_among(const std::vector<ConfigDocument>& brokers) {
  ConfigDocument disputes;
  for (const detail::ConfigKey& known : vocabulary().keys) {
    std::set<std::string> values;
    const ConfigEntry* given = nullptr;
    for (const ConfigDocument& broker : brokers) {
      given = last_entry(broker, known.name) != nullptr ? last_entry(broker, known.name) : given;
      values.insert(text_at(broker, known.name));
    }
    if (known.role == role::broker && known.name != "process.roles" && given != nullptr && values.size() > 1) {
      disputes.push_back({given->key, std::string(detail::disputed_value), given->where});
    }
  }
  return disputes;
}

Surroundings gather(ConfigImport& config, const detail::ImportRequest& request) {
  require_one_cluster(request);
  return Gathering(config, request).finish();
}

}  // namespace weir::kafka
