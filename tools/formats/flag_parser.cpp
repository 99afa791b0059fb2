#include <CLI/CLI.hpp>
#include <sstream>
#include <weir/detail/spelling.hpp>
#include <weir/errors.hpp>
#include <weir/formats/flags.hpp>

namespace weir::tools {
namespace {

void add_option(CLI::App& command, const Flag& flag) {
  const std::string name(flag.name);
  const std::string help(flag.help);
  const auto take = [&flag](const std::string& value) { flag.take({value, std::string(flag.name)}); };
  const auto take_each = [take](const std::vector<std::string>& values) { std::ranges::for_each(values, take); };
  switch (flag.form) {
    case Flag::Form::with_value:
      command.add_option_function<std::vector<std::string>>(name, take_each, help)
          ->allow_extra_args(false)
          ->option_text(std::string(flag.value));
      break;
    case Flag::Form::alone:
      command.add_flag_callback(name, [take] { take({}); }, help);
      break;
    case Flag::Form::word:
    case Flag::Form::optional_word:
      command.add_option_function<std::string>(name, take, help)->required(flag.form == Flag::Form::word);
      break;
    case Flag::Form::words:
      command.add_option_function<std::vector<std::string>>(name, take_each, help)->required();
      break;
  }
}

// CLI11 only says that a word was unexpected. The nearest flag says more.
void refuse_unknown_flags(const CLI::App& parsed, const CommandSyntax& command) {
  for (const std::string& word : parsed.remaining()) {
    if (word.starts_with("--")) {
      const Sourced name{word.substr(0, word.find('=')), {}};
      detail::find_named(command.flags, name, std::string(command.name) + " option", &Flag::name);
    }
  }
}

}  // namespace

std::variant<std::size_t, Help> parse_command(std::span<const std::string> words, const CommandSyntax& program,
                                              std::span<const CommandSyntax> commands) {
  constexpr std::size_t flag_column = 28;
  CLI::App app(std::string(program.summary), std::string(program.name));
  app.set_version_flag("--version", "weir " WEIR_VERSION);
  app.require_subcommand(1)->footer(std::string(program.examples))->get_formatter()->column_width(flag_column);
  for (const CommandSyntax& command : commands) {
    CLI::App& parser = *app.add_subcommand(std::string(command.name), std::string(command.summary));
    parser.footer(std::string(command.examples));
    for (const Flag& flag : command.flags) {
      add_option(parser, flag);
    }
  }
  if (words.empty()) {
    throw InputError("a command is needed\n\n" + app.help());
  }
  const auto chosen = [&]() -> const CommandSyntax& {
    const std::vector<CLI::App*> parsed = app.get_subcommands();
    const Sourced name{parsed.empty() ? words.front() : parsed.front()->get_name(), {}};
    return detail::find_named(commands, name, "command", &CommandSyntax::name);
  };
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    return Help{text.str()};
  } catch (const CLI::ParseError& error) {
    const CommandSyntax& command = chosen();
    refuse_unknown_flags(*app.get_subcommand(std::string(command.name)), command);
    throw InputError(std::string(error.what()) + "; see --help");
  }
  return static_cast<std::size_t>(&chosen() - commands.data());
}

}  // namespace weir::tools
