#include "site.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <cstdlib>
#include <weir/detail/spelling.hpp>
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

std::vector<host::Listener> listeners_for(std::size_t guests, const ServeRequest& request) {
  std::vector<host::Listener> listeners;
  listeners.emplace_back(request.host, request.port);
  while (listeners.size() < guests) {
    listeners.emplace_back(request.host, 0);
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
      topic_(experiment.protocol().wire->topic),
      guests_(guests_of(experiment.scenario())),
      listeners_(listeners_for(guests_.size(), request)),
      certificate_(request.host),
      certificate_file_(folder_.path() / "certificate.pem") {
  write_text(certificate_file_, certificate_.pem());
}

std::string Site::endpoint() const { return endpoint_of(request_->host, listeners_.front().port); }

std::string Site::announcement() const {
  return fmt::format("listening on {}\nFor TLS, on the same port, trust {}\n", endpoint(), certificate_file_.string());
}

host::Command Site::command_of(std::size_t guest, const std::filesystem::path& own_folder) const {
  const std::string host = request_->host == "0.0.0.0" || request_->host == "::" ? "127.0.0.1" : request_->host;
  const std::map<std::string, std::string> values{
      {"address", (request_->uses_tls ? "https://" : "http://") + endpoint_of(host, listeners_[guest].port)},
      {"topic", std::string(topic_)},
      {"index", std::to_string(guests_[guest].rank)},
      {"dir", own_folder},
      {"certificate", certificate_file_}};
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
