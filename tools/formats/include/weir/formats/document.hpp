#pragma once

#include <filesystem>
#include <initializer_list>
#include <weir/detail/scenario.hpp>

namespace weir::tools {

/// A value in a TOML file, which knows its line. Every accessor throws InputError naming that line.
struct Entry {
  enum class Shape : std::uint8_t { scalar, list, table };

  Shape shape = Shape::scalar;
  std::string key;
  Sourced value;  ///< A scalar as text, whether it was written as a string, a number or a boolean.
  std::vector<Entry> children;
  std::string end;  ///< Of the whole document only: the place of its last line.

  [[nodiscard]] const Entry* find(std::string_view child) const;
  [[nodiscard]] const Entry& at(std::string_view child) const;
  /// Refuses any other key, naming the nearest: a misspelt key must not be a silent default.
  void allow_only(std::initializer_list<std::string_view> keys) const;

  [[nodiscard]] const Sourced& scalar() const;
  [[nodiscard]] const std::vector<Entry>& list() const;
  [[nodiscard]] const std::vector<Entry>& table() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::uint64_t number(std::uint64_t least, std::uint64_t most) const;
  /// A list of names, or one string with commas.
  [[nodiscard]] std::vector<Sourced> names() const;
};

constexpr std::size_t max_nesting = 32;

Entry read_document(const std::filesystem::path& path);
/// `path` is only for the places in errors.
Entry parse_document(const std::string& text, const std::filesystem::path& path);

/// The text as a TOML string.
std::string toml_string(std::string_view text);

}  // namespace weir::tools
