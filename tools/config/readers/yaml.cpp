#include <fmt/format.h>

#include <weir/detail/spelling.hpp>
#include "config_import.hpp"

#include <weir/config/config_file.hpp>
#include <weir/formats/document.hpp>

#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

namespace weir::tools {
namespace {

using detail::ConfigDocument;

/// An alias shares its node, so a bomb costs nothing until it is walked. Every node that is walked is counted.
class Flattener {
 public:
  explicit Flattener(const std::string& path) : path_(&path) {}

  ConfigDocument flatten(const YAML::Node& root) {
    walk(root, "", where(root.Mark()), 0);
    return std::exchange(entries_, {});
  }
  [[nodiscard]] std::string where(const YAML::Mark& mark) const {
    return fmt::format("{}:{}", *path_, std::max(mark.line, 0) + 1);
  }

 private:
  void walk(const YAML::Node& node, const std::string& key, const std::string& place, std::size_t depth) {
    count_entry(count_, place);
    bytes_ += key.size() + (node.IsScalar() ? node.Scalar().size() : 0);
    if (depth > max_nesting || bytes_ > 4 * max_config_bytes) {
      detail::refuse(place, depth > max_nesting ? fmt::format("nested deeper than the limit of {}", max_nesting)
                                                : "its aliases make it larger than the limit");
    }
    if (node.IsMap()) {
      walk_map(node, key, place, depth);
    } else if (node.IsSequence()) {
      for (std::size_t index = 0; const YAML::Node& item : node) {
        walk(item, fmt::format("{}[{}]", key, index++), where(item.Mark()), depth + 1);
      }
    } else if (!key.empty()) {
      entries_.push_back({key, node.IsScalar() ? std::string(detail::trim(node.Scalar())) : "", place});
    }
  }

  void walk_map(const YAML::Node& map, const std::string& key, const std::string& place, std::size_t depth) {
    // What is merged comes first, so that the map's own keys win; and of several merged, the first does.
    for (const auto& field : map) {
      if (field.first.IsScalar() && field.first.Scalar() == "<<") {
        for (std::size_t index = field.second.IsSequence() ? field.second.size() : 1; index-- > 0;) {
          walk(field.second.IsSequence() ? field.second[index] : field.second, key, place, depth + 1);
        }
      }
    }
    for (const auto& field : map) {
      if (!field.first.IsScalar()) {
        entries_.push_back({key, "{{ a template }}", place});
      } else if (field.first.Scalar() != "<<") {
        walk(field.second, (key.empty() ? "" : key + ".") + field.first.Scalar(), where(field.first.Mark()), depth + 1);
      }
    }
  }

  const std::string* path_;
  ConfigDocument entries_;
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
};

/// `kubectl get -o yaml` wraps them in a list.
std::vector<YAML::Node> resources_in(const YAML::Node& root) {
  if (root.IsMap() && root["apiVersion"] && root["items"] && root["items"].IsSequence()) {
    return root["items"].as<std::vector<YAML::Node>>();
  }
  return {root};
}

}  // namespace

Documents parse_yaml(const std::string& text, const std::string& path) {
  Flattener flattener(path);
  Documents documents;
  try {
    for (const YAML::Node& root : YAML::LoadAll(text)) {
      for (const YAML::Node& resource : resources_in(root)) {
        ConfigDocument document = flattener.flatten(resource);
        const Documents containers = containers_in(document);
        documents.insert(documents.end(), containers.begin(), containers.end());
        if (containers.empty()) {
          documents.push_back(std::move(document));
        }
      }
    }
  } catch (const YAML::DeepRecursion& error) {
    detail::refuse(flattener.where(error.mark), fmt::format("nested deeper than the limit of {}", max_nesting));
  } catch (const YAML::Exception& error) {
    // After a colon, its messages quote the file, which may be a secret.
    detail::refuse(flattener.where(error.mark),
                   "not valid YAML or JSON: " + error.msg.substr(0, error.msg.find(':')) +
                       (text.find(":\n\t") != std::string::npos ? "; YAML is not indented with tabs" : ""));
  }
  return documents;
}

}  // namespace weir::tools
