// Reading the files that Kafka's users have.
#pragma once

#include <weir/detail/intake.hpp>

namespace weir::kafka {

namespace role {
constexpr std::string_view broker = "broker";
constexpr std::string_view topic = "topic";
constexpr std::string_view producer = "producer";
constexpr std::string_view consumer = "consumer";
}  // namespace role

const detail::Importer& importer();
detail::Imported import_files(const Protocol& protocol, const detail::ImportRequest& request);
const detail::Vocabulary& vocabulary();

/// What the files say beside their settings.
struct Surroundings {
  bool is_spring = false;
  bool has_brokers_beside_spring = false;
  std::optional<Sourced> broker_version;
  std::optional<Sourced> brokers;
  std::optional<Sourced> ack_mode;
  std::optional<Sourced> concurrency;
};

/// Gives each entry of each file its role and its plain Kafka name.
Surroundings gather(detail::Intake& intake, const detail::ImportRequest& request);

bool is_spring(const detail::ConfigFile& file);
bool is_environment(const detail::ConfigDocument& document);
void gather_spring(detail::Intake& intake, const detail::ImportRequest& request, Surroundings& surroundings);

}  // namespace weir::kafka
