// Flags as data. `Trial` takes them too, which is why they are read below the command line.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <variant>
#include <weir/detail/scenario.hpp>

namespace weir::tools {

/// Such as "--seed", or a word that stands by its position, such as "TARGET".
struct Flag {
  enum class Form : std::uint8_t { with_value, alone, word, optional_word, words };
  using Take = std::function<void(const Sourced&)>;

  std::string_view name;
  std::string_view value;  ///< What the help shows for it.
  std::string_view help;
  Take take;  ///< Called for each use. Throws InputError.
  Form form = Form::with_value;
};
using Flags = std::vector<Flag>;

Flags joined(std::initializer_list<Flags> groups);

Flag switch_flag(std::string_view name, std::string_view help, bool& is_given);
Flag word_flag(std::string_view name, std::string_view help, std::string& word);
Flag::Take into(std::string& text);
Flag::Take into(std::optional<std::filesystem::path>& file);
/// Each use adds the names between its commas.
Flag::Take into(std::vector<Sourced>& list);
Flag::Take into(std::optional<std::vector<Sourced>>& list);
/// Also writes each use down, as a command that repeats it would have it.
Flag recorded_in(std::vector<std::string>& words, Flag flag);

struct CommandSyntax {
  std::string_view name;
  std::string_view summary;
  std::string_view examples;
  Flags flags;
};

struct Help {
  std::string text;
};

/// Hands the words to the flags of the command that the first one names, and gives that command's place.
/// `program` has the summary and the examples of the whole. Throws InputError.
std::variant<std::size_t, Help> parse_command(std::span<const std::string> words, const CommandSyntax& program,
                                              std::span<const CommandSyntax> commands);

}  // namespace weir::tools
