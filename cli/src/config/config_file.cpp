#include "config_file.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <weir/detail/intake.hpp>
#include <weir/detail/spelling.hpp>

#include "files.hpp"

namespace weir::cli {
namespace {

std::vector<std::string_view> lines_with_text(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (const std::string_view words = detail::trim(line); !words.empty() && !words.starts_with('#')) {
      lines.push_back(line);
    }
  }
  return lines;
}

/// Whatever its name: read as properties, its nested keys would all be lost, and the defaults judged in their place.
bool is_nested(const std::vector<std::string_view>& lines) {
  const auto opens_block = [](std::string_view line, std::string_view next) {
    const std::string_view key = detail::trim(line.substr(0, line.find(" #")));
    const std::size_t indent = next.find_first_not_of(" \t");
    return key.ends_with(':') && key.find('=') == std::string_view::npos &&
           (next.substr(indent).starts_with("- ") ||
            (indent > line.find_first_not_of(" \t") && next.find(':') < next.find('=')));
  };
  return !lines.empty() && (detail::trim(lines.front()).starts_with('{') || lines.front().starts_with("---") ||
                            std::ranges::adjacent_find(lines, opens_block) != lines.end());
}

/// JSON has no comments, but people write them; and Maven fills in `@name@` before it is read as YAML.
std::string as_plain_yaml(std::string text) {
  boost::replace_all(text, ": @", ": $@");
  // YAML refuses the two escapes in which JSON writes an emoji. No setting has one, so other letters can stand for
  // them.
  for (const char digit : std::string_view("89abcdef")) {
    boost::ireplace_all(text, std::string("\\ud") + digit, std::string("\\ue") + digit);
  }
  for (std::size_t at = text.find_first_not_of(" \t\n"); at != std::string::npos;
       at = text.find_first_not_of(" \t\n", text.find('\n', at))) {
    text[at] = text.compare(at, 2, "//") == 0 ? '#' : text[at];
  }
  return text;
}

bool sets_variable(std::string_view line) {
  const std::string_view words = detail::trim(line);
  return std::ranges::any_of(std::array{"export ", "KAFKA_", "SPRING_", "PULSAR_", "ZEROBUS_"},
                             [&](const char* prefix) { return words.starts_with(prefix); });
}

}  // namespace

detail::ConfigFile read_config(const std::string& argument) {
  const std::size_t equals = argument.find('=');
  std::error_code ignored;
  const bool has_role = equals != std::string::npos && argument.find_first_of("/.") > equals &&
                        !std::filesystem::exists(argument, ignored);
  detail::ConfigFile file{has_role ? argument.substr(equals + 1) : argument,
                          has_role ? argument.substr(0, equals) : ""};

  const std::string text = read_text(file.path, max_config_bytes);
  const std::vector<std::string_view> lines = lines_with_text(text);
  const std::string extension = detail::lowercase(std::filesystem::path(file.path).extension().string());
  const auto has_line = [&](std::string_view pattern) {
    return std::ranges::any_of(lines,
                               [&](std::string_view line) { return detail::matches(pattern, detail::trim(line)); });
  };
  if (has_line("* configs for * are:")) {
    detail::refuse(file.path,
                   "Weir does not read the output of kafka-configs; give that of kafka-topics --describe, "
                   "or the keys as properties");
  }
  if (has_line("*[a-z]Config values:")) {
    file.documents = parse_logged_settings(text, file.path);
  } else if (has_line("*Topic:*PartitionCount:*")) {
    file.documents = parse_topic_descriptions(text, file.path);
  } else if (extension == ".yml" || extension == ".yaml" || extension == ".json" || is_nested(lines)) {
    file.documents = parse_yaml(as_plain_yaml(text), file.path);
    file.has_nulls = true;
  } else if (file.path.ends_with(".env") || extension == ".toml" || std::ranges::any_of(lines, sets_variable)) {
    file.documents = parse_environment(text, file.path);
  } else {
    file.documents = parse_properties(text, file.path);
  }
  return file;
}

}  // namespace weir::cli
