#include <weir/config/target.hpp>
#include <weir/detail/spelling.hpp>

namespace weir::tools {
namespace {

Flag program_flag(std::string_view name, Program::Role role, std::string_view help, Scenario& scenario) {
  return {name, "CMD", help, [role, &scenario](const Sourced& command) {
            scenario.programs.push_back({.role = role, .command = split_command(command), .where = command.where});
          }};
}

}  // namespace

std::vector<std::string> split_command(const Sourced& command) {
  const std::string& text = command.text;
  std::vector<std::string> words;
  char quote = 0;
  bool is_in_word = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const char next = at + 1 < text.size() ? text[at + 1] : '\0';
    const bool escapes =
        letter == '\\' && next != 0 &&
        (quote == 0 || (quote == '"' && std::string_view("\"\\$`\n").find(next) != std::string_view::npos));
    if (escapes && next == '\n') {
      ++at;
      continue;
    }
    if (quote == 0 && std::string_view(" \t\r\n").find(letter) != std::string_view::npos) {
      is_in_word = false;
      continue;
    }
    if (quote == 0 && std::string_view("|&;<>").find(letter) != std::string_view::npos) {
      detail::refuse(command.where,
                     std::string("a command is run without a shell, so for ") + letter + " write sh -c '...'");
    }
    if (!is_in_word) {
      words.emplace_back();
      is_in_word = true;
    }
    if (escapes) {
      words.back() += text[++at];
    } else if (quote == 0 ? letter == '\'' || letter == '"' : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    } else {
      words.back() += letter;
    }
  }
  if (quote != 0 || words.empty()) {
    detail::refuse(command.where, quote != 0 ? "a quote is never closed" : "the command is empty");
  }
  return words;
}

Flags program_flags(ScenarioOptions& options) {
  using Role = Program::Role;
  Scenario& scenario = options.overrides;
  return {
      program_flag("--producer", Role::producer, "A program that sends the records on its input; repeatable", scenario),
      program_flag("--consumer", Role::consumer, "A program that prints the records that it gets; repeatable",
                   scenario),
      program_flag("--program", Role::program, "A program that makes its own records; repeatable", scenario),
      {"--id-field", "PATH", "Where such a record has its identity, as in order.id",
       [&](const Sourced& path) { scenario.id_field = path; }},
      switch_flag("--allow-programs", "Start the programs that the file names", options.allows_programs)};
}

}  // namespace weir::tools
