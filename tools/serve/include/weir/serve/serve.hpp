// The simulated servers on real sockets and in real time, for real programs.
#pragma once

#include <weir/search/options.hpp>

namespace weir::tools {

struct ServeRequest : SearchRequest {
  std::string host = "127.0.0.1";
  std::uint16_t port = 0;
  bool uses_tls = false;
  bool allows_programs = false;
  std::optional<std::filesystem::path> table_out;
  /// Says where the server is, once it is there.
  Notices::Listener announce = [](std::string_view /*lines*/) {};
  /// Before a failure is stored, which has to be done in any case.
  std::function<void()> on_run_ended = [] {};
};
Flags serve_flags(ServeRequest& request);
Flag allow_programs_flag(bool& allows_programs);

struct ProgramRecord {
  std::uint32_t lives = 0;
  std::uint32_t failures = 0;  ///< Lives that it ended badly by itself.
  std::uint64_t given_up = 0;
  std::uint64_t effects = 0;  ///< Of a consumer.
};

struct ServeResult {
  Report report;
  std::uint64_t first_seed = 1;
  std::uint64_t records = 0;  ///< That the server was sent, with repeats.
  Seconds elapsed{};
  std::vector<WatchedProperty> watched;
  std::map<std::string, ProgramRecord> programs;
  std::string other_table;  ///< Where the producers' records went, if not to {topic}.
  bool is_cut_short = false;
};

/// Throws InputError.
ServeResult serve(ServeRequest request);

std::string serve_text(const ServeResult& result, const ReportStyle& style);
Json serve_json(const ServeResult& result, const ReportStyle& style);

/// As a shell would, but for expansions. Throws InputError.
std::vector<std::string> split_command(const Sourced& command);

}  // namespace weir::tools
