#include "site.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <cstdlib>
#include <weir/detail/spelling.hpp>
#include <weir/errors.hpp>
#include <weir/formats/files.hpp>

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

std::vector<host::Listener> listeners_for(std::size_t guests, std::uint32_t servers, const ServeRequest& request) {
  std::vector<host::Listener> listeners;
  for (std::size_t guest = 0; guest < std::max<std::size_t>(guests, 1); ++guest) {
    for (std::uint32_t server = 0; server < servers; ++server) {
      listeners.emplace_back(request.host, listeners.empty() ? request.port : std::uint16_t{0}).server = server;
    }
  }
  return listeners;
}

std::string endpoint_of(const std::string& host, std::uint16_t port) {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port) : fmt::format("[{}]:{}", host, port);
}

std::string variable(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): Weir sets none
  return value != nullptr ? value : "";
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  std::string name = std::filesystem::absolute(std::filesystem::temp_directory_path(error) / "weir-XXXXXX");
  if (error || mkdtemp(name.data()) == nullptr) {
    detail::refuse("TMPDIR", "no temporary folder can be made");
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Site::Site(const ServeRequest& request, const Experiment& experiment)
    : request_(&request),
      wire_(experiment.protocol().wire),
      servers_(wire_->servers != nullptr ? wire_->servers(experiment.setup(request.seed.value_or(1))) : 1),
      guests_(guests_of(experiment.scenario())),
      listeners_(listeners_for(guests_.size(), servers_, request)),
      certificate_file_(folder_.path() / "certificate.pem") {
  if (wire_->is_http) {
    write_text(certificate_file_, certificate_.emplace(request.host).pem());
  }
}

void Site::assign(std::size_t guest, ActorId node) {
  for (host::Listener& listener : std::span(listeners_).subspan(guest * servers_, servers_)) {
    listener.program = node;
  }
}

std::uint16_t Site::port_of(ActorId node, std::uint32_t server) const {
  const auto found = std::ranges::find_if(
      listeners_, [&](const host::Listener& one) { return one.program == node && one.server == server; });
  if (found == listeners_.end()) {
    throw ModelError(fmt::format("the wire names server {}, but has only {}", server, servers_));
  }
  return found->port;
}

std::size_t Site::descriptors_needed() const {
  constexpr std::size_t of_weir = 32;
  constexpr std::size_t of_a_program = 4;
  return of_weir + listeners_.size() + (of_a_program * guests_.size());
}

void Site::warn(std::string_view text) {
  constexpr std::size_t most_warnings = 32;
  if (warnings_.size() == most_warnings) {
    return;
  }
  if (std::string shown = secrets_.excerpt_of(std::string(text)); std::ranges::count(warnings_, shown) == 0) {
    request_->search.notices.warn("warning: " + warnings_.emplace_back(std::move(shown)));
  }
}

std::string Site::endpoint() const { return endpoint_of(request_->host, listeners_.front().port); }

std::string Site::announcement() const {
  return fmt::format("listening on {}\n", endpoint()) +
         (certificate_ ? fmt::format("For TLS, on the same port, trust {}\n", certificate_file_.string()) : "");
}

host::Command Site::command_of(std::size_t guest, const std::filesystem::path& own_folder) const {
  const std::string host = request_->host == "0.0.0.0" || request_->host == "::" ? "127.0.0.1" : request_->host;
  std::map<std::string, std::string> values{{"address", endpoint_of(host, listeners_[guest * servers_].port)},
                                            {"topic", std::string(wire_->topic)},
                                            {"index", std::to_string(guests_[guest].rank)},
                                            {"dir", own_folder}};
  if (wire_->is_http) {
    values["address"].insert(0, request_->uses_tls ? "https://" : "http://");
    values["certificate"] = certificate_file_;
  }
  host::Command command{guests_[guest].program->command};
  for (const auto& [name, value] : values) {
    command.variables["WEIR_" + boost::to_upper_copy(name)] = value;
    for (std::string& word : command.words) {
      boost::replace_all(word, "{" + name + "}", value);
    }
  }
  if (request_->uses_tls) {
    command.variables["SSL_CERT_FILE"] = certificate_file_;
  }
  // The SDKs would send even loopback traffic through a proxy.
  const std::string exempt = variable("no_proxy").empty() ? variable("NO_PROXY") : variable("no_proxy");
  command.variables["no_proxy"] = command.variables["NO_PROXY"] = exempt.empty() ? host : exempt + "," + host;
  if (const std::string of_grpc = variable("no_grpc_proxy"); !of_grpc.empty()) {
    command.variables["no_grpc_proxy"] = of_grpc + "," + host;
  }
  return command;
}

}  // namespace weir::tools
