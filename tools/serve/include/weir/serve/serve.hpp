// The simulated servers on real sockets and in real time, for real programs.
#pragma once

#include <weir/search/options.hpp>

namespace weir::tools {

struct ServeRequest : SearchRequest {
  std::string host = "127.0.0.1";
  std::uint16_t port = 0;
  bool uses_tls = false;

  std::optional<std::filesystem::path> table_out;
  /// Says where the server is, once it is there.
  Notices::Listener announce = [](std::string_view /*lines*/) {};
  /// Before a failure is stored, which has to be done in any case.
  std::function<void()> on_run_ended = [] {};
};
Flags serve_flags(ServeRequest& request);

struct ServeResult {
  Report report;
  std::uint64_t first_seed = 1;
  Seconds elapsed{};
  bool is_cut_short = false;
};

/// Throws InputError.
ServeResult serve(ServeRequest request);

std::string serve_text(const ServeResult& result, const ReportStyle& style);
Json serve_json(const ServeResult& result, const ReportStyle& style);

}  // namespace weir::tools
