#include "site.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <cstdlib>

namespace weir::tools {
namespace {

std::vector<Guest> guests_of(const Scenario& scenario) {
  std::vector<Guest> guests;
  std::map<Program::Role, std::uint32_t> ranks;
  for (const Program& program : scenario.programs) {
    for (std::uint32_t copy = 0; copy < program.count; ++copy) {
      const std::uint32_t rank = ranks[program.role]++;
      guests.push_back({fmt::format("{}-{}", program.role_name(), rank), &program, rank});
    }
  }
  return guests;
}

std::string variable(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): Weir sets none
  return value != nullptr ? value : "";
}

}  // namespace

std::string endpoint_text(const detail::Endpoint& endpoint) {
  const auto& [host, port] = endpoint;
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port) : fmt::format("[{}]:{}", host, port);
}

Site::Site(const Experiment& experiment, Notices::Listener on_warning)
    : wire_(experiment.protocol().wire),
      servers_(wire_->servers != nullptr ? wire_->servers(experiment.setup(1)) : 1),
      guests_(guests_of(experiment.scenario())),
      on_warning_(std::move(on_warning)) {}

void Site::warn(std::string_view text) {
  constexpr std::size_t most_warnings = 32;
  if (warnings_.size() == most_warnings) {
    return;
  }
  if (std::string shown = secrets_.excerpt_of(std::string(text)); std::ranges::count(warnings_, shown) == 0) {
    on_warning_(warnings_.emplace_back(std::move(shown)));
  }
}

host::Command Site::command_of(const Guest& guest, const detail::Endpoint& server,
                               const std::filesystem::path& own_folder, const std::filesystem::path& certificate,
                               bool uses_tls) const {
  std::map<std::string, std::string> values{{"address", endpoint_text(server)},
                                            {"topic", std::string(wire_->topic)},
                                            {"index", std::to_string(guest.rank)},
                                            {"dir", own_folder}};
  if (wire_->is_http) {
    values["address"].insert(0, uses_tls ? "https://" : "http://");
    values["certificate"] = certificate;
  }
  host::Command command{guest.program->command};
  for (const auto& [name, value] : values) {
    command.variables["WEIR_" + boost::to_upper_copy(name)] = value;
    for (std::string& word : command.words) {
      boost::replace_all(word, "{" + name + "}", value);
    }
  }
  if (uses_tls) {
    command.variables["SSL_CERT_FILE"] = certificate;
  }
  // The SDKs would send even loopback traffic through a proxy.
  const std::string exempt = variable("no_proxy").empty() ? variable("NO_PROXY") : variable("no_proxy");
  command.variables["no_proxy"] = command.variables["NO_PROXY"] =
      exempt.empty() ? server.host : exempt + "," + server.host;
  if (const std::string of_grpc = variable("no_grpc_proxy"); !of_grpc.empty()) {
    command.variables["no_grpc_proxy"] = of_grpc + "," + server.host;
  }
  return command;
}

}  // namespace weir::tools
