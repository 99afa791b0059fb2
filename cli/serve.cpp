#include <unistd.h>

#include "reports.hpp"

namespace weir::cli {
namespace {

constexpr std::string_view serve_examples =
    R"(In a command, Weir replaces {address}, {topic}, {index}, {dir} and {certificate}.

Examples:
  weir serve kafka --producer 'kcat -P -b {address} -t {topic}' --consumer 'python3 consume.py {address} {topic}'
  weir serve kafka --port 9092 --faults none --config server.properties
  weir serve zerobus --producer 'python3 ingest.py {address} {topic}'
  weir serve zerobus --program './my-service {address}' --id-field order.id --property stored-once --time 1m
  weir serve zerobus --port 8080 --faults none --table-out rows.jsonl
  weir list settings kafka-wire)";

}  // namespace

ExitStatus execute_serve(const Invocation& invocation, ServeRequest request) {
  const Console& console = invocation.console;
  request.announce = [&](std::string_view lines) {
    *(request.output.json ? console.err : console.out) << lines << std::flush;
  };
  // A signal is the usual end of a server, so the alarm that backs it up must not cut a failure's file short.
  request.on_run_ended = [&] {
    if (console.interrupted != nullptr && *console.interrupted) {
      alarm(0);
    }
  };
  const ServeResult result = serve(request);
  request.search.time.reset();
  request.search.interrupted = nullptr;
  const ReportStyle style = request.style(invocation.program());
  const ExitStatus status = write_junit(console, request, result.report, style);
  if (request.output.json) {
    console.print_json(serve_json(result, style));
  } else {
    *console.out << serve_text(result, style);
  }
  return status;
}

Command serve_command(const Invocation& invocation) {
  const auto request = invocation.new_request<ServeRequest>();
  return {{"serve", "Test real programs against the simulated servers", serve_examples, serve_flags(*request)},
          [&invocation, request] { return execute_serve(invocation, *request); }};
}

}  // namespace weir::cli
