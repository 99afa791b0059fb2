// Users' settings files, as flat lists of keys that know their lines. All of these throw InputError.
#pragma once

#include <weir/config/importer.hpp>

namespace weir::tools {

constexpr std::size_t max_config_bytes = 4'000'000;
constexpr std::size_t max_config_entries = 20'000;

using Documents = std::vector<detail::ConfigDocument>;

/// `argument` is FILE or ROLE=FILE. The file's name gives its format, unless `formats` has one under its path.
detail::ConfigFile read_config(const std::string& argument, const std::map<std::string, Sourced>& formats = {});

/// As java.util.Properties reads it. Spring's `#---` begins a new document.
Documents parse_properties(std::string_view text, const std::string& path);
Documents parse_environment(std::string_view text, const std::string& path);
/// The output of `kafka-topics --describe`: a document for each topic, in the shape of a Strimzi KafkaTopic.
Documents parse_topic_descriptions(std::string_view text, const std::string& path);
/// A log in which Kafka's clients or broker list their settings: a document for each such list.
Documents parse_logged_settings(std::string_view text, const std::string& path);
/// Or JSON. Its containers, if any has settings, stand for a whole document.
Documents parse_yaml(const std::string& text, const std::string& path);
/// Of Compose or Kubernetes. Each has its variables, and then under `env_file`, `envFrom`, `extends`, `volumes` or
/// `command` whatever gives it settings from elsewhere.
Documents containers_in(const detail::ConfigDocument& document);

/// Where documents stand side by side, so that none overrides another: gives `disputed_value` to what they disagree on.
void mark_disputes(std::span<detail::ConfigDocument> documents);

/// Refuses more than `max_config_entries`.
void count_entry(std::size_t& count, const std::string& where);

}  // namespace weir::tools
