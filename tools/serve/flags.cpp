
#include <weir/serve/serve.hpp>

namespace weir::tools {

Flags serve_flags(ServeRequest& request) {
  const Flag target = word_flag("PROTOCOL", "A protocol or a TOML scenario file", request.scenario.target);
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
  return joined({{target}, program_flags(request.scenario), server, of_servers, output_flags(request.output)});
}

}  // namespace weir::tools
