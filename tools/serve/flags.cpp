#include <weir/detail/spelling.hpp>
#include <weir/serve/serve.hpp>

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

Flag allow_programs_flag(bool& allows_programs) {
  return switch_flag("--allow-programs", "Start the programs that the file names", allows_programs);
}

Flags serve_flags(ServeRequest& request) {
  using Role = Program::Role;
  Scenario& scenario = request.scenario.overrides;
  const Flags programs{
      word_flag("PROTOCOL", "A protocol or a TOML scenario file", request.scenario.target),
      program_flag("--producer", Role::producer, "A program that sends the records on its input; repeatable", scenario),
      program_flag("--consumer", Role::consumer, "A program that prints the records that it gets; repeatable",
                   scenario),
      program_flag("--program", Role::program, "A program that makes its own records; repeatable", scenario),
      {"--id-field", "PATH", "Where such a record has its identity, as in order.id",
       [&](const Sourced& path) { scenario.id_field = path; }},
      allow_programs_flag(request.allows_programs)};
  const Flags server{
      {"--port", "N", "The port to listen on (default: 0, any free one)",
       [&](const Sourced& text) {
         request.port = static_cast<std::uint16_t>(parse_number(text, 0, std::numeric_limits<std::uint16_t>::max()));
       }},
      {"--host", "IP", "The address to listen on (default: 127.0.0.1)", into(request.host)},
      switch_flag("--tls", "Give programs an https address, and the certificate in SSL_CERT_FILE", request.uses_tls),
      {"--table-out", "FILE", "Write each row as a line of JSON, once it is queryable", into(request.table_out)},
      seed_flag(request),
      seeds_flag(request, "Run the programs again for each of so many seeds (default: 1)"),
      defaults_flag(request.scenario),
      {"--time", "30s", "When to stop", [&](const Sourced& text) { request.search.time = parse_time(text); }},
      out_flag(request.search.out, "Where failure files go (default: weir-out)")};
  // A client's settings and bugs are the program's own affair.
  Flags of_servers = scenario_flags(request.scenario);
  std::erase_if(of_servers, [](const Flag& flag) {
    return std::ranges::count(std::array{"--set", "--faults", "--limit", "--property", "--bug", "--fixed", "--config",
                                         "--config-format", "--broker-version", "--topic", "--harmless"},
                              flag.name) == 0;
  });
  return joined({programs, server, of_servers, output_flags(request.output)});
}

}  // namespace weir::tools
