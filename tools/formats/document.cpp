#include <weir/formats/document.hpp>

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <weir/detail/spelling.hpp>

#include <weir/formats/files.hpp>
#include <weir/formats/quantities.hpp>

namespace weir::tools {
namespace {

std::string place(const std::filesystem::path& path, std::size_t line) {
  return fmt::format("{}:{}", path.string(), std::max<std::size_t>(line, 1));
}

// toml++ bounds the nesting of values but not of dotted keys, and would overflow the stack on those.
void refuse_deep_keys(const std::filesystem::path& path, std::string_view text) {
  std::size_t line = 1;
  std::size_t dots = 0;
  char quote = 0;
  bool is_escaped = false;
  for (const char letter : text) {
    const bool was_escaped = is_escaped;
    is_escaped = quote == '"' && letter == '\\' && !was_escaped;
    if (letter == '\n' || (quote == 0 && (letter == '=' || letter == ','))) {
      line += letter == '\n' ? 1 : 0;
      dots = 0;
      quote = 0;
    } else if (quote != 0) {
      quote = letter == quote && quote != '#' && !was_escaped ? '\0' : quote;
    } else if (letter == '"' || letter == '\'' || letter == '#') {
      quote = letter;
    } else if (letter == '.' && ++dots > max_nesting) {
      detail::refuse(place(path, line), fmt::format("a key is nested deeper than the limit of {}", max_nesting));
    }
  }
}

Entry convert(const toml::node& node, std::string_view key, const std::filesystem::path& path, std::size_t depth) {
  Entry entry{.key = std::string(key), .value = {{}, place(path, node.source().begin.line)}};
  if (depth > max_nesting + 1) {
    detail::refuse(entry.value.where, fmt::format("nested deeper than the limit of {}", max_nesting));
  }
  if (const toml::table* const table = node.as_table()) {
    entry.shape = Entry::Shape::table;
    // toml++ sorts a table by key, but a sweep's axes come in the order written.
    std::multimap<toml::source_position, std::pair<std::string_view, const toml::node*>> written;
    for (const auto& [name, child] : *table) {
      written.emplace(child.source().begin, std::pair(name.str(), &child));
    }
    for (const auto& [position, child] : written) {
      entry.children.push_back(convert(*child.second, child.first, path, depth + 1));
    }
  } else if (const toml::array* const list = node.as_array()) {
    entry.shape = Entry::Shape::list;
    for (const toml::node& child : *list) {
      entry.children.push_back(convert(child, key, path, depth + 1));
    }
  } else if (const auto* const text = node.as_string()) {
    entry.value.text = detail::trim(text->get());
  } else if (const auto* const integer = node.as_integer()) {
    entry.value.text = std::to_string(integer->get());
  } else if (const auto* const real = node.as_floating_point()) {
    entry.value.text = fmt::format("{}", real->get());
  } else if (const auto* const boolean = node.as_boolean()) {
    entry.value.text = boolean->get() ? "true" : "false";
  } else {
    detail::refuse(entry.value.where, fmt::format("'{}' cannot be a date or a time", key));
  }
  return entry;
}

void require(const Entry& entry, Entry::Shape shape, std::string_view expected) {
  if (entry.shape != shape) {
    detail::refuse(entry.value.where, fmt::format("'{}' must be {}", entry.key, expected));
  }
}

}  // namespace

Entry read_document(const std::filesystem::path& path) { return parse_document(read_text(path), path); }

Entry parse_document(const std::string& text, const std::filesystem::path& path) {
  refuse_deep_keys(path, text);
  try {
    Entry document = convert(toml::parse(text), "the file", path, 0);
    document.end =
        place(path, static_cast<std::size_t>(std::ranges::count(text, '\n')) + (text.ends_with('\n') ? 0 : 1));
    return document;
  } catch (const toml::parse_error& error) {
    detail::refuse(place(path, error.source().begin.line), fmt::format("not valid TOML: {}", error.description()));
  }
}

const Sourced& Entry::scalar() const {
  require(*this, Shape::scalar, "a single value");
  return value;
}

const std::vector<Entry>& Entry::list() const {
  require(*this, Shape::list, "a list");
  return children;
}

const std::vector<Entry>& Entry::table() const {
  require(*this, Shape::table, "a table");
  return children;
}

const Entry* Entry::find(std::string_view child) const {
  const auto found = std::ranges::find(table(), child, &Entry::key);
  return found == children.end() ? nullptr : &*found;
}

const Entry& Entry::at(std::string_view child) const {
  const Entry* const found = find(child);
  if (found == nullptr) {
    detail::refuse(value.where, fmt::format("'{}' is missing from {}", child, key));
  }
  return *found;
}

void Entry::allow_only(std::initializer_list<std::string_view> keys) const {
  for (const Entry& child : table()) {
    detail::find_named(keys, {child.key, child.value.where}, "key", std::identity{});
  }
}

bool Entry::flag() const {
  if (scalar().text != "true" && scalar().text != "false") {
    detail::refuse(value.where, fmt::format("'{}' must be true or false", key));
  }
  return value.text == "true";
}

std::uint64_t Entry::number(std::uint64_t least, std::uint64_t most) const {
  return parse_number(scalar(), least, most);
}

std::vector<Sourced> Entry::names() const {
  if (shape != Shape::list) {
    return split_list(scalar());
  }
  std::vector<Sourced> all;
  for (const Entry& child : children) {
    std::ranges::move(split_list(child.scalar()), std::back_inserter(all));
  }
  return all;
}

std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') {
      quoted += '\\';
    }
    const auto code = static_cast<unsigned char>(letter);
    quoted += code < 0x20 || code == 0x7f ? fmt::format("\\u{:04x}", code) : std::string(1, letter);
  }
  return quoted + '"';
}

}  // namespace weir::tools
