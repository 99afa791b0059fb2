#pragma once

#include <weir/kafka/detail/options.hpp>
#include <weir/protocol.hpp>

namespace weir::kafka {

/// What only real bytes need.
struct WireOptions {
  std::uint32_t message_max_bytes = 0;
  std::uint64_t max_bytes = 0;
};

std::vector<Setting> served_settings();
void reconcile_served(Draft& draft);
/// Throws InputError for settings that Kafka refuses.
Options served_options(const Setup& setup);
/// Whether the bug lies in the brokers, and not in a modelled client.
bool is_served_bug(std::string_view name);

}  // namespace weir::kafka
